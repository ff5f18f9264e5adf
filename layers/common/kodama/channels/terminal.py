"""The terminal and the chat page. What is said waits in an outbox until one of them collects it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from kodama.app import App
from kodama.aws.errors import TableDown
from kodama.aws.keys import Key, Shelf
from kodama.messages.channel import Abilities, Channel, Delivery
from kodama.messages.incoming import FROM_A_PAGE, Incoming, Place
from kodama.messages.outgoing import Bubble, Outgoing
from kodama.records import Record

# A page that was closed never collects its answer.
_A_PAGE_WAITS = timedelta(minutes=15)
_MOST_READ = 500


class Letter(Record):
    event: str
    time: datetime
    outgoing: Outgoing
    """Empty when the event was handled and there is nothing to say."""
    final: bool = True
    """A letter that isn't final is a draft, with the answers so far. The next one for its event replaces it."""
    typing: str = ""
    message: str = ""
    """What the person wrote, in the draft with which a page shows that an answer is coming."""
    unasked: bool = False
    collected: bool = False
    """A collected task's letter is kept empty, so that a retry of the task can't deliver it again."""


class TerminalChannel(Channel):
    abilities = Abilities(markdown=True, has_history=False)

    def __init__(self, app: App) -> None:
        self._app = app

    def send(
        self, incoming: Incoming, outgoing: Outgoing, *, may_push: bool = True, tried_at: datetime | None = None
    ) -> Delivery:
        letter = Letter(event=incoming.id, time=self._app.now(), outgoing=outgoing, unasked=bool(incoming.task))
        (self._app.table.create if letter.unasked else self._app.table.put)(
            _key(incoming), letter, expires=_expiry(self._app, incoming)
        )
        return Delivery()

    def send_if_unanswered(
        self, incoming: Incoming, outgoing: Outgoing, *, tried_at: datetime | None = None
    ) -> Delivery | None:
        # An event has one place in the outbox, so its answer never stands there twice.
        return self.send(incoming, outgoing)

    def dismiss(self, incoming: Incoming) -> None:
        if incoming.id.startswith(FROM_A_PAGE):
            drop_drafts(self._app, incoming)
        elif not incoming.task:
            self.send(incoming, Outgoing())

    def show_progress(self, incoming: Incoming, said: Sequence[Bubble], next_speaker: str) -> None:
        so_far = Outgoing(bubbles=tuple(said))
        draft = Letter(event=incoming.id, time=self._app.now(), outgoing=so_far, final=False, typing=next_speaker)
        with suppress(TableDown):
            self._app.table.put(_key(incoming, "draft"), draft, expires=_expiry(self._app, incoming))


def note_asked(app: App, incoming: Incoming, message: str, typing: str) -> None:
    """Let any page show a message that is on the queue."""
    asked = Letter(event=incoming.id, time=incoming.time, outgoing=Outgoing(), final=False, typing=typing)
    with suppress(TableDown):
        app.table.put(_key(incoming, "asked"), asked.but(message=message), expires=_expiry(app, incoming))


def drop_drafts(app: App, incoming: Incoming, *, and_the_answer: bool = False) -> None:
    answer = [_key(incoming)] if and_the_answer else []
    app.table.delete_many([_key(incoming, "asked"), _key(incoming, "draft"), *answer])


def peek(app: App, place: Place) -> list[Letter]:
    """What is waiting, drafts included, oldest first. It stays there."""
    letters = app.table.query(Shelf.OUTBOX.of(place.scope), Letter, limit=_MOST_READ)
    return sorted((letter for letter in letters if not letter.collected), key=lambda letter: letter.time)


def collect(app: App, place: Place, wanted: Callable[[Letter], bool] = bool) -> list[Letter]:
    """Take what is waiting, oldest first."""
    entries = app.table.entries(Shelf.OUTBOX.of(place.scope), Letter)
    waiting = {key: letter for key, letter in entries if not letter.collected and wanted(letter)}
    app.table.delete_many(key for key, letter in waiting.items() if not letter.unasked)
    for key, letter in waiting.items():
        if letter.unasked:
            app.table.put(key, letter.but(outgoing=Outgoing(), collected=True), expires=app.now() + timedelta(days=1))
    answered = {letter.event for letter in waiting.values() if letter.final}
    letters = (letter for letter in waiting.values() if letter.final or letter.event not in answered)
    return sorted(letters, key=lambda letter: letter.time)


def _key(incoming: Incoming, *part: str) -> Key:
    return Shelf.OUTBOX.key(incoming.place.scope, incoming.id, *part)


def _expiry(app: App, incoming: Incoming) -> datetime | None:
    return app.now() + _A_PAGE_WAITS if incoming.id.startswith(FROM_A_PAGE) else None
