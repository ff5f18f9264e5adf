"""Discord with ordinary messages, and with the application that `kodama setup` and `kodama doctor` see."""

from dataclasses import replace
from typing import Any

import regex
from flask import request

from kodama.channels.discord.api import LIMITED_CONTENT_INTENT
from kodama.messages.incoming import Place
from kodama_cli.standins.discord import DiscordStandIn
from kodama_cli.standins.discord_rules import Json, require
from kodama_cli.standins.discord_state import APPLICATION_ID, BOT, Message
from tests.standins.scripted import Recorded

_COMMAND_NAME = regex.compile(r"[-_'\p{L}\p{N}]{1,32}")


class FullDiscord(Recorded, DiscordStandIn):
    def __init__(self, clock):
        super().__init__(clock)
        self.to_webhook = None
        """Where Discord's own check of the webhook goes. Without one, it fails."""
        self.commands = []
        self._routes |= {
            "PATCH /api/v10/applications/@me": self._edit_application,
            f"GET /api/v10/applications/{APPLICATION_ID}/commands": lambda: self.commands,
            f"PUT /api/v10/applications/{APPLICATION_ID}/commands": self._set_commands,
        }

    def write(self, user: str, text: str, room: Place | None = None, *, mention: bool = False, **extra: Any) -> str:
        """An ordinary message, which reaches no webhook. `reply_to=ID` and `bot=True` work; returns its id."""
        author = self._user(user) | ({"bot": True} if extra.pop("bot", False) else {})
        if mention:
            text, extra["mentions"] = f"<@{APPLICATION_ID}> {text}", [BOT]
        if reply_to := extra.pop("reply_to", ""):
            replied = next(message for message in self.messages if message.id == reply_to)
            extra |= {"type": 19, "referenced_message": replied.as_json()}
        with self._lock:
            message = Message(
                self._new_id(), self._where(user, room), {"content": text}, author, ours=False, extra=extra
            )
            self.messages.append(message)
        return message.id

    def _edit_application(self) -> Json:
        if url := request.json.get("interactions_endpoint_url"):
            require(url.startswith("https://") and url.endswith("/discord") and self._endpoint_works())
            self.endpoint_url = url
        if "flags" in request.json:
            self.content_intent = bool(request.json["flags"] & LIMITED_CONTENT_INTENT)
        return self._application()

    def _set_commands(self) -> list[Json]:
        check_commands(request.json)
        self.commands = [{"id": self._new_id(), **command} for command in request.json]
        return self.commands

    def _endpoint_works(self) -> bool:
        if not self.to_webhook:
            return False
        ping = self.signed({"type": 1})
        pong, forged = (
            self.deliver(ping, self.to_webhook),
            self.deliver(replace(ping, body=ping.body + b" "), self.to_webhook),
        )
        return pong.status == 200 and pong.json() == {"type": 1} and forged.status == 401


def check_commands(commands: list[Json]) -> None:
    require(len(commands) <= 100)
    for locale in ("", "ja"):
        require(len({_names(command).get(locale, command["name"]) for command in commands}) == len(commands))
    for command in commands:
        options = command.get("options", [])
        optional = [not option.get("required") for option in options]
        require(len(options) <= 25 and optional == sorted(optional))
        for part in (command, *options):
            require(all(_COMMAND_NAME.fullmatch(name) and name == name.lower() for name in _names(part).values()))
            descriptions = (part["description"], *part.get("description_localizations", {}).values())
            require(all(1 <= len(description) <= 100 for description in descriptions))


def _names(command: Json) -> dict[str, str]:
    return {"": command["name"], **command.get("name_localizations", {})}
