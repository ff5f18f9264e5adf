"""What people do in a chat besides writing: edit or take back a message, arrive and leave."""

from dataclasses import replace

from kodama.actions import Effects, Response
from kodama.chat.context import ChatContext
from kodama.chat.page_writing import catch_facts
from kodama.chat.recording import PHOTO, memory_id
from kodama.commands import find_command, split_command
from kodama.conversation.talk import change_talk
from kodama.forgetting import memories as forgetting
from kodama.memory import store
from kodama.memory.categories import untagged
from kodama.memory.forgettings import guard
from kodama.messages.incoming import Kind


def arrive(ctx: ChatContext) -> Response:
    if ctx.person.blocked:
        return Response()
    if not ctx.served:
        greeting = "pairing.hello_stranger" if ctx.place.private else "pairing.hello_new_room"
        return ctx.tell(greeting) + Effects(no_push=True)
    change_talk(ctx.app, ctx.place, lambda talk: talk.but(away=False))
    return ctx.tell("pairing.hello" if ctx.place.private else "pairing.hello_room", ctx.button("help.button", "/help"))


def depart(ctx: ChatContext) -> Response:
    if ctx.served:
        change_talk(ctx.app, ctx.place, lambda talk: talk.but(away=True))
    return Response()


def unsend(ctx: ChatContext) -> Response:
    # This can arrive before the message does; the id is remembered as forgotten either way.
    if ctx.served or ctx.room or ctx.known:
        forgetting.forget(ctx.app, ctx.scope, [memory_id(ctx.place, ctx.incoming.message_id, it) for it in ("", PHOTO)])
    return Response()


def edit(ctx: ChatContext) -> Response:
    if ctx.served and (text := _as_kept(ctx)):
        message = memory_id(ctx.place, ctx.incoming.message_id)
        request = next((turn.text for turn in ctx.turns if turn.request and message in turn.memories), None)
        forgetting.rewrite(ctx.app, ctx.scope, message, text, request=request)
        if not ctx.place.private:
            # The sweep has taken the old words off their page, and raised the count of forgettings.
            swept = replace(ctx, unchanged=guard(ctx.app, ctx.scope))
            catch_facts(swept, store.get_many(ctx.app, ctx.scope, [message]))
    return Response()


def _as_kept(ctx: ChatContext) -> str:
    """A note was kept without its command and its category's tag. No other command is kept."""
    if not (parts := split_command(ctx.incoming.text)):
        return ctx.incoming.text
    command = find_command(ctx.incoming.text)
    return untagged(parts[1], ctx.person.categories)[1] if command and command.name == "note" else ""


EVENTS = {Kind.ARRIVE: arrive, Kind.DEPART: depart, Kind.UNSEND: unsend, Kind.EDIT: edit}
