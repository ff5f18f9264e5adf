"""Spoken replies, asked for in words."""

from kodama.actions import Response
from kodama.actions.undo import keep_undo
from kodama.chat.context import ChatContext, Requests, Undoes
from kodama.chat.keywords import keyword
from kodama.features.voice import actions, commands
from kodama.requests.table import Asked


def voice(ctx: ChatContext, asked: Asked) -> Response:
    if (choice := keyword(asked.text)) not in ("on", "off"):
        return commands.voice(ctx, "")
    undo = keep_undo(ctx, (actions.switch, {"on": ctx.person.spoken_replies}))
    return commands.voice(ctx, choice) + undo


REQUESTS: Requests = {"voice": voice}
UNDOES: Undoes = (actions.switch,)
