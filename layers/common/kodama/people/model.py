"""People and rooms, what they have chosen, and who is served. Closed by default."""

import re
import unicodedata
from datetime import datetime
from enum import StrEnum
from typing import Literal, Self, get_args
from zoneinfo import ZoneInfo

from kodama.messages.incoming import Place
from kodama.records import Record
from kodama.texts import Language

Following = Literal["first", "talk", "off"]
"""How a character asks how something went: by writing first, in the next conversation, or not at all."""


class Privacy(StrEnum):
    FULL = "full"
    LIGHT = "light"
    OFF = "off"


class Person(Record):
    id: str
    account: str
    since: datetime
    timezone: str
    language: Language
    language_chosen: bool = False
    """Until a language is chosen, it follows the one that they write in."""
    name: str = ""
    """As the platform shows it. What they like to be called is in the friend book."""
    paired: bool = False
    """False for someone whom we know only from a room, or who is served through KODAMA_ALLOW."""
    owner: bool = False
    """The owner is notified of the stack's own problems."""
    blocked: bool = False
    linked: tuple[str, ...] = ()
    privacy: Privacy = Privacy.FULL
    journal_shared: bool = False
    """Companions may see the journal."""
    follow_ups: Following | None = None
    """None until the choice has been offered, which is the same as "talk"."""
    spoken_replies: bool = False
    """Their voice messages are answered with audio too."""
    knows_of_spoken_replies: bool = False
    keeps_photos: bool = False
    """The journal keeps a photo's picture, and not only its description."""
    knows_of_kept_photos: bool = False
    photos_deleted: datetime | None = None
    """When they last deleted all their kept photos."""
    categories: tuple[str, ...] = ("family", "work", "feelings", "health", "money", "hobbies", "other")
    strengths: dict[str, float] = {}
    guests: dict[str, tuple[str, ...]] = {}
    """Who may talk to their past self, and about which categories."""
    hosts: tuple[str, ...] = ()
    rooms: tuple[str, ...] = ()
    """Every room that may hold something of theirs."""

    @property
    def scopes(self) -> tuple[str, ...]:
        return (self.id, *self.linked)

    @property
    def shown_name(self) -> str:
        return self.name or self.account.partition(":")[2]

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def home(self) -> Place:
        """Their private chat, on their own platform."""
        channel, user = self.account.split(":", 1)
        return Place("terminal", self.account, private=True) if channel == "local" else Place(channel, user, True)


Choice = Literal["access", "privacy", "cast"]
"""What a server can choose for its channels."""


class Room(Record):
    id: str
    place: Place
    name: str = ""
    server_name: str = ""
    """Both are as the platform showed them when the room was admitted, and empty if it didn't say."""
    admitted_by: str = ""
    privacy: Privacy = Privacy.LIGHT
    opted_out: tuple[str, ...] = ()
    inherits: tuple[Choice, ...] = ()
    """What it leaves to its server. Older releases didn't record what a room had chosen, so theirs keep it all."""
    open_since: datetime | None = None
    """Since when every member of its server has been able to read it, as of its last message."""

    def choosing(self, choice: Choice) -> Self:
        return self.but(inherits=tuple(it for it in self.inherits if it != choice))

    def named(self, name: str, server_name: str = "") -> Self:
        """A name that couldn't be looked up stays as it was."""
        return self.but(name=name or self.name, server_name=server_name or self.server_name)

    def inheriting(self, choice: Choice) -> Self:
        admitted_by = "" if choice == "access" else self.admitted_by
        return self.but(inherits=(*self.choosing(choice).inherits, choice), admitted_by=admitted_by)


class Server(Record):
    """What is empty has not been chosen."""

    id: str
    admitted_by: str = ""
    privacy: Privacy | None = None
    cast: tuple[str, ...] = ()


def new_room(place: Place) -> Room:
    return Room(id=place.scope, place=place, inherits=get_args(Choice) if place.server else ())


def is_member(person: Person, allowed: frozenset[str]) -> bool:
    """Whether they have a private chat with us, and may admit rooms."""
    return not person.blocked and (person.paired or person.account in allowed or person.account.startswith("local:"))


def is_served(place: Place, person: Person, room: Room | None, allowed: frozenset[str]) -> bool:
    if person.blocked:
        return False
    if place.private:
        # The terminal takes the stack's own credentials. Someone who has signed in is judged at their own chat.
        return place.channel == "terminal" or is_member(person, allowed)
    listed = place.conversation in allowed or f"{place.channel}:{place.server}" in allowed
    return listed or bool(room and room.admitted_by)


def parse_account(who: str) -> str | None:
    who = unicodedata.normalize("NFC", who.strip())
    if re.fullmatch(r"(line|discord):[\w-]{1,64}", who, re.ASCII):
        return who
    name = who.removeprefix("local:")
    return f"local:{name}" if re.fullmatch(r"[^:#]{1,64}", name) and name.isprintable() else None
