from dataclasses import dataclass

import pytest
from flask import request

from kodama_cli.standins.discord import DiscordStandIn
from kodama_cli.standins.line import LineStandIn
from kodama_cli.standins.model import ModelStandIn
from kodama_cli.standins.server import StandIn
from tests.channels.specs import check_calls


class Tavily(StandIn):
    def __init__(self):
        super().__init__()
        self.key = "search-key"
        self.flask.post("/search")(lambda: ({}, 200 if request.authorization.token == self.key else 401))


@dataclass
class Services:
    model: ModelStandIn
    line: LineStandIn
    discord: DiscordStandIn
    search: Tavily

    def addresses(self):
        return {
            "KODAMA_LINE_API_URL": self.line.url,
            "KODAMA_DISCORD_API_URL": self.discord.url,
            "KODAMA_TAVILY_API_URL": self.search.url,
        }

    def keys(self):
        """What an owner has in hand before setup."""
        discord = {"DISCORD_BOT_TOKEN": self.discord.bot_token}
        search = {"TAVILY_API_KEY": self.search.key}
        return self.model.environ(embeddings=True) | self.line.environ() | discord | search | self.addresses()


@pytest.fixture
def services(clock, stack):
    """Stand-ins that the stack has not been told about."""
    with ModelStandIn() as model, LineStandIn(clock) as line, DiscordStandIn(clock) as discord, Tavily() as search:
        line.door = discord.door = stack.request
        model.respond = lambda _request: {"reply": "Hello."}
        yield Services(model, line, discord, search)
    check_calls("line", line.calls)
    check_calls("discord", discord.calls)
