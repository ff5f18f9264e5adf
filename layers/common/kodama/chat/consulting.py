"""A past self that may see only part of its memories: those before a day, or those shared with a guest."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import takewhile

from kodama.chat.context import ChatContext
from kodama.chat.scene import RECENT, Scene, Sight
from kodama.chat.scene_loader import Stage, bare_scene, query_for, with_facts, with_mission
from kodama.chat.thread import in_thread, quoted_turn
from kodama.conversation.talk import PAST_SELF
from kodama.conversation.turns import Turn
from kodama.llm.budget import Allowance
from kodama.llm.meter import Meter
from kodama.memory import recall, store
from kodama.memory.facts import known_before, read_facts
from kodama.memory.findings import find
from kodama.memory.mission import Mission
from kodama.memory.missions import mission_before
from kodama.memory.query import Query
from kodama.personas.library import PersonaLibrary


def back_then(ctx: ChatContext, day: date) -> ChatContext:
    """The same event, said to the self of that day alone."""
    return replace(ctx, as_of=day, talk=ctx.talk.but(cast=(PAST_SELF,), mode="reply"))


def earlier_stage(ctx: ChatContext, day: date, message: str, wanted: str) -> Stage:
    """The self that stood at the end of that day. Of later talk it sees only this visit."""
    until = datetime.combine(day + timedelta(days=1), time(), ctx.zone)
    then = min(until - timedelta(minutes=1), ctx.app.now())
    visit = list(takewhile(lambda turn: turn.as_of == day, reversed(ctx.turns)))[:RECENT][::-1]
    scene = replace(
        past_selfs_scene(ctx, message),
        now=then,
        as_of=day,
        shown_as=ctx.say("past.name", date=ctx.day(then)),
        situation=ctx.say("prompt.back_then", date=ctx.day(then)),
        turns=tuple(visit),
        quoted=_as_known_then(ctx, quoted_turn(ctx), day, until),
    )
    scene = with_facts(scene, known_before(read_facts(ctx.app, ctx.scopes, ctx.scopes), until), wanted, private=True)
    query = replace(query_for(ctx, wanted), now=then, until=until, back_then=True)
    return consult(ctx, scene, ctx.scopes, query, mission_before(ctx.app, ctx.scopes, until))


def _as_known_then(ctx: ChatContext, quoted: Turn | None, day: date, until: datetime) -> Turn | None:
    if quoted is None or quoted.as_of == day:
        return quoted
    edits = (memory.edited for memory in store.get_many(ctx.app, ctx.scope, quoted.memories) if memory.edited)
    return quoted if max((quoted.time, *edits)) < until else None


def past_selfs_scene(ctx: ChatContext, message: str) -> Scene:
    persona = ctx.app.shared(PersonaLibrary).get(PAST_SELF, ctx.language)
    assert persona is not None  # It ships with the code.
    return bare_scene(ctx, persona, message)


def consult(ctx: ChatContext, scene: Scene, scopes: Sequence[str], query: Query, mission: Mission) -> Stage:
    """The scene gains the mission and what the query admits, and nothing else."""
    app, query = ctx.app, in_thread(query, scene.turns, scene.quoted, ctx=ctx)
    allowance = Allowance.load(app, ctx.payer)
    with Meter(app, ctx.payer, "recall", allowance=allowance) as meter:
        query = replace(query, vector=recall.embed_query(meter, query.with_earlier))
    indexes = recall.catch_up(app, scopes)
    scene = replace(scene, found=find(app, indexes, query), sight=Sight(indexes, query))
    return Stage([with_mission(scene, mission)], allowance, indexes=indexes)
