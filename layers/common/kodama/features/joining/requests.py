"""Joining in, asked for in words."""

from kodama.actions import Response
from kodama.chat.context import ChatContext, Requests
from kodama.chat.keywords import keyword
from kodama.features.joining import commands
from kodama.requests.table import Asked


def join(ctx: ChatContext, asked: Asked) -> Response:
    switch = keyword(asked.text)
    return commands.join(ctx, switch if switch in ("on", "off") else "")


REQUESTS: Requests = {"join": join}
