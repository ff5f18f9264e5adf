"""What the stand-in for Discord holds: channels, messages and interactions."""

from dataclasses import dataclass, field
from datetime import datetime

from kodama.channels.discord import places
from kodama.channels.discord.layout import take_label, take_quote
from kodama.channels.discord.payloads import LOADING
from kodama_cli.standins.discord_rules import Json, buttons, links, pings
from kodama_cli.standins.platform import Picture, Shown, Sound

APPLICATION_ID = "1100000000000000001"
BOT_ROLE = "1100000000000000002"
BOT = {"id": APPLICATION_ID, "username": "Kodama", "bot": True}


@dataclass
class Channel:
    id: str
    chat: str
    """The id of its `Place`: in the bot's DM, the user's."""
    server: str = ""
    type: int = 0
    parent: str = ""
    bot_is_here: bool = True
    """False where someone has installed the app for themselves alone."""
    denied_to_bot: int = 0
    denied_to_everyone: int = 0
    other_overwrites: list[Json] = field(default_factory=list)
    webhooks: list[Json] = field(default_factory=list)

    @property
    def is_bot_dm(self) -> bool:
        return self.chat != self.id

    def overwrites(self) -> list[Json]:
        listed = [{"id": self.server, "type": 0, "allow": "0", "deny": str(self.denied_to_everyone)}]
        if self.denied_to_bot or self.denied_to_everyone:
            allowed = str(places.WANTED & ~self.denied_to_bot)
            listed.append({"id": APPLICATION_ID, "type": 1, "allow": allowed, "deny": str(self.denied_to_bot)})
        return listed + self.other_overwrites


@dataclass
class Message:
    id: str
    channel: Channel
    body: Json
    author: Json = field(default_factory=lambda: BOT)
    ours: bool = True
    only_for: str = ""
    pushed: bool = False
    is_original: bool = False
    extra: Json = field(default_factory=dict)
    sound: Sound | None = None
    pictures: tuple[Picture, ...] = ()

    @property
    def is_loading(self) -> bool:
        return self.is_original and not self.body

    def as_json(self, *, content_intent: bool = True) -> Json:
        fields = {
            "id": self.id,
            "channel_id": self.channel.id,
            "type": 20 if self.is_original else 0,
            "author": self.author,
            "content": self.body.get("content", ""),
            "components": self.body.get("components", []),
            "attachments": [],
            "mentions": [],
            "flags": LOADING if self.is_loading else 0,
            **self.extra,
        }
        exempt = self.ours or self.channel.is_bot_dm or BOT in self.extra.get("mentions", ())
        return fields if content_intent or exempt else fields | {"content": "", "attachments": [], "components": []}

    def as_shown(self) -> Shown:
        quote, content = take_quote(self.body["content"]) if self.is_original else ("", self.body["content"])
        name, text = take_label(content)
        return Shown(
            self.id,
            self.channel.chat,
            text,
            name=self.body.get("username", name),
            avatar_url=self.body.get("avatar_url", ""),
            buttons={button["label"]: button["custom_id"] for button in buttons(self.body)},
            links={button["label"]: button["url"] for button in links(self.body)},
            quote=quote,
            only_for=self.only_for,
            pushed=self.pushed,
            pings=pings(self.body, from_the_bot=not self.extra.get("webhook_id")),
            sound=self.sound,
            pictures=self.pictures,
        )


@dataclass
class Interaction:
    id: str
    user: Json
    created: datetime
    original: Message
    acknowledged: bool = True
    deliveries: int = 0
    follow_ups: int = 0
