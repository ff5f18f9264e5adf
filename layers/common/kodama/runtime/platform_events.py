"""Events that aren't messages: arriving, leaving, and messages that were edited or taken back."""

from kodama.actions import Effects, Response
from kodama.chat.attachments import PHOTO
from kodama.chat.context import ChatContext
from kodama.chat.recording import memory_id
from kodama.conversation.talk import change_talk
from kodama.forgetting import sweep as forgetting
from kodama.memory import store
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
    edited = memory_id(ctx.place, ctx.incoming.message_id)
    if ctx.served and ctx.incoming.text and store.get(ctx.app, ctx.scope, edited) is not None:
        forgetting.rewrite(ctx.app, ctx.scope, edited, ctx.incoming.text)
    return Response()


EVENTS = {Kind.ARRIVE: arrive, Kind.DEPART: depart, Kind.UNSEND: unsend, Kind.EDIT: edit}
