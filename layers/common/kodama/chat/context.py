"""The context of an event in a chat: who is asking, and the conversation as it stood when the event was loaded."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any

from kodama.actions import Action, Context, Response
from kodama.aws.snapshot import Snapshot
from kodama.conversation.talk import Talk
from kodama.conversation.turns import Turn
from kodama.memory.index import Index
from kodama.messages.channel import Blocked, Obstacle
from kodama.messages.incoming import Attachment, Incoming
from kodama.requests.table import Asked

_TIME_TO_SEND = timedelta(seconds=8)


class NotAnAnswer(Exception):
    """Raised by a command that was waiting for an answer, when the message is plainly about something else."""


@dataclass(frozen=True, kw_only=True)
class ChatContext(Context):
    incoming: Incoming
    loaded: datetime
    known: bool
    """Whether `person` is stored."""
    talk: Talk
    turns: tuple[Turn, ...] = ()
    offline: bool = False
    """The table is down. The person, room and talk are the copies from S3, and there are no turns."""
    forgotten: bool = False
    """The message was unsent or forgotten before it was answered. `incoming` is left without its words."""
    answering: bool = False
    """The command's text ends with the person's answer to a question that `expect` announced."""
    uncalled: bool = False
    """In a room, the message names nobody. It only follows an answer, and may be meant for someone else."""
    as_of: date | None = None
    """The message is for the self of that day."""
    index: Future[Index | None] | None = None
    """The scope's search index, if this container holds it. It is being brought up to date in the background."""
    downloads: dict[Attachment, tuple[bytes, str]] = field(default_factory=dict, compare=False, repr=False)
    """Shared by every copy of this context."""
    snapshot: Snapshot = field(default_factory=Snapshot, compare=False, repr=False)
    """The items that were read ahead for this event. Shared too."""

    def download(self, attachment: Attachment, *, max_bytes: int) -> tuple[bytes, str]:
        """As the channel's, but each attachment is fetched once, however many look at it."""
        if attachment not in self.downloads:
            self.downloads[attachment] = self.channel.download(attachment, max_bytes=max_bytes)
        if len(self.downloads[attachment][0]) > max_bytes:
            raise Blocked(Obstacle.TOO_LARGE)
        return self.downloads[attachment]

    def seconds_left(self, *, for_ticket: bool = True) -> float:
        """How long there is for thinking, if the answer is still to use its ticket."""
        ticket, end = self.incoming.ticket, self.attempt.deadline
        if for_ticket and ticket and ticket.expires - self.loaded > 2 * _TIME_TO_SEND:
            end = min(end, ticket.expires)
        return (end - self.app.now() - _TIME_TO_SEND).total_seconds()

    @contextmanager
    def typing(self) -> Iterator[None]:
        """Show that we are writing. It is awaited, since one that started after the answer would go on spinning."""
        shown = self.app.start(self.channel.show_typing, self.incoming)
        try:
            yield
        finally:
            wait([shown])


Handlers = dict[str, Callable[[ChatContext, str], Response]]
"""A feature's chat commands by name. Each parses the text after its name, invokes an action, and words the result."""
Requests = dict[str, Callable[[ChatContext, Asked], Response]]
"""A feature's requests in words, by name. Each resolves what was meant, and goes on as its command would."""
Undoes = tuple[Action[Any, ..., Any], ...]
"""The actions of a feature that an undo may name."""
