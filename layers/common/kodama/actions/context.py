"""Who is asking, where, and by when. Every action is given one of these, whoever calls it."""

from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import Flag, auto
from typing import Any
from uuid import uuid4
from zoneinfo import ZoneInfo

from kodama.actions.result import Response, respond
from kodama.app import App
from kodama.aws.table import Guard
from kodama.forgetting.expiry import LIGHT_KEEPS
from kodama.messages.channel import Channel
from kodama.messages.incoming import SIGNED_IN, Place
from kodama.messages.outgoing import Button
from kodama.people.model import Person, Privacy, Room, is_member, is_served
from kodama.provenance import Provenance
from kodama.records import Derived
from kodama.sources import joined
from kodama.texts import Language, Problem, say
from kodama.when import dates


class Caller(Flag):
    COMMAND = auto()
    """A person in a chat, by a command, a button or words that code reads."""
    MODEL = auto()
    PAGE = auto()
    """The console, on the owner's computer."""
    CLI = auto()
    MCP = auto()
    """Another assistant, through `kodama mcp`. It acts for one person, and has none of the owner's rights."""
    WEB = auto()
    """Someone who has signed in to the stack's own pages. They act only for themselves, and only while served."""
    OWNER = PAGE | CLI
    """Both need the stack's own credentials, so they may act for anyone."""
    PERSON = COMMAND | WEB | OWNER


@dataclass(frozen=True)
class Attempt:
    """One run of a function."""

    deadline: datetime
    """When the function will be stopped."""
    tries_left: int = 0
    """How many more deliveries will try to answer, if this one fails."""
    alone: bool = False
    """No other conversation is in this batch, so waiting holds nobody up."""
    repeated: bool = False
    """An earlier try at this event may have done some of what it asks."""
    background: list[Future[Any]] = field(default_factory=list, compare=False)
    """Work that the answer does not wait for. The pipeline does, before it returns."""


@dataclass(frozen=True, kw_only=True)
class Context:
    app: App
    person: Person
    place: Place
    """Where it acts. For a private command typed in a room, that is the asker's own chat."""
    room: Room | None = None
    caller: Caller
    request: str
    """The same on every delivery of an event. An action may run again after a crash, so key its effects on this."""
    time: datetime
    """When it was asked."""
    attempt: Attempt
    journal: bool = True
    """Whether the journal may be read."""
    outside_text: bool = False
    """The model has read a stranger's words, which may have been written to instruct it."""
    in_words: bool = False
    """It was asked for in ordinary words, which code or a model may have misread."""
    writes_allowed: bool = False
    """For MCP only: the server was started with `--allow-writes`."""
    unchanged: Guard | None = None
    """The scope's count of forgettings from before anything was read. It guards every write of derived text."""

    @property
    def language(self) -> Language:
        return self.person.language

    @property
    def zone(self) -> ZoneInfo:
        return self.person.zone

    @property
    def channel(self) -> Channel:
        return self.app.channel(self.place)

    @property
    def scope(self) -> str:
        """Where it writes."""
        return self.place.scope

    @property
    def scopes(self) -> tuple[str, ...]:
        """Where it may read: the room alone, or the person's own scope and those linked to it."""
        return self.person.scopes if self.place.private else (self.scope,)

    @property
    def payer(self) -> str:
        return self.person.id or self.scope

    @property
    def signed_in(self) -> bool:
        """It was asked in the chat of the stack's own pages."""
        return self.place.channel == "terminal" and self.request.startswith(SIGNED_IN)

    def require_their_own_chat(self) -> None:
        """For what would outlast a sign-in or end it. Someone else may be holding the browser."""
        if self.signed_in:
            raise Problem("web.ask_in_the_chat")

    @property
    def address(self) -> Place:
        """Where whatever comes later is to go. A page gets closed, so its chat stands in for the person's own."""
        return self.person.home if self.signed_in else self.place

    @property
    def served(self) -> bool:
        return is_served(self.address, self.person, self.room, self.app.settings.allowed)

    @property
    def member(self) -> bool:
        return self.served if self.place.private else is_member(self.person, self.app.settings.allowed)

    @property
    def may_configure(self) -> bool:
        """A room that is served through KODAMA_ALLOW may have nobody paired in it, so anyone there can decide."""
        return self.member or not (self.room and self.room.admitted_by)

    @property
    def opted_out(self) -> tuple[str, ...]:
        """The people whose words this room doesn't keep."""
        return self.room.opted_out if self.room else ()

    @property
    def privacy(self) -> Privacy:
        """How much of what this person says here is kept."""
        if self.place.private:
            return self.person.privacy
        room = self.room or Room(id=self.scope, place=self.place)
        return Privacy.OFF if not self.person.id or self.person.id in room.opted_out else room.privacy

    @property
    def expiry(self) -> datetime | None:
        return self.app.now() + LIGHT_KEEPS if self.privacy is Privacy.LIGHT else None

    def provenance(self, *read: Derived) -> Provenance:
        """For a prompt that holds these."""
        return Provenance(self.scope, joined(read), self.unchanged)

    def say(self, key: str, /, **values: object) -> str:
        return say(self.language, key, **values)

    def tell(self, key: str, /, *buttons: Button, **values: object) -> Response:
        return respond(self.say(key, **values), *buttons)

    def button(self, key: str, command: str, /, **values: object) -> Button:
        return Button(label=self.say(key, **values), command=command)

    def day(self, moment: datetime) -> str:
        return dates.day(moment, self.zone, self.language)

    def stamp(self, moment: datetime) -> str:
        return dates.stamp(moment, self.zone, self.language)


def context_for(app: App, person: Person, caller: Caller) -> Context:
    """For a caller outside any chat. It acts as in the person's private one."""
    now = app.now()
    attempt = Attempt(now + timedelta(minutes=15))
    return Context(
        app=app, person=person, place=person.home, caller=caller, request=uuid4().hex, time=now, attempt=attempt
    )
