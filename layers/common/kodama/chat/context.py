"""A visit: one event in one conversation, with everything that was loaded for it.

Commands and tasks take a Visit and return what to say. They run before the answer is stored, so they may run
again after a crash: key their effects on `incoming.id`. They never send; the pipeline does.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from kodama.app import App
from kodama.conversation.receipts import Deed, Receipt
from kodama.conversation.talk import Expectation, Talk, change_talk
from kodama.conversation.turns import Reply, Turn
from kodama.memory.index import Index
from kodama.messages.channel import Channel
from kodama.messages.incoming import Incoming, Place
from kodama.messages.outgoing import Button, Outgoing, notice
from kodama.people.access import is_member, is_served
from kodama.people.directory import change_person, save_person
from kodama.people.model import Person, Privacy, Room
from kodama.texts import Language, say

# The hourly sweep deletes what has expired, so that it is really gone within a day.
_LIGHT_KEEPS = timedelta(hours=22)
_TIME_TO_SEND = timedelta(seconds=8)


class NotForMe(Exception):
    """Raised by a command that was waiting for an answer, when the message is plainly about something else."""


@dataclass(frozen=True)
class Attempt:
    deadline: datetime
    """When the function will be stopped."""
    tries_left: int = 0
    """How many more deliveries will try to answer, if this one fails."""
    alone: bool = False
    """No other group is in this batch, so waiting holds nobody up."""
    loose_ends: list[Future[Any]] = field(default_factory=list, compare=False)
    """Work that the answer does not wait for. The pipeline does, before it returns."""


@dataclass
class Visit:
    app: App
    incoming: Incoming
    attempt: Attempt
    place: Place
    """Where it acts. That is where it arrived, except that a private command in a room acts on the asker's own chat."""
    person: Person
    known: bool
    """Whether `person` is stored."""
    room: Room | None
    talk: Talk
    turns: tuple[Turn, ...] = ()
    offline: bool = False
    """The table is down. The person, room and talk are the copies from S3, and there are no turns."""
    answering: bool = False
    """The command's text ends with the person's answer to a question that `expect` announced."""
    asked_in_a_room: str = ""
    """The command that `expect` could not wait for."""
    receipt: Receipt = field(default_factory=Receipt)
    """What is to be recorded once the answer is sent. The methods below add to it."""

    aside: list[Future[Any]] = field(default_factory=list)
    index: Future[Index | None] | None = None
    """The scope's index if this container holds it, being brought up to date since the visit was opened."""

    def __post_init__(self) -> None:
        self._opened = self.app.now()

    @property
    def language(self) -> Language:
        return self.person.language

    @property
    def channel(self) -> Channel:
        return self.app.channel(self.incoming.place)

    @property
    def scope(self) -> str:
        """Where this visit writes."""
        return self.place.scope

    @property
    def scopes(self) -> tuple[str, ...]:
        """Where it may read: the room alone, or the person's own scope and those linked to it."""
        return self.person.scopes if self.place.private else (self.scope,)

    @property
    def payer(self) -> str:
        return self.person.id or self.scope

    @property
    def served(self) -> bool:
        return is_served(self.place, self.person, self.room, self.app.settings.allowed)

    @property
    def member(self) -> bool:
        return self.place.channel == "terminal" or is_member(self.person, self.app.settings.allowed)

    @property
    def privacy(self) -> Privacy:
        """How much of what this person says here is kept."""
        if self.place.private:
            return self.person.privacy
        room = self.room or Room(id=self.scope, place=self.place)
        return Privacy.OFF if not self.person.id or self.person.id in room.opted_out else room.privacy

    @property
    def expiry(self) -> datetime | None:
        return self.app.now() + _LIGHT_KEEPS if self.privacy is Privacy.LIGHT else None

    def say(self, key: str, /, **values: object) -> str:
        return say(self.language, key, **values)

    def tell(self, key: str, /, *buttons: Button, **values: object) -> Outgoing:
        return notice(self.say(key, **values), *buttons)

    def button(self, key: str, command: str, /, **values: object) -> Button:
        return Button(label=self.say(key, **values), command=command)

    def seconds_left(self, *, for_ticket: bool = True) -> float:
        """How long there is for thinking, if the answer is still to use its ticket."""
        now, ticket = self.app.now(), self.incoming.ticket
        end = self.attempt.deadline
        if for_ticket and ticket and ticket.expires - self._opened > 2 * _TIME_TO_SEND:
            end = min(end, ticket.expires)
        return (end - now - _TIME_TO_SEND).total_seconds()

    def change_person(self, change: Callable[[Person], Person]) -> Person:
        """Change this account's record alone."""
        self.person, self.known = save_person(self.app, self.person, change), True
        return self.person

    def prefer(self, **choices: Any) -> Person:
        """Set preferences, on every linked account."""
        for other in self.person.linked:
            change_person(self.app, other, lambda person: person.but(**choices))
        return self.change_person(lambda person: person.but(**choices))

    def expect(self, command: str, *, minutes: int = 15) -> None:
        """Have this person's next plain message here handled as `command`, a space, and that message."""
        if self.place != self.incoming.place:
            self.asked_in_a_room = command  # Their next message there would be public.
            return
        until = self.app.now() + timedelta(minutes=minutes)
        asked = {self.person.id: Expectation(command=command, until=until, event=self.incoming.id)}
        self.talk = change_talk(self.app, self.place, lambda talk: talk.but(expecting=talk.expecting | asked))

    def afterwards(self, function: Callable[..., object], /, **arguments: str) -> None:
        """Call the module-level `function(visit, **arguments)` after the send: at least once, even across a crash."""
        deed = Deed(function=f"{function.__module__}:{function.__name__}", arguments=arguments)
        self.receipt = self.receipt.but(deeds=(*self.receipt.deeds, deed))

    def beside(self, work: Callable[..., object], /, *arguments: object) -> None:
        """Do this on another thread. The pipeline waits for it before sending."""
        self.aside.append(self.app.start(work, *arguments))

    def hold_back(self) -> None:
        """Spend no push on this answer; without a ticket, it waits for the next free reply."""
        self.receipt = self.receipt.but(may_push=False)

    def cite(self, memories: Iterable[str]) -> None:
        """The answer shows these memories, so it must not be delivered late after one is forgotten."""
        self.receipt = self.receipt.but(sources=tuple(dict.fromkeys((*self.receipt.sources, *memories))))

    def keep_turn(self, *replies: Reply, conversation: str = "", **message: Any) -> None:
        """Add this to the conversation that characters see. With replies alone, a character spoke first."""
        self.cite(source for reply in replies for source in reply.sources)
        if self.privacy is Privacy.OFF:
            return
        stamp = max(int(self.app.now().timestamp() * 1e6), self.talk.last_stamp + 1)
        turn = Turn(
            conversation=conversation or self.place.conversation,
            stamp=stamp,
            event=self.incoming.id,
            time=self.incoming.time,
            person=self.person.id,
            name=self.person.name,
            replies=replies,
            expires=self.expiry,
        )
        self.receipt = self.receipt.but(turn=turn.but(**message))
