"""Sends one answer to Discord. Each part uses the first of these routes that is available:

1. the channel's webhook, for several characters or an unasked one, since nothing else can show a name and an avatar;
2. the interaction: its deferral first, then follow-ups;
3. a message from the bot.

Audio and pictures are edited into their message afterwards, so they can neither hold up the text nor double it.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from kodama.channels.discord import payloads
from kodama.channels.discord.api import DiscordApi, DiscordRefusal, File
from kodama.channels.discord.layout import MAX_NAME, Part, message_body, quote_of, under_quote
from kodama.channels.discord.places import Places, Webhook
from kodama.channels.fields import Fields, objects
from kodama.channels.recent import Recent
from kodama.channels.splitting import clip
from kodama.clock import Clock
from kodama.ids import digest
from kodama.log import log_failure
from kodama.messages.channel import Blocked, ChannelDown, Delivery, Obstacle, Unanswered
from kodama.messages.incoming import Incoming, Place, Ticket
from kodama.messages.outgoing import Audio, Picture

_LOOKED_THROUGH = 100
_CLOCK_SKEW = timedelta(seconds=1)
_MAX_AVATAR_URL = 2048
# We can be ready before Discord has taken in the deferral, for which it allows three seconds.
_EARLY_WAITS = (0.25, 0.5, 1.0, 2.0)
_USER_INSTALL_FOLLOW_UPS = 5


class Interaction:
    def __init__(self, api: DiscordApi, clock: Clock, ticket: Ticket) -> None:
        self._api = api
        self._clock = clock
        self._ticket = ticket
        self._path = ("webhooks", ticket.detail.get(payloads.APPLICATION) or api.application_id, ticket.token)

    def attach(self, message_id: str, files: Sequence[File]) -> None:
        self._api.attach(*self._path, "messages", message_id, files=files)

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


class Sender:
    def __init__(
        self, api: DiscordApi, clock: Clock, places: Places, sent: Recent[str], incoming: Incoming, *, may_push: bool
    ) -> None:
        self._api = api
        self._clock = clock
        self._places = places
        self._sent = sent
        self._incoming = incoming
        self._may_push = may_push
        ticket = incoming.ticket
        self._hidden = bool(ticket and ticket.ephemeral)
        self._user_install = bool(ticket and payloads.USER_INSTALL in ticket.detail)
        self._interaction = Interaction(api, clock, ticket) if ticket and clock.now() < ticket.expires else None
        self._quote = quote_of(incoming)
        self._original_id: str | None = None
        self._follow_ups = 0
        self._since = clock.now()
        self._may_be_a_repeat = False
        self._attach_to: dict[str, Callable[..., None]] = {}
        """For each message that has been posted, how to give it a file. Only the route that posted it may edit it."""

    def deliver(
        self, parts: list[Part], tried_at: datetime | None, audio: Audio | None = None, pictures: Sequence[Picture] = ()
    ) -> Delivery:
        # One character's answer to a request is edited into its deferral, under the quote.
        names = {part.bubble.name for part in parts} - {""}
        webhook = self._webhook() if len(names) > bool(self._interaction) else None
        if tried_at:
            self._since = tried_at
            # With no quote to show, posts through the webhook leave the deferral as it was.
            edits_first = self._quote or not webhook
            self._may_be_a_repeat = not (edits_first and self._interaction and self._interaction.is_untouched())
        sent_ids: list[str] = []
        obstacle = None
        try:
            for number, part in enumerate(parts):
                # A repeat has a new token in its link, and must still be known for a repeat.
                body = replace(part, link=None).body(labelled=True)
                key = digest(self._incoming.place.conversation, self._incoming.id, number, body)
                sent_ids.append(self._post(part, key, webhook))
        except Blocked as blocked:
            obstacle = blocked.obstacle
        if self._interaction and self._original_id is None:
            with suppress(Blocked):
                self._interaction.delete()
        if sent_ids and not obstacle:
            self._attach(list(zip(parts, sent_ids, strict=True)), audio, pictures)
        # Never hold an ephemeral answer: held text goes out with the next reply, which the room may see.
        undelivered = () if self._hidden else tuple(part.bubble for part in parts[len(sent_ids) :])
        return Delivery(tuple(filter(None, sent_ids)), undelivered, obstacle)

    def _attach(self, sent: list[tuple[Part, str]], audio: Audio | None, pictures: Sequence[Picture]) -> None:
        """The pictures go under the last message, and the audio under the last that a character speaks."""
        files = {sent[-1][1]: [(f"photo-{n}.jpg", it.jpeg, "image/jpeg") for n, it in enumerate(pictures, 1)]}
        if audio and (spoken := [message_id for part, message_id in sent if part.bubble.name]):
            files.setdefault(spoken[-1], []).append(("voice.mp3", audio.mp3, "audio/mpeg"))
        for message_id in filter(files.get, files):
            try:
                self._attach_to[message_id](files=files[message_id])
            except (Blocked, ChannelDown) as error:
                log_failure("file not attached", error, event=self._incoming.id)

    def _webhook(self) -> Webhook | None:
        if self._hidden or self._user_install or not (self._interaction or self._may_push):
            return None
        return self._places.webhook(self._incoming.place)

    def _post(self, part: Part, key: str, webhook: Webhook | None) -> str:
        if webhook and part.bubble.name:
            with suppress(Blocked):
                return self._through_webhook(part, key, webhook)
        obstacle = Obstacle.UNREACHABLE
        if self._interaction:
            try:
                return self._through_interaction(part, key, self._interaction)
            except Blocked as blocked:
                obstacle = blocked.obstacle
        # A message that was refused for what it says would be refused from the bot too.
        if not self._may_push or obstacle is Obstacle.REJECTED:
            raise Blocked(obstacle)
        return self._from_the_bot(part, key)

    def _through_webhook(self, part: Part, key: str, webhook: Webhook) -> str:
        if self._interaction and self._quote and self._original_id is None:
            try:
                self._original_id = self._interaction.edit(message_body(self._quote))
            except Blocked:
                self._interaction = None
        body = part.body(labelled=False) | {"username": clip(part.bubble.name, MAX_NAME)}
        if 0 < len(part.bubble.avatar_url) <= _MAX_AVATAR_URL:
            body["avatar_url"] = part.bubble.avatar_url
        path = ("webhooks", webhook.id, webhook.token)
        thread = {"thread_id": webhook.thread_id} if webhook.thread_id else {}
        # Without `wait`, a message that is lost gives no error.
        post = partial(self._api.call, "POST", *path, body=body, query={"wait": "true", **thread})
        try:
            sent = self._once(key, part, lambda: Fields(post(repeatable=False)).text("id"))
        except DiscordRefusal as refusal:
            if refusal.status in (401, 404):
                self._places.forget_webhook(self._incoming.place)
            raise
        self._attach_to[sent] = partial(self._api.attach, *path, "messages", sent, query=thread)
        return sent

    def _through_interaction(self, part: Part, key: str, interaction: Interaction) -> str:
        body = part.body(labelled=True)
        if self._original_id is not None:
            self._follow_ups += 1
            sent = self._once(key, part, partial(interaction.follow_up, body, number=self._follow_ups))
            self._attach_to[sent] = partial(interaction.attach, sent)
            return sent
        try:
            self._original_id = interaction.edit(body | {"content": under_quote(self._quote, body["content"])})
        except Blocked as blocked:
            if blocked.obstacle is Obstacle.UNREACHABLE:
                self._interaction = None
            raise
        self._attach_to[self._original_id] = partial(interaction.attach, "@original")
        return self._original_id

    def _from_the_bot(self, part: Part, key: str) -> str:
        place = self._incoming.place
        if self._hidden:
            place = Place("discord", self._incoming.account.removeprefix("discord:"), private=True)
        elif self._user_install and not place.private:
            raise Blocked(Obstacle.TOO_LARGE if self._interaction else Obstacle.UNREACHABLE)
        path = ("channels", self._places.channel_id(place), "messages")
        body = part.body(labelled=True) | {"nonce": key, "enforce_nonce": True}

        def post_unless_there() -> str:
            # A nonce lasts only a few minutes, and the earlier try may have taken another route.
            there = self._may_be_a_repeat and self._look_for(part, place)
            return there or Fields(self._api.call("POST", *path, body=body)).text("id")

        sent = self._sent.get(key, post_unless_there)
        self._attach_to[sent] = partial(self._api.attach, *path, sent)
        return sent

    def _once(self, key: str, part: Part, post: Callable[[], str]) -> str:
        """Webhooks and follow-ups take no nonce, so when in doubt we look whether the message is there already."""

        def look() -> str:
            return "" if self._hidden or self._user_install else self._look_for(part, self._incoming.place)

        def post_unless_there() -> str:
            if there := self._may_be_a_repeat and look():
                return there
            try:
                return post()
            except Unanswered:
                return look() or post()

        return self._sent.get(key, post_unless_there)

    def _look_for(self, part: Part, place: Place) -> str:
        """The id of our message with this text, by any route. Raises ChannelDown, since posting might add a copy."""
        try:
            path = ("channels", self._places.channel_id(place), "messages")
            # A deferral keeps its place when it is edited, so the search starts at the event.
            query = {"after": payloads.id_at(self._incoming.time - _CLOCK_SKEW), "limit": str(_LOOKED_THROUGH)}
            following = objects(self._api.call("GET", *path, query=query, repeatable=False))
        except Blocked:
            return ""
        accounted_for = {self._original_id, *self._sent.values()}
        for message in reversed(following):
            same_text = message.text("content").endswith(part.bubble.text)
            if same_text and message.text("id") not in accounted_for and self._is_from_this_send(message):
                return message.text("id")
        return ""

    def _is_from_this_send(self, message: Fields) -> bool:
        if interaction := message["interaction_metadata"].text("id"):
            return interaction == self._incoming.id
        ours = self._places.own_id() in (message.text("application_id"), message["author"].text("id"))
        return ours and payloads.time_of(message.text("id")) > self._since - _CLOCK_SKEW
