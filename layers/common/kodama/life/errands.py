"""An errand: something that a person has asked to have found out, and how far that has come."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Literal

from kodama.app import App
from kodama.aws.keys import Key, Shelf
from kodama.aws.table import Guard
from kodama.life.outside import Found
from kodama.pieces import store as pieces
from kodama.records import Derived
from kodama.texts import Language

ERRAND = pieces.Job("errand", function="research")
Stage = Literal["planning", "searching", "writing", "ready", "cancelled", "closed"]


class Errand(Derived):
    """It cites the message that asked, so forgetting that removes it, and its piece then finds nothing to do."""

    id: str
    scope: str
    time: datetime
    character: str
    language: Language
    message: str
    """The id by which the message that asked is forgotten."""
    number: int = 0
    """What the person calls it while it is open."""
    stage: Stage = "planning"
    topic: str = ""
    """In the person's words."""
    subject: str = ""
    """The topic without private details. Queries are made from this alone."""
    queries: tuple[str, ...] = ()
    searched: int = 0
    results: tuple[Found, ...] = ()
    """Once it is ready, those that the answer drew on."""
    answer: str = ""
    trouble: str = ""
    """The name of a text in `errands.toml` that says what went wrong."""
    cancelled_in: str = ""
    """The event that cancelled it, so that handling that event again still succeeds."""

    @property
    def key(self) -> Key:
        return Shelf.ERRAND.key(self.scope, self.id)

    @property
    def is_open(self) -> bool:
        return self.stage not in ("cancelled", "closed")

    def closed(self) -> "Errand":
        """A mark with no text. It stops a late delivery of the asking message from starting the errand again."""
        return self.but(stage="closed", topic="", subject="", queries=(), results=(), answer="")


def get_errand(app: App, scope: str, errand_id: str) -> Errand | None:
    return app.table.get(Shelf.ERRAND.key(scope, errand_id), Errand)


def errands_in(app: App, scopes: Iterable[str]) -> list[Errand]:
    """Oldest first, closed ones included."""
    found = (errand for scope in scopes for errand in app.table.query(Shelf.ERRAND.of(scope), Errand))
    return sorted(found, key=lambda errand: (errand.time, errand.number))


def change_errand(
    app: App, errand: Errand, change: Callable[[Errand], Errand], *, guard: Guard | None = None
) -> Errand | None:
    """It is never created here, so late work can't bring back one that was forgotten or erased."""
    return app.table.update(errand.key, Errand, lambda stored: stored and change(stored), guard=guard)


def set_going(app: App, errand: Errand) -> None:
    if errand.is_open:
        pieces.start(app, ERRAND, errand.scope, name=errand.id)


def restore(app: App, scopes: Iterable[str]) -> None:
    """An export holds errands, but not their pieces."""
    for errand in errands_in(app, scopes):
        set_going(app, errand)
