"""Making and removing a character, asked for in words. Words only draft: a button adds or removes."""

from kodama.actions import Response, invoke
from kodama.chat.context import ChatContext
from kodama.features.characters.making import actions, commands
from kodama.requests.table import Asked


def character(ctx: ChatContext, asked: Asked) -> Response:
    waiting = invoke(actions.get_draft, ctx) if asked.which == "change" else None
    if waiting:
        return commands.change(ctx, waiting.draft.id, asked.text, asked)
    return commands.describe(ctx, "" if asked.which == "change" else asked.text, asked)


def character_remove(ctx: ChatContext, asked: Asked) -> Response:
    return commands.ask_to_remove(ctx, asked.which or asked.text)
