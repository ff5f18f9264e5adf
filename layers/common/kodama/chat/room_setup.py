"""What a room starts with, and what it takes from its server."""

from dataclasses import replace

from kodama.actions import Context
from kodama.chat.context import ChatContext
from kodama.conversation.talk import Talk, choose
from kodama.llm.config import ModelConfig
from kodama.messages.channel import ChannelDown
from kodama.people.directory import change_room
from kodama.people.model import Choice, Room, Server, new_room
from kodama.people.servers import change_server, following, with_privacy_of
from kodama.personas.library import PersonaLibrary
from kodama.texts import Problem

FIRST_COMPANION = "nimbo"


def under_its_server(ctx: ChatContext, server: Server | None) -> ChatContext:
    """`ctx.room` is as it is stored. Raises ChannelDown if access depends on a channel that can't be looked at.

    The privacy and the cast are stored when they change, so that jobs see them, and a channel that closes keeps them.
    """
    if ctx.place.private:
        return ctx
    stored = ctx.room or new_room(ctx.place)
    server = server if server and _follows(ctx, stored, server) else None
    standing = replace(ctx, room=following(stored, server))
    if not standing.served:
        return ctx
    cast = ctx.talk.cast if ctx.room else first_cast(ctx)
    if server and server.cast and "cast" in stored.inherits:
        cast = server.cast
    # A lane runs beside the conversation, where the cast may be being chosen.
    if not (ctx.offline or ctx.incoming.lane):
        if cast != ctx.talk.cast:
            ctx.app.shared(PersonaLibrary).notice(cast, choose(ctx.app, ctx.place, cast=cast).cast_at)
        if ctx.room != with_privacy_of(server, stored):
            # Following a server took a look at the channel, so its name is still cached.
            name = ctx.channel.room_name(ctx.place) if server else ""
            change_room(ctx.app, ctx.place, lambda room: with_privacy_of(server, room).named(name))
    return replace(standing, talk=ctx.talk.but(cast=cast))


def first_cast(ctx: ChatContext) -> tuple[str, ...]:
    """A companion where nothing has been said or chosen yet. Without a model, only the past self can answer."""
    is_new = ctx.talk == Talk()
    return (FIRST_COMPANION,) if is_new and ModelConfig.of(ctx.app.settings).has_chat else ctx.talk.cast


def choose_for_server(ctx: Context, choice: Choice, **fields: object) -> Server:
    """The channel where it is asked gives up a choice of its own, unless it is closed."""
    if not ctx.place.server:
        raise Problem("servers.where")
    if not (ctx.member or f"{ctx.place.channel}:{ctx.place.server}" in ctx.app.settings.allowed):
        raise Problem("servers.members_only")
    is_open = ctx.channel.check_open(ctx.place)
    change_room(ctx.app, ctx.place, lambda room: room)
    server = change_server(ctx.app, ctx.place, lambda server: server.but(**fields))
    if is_open:
        change_room(ctx.app, ctx.place, lambda room: room.inheriting(choice))
    return server


def _follows(ctx: ChatContext, room: Room, server: Server) -> bool:
    if not room.inherits:
        return False
    try:
        return ctx.channel.check_open(ctx.place)
    except ChannelDown:
        # Taking it for closed would drop a due reminder, or keep what the server said not to. So the event is retried.
        if following(room, server) != room:
            raise
        return False
