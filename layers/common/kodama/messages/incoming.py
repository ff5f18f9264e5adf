"""What arrives, in the one shape that the queue carries. Standard library only: the webhook builds these."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import Any, Self

from kodama.ids import person_id, room_id

VERSION = 1
"""Raise it only for a change that older code would misread. `account` must keep its meaning, for erasure."""


class NewerEvent(ValueError):
    """A later release queued this event, so it goes to the dead letters until that release is back."""


@dataclass(frozen=True)
class Place:
    """One conversation."""

    channel: str
    id: str
    """The person's user id in a private chat (on the terminal, their account), or else the room's id."""
    private: bool
    server: str = ""

    @property
    def conversation(self) -> str:
        return f"{self.channel}:{self.id}"

    @property
    def scope(self) -> str:
        """Where what is said here is kept."""
        if not self.private:
            return room_id(self.conversation)
        return person_id(self.id if self.channel == "terminal" else self.conversation)


class Kind(StrEnum):
    MESSAGE = "message"
    EDIT = "edit"
    UNSEND = "unsend"
    ARRIVE = "arrive"
    """We were followed, or invited to a room."""
    DEPART = "depart"
    """We were blocked, or removed from a room."""
    TASK = "task"
    """Work of our own, such as a due reminder. No webhook makes one."""


@dataclass(frozen=True)
class Attachment:
    kind: str
    """image, audio, video, file, sticker or location."""
    ref: str = ""
    """What the channel needs to download it."""
    label: str = ""
    """What the platform says about it: a file name, a sticker's keywords, an address."""
    media_type: str = ""
    size: int = 0


@dataclass(frozen=True)
class Ticket:
    """The platform's one-off right to answer: LINE's reply token, or Discord's interaction token."""

    token: str = field(repr=False)
    expires: datetime
    ephemeral: bool = False
    """Only the asker will see the answer."""
    detail: Mapping[str, str] = field(default_factory=dict)
    """Whatever else the channel that issued it needs."""


FROM_A_PAGE = "page-"
"""Starts the id of a terminal message that was typed on the chat page."""
SIGNED_IN = f"{FROM_A_PAGE}web-"
"""The same, where the person typed it as themselves. Any other terminal message took the stack's own credentials."""
QUOTE_TOKEN = "quote_token"
"""In a ticket's detail: what LINE needs to show the message above its answer."""
ANSWER_LATER = {"answer": "later"}
"""As a message's arguments: keep it, and let the answer to the next one cover both."""
_BURST = "burst"
_PHOTO_SET = "photo_set"


@dataclass(frozen=True)
class PhotoSet:
    """A photo's place among several that were sent together, each as a message of its own."""

    id: str
    index: int
    total: int

    @classmethod
    def of(cls, incoming: "Incoming") -> Self | None:
        return cls(*json.loads(incoming.arguments[_PHOTO_SET])) if _PHOTO_SET in incoming.arguments else None

    def as_arguments(self) -> dict[str, str]:
        return {_PHOTO_SET: json.dumps([self.id, self.index, self.total])}


@dataclass(frozen=True)
class Incoming:
    id: str
    """The same on every delivery of this event."""
    kind: Kind
    place: Place
    time: datetime
    account: str = ""
    """`line:USERID`, `discord:USERID` or `local:NAME`; empty where the platform doesn't say who."""
    text: str = field(default="", repr=False)
    """A command is text that starts with `/`, whether it was typed, picked from a menu or pressed as a button."""
    name: str = field(default="", repr=False)
    locale: str = ""
    message_id: str = ""
    quoted_id: str = ""
    addressed: bool = False
    """In a room: the platform says that it is meant for us (a mention, a slash command, a button)."""
    attachments: tuple[Attachment, ...] = ()
    ticket: Ticket | None = None
    task: str = ""
    arguments: Mapping[str, str] = field(default_factory=dict, repr=False)
    lane: str = ""
    """Slow tasks wait in a lane of their own, so they don't hold up the conversation."""

    @property
    def is_hidden(self) -> bool:
        """Only the asker is to see the answer."""
        return self.ticket is not None and self.ticket.ephemeral

    @property
    def has_voice(self) -> bool:
        return any(attachment.kind == "audio" for attachment in self.attachments)

    @property
    def photos(self) -> tuple[Attachment, ...]:
        return tuple(attachment for attachment in self.attachments if attachment.kind == "image")

    @property
    def is_a_bare_photo(self) -> bool:
        return self.kind is Kind.MESSAGE and not self.text and len(self.photos) == len(self.attachments) == 1

    @property
    def is_answered_later(self) -> bool:
        return ANSWER_LATER.items() <= self.arguments.items()

    @property
    def burst(self) -> tuple["Incoming", ...]:
        """The messages just before this one, which its answer must cover too."""
        return tuple(map(Incoming.from_json, json.loads(self.arguments.get(_BURST, "[]"))))

    def carrying(self, burst: Sequence["Incoming"]) -> Self:
        """With this as its `burst`, in place of any other."""
        others = {name: value for name, value in self.arguments.items() if name != _BURST}
        carried = {_BURST: json.dumps([message.to_json() for message in burst])} if burst else {}
        return replace(self, arguments=others | carried)

    def to_json(self) -> str:
        # Version 1 is not written, because the first release fails on any field that it doesn't know.
        fields = asdict(self) | ({"version": VERSION} if VERSION > 1 else {})
        # ASCII only, because SQS refuses control characters and lone surrogates.
        return json.dumps(fields, default=datetime.isoformat, separators=(",", ":"))

    @classmethod
    def from_json(cls, body: str) -> Self:
        fields = json.loads(body)
        if fields.get("version", 1) > VERSION:
            raise NewerEvent
        ticket = fields.get("ticket")
        parts = {
            "kind": Kind(fields["kind"]),
            "place": _build(Place, fields["place"]),
            "time": datetime.fromisoformat(fields["time"]),
            "attachments": tuple(_build(Attachment, attachment) for attachment in fields.get("attachments", ())),
            "ticket": ticket and _build(Ticket, ticket | {"expires": datetime.fromisoformat(ticket["expires"])}),
        }
        incoming: Self = _build(cls, fields | parts)
        return incoming


def _build(kind: Any, fields: Mapping[str, Any]) -> Any:
    """Fields that a later release added are ignored."""
    return kind(**{name: value for name, value in fields.items() if name in kind.__dataclass_fields__})
