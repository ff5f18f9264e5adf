"""Discord's rules for who may do what in a channel."""

from collections.abc import Collection

from kodama.channels.discord.payloads import number_of
from kodama.channels.fields import Fields

ADMINISTRATOR = 1 << 3
VIEW_CHANNEL = 1 << 10
SEND_MESSAGES = 1 << 11
READ_MESSAGE_HISTORY = 1 << 16
MANAGE_WEBHOOKS = 1 << 29
SEND_MESSAGES_IN_THREADS = 1 << 38
READ = VIEW_CHANNEL | READ_MESSAGE_HISTORY
# What the invite link asks for.
WANTED = READ | SEND_MESSAGES | SEND_MESSAGES_IN_THREADS | MANAGE_WEBHOOKS

_TEXT_CHANNELS = (0, 5)
_THREADS = (10, 11, 12)


def is_thread(channel: Fields) -> bool:
    return channel.number("type") in _THREADS


def permissions_in(channel: Fields, roles: list[Fields], member_id: str = "", held: Collection[str] = ()) -> int:
    """Those of a member who holds these roles; by default, of one who holds none."""
    # The @everyone role has the server's id.
    everyone = channel.text("guild_id")
    granted = _union([role for role in roles if role.text("id") in (everyone, *held)], "permissions")
    if granted & ADMINISTRATOR:
        return ~0
    for ids in ([everyone], held, [member_id]):
        overwrites = [overwrite for overwrite in channel.each("permission_overwrites") if overwrite.text("id") in ids]
        granted = granted & ~_union(overwrites, "deny") | _union(overwrites, "allow")
    return granted


def is_open(channel: Fields, roles: list[Fields]) -> bool:
    """Threads can be private and age-restricted channels are hidden from some, so neither counts."""
    return (
        channel.number("type", -1) in _TEXT_CHANNELS
        and not channel.raw("nsfw")
        and isinstance(channel.raw("permission_overwrites"), list)
        and permissions_in(channel, roles) & READ == READ
        and not _union(channel.each("permission_overwrites"), "deny") & READ
    )


def _union(entries: list[Fields], name: str) -> int:
    bits = 0
    for entry in entries:
        bits |= number_of(entry.text(name))
    return bits
