"""A stand-in for Discord that enforces what its documentation promises. This is the side that people use."""

import hashlib
import json
import mimetypes
from dataclasses import replace
from typing import Any

from nacl.signing import SigningKey

from kodama.channels.discord.payloads import EPHEMERAL
from kodama.clock import Clock
from kodama.commands import find_command, split_command
from kodama.messages.incoming import Place
from kodama_cli.local import gateway
from kodama_cli.standins.discord_rest import DiscordRest
from kodama_cli.standins.discord_rules import Json
from kodama_cli.standins.discord_state import APPLICATION_ID, Channel, Interaction, Message
from kodama_cli.standins.platform import SendRequest, Shown, Signed

_KEY = SigningKey(b"a key only for Discord stand-ins")


class DiscordStandIn(DiscordRest):
    channel = "discord"
    keeps_old_buttons = True

    def __init__(self, clock: Clock) -> None:
        super().__init__(clock)
        self.public_key = _KEY.verify_key.encode().hex()
        self.locale = ""

    def environ(self) -> dict[str, str]:
        return {
            "DISCORD_PUBLIC_KEY": self.public_key,
            "DISCORD_APPLICATION_ID": APPLICATION_ID,
            "DISCORD_BOT_TOKEN": self.bot_token,
            "KODAMA_DISCORD_API_URL": self.url,
        }

    def add_user(self, name: str) -> str:
        self.names[user := _id_of("user", name)] = name
        return user

    def add_room(self, name: str, server: str = "home", **details: Any) -> Place:
        """`details` are those of a `Channel`. With no server, it is a DM between other people."""
        room, server_id = _id_of("room", name), server and _id_of("server", server)
        self.names |= {room: name, server_id: server} if server else {}
        defaults: Json = {} if server else {"type": 1, "bot_is_here": False}
        self.channels.setdefault(room, Channel(room, room, server_id, **defaults | details))
        return Place("discord", room, private=False, server=server_id)

    def say(self, user: str, text: str, room: Place | None = None) -> Signed:
        command, rest = find_command(text), (split_command(text) or ("", ""))[1]
        if command and (command.takes_text or not rest):
            return self.command(user, command.name, room, **({"text": rest} if rest else {}))
        return self.command(user, "talk", room, message=text)

    def press(self, user: str, message: Shown, label: str, room: Place | None = None) -> Signed:
        pressed_on = {"id": message.id, "flags": EPHEMERAL if message.only_for else 0}
        data = {"component_type": 2, "custom_id": message.buttons[label]}
        return self.signed(self.interaction(user, room, type=3, data=data, message=pressed_on))

    def attach_file(self, user: str, name: str, content: bytes, room: Place | None = None) -> Signed:
        file = self.upload(content, mimetypes.guess_type(name)[0] or "application/octet-stream") | {"filename": name}
        options = [{"name": "file", "type": 11, "value": file["id"]}]
        data = {"name": "import", "options": options, "resolved": {"attachments": {file["id"]: file}}}
        return self.signed(self.interaction(user, room, type=2, data=data))

    def attach(self, user: str, content: bytes, media_type: str, room: Place | None = None, text: str = "") -> Signed:
        return self._talk(user, text, [self.upload(content, media_type)], room)

    def attach_together(self, user: str, photos: list[bytes], text: str = "") -> list[Signed]:
        return [self._talk(user, text, [self.upload(content, "image/jpeg") for content in photos], None)]

    def _talk(self, user: str, text: str, files: list[Json], room: Place | None) -> Signed:
        options = [{"name": "message", "type": 3, "value": text}]
        for name, file in zip(("attachment", "photo2", "photo3", "photo4"), files, strict=False):
            options.append({"name": name, "type": 11, "value": file["id"]})
        data = {"name": "talk", "options": options, "resolved": {"attachments": {file["id"]: file for file in files}}}
        return self.signed(self.interaction(user, room, type=2, data=data))

    def command(self, user: str, name: str, room: Place | None = None, **options: str) -> Signed:
        listed = [{"name": option, "type": 3, "value": value} for option, value in options.items()]
        return self.signed(self.interaction(user, room, type=2, data={"name": name, "options": listed}))

    def upload(self, content: bytes, media_type: str) -> Json:
        """An attachment, as messages and interactions describe one."""
        self.files[file_id := self._new_id()] = content, media_type
        described = {"filename": media_type.replace("/", "."), "content_type": media_type, "size": len(content)}
        return {"id": file_id, "url": f"{self.url}/attachments/{file_id}", **described}

    def interaction(self, user: str, room: Place | None = None, **fields: Any) -> Json:
        channel, asker, interaction_id = self._where(user, room), self._user(user), self._new_id()
        metadata = {"id": interaction_id, "type": fields.get("type"), "user": asker}
        extra = {"application_id": APPLICATION_ID, "webhook_id": APPLICATION_ID, "interaction_metadata": metadata}
        original = Message(self._new_id(), channel, {}, is_original=True, extra=extra)
        token = f"interaction-token-{interaction_id}"
        with self._lock:
            self._interactions[token] = Interaction(interaction_id, asker, self.clock.now(), original)
            self.messages.append(original)
        return {
            "id": interaction_id,
            "application_id": APPLICATION_ID,
            "token": token,
            "channel_id": channel.id,
            "channel": {"id": channel.id, "type": channel.type},
            "context": 0 if channel.server else 1 if channel.is_bot_dm else 2,
            "authorizing_integration_owners": {"0": channel.server or "0"} if channel.bot_is_here else {"1": user},
            **({"guild_id": channel.server, "member": {"user": asker}} if channel.server else {"user": asker}),
            **({"locale": self.locale} if self.locale else {}),
            **fields,
        }

    def signed(self, interaction: Json) -> Signed:
        signed = self.sign(json.dumps(interaction, ensure_ascii=False).encode())
        return replace(signed, message_id=interaction.get("id", ""))

    def sign(self, body: bytes) -> Signed:
        stamp = str(int(self.clock.now().timestamp()))
        signature = _KEY.sign(stamp.encode() + body).signature.hex()
        headers = {"Content-Type": "application/json", "X-Signature-Ed25519": signature, "X-Signature-Timestamp": stamp}
        return Signed("/discord", headers, body)

    def deliver(self, signed: Signed, to_webhook: SendRequest) -> gateway.Response:
        """Until the webhook's deferral is back, the token gets 404. The deferral also fixes who sees the answer."""
        interaction = self._interactions.get(f"interaction-token-{signed.message_id}")
        if not interaction or interaction.deliveries:
            return super().deliver(signed, to_webhook)
        interaction.deliveries, interaction.acknowledged = 1, False
        response = super().deliver(signed, to_webhook)
        with self._lock:
            if response.status != 200 or response.json().get("type") != 5:
                self.messages.remove(interaction.original)
                return response
            if response.json().get("data", {}).get("flags", 0) & EPHEMERAL:
                interaction.original.only_for = interaction.user["id"]
            interaction.acknowledged = True
        return response

    def _where(self, user: str, room: Place | None) -> Channel:
        return self.channels[room.id] if room else self.dm(user)

    def _user(self, user: str) -> Json:
        return {"id": user, "username": f"user{user[-4:]}", "global_name": self.names.get(user)}


def _id_of(kind: str, name: str) -> str:
    return str(10**17 + int(hashlib.sha256(f"{kind}:{name}".encode()).hexdigest(), 16) % 10**17)
