"""Switching listening on and off, and starting and stopping a banter."""

from kodama.actions import READS, WRITES, Caller, Context, Response, action
from kodama.chat import screening
from kodama.chat.context import ChatContext
from kodama.features.listening import banter, store, tasks
from kodama.features.listening.lines import players_of
from kodama.features.listening.store import Listening
from kodama.guard.screen import Verdict
from kodama.llm.config import ModelConfig
from kodama.messages.channel import Blocked, Obstacle
from kodama.texts import Problem

MOST_LISTENING = 20


@action("listening.is_on", READS, Caller.COMMAND)
def is_listening(ctx: Context) -> bool:
    return store.get_listening(ctx.app, ctx.place) is not None


@action("listening.start", WRITES, Caller.COMMAND, by_button=True)
def start_listening(ctx: ChatContext) -> Obstacle | None:
    """Returns what stands in the way on the platform, if anything does."""
    app, current = ctx.app, store.get_listening(ctx.app, ctx.place)
    if not ctx.may_configure:
        raise Problem("listening.members_only")
    if current is None and len(store.listed(app)) >= MOST_LISTENING:
        raise Problem("listening.too_many", most=MOST_LISTENING)
    try:
        ctx.channel.history(ctx.place, limit=1)
    except Blocked as blocked:
        return blocked.obstacle
    if not (obstacle := ctx.channel.obstacle(ctx.place)):
        # What was written before this moment was not written to be heard.
        after = current.after if current else ctx.incoming.message_id
        due = (app.now() + tasks.SOON).replace(microsecond=0)
        store.start(app, Listening(place=ctx.place, language=ctx.language, after=after, due=due))
    return obstacle


@action("listening.stop", WRITES, Caller.COMMAND)
def stop_listening(ctx: Context) -> None:
    store.stop(ctx.app, ctx.place)


@action("banter.start", WRITES, Caller.COMMAND)
def start_banter(ctx: ChatContext, topic: str = "") -> Response:
    """Returns the opening lines."""
    if (verdict := screening.judge(ctx, topic)) is not Verdict.CRISIS:
        screening.check_not_paused(ctx)
    if instead := screening.overrule(ctx, verdict):
        return instead
    if len(players := players_of(ctx)) < 2:
        raise Problem(
            "listening.past_self_sits_out" if len(ctx.talk.cast) > 1 and ctx.place.private else "listening.need_two"
        )
    if not ModelConfig.of(ctx.app.settings).has_chat:
        raise Problem("chat.no_model")
    return banter.begin(ctx, topic, tuple(persona.id for persona in players))


@action("banter.stop", WRITES, Caller.COMMAND)
def stop_banter(ctx: Context) -> bool:
    """Says whether one was under way."""
    return banter.end(ctx)
