"""/listen and /banter."""

import re

from kodama.actions import Response, invoke, respond
from kodama.chat.context import ChatContext, Handlers
from kodama.chat.keywords import means, subcommand
from kodama.features.listening import actions
from kodama.features.listening.tasks import explanation

_ENOUGH = re.compile(r"(?:やめて|[止と]めて|ストップ|停止|終了|[終お]わり|おしまい|end|enough)[。.!！]*", re.IGNORECASE)


def listen(ctx: ChatContext, text: str) -> Response:
    if not ctx.channel.abilities.has_history:
        return ctx.tell("listening.not_needed")
    choice, (on, off) = (
        subcommand(text)[0],
        (ctx.button(f"listening.{it}_button", f"/listen {it}") for it in ("on", "off")),
    )
    if choice not in ("", "on", "off"):
        return ctx.tell("listening.on_or_off", on, off)
    if choice == "on" and (obstacle := invoke(actions.start_listening, ctx)):
        return respond(explanation(ctx.language, obstacle), on)
    if choice == "off":
        invoke(actions.stop_listening, ctx)
    if not invoke(actions.is_listening, ctx):
        return ctx.tell("listening.is_off", on)
    if ctx.place.private:
        return ctx.tell("listening.is_on", off)
    return ctx.tell("listening.is_on_in_a_room", off, ctx.button("privacy.button", "/privacy"))


def banter(ctx: ChatContext, text: str) -> Response:
    if subcommand(text) in (("off", ""), ("cancel", "")) or means(text, "cancel") or _ENOUGH.fullmatch(text):
        return ctx.tell("listening.banter_stopped" if invoke(actions.stop_banter, ctx) else "listening.no_banter")
    return invoke(actions.start_banter, ctx, text)


HANDLERS: Handlers = {"listen": listen, "banter": banter}
