"""LINE as a `Channel`. It uses the free reply token first, and pushes only if that fails."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from urllib.parse import quote
from uuid import NAMESPACE_OID, uuid5

from kodama.app import App
from kodama.aws.queue import DROPS_REPEATS_FOR
from kodama.channels.line.api import LineApi, LineRefusal, Message
from kodama.channels.line.layout import Layout, ways_to_send
from kodama.channels.quietly import quietly
from kodama.channels.recent import Recent
from kodama.ids import digest
from kodama.messages.channel import Abilities, AudioBy, Blocked, Channel, ChannelDown, Delivery, Obstacle, Quota
from kodama.messages.incoming import QUOTE_TOKEN, Attachment, Incoming, Place
from kodama.messages.outgoing import Outgoing

# The longest that LINE allows. The animation cannot be stopped, but it ends at our next message.
_LOADING_SECONDS = 60
# A webhook that LINE sends again gives its token another minute, but only while the event is this young.
_RENEWED_FOR = timedelta(minutes=20)
_CLOCK_SKEW = timedelta(seconds=3)


class LineChannel(Channel):
    abilities = Abilities(
        markdown=False, has_history=False, has_private_quotes=True, audio_by=AudioBy.LINK, pictures_by="link"
    )

    def __init__(self, app: App) -> None:
        self._app = app
        self._sent: Recent[tuple[str, ...]] = Recent(app.host.clock, timedelta(hours=1))
        self._names: Recent[str] = Recent(app.host.clock, timedelta(hours=1))

    def send(
        self, incoming: Incoming, outgoing: Outgoing, *, may_push: bool = True, tried_at: datetime | None = None
    ) -> Delivery:
        layouts = _layouts(incoming, outgoing)
        if not layouts[0].messages:
            return Delivery()
        try:
            if delivery := self._reply(incoming, layouts, tried=tried_at is not None):
                return delivery
            if not may_push:
                return Delivery(undelivered=outgoing.bubbles)
            return self._deliver(incoming, layouts, partial(self._push, incoming.place))
        except Blocked as blocked:
            return Delivery(undelivered=outgoing.bubbles, obstacle=blocked.obstacle)

    def send_if_unanswered(
        self, incoming: Incoming, outgoing: Outgoing, *, tried_at: datetime | None = None
    ) -> Delivery | None:
        # A webhook that comes again this late renews an unused token, though its answer may have been pushed.
        if self._app.now() - incoming.time >= DROPS_REPEATS_FOR:
            return None
        with suppress(Blocked):
            return self._reply(incoming, _layouts(incoming, outgoing), tried=tried_at is not None)
        return None

    def proof_expires(self, incoming: Incoming) -> datetime | None:
        return _fresh_until(incoming) if incoming.ticket and self._app.now() < _fresh_until(incoming) else None

    @quietly(None)
    def show_typing(self, incoming: Incoming) -> None:
        # Groups have no animation, but the SDK is still loaded here, while the model works.
        api = self._api()
        if incoming.place.private:
            api.show_loading(incoming.place.id, _LOADING_SECONDS)

    @quietly("")
    def name_of(self, incoming: Incoming) -> str:
        if not incoming.account.startswith("line:"):
            return ""
        who = incoming.account.removeprefix("line:"), "" if incoming.place.private else incoming.place.id
        return self._names.get(who, lambda: self._api().profile(*who).text("displayName"))

    @quietly("")
    def room_name(self, place: Place) -> str:
        return self._api().group_name(place.id)

    @quietly("")
    def link_to_us(self, text: str) -> str:
        bot = self._api().bot_info().text("basicId")
        return f"https://line.me/R/oaMessage/{quote(bot, safe='')}/?{quote(text, safe='')}" if bot else ""

    def download(self, attachment: Attachment, *, max_bytes: int) -> tuple[bytes, str]:
        if not attachment.ref:
            raise Blocked(Obstacle.UNSUPPORTED)
        if attachment.size > max_bytes:
            raise Blocked(Obstacle.TOO_LARGE)
        return self._api().content(attachment.ref, max_bytes=max_bytes)

    def quota(self, place: Place) -> Quota | None:
        try:
            return self._quota(place)
        except Blocked:
            # The same error would block a push, and `obstacle` or `send` reports it.
            return None

    @quietly(None)
    def obstacle(self, place: Place) -> Obstacle | None:
        try:
            quota = self._quota(place)
        except Blocked as blocked:
            return blocked.obstacle
        except ChannelDown:
            return None
        return Obstacle.QUOTA_SPENT if quota and quota.used + quota.cost > quota.limit else None

    def _api(self) -> LineApi:
        return LineApi.of(self._app.settings, self._app.host.clock)

    def _quota(self, place: Place) -> Quota | None:
        api = self._api()
        if (limit := api.monthly_limit()) is None:
            return None
        return Quota(limit, api.monthly_usage(), cost=1 if place.private else api.member_count(place.id))

    def _reply(self, incoming: Incoming, layouts: list[Layout], *, tried: bool) -> Delivery | None:
        if not (ticket := incoming.ticket):
            return None
        # Tried even when it should have expired: LINE says that the limit may change, and trying is free.
        reply = partial(self._api().reply, ticket.token, fresh_until=_fresh_until(incoming), tried=tried)
        try:
            return self._deliver(incoming, layouts, lambda messages, _key: reply(messages))
        except LineRefusal as refusal:
            if refusal.status == 400:
                return None
            raise

    def _push(self, place: Place, messages: list[Message], key: str) -> tuple[str, ...]:
        return self._api().push(place.id, messages, retry_key=key)

    def _deliver(
        self, incoming: Incoming, layouts: list[Layout], send: Callable[[list[Message], str], tuple[str, ...]]
    ) -> Delivery:
        def attempt(layout: Layout) -> Delivery:
            key = _retry_key(incoming, layout.identity)
            sent_ids = self._sent.get(key, lambda: send(layout.messages, key))
            return Delivery(sent_ids, layout.left_over, Obstacle.TOO_LARGE if layout.left_over else None)

        *better, plainest = layouts
        for layout in better:
            try:
                return attempt(layout)
            except LineRefusal as refusal:
                if refusal.status != 400 or refusal.is_about_the_reply_token:
                    raise
        return attempt(plainest)


def _layouts(incoming: Incoming, outgoing: Outgoing) -> list[Layout]:
    # A message that was unsent or forgotten comes without its words, and must not be shown again.
    can_be_quoted = incoming.text or incoming.attachments
    quote_token = incoming.ticket.detail.get(QUOTE_TOKEN, "") if incoming.ticket and can_be_quoted else ""
    return ways_to_send(outgoing, incoming.place, quote_token)


def _fresh_until(incoming: Incoming) -> datetime:
    """Until then the reply token can't have expired, so if LINE refuses it, it has been used."""
    ticket = incoming.ticket
    if ticket is None or ticket.expires - incoming.time > _RENEWED_FOR:
        return incoming.time
    return ticket.expires - _CLOCK_SKEW


def _retry_key(incoming: Incoming, messages: list[Message]) -> str:
    # With the event alone as the key, a different message about the same event would be taken for a repeat and lost.
    return str(uuid5(NAMESPACE_OID, digest(incoming.place.conversation, incoming.id, messages)))
