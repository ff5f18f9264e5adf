"""Imports, asked about in words. Undoing one only offers its button."""

from kodama.actions import Response, invoke
from kodama.chat.context import ChatContext, Requests
from kodama.features.imports import commands
from kodama.features.imports.uploads import actions
from kodama.life.words import bears_on
from kodama.requests.table import Asked


def undo(ctx: ChatContext, asked: Asked) -> Response:
    """The one whose name fits, or else the latest. The question names it."""
    imports = invoke(actions.earlier, ctx)
    meant = [it for it in imports if bears_on(it.name.replace("_", " "), asked.which)] or imports
    return commands.undo(ctx, meant[0].id if meant else "")


REQUESTS: Requests = {"import": lambda ctx, _: commands.overview(ctx), "import_undo": undo}
