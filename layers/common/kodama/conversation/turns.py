"""Turns: a message and the answers to it."""

from collections.abc import Iterator
from datetime import date, datetime
from typing import Literal

from kodama.app import App
from kodama.aws.items import Item, key_of
from kodama.aws.keys import Key, Shelf
from kodama.records import Derived, Record
from kodama.sources import joined, quoting, voice

LOADED = 30
Removal = Literal["forgotten", "edited", "withheld"]
"""What became of words that a reply came from. They are withheld when accounts are unlinked, or sharing ends."""
Subject = Literal["reminders", "memories"]
_A_FULL_TURN = 5
PROGRESS_A_SUMMARY = 5 * _A_FULL_TURN


class Reply(Derived):
    speaker: str
    name: str
    text: str
    used: tuple[str, ...] = ()
    """The memories that it drew on, for `/why`."""
    passages: dict[str, tuple[int, int]] = {}
    """For each long one of those, where the part that it drew on starts and ends."""
    markdown: bool = False
    """As in `Bubble`."""


class Done(Derived):
    """What code did and said about a request or a command."""

    text: str
    undo: str = ""


class Photo(Record):
    """A photo of a message. The picture stays with the platform."""

    memory: str
    """The memory that describes it."""
    ref: str
    """What the channel needs to download it."""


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
    photos: tuple[Photo, ...] = ()
    journal: bool = False
    overheard: bool = False
    """Not between a person and us: a room's own talk, or banter."""
    burst: bool = False
    """The answer to the next turn covers this one too."""
    as_of: date | None = None
    """It was said to the self of that day."""
    replies: tuple[Reply, ...] = ()
    done: Done | None = None
    request: bool = False
    """The message only asked for something to be done, so it is no memory and no part of a summary."""
    about: dict[Subject, tuple[str, ...]] = {}
    """The ids of what it showed, in order."""
    outside: bool = False
    """It holds text that the person didn't write: of a photo, an import, research, or someone else's reminder."""
    removed: Removal | None = None
    """Why a reply is missing."""
    expires: datetime | None = None

    @property
    def has_outside_text(self) -> bool:
        return self.outside or any(reply.outside for reply in self.replies)

    @property
    def said(self) -> Derived:
        """What a record that is written from the person's message carries."""
        whose = [voice(self.conversation, self.person)] if self.text else []
        return quoting((*self.memories, *whose), journal=self.journal)

    @property
    def cited(self) -> Derived:
        """The same, for the message with its replies."""
        return joined((self.said, *self.replies, *filter(None, [self.done])))


class Sent(Record):
    """A message of ours, under the platform's id. No platform hands back its text, so a quote leads here."""

    conversation: str = ""
    stamp: int = 0


def turn_sent_as(app: App, scope: str, message_id: str) -> Turn | None:
    sent = app.table.get(Shelf.SENT.key(scope, message_id), Sent)
    return app.table.get(turn_key(scope, sent.conversation, sent.stamp), Turn) if sent and sent.stamp else None


def turn_key(scope: str, conversation: str, stamp: int) -> Key:
    return Shelf.TURN.key(scope, conversation, f"{stamp:017d}")


def recent_turns(app: App, scope: str, conversation: str, *, limit: int = LOADED) -> tuple[Turn, ...]:
    """Oldest first."""
    newest = app.table.query(Shelf.TURN.of(scope), Turn, prefix=f"{conversation}#", newest_first=True, limit=limit)
    return tuple(reversed(newest))


def turns_after(app: App, scope: str, conversation: str, stamp: int, *, limit: int) -> list[Turn]:
    after = turn_key(scope, conversation, stamp).name
    return app.table.query(Shelf.TURN.of(scope), Turn, prefix=f"{conversation}#", after=after, limit=limit)


def turn_items_since(app: App, scope: str, since: datetime, *, most: int | None) -> Iterator[list[Item]]:
    """For each conversation in the scope, the latest first and in any format. Of earlier turns it reads one each."""
    shelf, passed = Shelf.TURN.of(scope), ""
    while first := next(app.table.items(shelf, after=passed, limit=1), None):
        conversation = key_of(first).name.rpartition("#")[0]
        start = turn_key(scope, conversation, int(since.timestamp() * 1e6)).name
        yield list(app.table.items(shelf, prefix=f"{conversation}#", after=start, newest_first=True, limit=most))
        passed = f"{conversation}#~"  # It sorts after every stamp.


def progress_of(turn: Turn) -> int:
    """A summary is due every five turns. Overheard chatter and requests count a fifth, so a busy group stays cheap."""
    return 1 if turn.overheard or turn.request else _A_FULL_TURN
