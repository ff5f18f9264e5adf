"""Kept photos, asked for in words."""

from kodama.actions import Response
from kodama.actions.undo import keep_undo
from kodama.chat.context import ChatContext, Requests, Undoes
from kodama.chat.keywords import keyword
from kodama.features.photos import actions, commands
from kodama.requests.table import Asked


def keep_photos(ctx: ChatContext, asked: Asked) -> Response:
    if (choice := keyword(asked.text)) not in ("on", "off"):
        return commands.photos(ctx, "remove" if choice == "remove" else "")
    undo = keep_undo(ctx, (actions.switch, {"on": ctx.person.keeps_photos}))
    return commands.switch(ctx, on=choice == "on") + undo


REQUESTS: Requests = {
    "photos": lambda ctx, asked: commands.show(ctx, f"{asked.when} {asked.which or asked.text}"),
    "keep_photos": keep_photos,
}
UNDOES: Undoes = (actions.switch,)
