"""Lives, logs and wishes in the table."""

from collections.abc import Callable
from datetime import UTC, timedelta

from kodama.app import App
from kodama.aws.items import key_of
from kodama.aws.keys import Roster, Shelf
from kodama.aws.table import Guard
from kodama.life.model import Life, Thought, Wish
from kodama.records import Record

LOG_KEPT_FOR = timedelta(days=90)


class Researcher(Record):
    person: str
    character: str


def get_life(app: App, scope: str, character: str) -> Life | None:
    return app.table.get(Shelf.LIFE.key(scope, character), Life)


def characters_of(app: App, scope: str) -> list[str]:
    return [key_of(item).name for item in app.table.items(Shelf.LIFE.of(scope))]


def begin_life(app: App, scope: str, character: str) -> None:
    app.table.create(Shelf.LIFE.key(scope, character), Life())


def change_life(
    app: App, scope: str, character: str, change: Callable[[Life], Life], *, guard: Guard | None = None
) -> Life | None:
    """None if no life is stored. It is never created here, so a late tick cannot undo an erasure."""
    return app.table.update(Shelf.LIFE.key(scope, character), Life, lambda life: life and change(life), guard=guard)


def switch(app: App, scope: str, character: str, *, on: bool) -> None:
    key = Roster.RESEARCH.key(scope, character)
    if on:
        begin_life(app, scope, character)
        app.table.put(key, Researcher(person=scope, character=character))
    change_life(app, scope, character, lambda life: life.but(on=on, resting_until=None))
    if not on:
        app.table.delete(key)


def read_log(app: App, scope: str, character: str, *, limit: int) -> list[Thought]:
    """The latest lines, oldest first."""
    shelf = Shelf.THOUGHT.of(scope)
    return app.table.query(shelf, Thought, prefix=f"{character}#", newest_first=True, limit=limit)[::-1]


def add_to_log(app: App, scope: str, character: str, name: str, thought: Thought, guard: Guard | None) -> None:
    key = Shelf.THOUGHT.key(scope, character, f"{thought.time.astimezone(UTC):%Y%m%dT%H%M%S}", name)
    app.table.put(key, thought, expires=thought.time + LOG_KEPT_FOR, guard=guard)


def add_wish(app: App, scope: str, wish: Wish, guard: Guard | None) -> None:
    """A character has one wish a day. A second is dropped."""
    key = Shelf.WISH.key(scope, f"{wish.time.astimezone(UTC):%Y%m%d}-{wish.character}")
    app.table.update(key, Wish, lambda earlier: earlier or wish, guard=guard)


def read_wishes(app: App, scope: str) -> list[Wish]:
    return app.table.query(Shelf.WISH.of(scope), Wish)
