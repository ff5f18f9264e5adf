"""Research and notes, asked for in words."""

from kodama.actions import Response, invoke
from kodama.actions.undo import Reversal, keep_undo
from kodama.chat.context import ChatContext, Requests, Undoes
from kodama.chat.keywords import keyword
from kodama.conversation.talk import PAST_SELF
from kodama.features.research import actions, commands
from kodama.features.research.errands import actions as errand_actions
from kodama.features.research.errands import requests as errands
from kodama.requests.table import Asked


def research(ctx: ChatContext, asked: Asked) -> Response:
    # A model may file "research the tides" under this name.
    if asked.text and keyword(asked.text) not in ("on", "off", "show") and asked.text in asked.said:
        return errands.start(ctx, asked)
    running = [character for character, (life, _) in invoke(actions.lives, ctx, 1).value.items() if life.on]
    if (switch := keyword(asked.text)) not in ("on", "off"):
        is_about_nobody = not running and ctx.talk.cast == (PAST_SELF,)
        off = ctx.tell("life.off_with_no_companion", ctx.button("settings.cast_button", "/cast"))
        return off if is_about_nobody else commands.research(ctx, "")
    reversals: list[Reversal] = []
    if switch == "on":
        reversals.append((actions.stop, {"characters": [it for it in ctx.talk.cast if it not in running]}))
    elif running:
        reversals.append((actions.start, {"characters": running}))
    undo = keep_undo(ctx, *reversals)
    return commands.research(ctx, switch if switch == "on" else "off all") + undo


REQUESTS: Requests = {
    "research": research,
    "notes": lambda ctx, asked: commands.notes(ctx, asked.which),
    "errand": errands.start,
    "errands": errands.show,
    "errand_cancel": errands.cancel,
}
UNDOES: Undoes = (actions.start, actions.stop, errand_actions.cancel)
