"""A file that is sent in a private chat is one to import, whatever comes with it."""

from collections.abc import Callable
from dataclasses import replace

from kodama.actions import Response
from kodama.chat import screening
from kodama.chat.context import ChatContext
from kodama.commands import COMMANDS
from kodama.guard.screen import Verdict
from kodama.runtime import commands

_IMPORT = next(command for command in COMMANDS if command.name == "import")
_ONLY_A_CAPTION = 40
"""Characters. Discord's /talk wants a message, and "here is my diary" needs no answer of its own."""


def has_a_file(ctx: ChatContext) -> bool:
    return ctx.place.private and any(it.kind == "file" for it in ctx.incoming.attachments)


def take_in(ctx: ChatContext, as_talk: Callable[[ChatContext], Response]) -> Response:
    incoming, text = ctx.incoming, ctx.incoming.text
    files = tuple(it for it in incoming.attachments if it.kind == "file")
    others = tuple(it for it in incoming.attachments if it.kind != "file")
    response = commands.run(replace(ctx, incoming=replace(incoming, attachments=files)), _IMPORT, "")
    if others or len(text) > _ONLY_A_CAPTION or screening.judge(ctx, text) is Verdict.CRISIS:
        return as_talk(replace(ctx, incoming=replace(incoming, attachments=others))) + response
    return response
