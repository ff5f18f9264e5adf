"""Discord's channels, roles and webhooks, cached briefly, and the bot's permissions in each channel."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import timedelta

from kodama.channels.discord.api import DiscordApi
from kodama.channels.discord.payloads import number_of
from kodama.channels.fields import Fields, objects
from kodama.channels.recent import Recent
from kodama.clock import Clock
from kodama.messages.channel import Blocked, ChannelDown, Obstacle
from kodama.messages.incoming import Place

_WEBHOOK_NAME = "Kodama"
ADMINISTRATOR = 1 << 3
VIEW_CHANNEL = 1 << 10
SEND_MESSAGES = 1 << 11
ATTACH_FILES = 1 << 15
READ_MESSAGE_HISTORY = 1 << 16
MANAGE_WEBHOOKS = 1 << 29
SEND_MESSAGES_IN_THREADS = 1 << 38
READ = VIEW_CHANNEL | READ_MESSAGE_HISTORY
# What the invite link asks for.
WANTED = READ | SEND_MESSAGES | SEND_MESSAGES_IN_THREADS | MANAGE_WEBHOOKS | ATTACH_FILES
_TEXT_CHANNELS = (0, 5)
_THREADS = (10, 11, 12)


@dataclass(frozen=True)
class Webhook:
    id: str
    token: str = field(repr=False)
    thread_id: str = ""


class Places:
    def __init__(self, api: Callable[[], DiscordApi], clock: Clock) -> None:
        self._api = api
        self._dms: Recent[str] = Recent(clock, timedelta(days=1))
        self._webhooks: Recent[Webhook | None] = Recent(clock, timedelta(minutes=5))
        self._answers: Recent[object] = Recent(clock, timedelta(seconds=30))

    def channel_id(self, place: Place) -> str:
        return self._dms.get(place.id, lambda: self._open_dm(place.id)) if place.private else place.id

    def application(self) -> Fields:
        return Fields(self._get("applications", "@me"))

    def own_id(self) -> str:
        """The application's id, which is also its bot user's."""
        return self._api().application_id or self.application().text("id")

    def channel(self, channel_id: str) -> Fields:
        return Fields(self._get("channels", channel_id))

    def server(self, server: str) -> Fields:
        return Fields(self._get("guilds", server))

    def roles(self, server: str) -> list[Fields]:
        return objects(self._get("guilds", server, "roles"))

    def lacks(self, place: Place, needed: int) -> bool:
        """Whether the bot is known to lack one of these permissions in a server's channel."""
        channel = self.channel(place.id)
        if _is_thread(channel):
            channel = self.channel(channel.text("parent_id"))
            if needed & SEND_MESSAGES:
                needed = needed & ~SEND_MESSAGES | SEND_MESSAGES_IN_THREADS
        if not (server := channel.text("guild_id")) or not (roles := self.roles(server)):
            return False
        held = Fields(self._get("guilds", server, "members", self.own_id())).texts("roles")
        return _permissions_in(channel, roles, self.own_id(), held) & needed != needed

    def webhook(self, place: Place) -> Webhook | None:
        """Our webhook in a server's channel, made on first use; None where we may not have one."""
        try:
            return self._webhooks.get(place.id, lambda: self._find_webhook(place)) if place.server else None
        except ChannelDown:
            return None

    def forget_webhook(self, place: Place) -> None:
        self._webhooks.forget(place.id)

    def _get(self, *path: str) -> object:
        return self._answers.get(path, lambda: self._api().call("GET", *path))

    def _open_dm(self, user_id: str) -> str:
        opened = Fields(self._api().call("POST", "users", "@me", "channels", body={"recipient_id": user_id}))
        if not opened.text("id"):
            raise Blocked(Obstacle.UNREACHABLE)
        return opened.text("id")

    def _find_webhook(self, place: Place) -> Webhook | None:
        try:
            # A thread speaks through its parent's webhook.
            channel = self.channel(place.id)
            home, thread = (channel.text("parent_id"), place.id) if _is_thread(channel) else (place.id, "")
            path = ("channels", home, "webhooks")
            listed = objects(self._api().call("GET", *path))
            ours = [hook for hook in listed if hook.text("application_id") == self.own_id() and hook.text("token")]
            hook = next(iter(ours), None) or Fields(
                self._api().call("POST", *path, body={"name": _WEBHOOK_NAME}, repeatable=False)
            )
        except Blocked:
            return None
        return Webhook(hook.text("id"), hook.text("token"), thread) if hook.text("token") else None


def is_open(channel: Fields, roles: list[Fields]) -> bool:
    """Whether every member can read the channel. Threads and age-restricted channels never count."""
    return (
        channel.number("type", -1) in _TEXT_CHANNELS
        and not channel.raw("nsfw")
        and isinstance(channel.raw("permission_overwrites"), list)
        and _permissions_in(channel, roles) & READ == READ
        and not _union(channel.each("permission_overwrites"), "deny") & READ
    )


def _is_thread(channel: Fields) -> bool:
    return channel.number("type") in _THREADS


def _permissions_in(channel: Fields, roles: list[Fields], member_id: str = "", held: Collection[str] = ()) -> int:
    """The permissions in a channel of a member who holds these roles (by default, none)."""
    # The @everyone role has the server's id.
    everyone = channel.text("guild_id")
    granted = _union([role for role in roles if role.text("id") in (everyone, *held)], "permissions")
    if granted & ADMINISTRATOR:
        return ~0
    for ids in ([everyone], held, [member_id]):
        overwrites = [overwrite for overwrite in channel.each("permission_overwrites") if overwrite.text("id") in ids]
        granted = granted & ~_union(overwrites, "deny") | _union(overwrites, "allow")
    return granted


def _union(entries: list[Fields], name: str) -> int:
    bits = 0
    for entry in entries:
        bits |= number_of(entry.text(name))
    return bits
