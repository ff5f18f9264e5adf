"""What a platform can do for a conversation."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, StrEnum, auto
from typing import Literal

from kodama.messages.incoming import Attachment, Incoming, Place
from kodama.messages.outgoing import Bubble, Outgoing


class ChannelDown(Exception):
    """The platform failed in a way that may pass. Sending the same thing again is safe."""


class Unanswered(ChannelDown):
    """No clear answer came, so the request may or may not have taken effect."""


class Obstacle(StrEnum):
    """Why something can't be done, where trying again at once won't help."""

    QUOTA_SPENT = "quota_spent"
    UNREACHABLE = "unreachable"
    NO_PERMISSION = "no_permission"
    NO_CONTENT_INTENT = "no_content_intent"
    REJECTED = "rejected"
    NOT_CONFIGURED = "not_configured"
    TOO_LARGE = "too_large"
    UNSUPPORTED = "unsupported"


class Blocked(Exception):
    def __init__(self, obstacle: Obstacle) -> None:
        super().__init__(obstacle)
        self.obstacle = obstacle


class AudioBy(Enum):
    """How a platform takes audio."""

    UPLOAD = auto()
    LINK = auto()


@dataclass(frozen=True)
class Abilities:
    markdown: bool
    has_history: bool
    """Recent messages can be read back, and so polled."""
    has_private_quotes: bool = False
    """A message in a private chat can quote one of ours."""
    audio_by: AudioBy | None = None
    pictures_by: Literal["upload", "link"] | None = None


@dataclass(frozen=True)
class Delivery:
    sent_ids: tuple[str, ...] = ()
    undelivered: tuple[Bubble, ...] = ()
    """What the caller must hold for the next reply."""
    obstacle: Obstacle | None = None


@dataclass(frozen=True)
class Quota:
    limit: int
    used: int
    cost: int
    """What one message to this place takes from it."""


@dataclass(frozen=True)
class Posted:
    """A message read back from a platform's history."""

    id: str
    time: datetime
    account: str
    name: str
    text: str
    ours: bool = False
    from_bot: bool = False
    addressed: bool = False
    attachments: tuple[Attachment, ...] = ()
    quoted_id: str = ""


class Channel:
    """A channel overrides `send`, and whatever else its platform can do."""

    abilities: Abilities

    @abstractmethod
    def send(
        self, incoming: Incoming, outgoing: Outgoing, *, may_push: bool = True, tried_at: datetime | None = None
    ) -> Delivery:
        """Answer with the ticket while it is good, and otherwise unasked, keyed on the event. Raises ChannelDown.

        What was meant for the asker alone is never sent where others see it. `tried_at` says that a send of this
        answer began then and may have got through, so what the platform is found to have is not sent again.
        """

    def send_if_unanswered(
        self, incoming: Incoming, outgoing: Outgoing, *, tried_at: datetime | None = None
    ) -> Delivery | None:
        """Send only if the ticket shows that the event has had no answer, and else return None. Raises ChannelDown."""
        return None

    def proof_expires(self, incoming: Incoming) -> datetime | None:
        """If only the ticket can show that an answer got through, and it still can: when that ends."""
        return None

    def dismiss(self, incoming: Incoming) -> None:
        """Say nothing, and clear any "thinking" state that the platform shows. Never raises."""

    def show_typing(self, incoming: Incoming) -> None:
        """Never raises."""

    def show_progress(self, incoming: Incoming, said: Sequence[Bubble], next_speaker: str) -> None:
        """Show the answers so far and who is writing, where that costs nothing. `send` follows, with them all."""

    def name_of(self, incoming: Incoming) -> str:
        """The sender's display name, or an empty string. Never raises."""
        return incoming.name

    def room_name(self, place: Place) -> str:
        """What its members see the room called, or an empty string. Never raises."""
        return ""

    def server_name(self, place: Place) -> str:
        """The same for the room's server."""
        return ""

    def link_to_us(self, text: str) -> str:
        """An address that leads someone new to a private chat, with `text` typed if that can be. Never raises."""
        return ""

    def download(self, attachment: Attachment, *, max_bytes: int) -> tuple[bytes, str]:
        """The content and its media type. Raises Blocked or ChannelDown."""
        raise Blocked(Obstacle.UNSUPPORTED)

    def history(self, place: Place, *, limit: int, after: str = "") -> list[Posted]:
        """Oldest first: the latest messages, or the next ones after an id. Raises Blocked or ChannelDown."""
        raise Blocked(Obstacle.UNSUPPORTED)

    def quota(self, place: Place) -> Quota | None:
        """This month's allowance of unasked messages, or None if there is no limit. Raises ChannelDown."""
        return None

    def obstacle(self, place: Place) -> Obstacle | None:
        """What would stop an unasked message here, as far as can be told without one. Never raises."""
        return None

    def is_open(self, place: Place) -> bool:
        """Whether every member of the place's server is known to be able to read it. Never raises."""
        return False

    def check_open(self, place: Place) -> bool:
        """The same, but raises ChannelDown where the platform can't say just now."""
        return False
