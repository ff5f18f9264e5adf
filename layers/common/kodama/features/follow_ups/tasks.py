"""Writing first to ask how something went. Whatever stops that leaves it for the next conversation."""

from datetime import timedelta

from kodama.actions import Response, respond
from kodama.chat import screening
from kodama.chat.context import ChatContext
from kodama.chat.following_up import answer_buttons, unprompted
from kodama.chat.noticing import closing
from kodama.chat.recording import keep_turn
from kodama.chat.speaking import bubble_of
from kodama.conversation.talk import PAST_SELF
from kodama.manners import gate, quota
from kodama.schedules import follow_ups
from kodama.schedules.follow_ups import FollowUp

_WORTH_WRITING_FOR = timedelta(days=3)
_TRY_AGAIN_AFTER = timedelta(hours=3)
_STEP = timedelta(minutes=30)


def fire(ctx: ChatContext) -> Response:
    wanted = ctx.incoming.arguments["id"]
    follow_up = next((it for it in follow_ups.open_in(ctx.app, [ctx.scope]) if it.id == wanted), None)
    if follow_up is None or ctx.person.follow_ups != "first" or ctx.app.now() > follow_up.over + _WORTH_WRITING_FOR:
        return Response()
    if not _is_a_good_time(ctx, follow_up):
        return _try_later(ctx, follow_up)
    # Held for their next message, it might ask about the very thing that the message tells.
    if ctx.channel.obstacle(ctx.place) or quota.is_down_to_the_reserve(ctx):
        return Response()
    reply = unprompted(ctx, follow_up, follow_up.character)
    if not (slot := gate.claim_slot(ctx, ctx.talk)):
        return _try_later(ctx, follow_up)
    buttons = () if follow_up.character in ctx.talk.cast else answer_buttons(ctx)
    said = Response(bubbles=(bubble_of(ctx, reply),), buttons=buttons) + keep_turn(ctx, reply) + closing(follow_up.id)
    return said + slot + respond(quota.warning(ctx), ctx.button("rituals.change_button", "/followups"))


def _is_a_good_time(ctx: ChatContext, follow_up: FollowUp) -> bool:
    """A companion must be there to hear the answer. The past self always is, through the journal."""
    is_there = follow_up.character == PAST_SELF or (ctx.talk.mode == "reply" and follow_up.character in ctx.talk.cast)
    is_due = follow_up.due <= max(ctx.time, ctx.app.now())
    return is_there and is_due and not screening.needs_gentleness(ctx) and gate.is_welcome(ctx, ctx.talk)


def _try_later(ctx: ChatContext, follow_up: FollowUp) -> Response:
    manners, last = gate.get_manners(ctx.app, ctx.person), follow_up.over + _WORTH_WRITING_FOR
    later = max(ctx.time + _TRY_AGAIN_AFTER, follow_up.due)
    while later <= last and manners.asks_for_silence(later, ctx.zone):
        later += _STEP
    if later <= last:
        follow_ups.arm(ctx.app, ctx.place, follow_up.id, later)
    return Response()
