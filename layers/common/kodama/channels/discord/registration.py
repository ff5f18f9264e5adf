"""The slash commands that Discord is told about, from the table of chat commands."""

from typing import Any
from urllib.parse import urlencode

from kodama.channels.discord import places
from kodama.channels.fields import Fields, objects
from kodama.commands import COMMANDS, Command
from kodama.texts import say

_STRING, _ATTACHMENT = 3, 11
# In servers, the bot's DM and other DMs; installed by a server or by one user.
_EVERYWHERE = {"type": 1, "contexts": [0, 1, 2], "integration_types": [0, 1]}


def slash_commands() -> list[dict[str, Any]]:
    """For `DiscordApi.set_commands`."""
    options = [_option("message", _STRING, required=True), _option("attachment", _ATTACHMENT)]
    # An option takes one file, and photos are often sent several at a time.
    options += [_option("photo", _ATTACHMENT) | {"name": f"photo{number}"} for number in (2, 3, 4)]
    talk = {"name": "talk", **_described("commands.talk"), **_EVERYWHERE, "options": options}
    return [talk, *map(_slash_command, COMMANDS)]


def out_of_date(registered: list[Fields]) -> list[str]:
    """The names of the commands that `DiscordApi.commands` lacks, has in another form, or should not have."""
    wanted, found = set(map(_shape, objects(slash_commands()))), set(map(_shape, registered))
    return sorted({name for name, _ in wanted ^ found})


def invite_url(application_id: str) -> str:
    query = {"client_id": application_id, "scope": "bot applications.commands", "permissions": places.WANTED}
    return f"https://discord.com/oauth2/authorize?{urlencode(query)}"


def install_url(application_id: str) -> str:
    """Adds the app to one person's account, so that they can open a DM without sharing a server with it."""
    query = {"client_id": application_id, "integration_type": 1, "scope": "applications.commands"}
    return f"https://discord.com/oauth2/authorize?{urlencode(query)}"


def _slash_command(command: Command) -> dict[str, Any]:
    file = [_option("file", _ATTACHMENT)] if command.takes_a_file else []
    return {
        "name": command.name,
        "name_localizations": {"ja": command.alias},
        **_described(f"commands.{command.name}"),
        **_EVERYWHERE,
        "options": [*file, _option("text", _STRING)] if command.takes_text else [],
    }


def _option(name: str, kind: int, *, required: bool = False) -> dict[str, Any]:
    return {"type": kind, "name": name, **_described(f"channels.option_{name}"), "required": required}


def _described(key: str) -> dict[str, Any]:
    return {"description": say("en", key), "description_localizations": {"ja": say("ja", key)}}


def _shape(command: Fields) -> tuple[str, tuple[str, ...]]:
    return command.text("name"), tuple(option.text("name") for option in command.each("options"))
