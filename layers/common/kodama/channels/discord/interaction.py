"""The deferred answer to one interaction."""

from typing import Any

from kodama.channels.discord import payloads
from kodama.channels.discord.api import DiscordApi, DiscordRefusal
from kodama.channels.fields import Fields
from kodama.clock import Clock
from kodama.messages.channel import Blocked, ChannelDown, Obstacle
from kodama.messages.incoming import Ticket

# We can be ready before Discord has taken in the deferral, for which it allows three seconds.
_EARLY_WAITS = (0.25, 0.5, 1.0, 2.0)
_USER_INSTALL_FOLLOW_UPS = 5


class Interaction:
    def __init__(self, api: DiscordApi, clock: Clock, ticket: Ticket) -> None:
        self._api = api
        self._clock = clock
        self._ticket = ticket
        self._path = ("webhooks", ticket.detail.get(payloads.APPLICATION) or api.application_id, ticket.token)

    def is_untouched(self) -> bool:
        """Whether it is known to be still "thinking", so that no earlier attempt has answered it."""
        return bool(self._peek().number("flags") & payloads.LOADING)

    def is_answered(self) -> bool:
        return bool(self._peek().text("content"))

    def edit(self, body: dict[str, Any]) -> str:
        return self._original("PATCH", body).text("id")

    def delete(self) -> None:
        self._original("DELETE", None)

    def follow_up(self, body: dict[str, Any], *, number: int) -> str:
        if payloads.USER_INSTALL in self._ticket.detail and number > _USER_INSTALL_FOLLOW_UPS:
            raise Blocked(Obstacle.TOO_LARGE)
        # A follow-up doesn't inherit the deferral's flag.
        flags = {"flags": payloads.EPHEMERAL} if self._ticket.ephemeral else {}
        return Fields(self._api.call("POST", *self._path, body=body | flags, repeatable=False)).text("id")

    def _peek(self) -> Fields:
        try:
            return Fields(self._api.call("GET", *self._path, "messages", "@original", repeatable=False))
        except (Blocked, ChannelDown):
            return Fields({})

    def _original(self, method: str, body: dict[str, Any] | None) -> Fields:
        waits = list(_EARLY_WAITS)
        while True:
            try:
                return Fields(self._api.call(method, *self._path, "messages", "@original", body=body))
            except DiscordRefusal as refusal:
                if refusal.status != 404 or not waits:
                    raise
            self._clock.sleep(waits.pop(0))
