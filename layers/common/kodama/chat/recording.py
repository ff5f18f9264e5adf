"""Turning a message into memories and a turn, as far as the privacy setting allows."""

from collections.abc import Iterable
from typing import Any

from kodama.actions import Context, Effects, cite
from kodama.chat.context import ChatContext
from kodama.conversation.talk import PAST_SELF
from kodama.conversation.turns import Reply, Turn
from kodama.ids import digest
from kodama.memory.model import Memory
from kodama.messages.incoming import Place
from kodama.people.model import Privacy
from kodama.records import Derived
from kodama.sources import quoting, voice

PHOTO = "photo"
"""The part of a message that a model described."""


def memory_id(place: Place, message_id: str, part: str = "") -> str:
    """Derived from the message, so that an unsend finds it without an index."""
    return digest(place.conversation, message_id, part)


def photo_part(position: int) -> str:
    """For one of a message's photos, counted from 0."""
    return f"{PHOTO}{position or ''}"


def own_memory_id(ctx: ChatContext, part: str = "") -> str:
    return memory_id(ctx.incoming.place, ctx.incoming.message_id or ctx.request, part)


def own_words(ctx: ChatContext) -> Derived:
    """The sources of the message in hand, whether or not it is kept."""
    parts = ("", *map(photo_part, range(len(ctx.incoming.attachments))))
    return quoting((*(own_memory_id(ctx, part) for part in parts), voice(ctx.place.conversation, ctx.person.id)))


def is_journal(ctx: ChatContext) -> bool:
    return ctx.place.private and (ctx.talk.mode == "journal" or ctx.talk.cast == (PAST_SELF,))


def memory_of(ctx: ChatContext, text: str, *, part: str = "") -> Memory:
    return Memory(
        id=own_memory_id(ctx, part),
        scope=ctx.scope,
        time=ctx.time,
        text=text,
        person=ctx.person.id,
        speaker=ctx.person.name,
        account=ctx.person.account,
        conversation=ctx.place.conversation,
        addressed=ctx.talk.cast,
        journal=is_journal(ctx),
        source_id=ctx.incoming.message_id or ctx.request,
        expires=ctx.expiry,
    )


def keep(ctx: Context, memories: Iterable[Memory]) -> Effects:
    return Effects(memories=() if ctx.privacy is Privacy.OFF else tuple(memories))


def keep_turn(ctx: ChatContext, *replies: Reply, conversation: str = "", **message: Any) -> Effects:
    """Add this to the conversation that characters see. With replies alone, a character spoke first."""
    turn = Turn(
        conversation=conversation or ctx.place.conversation,
        stamp=max(int(ctx.app.now().timestamp() * 1e6), ctx.talk.last_stamp + 1),
        event=ctx.request,
        time=ctx.time,
        person=ctx.person.id,
        name=ctx.person.name,
        as_of=ctx.as_of,
        replies=replies,
        expires=ctx.expiry,
    )
    return cite(*replies) + Effects(turn=None if ctx.privacy is Privacy.OFF else turn.but(**message))
