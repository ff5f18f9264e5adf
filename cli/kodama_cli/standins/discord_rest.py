"""The REST API of the stand-in for Discord."""

import json
from abc import ABC
from datetime import datetime, timedelta

from flask import Response, request

from kodama.channels.discord import places
from kodama.channels.discord.api import LIMITED_CONTENT_INTENT
from kodama.channels.discord.payloads import EPHEMERAL, EPOCH
from kodama.clock import Clock
from kodama_cli.standins import discord_rules
from kodama_cli.standins.discord_rules import Json, require
from kodama_cli.standins.discord_state import APPLICATION_ID, BOT, BOT_ROLE, Channel, Interaction, Message
from kodama_cli.standins.platform import Picture, PlatformStandIn, Shown, Sound


class DiscordRest(PlatformStandIn, ABC):
    def __init__(self, clock: Clock) -> None:
        super().__init__(clock)
        self.bot_token = "discord-stand-in-token"
        self.public_key = ""
        self.content_intent = True
        self.endpoint_url = ""
        self.closed_dms: set[str] = set()
        self.messages_in_five_seconds = 5
        """In one channel, and apart from that through one webhook."""
        self.channels: dict[str, Channel] = {}
        self.messages: list[Message] = []
        self.typing: list[str] = []
        self.files: dict[str, tuple[bytes, str]] = {}
        self._interactions: dict[str, Interaction] = {}
        self._nonces: dict[str, tuple[datetime, Message]] = {}
        self._last_id = 0
        self._routes = {
            "GET /attachments/*": self._file,
            "GET /api/v10/applications/@me": self._application,
            f"(GET|PATCH|DELETE) /api/v10/webhooks/{APPLICATION_ID}/*/messages/@original": self._original,
            f"POST /api/v10/webhooks/{APPLICATION_ID}/*": self._follow_up,
            "POST /api/v10/webhooks/*/*": self._execute_webhook,
            "PATCH /api/v10/webhooks/*/*/messages/*": self._attach_by_webhook,
            "PATCH /api/v10/channels/*/messages/*": self._attach_as_the_bot,
            "POST /api/v10/users/@me/channels": lambda: {"id": self.dm(request.json["recipient_id"]).id, "type": 1},
            "GET /api/v10/channels/*": self._describe,
            "GET /api/v10/channels/*/messages": self._history,
            "POST /api/v10/channels/*/messages": self._create_message,
            "POST /api/v10/channels/*/typing": self._show_typing,
            "GET /api/v10/channels/*/webhooks": lambda id: self._channel(id, places.MANAGE_WEBHOOKS).webhooks,
            "POST /api/v10/channels/*/webhooks": self._create_webhook,
            "GET /api/v10/guilds/*": lambda id: {"id": id, "name": self.names.get(id, "")},
            "GET /api/v10/guilds/*/roles": _roles,
            f"GET /api/v10/guilds/*/members/{APPLICATION_ID}": lambda _: {"user": BOT, "roles": [BOT_ROLE]},
        }

    @property
    def shown(self) -> list[Shown]:
        return [message.as_shown() for message in list(self.messages) if message.ours and not message.is_loading]

    @property
    def thinking(self) -> list[Message]:
        """Deferrals that have been neither edited nor deleted."""
        return [message for message in self.messages if message.is_loading]

    def dm(self, user: str) -> Channel:
        return self.channels.setdefault(f"9{user}", Channel(f"9{user}", chat=user, type=1))

    def _new_id(self) -> str:
        with self._lock:
            self._last_id = max(self._last_id + 1, (self.clock.now() - EPOCH) // timedelta(milliseconds=1) << 22)
            return str(self._last_id)

    def _authorize(self) -> None:
        require(request.user_agent.string.startswith("DiscordBot ("), 40333)
        if not request.path.startswith(("/api/v10/webhooks/", "/attachments/")):
            require(request.headers.get("Authorization") == f"Bot {self.bot_token}", 0)
            if wait := self._wait_for("everything", 50, 1):
                raise discord_rules.rate_limited(wait, everywhere=True)

    def _pace(self, bucket: str) -> None:
        if wait := self._wait_for(bucket, self.messages_in_five_seconds, 5):
            raise discord_rules.rate_limited(wait, everywhere=False)

    def _channel(self, channel_id: str, needed: int = 0) -> Channel:
        require(channel := self.channels.get(channel_id), 10003)
        assert channel
        denied = self.channels.get(channel.parent, channel).denied_to_bot
        require(channel.bot_is_here and not denied & places.VIEW_CHANNEL, 50001)
        require(not denied & needed, 50013)
        return channel

    def _post(self, message: Message) -> Json:
        discord_rules.check_message(message.body)
        self.messages.append(message)
        return message.as_json()

    def _file(self, file_id: str) -> Response:
        require(file_id in self.files, 10008)
        content, media_type = self.files[file_id]
        return Response(content, content_type=media_type)

    def _application(self) -> Json:
        return {
            "id": APPLICATION_ID,
            "name": "Kodama",
            "bot": BOT,
            "verify_key": self.public_key,
            "flags": LIMITED_CONTENT_INTENT if self.content_intent else 0,
            "interactions_endpoint_url": self.endpoint_url or None,
        }

    def _interaction(self, token: str) -> Interaction:
        require(token in self._interactions and self._interactions[token].acknowledged, 10015)
        require(self.clock.now() - self._interactions[token].created <= timedelta(minutes=15), 50027)
        return self._interactions[token]

    def _original(self, method: str, token: str) -> Json | Response:
        original = self._interaction(token).original
        require(original in self.messages, 10008)
        if method == "DELETE":
            self.messages.remove(original)
            return Response(status=204)
        if method == "PATCH" and request.files:
            return _attach(original)
        if method == "PATCH":
            discord_rules.check_message(request.json)
            original.body = original.body | request.json
        return original.as_json()

    def _attach_by_webhook(self, webhook_id: str, token: str, message_id: str) -> Json:
        message = self._message(message_id)
        if webhook_id == APPLICATION_ID:
            require(message.extra.get("interaction_metadata", {}).get("id") == self._interaction(token).id, 10008)
        else:
            require(message.extra.get("webhook_id") == webhook_id, 10008)
            require(not message.channel.parent or request.args.get("thread_id") == message.channel.id, 10008)
        return _attach(message)

    def _attach_as_the_bot(self, channel_id: str, message_id: str) -> Json:
        message = self._message(message_id)
        require(message.channel is self._channel(channel_id, places.ATTACH_FILES), 10008)
        require(message.author == BOT, 50005)
        return _attach(message)

    def _message(self, message_id: str) -> Message:
        found = [message for message in self.messages if message.id == message_id]
        require(found, 10008)
        return found[0]

    def _follow_up(self, token: str) -> Json:
        interaction = self._interaction(token)
        original = interaction.original
        require(original.channel.bot_is_here or interaction.follow_ups < 5, 40094)
        require(not request.json.keys() & {"username", "avatar_url"})
        metadata = {**original.extra["interaction_metadata"], "original_response_message_id": original.id}
        message = Message(
            self._new_id(),
            original.channel,
            request.json,
            only_for=interaction.user["id"] if request.json.get("flags", 0) & EPHEMERAL else "",
            extra=original.extra | {"interaction_metadata": metadata},
        )
        posted = self._post(message)
        interaction.follow_ups += 1
        return posted

    def _execute_webhook(self, webhook_id: str, token: str) -> Json | Response:
        homes = [
            channel
            for channel in self.channels.values()
            if any((hook["id"], hook.get("token")) == (webhook_id, token) for hook in channel.webhooks)
        ]
        require(homes, 10015)
        channel = self.channels[request.args.get("thread_id", homes[0].id)]
        discord_rules.check_webhook_name(name := request.json.get("username", "Kodama"))
        self._pace(webhook_id)
        author = {"id": webhook_id, "username": name, "bot": True}
        extra = {"webhook_id": webhook_id, "application_id": APPLICATION_ID}
        # Nothing ties a webhook's message to an interaction, so one that follows closely is taken for its answer.
        asked = [one for one in self._interactions.values() if one.original.channel is channel]
        pushed = not asked or self.clock.now() - asked[-1].created > timedelta(seconds=30)
        posted = self._post(Message(self._new_id(), channel, request.json, author, pushed=pushed, extra=extra))
        return posted if request.args.get("wait") == "true" else Response(status=204)

    def _describe(self, channel_id: str) -> Json:
        channel = self._channel(channel_id)
        last = next((message.id for message in reversed(self.messages) if message.channel is channel), None)
        described = {
            "id": channel.id,
            "type": channel.type,
            "name": self.names.get(channel.id),
            "last_message_id": last,
        }
        if channel.parent:
            return described | {"guild_id": channel.server, "parent_id": channel.parent}
        in_a_server = {"guild_id": channel.server, "permission_overwrites": channel.overwrites()}
        return described | in_a_server if channel.server else described

    def _history(self, channel_id: str) -> list[Json]:
        channel, limit = self._channel(channel_id), int(request.args.get("limit", 50))
        require(1 <= limit <= 100 and len(request.args.keys() & {"before", "after", "around"}) <= 1)
        if channel.denied_to_bot & places.READ_MESSAGE_HISTORY:
            return []
        after, before = int(request.args.get("after", 0)), int(request.args.get("before", 2**64))
        visible = [message for message in self.messages if message.channel is channel and not message.only_for]
        between = [message for message in visible if after < int(message.id) < before]
        page = between[:limit] if "after" in request.args else between[-limit:]
        return [message.as_json(content_intent=self.content_intent) for message in reversed(page)]

    def _create_message(self, channel_id: str) -> Json:
        channel, nonce, now = (
            self._channel(channel_id, places.SEND_MESSAGES),
            request.json.get("nonce"),
            self.clock.now(),
        )
        require(channel.chat not in self.closed_dms, 50007)
        discord_rules.check_message(request.json)
        self._pace(channel_id)
        first = self._nonces.get(nonce) if request.json.get("enforce_nonce") else None
        if first and now - first[0] < timedelta(minutes=3):
            return first[1].as_json()
        message = Message(self._new_id(), channel, request.json, pushed=True)
        if nonce:
            self._nonces[nonce] = now, message
        return self._post(message)

    def _show_typing(self, channel_id: str) -> Response:
        self.typing.append(self._channel(channel_id, places.SEND_MESSAGES).chat)
        return Response(status=204)

    def _create_webhook(self, channel_id: str) -> Json:
        channel = self._channel(channel_id, places.MANAGE_WEBHOOKS)
        require(channel.server and not channel.parent, 10003)
        require(len(channel.webhooks) < 15, 30007)
        discord_rules.check_webhook_name(request.json["name"])
        webhook_id = self._new_id()
        channel.webhooks.append(
            {"id": webhook_id, "token": f"hook-token-{webhook_id}", "application_id": APPLICATION_ID}
        )
        return channel.webhooks[-1]


def _attach(message: Message) -> Json:
    message.sound, message.pictures = None, ()
    for described in json.loads(request.form["payload_json"])["attachments"]:
        file = request.files[f"files[{described['id']}]"]
        require(file.filename == described["filename"])
        if file.mimetype.startswith("image/"):
            message.pictures += (Picture(content=file.read()),)
        else:
            message.sound = Sound(content=file.read())
    return message.as_json()


def _roles(server: str) -> list[Json]:
    return [
        {"id": server, "name": "@everyone", "permissions": str(places.READ | places.SEND_MESSAGES)},
        {"id": BOT_ROLE, "name": "Kodama", "permissions": str(places.WANTED), "tags": {"bot_id": APPLICATION_ID}},
    ]
