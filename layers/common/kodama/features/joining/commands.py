"""/join."""

from kodama.actions import Effects, Response, invoke, respond
from kodama.aws.keys import Shelf
from kodama.chat.attention import leaving
from kodama.chat.context import ChatContext, Handlers
from kodama.chat.keywords import subcommand
from kodama.conversation.floor import JOINS_A_DAY
from kodama.conversation.talk import PAST_SELF
from kodama.features.joining import actions
from kodama.llm.config import ModelConfig
from kodama.records import Record
from kodama.texts import Problem


def join(ctx: ChatContext, text: str) -> Response:
    if ctx.place.private:
        raise Problem("joining.only_in_a_room")
    choice = subcommand(text)[0]
    if choice not in ("", "on", "off"):
        raise Problem("joining.usage")
    if choice:
        invoke(actions.allow if choice == "on" else actions.stop, ctx)
    if choice == "on" or (not choice and ctx.talk.joins_in):
        return ctx.tell("joining.is_on", ctx.button("joining.off_button", "/join off"), most=JOINS_A_DAY) + _lacks(ctx)
    silence = leaving(ctx.talk.floor.after_passing()) if choice else Effects()
    return ctx.tell("joining.is_off", ctx.button("joining.on_button", "/join on")) + silence


def _lacks(ctx: ChatContext) -> Response:
    if not ModelConfig.of(ctx.app.settings).has_chat:
        return respond(ctx.say("chat.no_model"))
    if ctx.talk.cast == (PAST_SELF,):
        return ctx.tell("joining.needs_a_companion", ctx.button("settings.cast_button", "/cast"))
    polled = Shelf.LISTENING.key(ctx.scope, ctx.place.conversation)
    if ctx.channel.abilities.has_history and ctx.app.table.get(polled, Record) is None:
        return ctx.tell("joining.needs_listening", ctx.button("listening.on_button", "/listen on"))
    return Response()


HANDLERS: Handlers = {"join": join}
