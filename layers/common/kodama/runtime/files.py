"""A file that is sent in a private chat is a Character Card or else one to import, whatever comes with it."""

from collections.abc import Callable
from dataclasses import replace

from kodama.actions import Response
from kodama.aws.errors import NeedsTheTable
from kodama.chat import screening
from kodama.chat.context import ChatContext
from kodama.commands import COMMANDS, Command
from kodama.guard.screen import Verdict
from kodama.runtime import commands
from kodama.runtime.cards import cards_in

_IMPORT = next(command for command in COMMANDS if command.name == "import")
_CHARACTER = next(command for command in COMMANDS if command.name == "character")
_ONLY_A_CAPTION = 40
"""Characters. Discord's /talk wants a message, and "here is my diary" needs no answer of its own."""


def has_a_file(ctx: ChatContext) -> bool:
    return ctx.place.private and (any(it.kind == "file" for it in ctx.incoming.attachments) or bool(cards_in(ctx)))


def run_command(ctx: ChatContext, command: Command, text: str) -> Response:
    """A card that is attached to /import is still a card."""
    return commands.run(ctx, _CHARACTER if command is _IMPORT and cards_in(ctx) else command, text)


def take_in(ctx: ChatContext, as_talk: Callable[[ChatContext], Response]) -> Response:
    if ctx.offline:
        raise NeedsTheTable
    incoming, text = ctx.incoming, ctx.incoming.text
    cards = cards_in(ctx)
    files = tuple(it for it in incoming.attachments if it.kind == "file" and it not in cards)
    others = tuple(it for it in incoming.attachments if it not in (*files, *cards))
    response = Response()
    for command, attachments in ((_IMPORT, files), (_CHARACTER, cards)):
        if attachments:
            response += commands.run(replace(ctx, incoming=replace(incoming, attachments=attachments)), command, "")
    if others or len(text) > _ONLY_A_CAPTION or screening.judge(ctx, text) is Verdict.CRISIS:
        return as_talk(replace(ctx, incoming=replace(incoming, attachments=others))) + response
    return response
