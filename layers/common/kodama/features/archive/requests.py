"""Export, privacy and erasure, asked for in words. The last two only offer their buttons."""

from dataclasses import replace

from kodama.actions import Response, respond
from kodama.chat.context import ChatContext, Requests
from kodama.chat.keywords import keyword
from kodama.features.archive import commands
from kodama.people.model import Privacy
from kodama.requests.table import Asked


def privacy(ctx: ChatContext, asked: Asked) -> Response:
    if (level := keyword(asked.text)) not in list(Privacy) or not (ctx.place.private or ctx.may_configure):
        return commands.privacy(ctx, "")
    name = ctx.say(f"privacy.name_{level}")
    lines = (ctx.say("requests.sure_privacy", level=name), ctx.say(f"privacy.about_{level}"))
    buttons = [ctx.button(f"privacy.name_{level}", f"/privacy {level}"), ctx.button("privacy.button", "/privacy")]
    if ctx.place.server and ctx.member:
        buttons.insert(1, ctx.button("servers.privacy_button", f"/privacy server {level}"))
    return respond("\n".join(lines), *buttons)


def erase(ctx: ChatContext, _: Asked) -> Response:
    """Unlike the command's, this question can't be answered with a typed or a spoken "yes"."""
    return replace(commands.erase(ctx, ""), expecting=())


REQUESTS: Requests = {"export": lambda ctx, _: commands.export(ctx, ""), "privacy": privacy, "erase": erase}
