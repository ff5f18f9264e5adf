"""Discord as a `Channel`."""

from datetime import datetime, timedelta

from kodama.app import App
from kodama.channels.discord import places
from kodama.channels.discord.api import DiscordApi, DiscordRefusal
from kodama.channels.discord.history import read_history
from kodama.channels.discord.layout import lay_out, message_body
from kodama.channels.discord.places import Places
from kodama.channels.discord.registration import install_url
from kodama.channels.discord.sender import Interaction, Sender
from kodama.channels.quietly import quietly
from kodama.channels.recent import Recent
from kodama.messages.channel import Abilities, AudioBy, Blocked, Channel, Delivery, Obstacle, Posted
from kodama.messages.incoming import Attachment, Incoming, Place
from kodama.messages.outgoing import Outgoing


class DiscordChannel(Channel):
    abilities = Abilities(markdown=True, has_history=True, audio_by=AudioBy.UPLOAD, pictures_by="upload")

    def __init__(self, app: App) -> None:
        self._app = app
        self._clock = app.host.clock
        self._places = Places(self._api, self._clock)
        self._sent: Recent[str] = Recent(self._clock, timedelta(hours=1))

    def send(
        self, incoming: Incoming, outgoing: Outgoing, *, may_push: bool = True, tried_at: datetime | None = None
    ) -> Delivery:
        sender = Sender(self._api(), self._clock, self._places, self._sent, incoming, may_push=may_push)
        return sender.deliver(lay_out(incoming, outgoing), tried_at, outgoing.audio, outgoing.pictures)

    def send_if_unanswered(
        self, incoming: Incoming, outgoing: Outgoing, *, tried_at: datetime | None = None
    ) -> Delivery | None:
        ticket = incoming.ticket
        if ticket is None or self._clock.now() >= ticket.expires:
            return None
        untouched = Interaction(self._api(), self._clock, ticket).is_untouched()
        return self.send(incoming, outgoing, may_push=False) if untouched else None

    @quietly(None)
    def dismiss(self, incoming: Incoming) -> None:
        if incoming.ticket and self._clock.now() < incoming.ticket.expires:
            interaction = Interaction(self._api(), self._clock, incoming.ticket)
            # A redelivered event must not delete the answer that was already sent.
            if not interaction.is_answered():
                interaction.delete()

    @quietly(None)
    def show_typing(self, incoming: Incoming) -> None:
        # A deferral already shows that we are thinking.
        if not incoming.ticket:
            self._api().call("POST", "channels", self._places.channel_id(incoming.place), "typing", repeatable=False)

    @quietly("")
    def room_name(self, place: Place) -> str:
        return self._places.channel(place.id).text("name")

    @quietly("")
    def server_name(self, place: Place) -> str:
        return self._places.server(place.server).text("name") if place.server else ""

    @quietly("")
    def link_to_us(self, text: str) -> str:
        api = self._api()
        return install_url(api.application_id or api.application().text("id"))

    def download(self, attachment: Attachment, *, max_bytes: int) -> tuple[bytes, str]:
        if attachment.size > max_bytes:
            raise Blocked(Obstacle.TOO_LARGE)
        return self._api().download(attachment.ref, max_bytes=max_bytes)

    def history(self, place: Place, *, limit: int, after: str = "") -> list[Posted]:
        return read_history(self._api(), self._places, place, limit=limit, after=after)

    @quietly(None)
    def obstacle(self, place: Place) -> Obstacle | None:
        try:
            if place.private:
                return self._probe_dm(place)
            cannot_speak = self._places.lacks(place, places.VIEW_CHANNEL | places.SEND_MESSAGES)
        except Blocked as blocked:
            return blocked.obstacle
        return Obstacle.NO_PERMISSION if cannot_speak else None

    @quietly(False)
    def is_open(self, place: Place) -> bool:
        return self.check_open(place)

    def check_open(self, place: Place) -> bool:
        if place.private or not place.server:
            return False
        try:
            return places.is_open(self._places.channel(place.id), self._places.roles(place.server))
        except Blocked:
            return False

    def _api(self) -> DiscordApi:
        return DiscordApi.of(self._app.settings, self._clock)

    def _probe_dm(self, place: Place) -> Obstacle | None:
        """A closed DM shows only on sending. An empty message is never posted, but its refusal may say why."""
        channel_id = self._places.channel_id(place)
        try:
            self._api().call("POST", "channels", channel_id, "messages", body=message_body(""))
        except DiscordRefusal as refusal:
            if refusal.is_closed_dm:
                return Obstacle.UNREACHABLE
        return None
