"""What Discord says about the places where we talk, remembered briefly."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta

from kodama.channels.discord import permissions
from kodama.channels.discord.api import DiscordApi
from kodama.channels.fields import Fields, objects
from kodama.channels.recent import Recent
from kodama.clock import Clock
from kodama.messages.channel import Blocked, ChannelDown, Obstacle
from kodama.messages.incoming import Place

_WEBHOOK_NAME = "Kodama"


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

    def roles(self, server: str) -> list[Fields]:
        return objects(self._get("guilds", server, "roles"))

    def lacks(self, place: Place, needed: int) -> bool:
        """Whether the bot is known to lack one of these permissions in a server's channel."""
        channel = self.channel(place.id)
        if permissions.is_thread(channel):
            channel = self.channel(channel.text("parent_id"))
            if needed & permissions.SEND_MESSAGES:
                needed = needed & ~permissions.SEND_MESSAGES | permissions.SEND_MESSAGES_IN_THREADS
        if not (server := channel.text("guild_id")) or not (roles := self.roles(server)):
            return False
        held = Fields(self._get("guilds", server, "members", self.own_id())).texts("roles")
        return permissions.permissions_in(channel, roles, self.own_id(), held) & needed != needed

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
            home, thread = (channel.text("parent_id"), place.id) if permissions.is_thread(channel) else (place.id, "")
            path = ("channels", home, "webhooks")
            listed = objects(self._api().call("GET", *path))
            ours = [hook for hook in listed if hook.text("application_id") == self.own_id() and hook.text("token")]
            hook = next(iter(ours), None) or Fields(
                self._api().call("POST", *path, body={"name": _WEBHOOK_NAME}, repeatable=False)
            )
        except Blocked:
            return None
        return Webhook(hook.text("id"), hook.text("token"), thread) if hook.text("token") else None
