"""Turns: a message and the answers to it."""

from datetime import datetime

from kodama.app import App
from kodama.aws.keys import Key, Shelf
from kodama.records import Derived, Record

LOADED = 30
_A_FULL_TURN = 5
PROGRESS_A_SUMMARY = 5 * _A_FULL_TURN


class Reply(Derived):
    """Its sources are every memory that was in its prompt."""

    speaker: str
    name: str
    text: str
    used: tuple[str, ...] = ()
    """The memories that it drew on, for `/why`."""


class Turn(Record):
    conversation: str
    stamp: int
    """Microseconds since 1970, and always above the turn before."""
    event: str
    time: datetime
    person: str = ""
    name: str = ""
    text: str = ""
    """Empty when a character spoke first."""
    memories: tuple[str, ...] = ()
    """The memories made from this message."""
    journal: bool = False
    overheard: bool = False
    """Not between a person and us: a room's own talk, or banter."""
    burst: bool = False
    """The answer to the next turn covers this one too."""
    replies: tuple[Reply, ...] = ()
    expires: datetime | None = None

    @property
    def sources(self) -> tuple[str, ...]:
        return (*self.memories, *(source for reply in self.replies for source in reply.sources))


def turn_key(scope: str, conversation: str, stamp: int) -> Key:
    return Shelf.TURN.key(scope, conversation, f"{stamp:017d}")


def recent_turns(app: App, scope: str, conversation: str, *, limit: int = LOADED) -> tuple[Turn, ...]:
    """Oldest first."""
    newest = app.table.query(Shelf.TURN.of(scope), Turn, prefix=f"{conversation}#", newest_first=True, limit=limit)
    return tuple(reversed(newest))


def turns_after(app: App, scope: str, conversation: str, stamp: int, *, limit: int) -> list[Turn]:
    after = turn_key(scope, conversation, stamp).name
    return app.table.query(Shelf.TURN.of(scope), Turn, prefix=f"{conversation}#", after=after, limit=limit)


def progress_of(turn: Turn) -> int:
    """A summary is due every five turns. Overheard chatter counts a fifth, so a busy group stays cheap."""
    return 1 if turn.overheard else _A_FULL_TURN
