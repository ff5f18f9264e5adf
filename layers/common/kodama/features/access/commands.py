"""/pair, /admit and /link."""

from dataclasses import replace

from kodama.actions import Context, Response, invoke
from kodama.chat.context import Handlers
from kodama.chat.keywords import subcommand
from kodama.features.access import actions
from kodama.messages.outgoing import Button
from kodama.texts import LANGUAGES, say


def pair(ctx: Context, code: str) -> Response:
    if not code:
        return ctx.tell("pairing.already" if ctx.member else "pairing.how")
    ctx = replace(ctx, person=invoke(actions.pair, ctx, code))
    if not ctx.place.private:
        return ctx.tell("pairing.paired_in_room", ctx.button("pairing.admit_button", "/admit"))
    buttons = (Button(label=say(it, "settings.language_name"), command=f"/language {it} start") for it in LANGUAGES)
    return ctx.tell("pairing.paired", *buttons)


def admit(ctx: Context, text: str) -> Response:
    on = subcommand(text)[0] != "off"
    ctx = replace(ctx, room=invoke(actions.admit, ctx, on))
    if not on:
        return ctx.tell("pairing.still_allowed" if ctx.served else "pairing.dismissed")
    return ctx.tell("pairing.admitted", ctx.button("privacy.button", "/privacy"), ctx.button("help.button", "/help"))


def link(ctx: Context, text: str) -> Response:
    word, unlink = subcommand(text)[0], ctx.button("pairing.unlink_button", "/link off")
    if word == "off":
        invoke(actions.unlink, ctx)
        return ctx.tell("pairing.unlinked")
    if word not in ("", "new"):
        invoke(actions.link, ctx, text)
        return ctx.tell("pairing.linked", unlink)
    if ctx.member and ctx.person.linked and not word:
        return ctx.tell("pairing.is_linked", unlink, ctx.button("pairing.link_button", "/link new"))
    return ctx.tell("pairing.link_code", code=invoke(actions.offer_link, ctx), minutes=actions.LINK_MINUTES)


HANDLERS: Handlers = {"pair": pair, "admit": admit, "link": link}
