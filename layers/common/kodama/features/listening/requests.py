"""Banter and listening, asked for in words."""

from kodama.actions import Response
from kodama.chat.context import ChatContext, Requests
from kodama.chat.keywords import keyword
from kodama.features.listening import commands
from kodama.requests.table import Asked


def listen(ctx: ChatContext, asked: Asked) -> Response:
    """Listening changes what is kept of a room, so words can only stop it. The command's answer has the button."""
    return commands.listen(ctx, "off" if keyword(asked.text) == "off" else "")


REQUESTS: Requests = {"banter": lambda ctx, asked: commands.banter(ctx, asked.text), "listen": listen}
