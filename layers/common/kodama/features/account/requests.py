"""Help and settings, asked for in words."""

from kodama.actions import Response
from kodama.actions.undo import keep_undo
from kodama.chat.context import ChatContext, Requests, Undoes
from kodama.chat.keywords import keyword
from kodama.features.account import actions, commands
from kodama.features.account.help import how_to, show_help
from kodama.requests.table import REQUESTS as NAMES
from kodama.requests.table import Asked
from kodama.texts import LANGUAGES


def help_(ctx: ChatContext, asked: Asked) -> Response:
    if asked.which == "group":
        return ctx.tell("help.groups", admit=ctx.say("pairing.admit_button"))
    return how_to(ctx, asked.which) if asked.which in NAMES and asked.which != "help" else show_help(ctx, "")


def language(ctx: ChatContext, asked: Asked) -> Response:
    if (choice := keyword(asked.text)) not in (*LANGUAGES, "auto"):
        return commands.language(ctx, "")
    undo = keep_undo(ctx, (actions.set_language, {"language": ctx.language if ctx.person.language_chosen else None}))
    return commands.language(ctx, choice) + undo


def timezone(ctx: ChatContext, asked: Asked) -> Response:
    if not asked.text:
        return commands.timezone(ctx, "")
    undo = keep_undo(ctx, (actions.set_timezone, {"place": ctx.person.timezone}))
    return commands.timezone(ctx, asked.text) + undo


def share_journal(ctx: ChatContext, asked: Asked) -> Response:
    switch = "off" if keyword(asked.text) == "off" else "on"
    button = ctx.button(f"settings.journal_{switch}_button", f"/settings journal {switch}")
    if ctx.person.journal_shared == (switch == "on"):
        return ctx.tell(f"requests.journal_already_{switch}")
    return ctx.tell(f"requests.sure_journal_{switch}", button)


REQUESTS: Requests = {
    "help": help_,
    "language": language,
    "timezone": timezone,
    "settings": lambda ctx, _: commands.settings(ctx, ""),
    "share_journal": share_journal,
    "usage": lambda ctx, _: commands.usage(ctx, ""),
}
UNDOES: Undoes = (actions.set_language, actions.set_timezone)
