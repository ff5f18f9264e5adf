"""Asking an earlier self or someone else's, and sharing one's own, in words."""

import re

from kodama.actions import Response, invoke
from kodama.chat.context import ChatContext, Requests
from kodama.chat.keywords import keyword
from kodama.features.past_self import actions, commands
from kodama.memory.categories import find_category
from kodama.memory.days import day_meant
from kodama.requests.table import Asked
from kodama.when.grammar.spelling import respell


def past(ctx: ChatContext, asked: Asked) -> Response:
    if not asked.when:
        return commands.past(ctx, "")
    day = day_meant(respell(asked.when).text, ctx.app.now().astimezone(ctx.zone).date())
    return commands.past(ctx, f"{day} {asked.text}".strip()) if day else commands.past(ctx, "")


def share(ctx: ChatContext, asked: Asked) -> Response:
    """It only offers buttons."""
    if not asked.which:
        return commands.share(ctx, "")
    guest, _ = commands.named(asked.which, invoke(actions.guests, ctx, possible=True))
    names = (find_category(word, ctx.person.categories) for word in re.split(r"[\s,、]+", asked.text) if word)
    if keyword(asked.text) == "off" or not (categories := list(filter(None, names))):
        now = commands.share(ctx, guest.id)
        is_new = keyword(asked.text) != "off" and guest.id not in ctx.person.guests
        return ctx.tell("requests.share_what", *now.buttons, name=guest.shown_name) if is_new else now
    yes = ctx.button("requests.share_button", f"/share {guest.id} + {' '.join(categories)}")
    return ctx.tell("requests.sure_share", yes, name=guest.shown_name, categories=commands.labels(ctx, categories))


REQUESTS: Requests = {
    "past": past,
    "today": lambda ctx, _: commands.past(ctx, "off"),
    "ask_other": lambda ctx, asked: commands.ask(ctx, f"{asked.which} {asked.text}".strip() if asked.which else ""),
    "share": share,
}
