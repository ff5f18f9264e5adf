"""What interactions and messages have in common. Standard library only: the webhook reads these too."""

import re
from datetime import UTC, datetime, timedelta

from kodama.channels.fields import Fields
from kodama.messages.incoming import Attachment

EPHEMERAL = 1 << 6
LOADING = 1 << 7
EPOCH = datetime(2015, 1, 1, tzinfo=UTC)

# The keys of a ticket's detail.
APPLICATION = "application"
QUOTE = "quote"
"""Present for `/talk`. Discord doesn't show what was typed, so the answer must."""
USER_INSTALL = "user_install"
"""Present where only the asker has installed the app: there is no bot there, and follow-ups are capped."""

_EMOJI = re.compile(r"<a?(:\w{2,32}:)\d{15,20}>")


def number_of(digits: str) -> int:
    """An id or a set of permissions, both of which Discord sends as decimal text; 0 for anything else."""
    return int(digits) if digits.isdecimal() and len(digits) < 40 else 0


def time_of(snowflake: str) -> datetime:
    return EPOCH + timedelta(milliseconds=number_of(snowflake) % 2**64 >> 22)


def id_at(moment: datetime) -> str:
    """Every message from this moment on has a greater id."""
    return str(max(0, (moment - EPOCH) // timedelta(milliseconds=1)) << 22)


def name_of(user: Fields, member: Fields) -> str:
    return member.text("nick") or user.text("global_name") or user.text("username")


def with_emoji_named(text: str) -> str:
    """A server's own emoji as it was typed, `:name:`, without the id that Discord adds."""
    return _EMOJI.sub(r"\1", text)


def attachment_of(file: Fields) -> Attachment:
    media_type = file.text("content_type").partition(";")[0]
    family = media_type.partition("/")[0]
    return Attachment(
        kind=family if family in ("image", "audio", "video") else "file",
        ref=file.text("url"),
        label=file.text("filename"),
        media_type=media_type,
        size=file.number("size"),
    )
