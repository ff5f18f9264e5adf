"""Finding memories. These stand below the features, since several of them and the characters' tools need them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from kodama.actions.context import Caller, Context
from kodama.actions.definition import READS, action, invoke
from kodama.actions.result import Effects, Result, Shown, cite
from kodama.aws.keys import Shelf
from kodama.llm.meter import Meter
from kodama.memory import lookup, recall
from kodama.memory.columns import among
from kodama.memory.hits import Hit
from kodama.memory.model import Memory
from kodama.memory.query import Query
from kodama.memory.view import View
from kodama.texts import Problem

_SHORTEST_PREFIX = 6
_CANDIDATES = 50
_RELATED = 20
_A_LOT, _MOST_LOTS, _ENOUGH = 200, 5, 40


@action("memories.search", READS, Caller.PERSON | Caller.MODEL | Caller.MCP)
def search_memories(
    ctx: Context,
    words: str,
    limit: int,
    *,
    related: bool = False,
    by_meaning: bool = True,
    since: datetime | None = None,
    until: datetime | None = None,
) -> Result[list[Hit]]:
    """Best first. `related` adds what a reply would also see: a match's neighbours, and in a room others' words."""
    query = replace(query_of(ctx, words, limit if related else max(limit, _CANDIDATES)), since=since, until=until)
    if by_meaning:
        with Meter(ctx.app, ctx.payer, "recall") as meter:
            query = replace(query, vector=recall.embed_query(meter, words))
    hits = recall.recall_hits(ctx.app, recall.catch_up(ctx.app, ctx.scopes), query)
    if not related:
        hits = [hit for hit in hits if is_own(ctx, hit.memory)]
        hits = [hit for hit in hits if hit.direct] or hits
    return citing(hits[:limit])


@dataclass(frozen=True)
class LookedUp:
    exact: list[Hit]
    """Every memory that has all the words, newest first."""
    related: list[Hit]
    unchecked: int
    """There were too many to read, and this many older ones may have the words too."""
    reached: int = 0
    """For `look_through`: what to skip in order to carry on."""


@action("memories.look_up", READS, Caller.PERSON | Caller.MCP)
def look_up(ctx: Context, words: str, *, since: datetime | None = None, until: datetime | None = None) -> LookedUp:
    """Whoever shows some of them must cite those."""
    view = View(recall.catch_up(ctx.app, ctx.scopes), replace(query_of(ctx, words, 1), since=since, until=until))
    own = np.ones(len(view), bool) if ctx.place.private else view.said_by(ctx.person.id)
    return _with_related(ctx, words, lookup.look_up(ctx.app, view, lookup.words_in(words), own), since, until)


@action("memories.look_through", READS, Caller.PAGE | Caller.WEB, private=True)
def look_through(
    ctx: Context, words: str, skip: int, since: datetime | None, until: datetime | None, category: str, pinned: bool
) -> LookedUp:
    """Like `look_up`, but it passes over `skip` candidates, and stops at a page of matches or after a thousand."""
    view = View(recall.catch_up(ctx.app, ctx.scopes), replace(query_of(ctx, words, 1), since=since, until=until))
    wanted = (view["pinned"] | (not pinned)) & (among(view["category"], [category]) | (not category))
    found = lookup.Lookup([], 0)
    for start in range(skip, skip + _MOST_LOTS * _A_LOT, _A_LOT):
        lot = lookup.look_up(ctx.app, view, lookup.words_in(words), wanted, skip=start, most=_A_LOT)
        found = replace(lot, hits=found.hits + lot.hits)
        if len(found.hits) >= _ENOUGH or not found.unchecked:
            break
    if skip or found.unchecked:  # One that seems only related may be among those with the words that weren't read.
        return LookedUp(found.hits, [], found.unchecked, start + _A_LOT)
    looked_up = _with_related(ctx, words, found, since, until)
    filed = (hit for hit in looked_up.related if category in ("", hit.memory.category))
    return replace(looked_up, related=[hit for hit in filed if hit.memory.pinned or not pinned])


def _with_related(
    ctx: Context, words: str, found: lookup.Lookup, since: datetime | None, until: datetime | None
) -> LookedUp:
    exact = {hit.memory.id for hit in found.hits}
    similar = invoke(search_memories, ctx, words, _CANDIDATES, since=since, until=until).value
    related = [hit for hit in similar if hit.memory.id not in exact and (hit.direct or not exact)]
    return LookedUp(found.hits, related[:_RELATED], found.unchecked)


def query_of(ctx: Context, text: str, limit: int) -> Query:
    strengths = ctx.person.strengths if ctx.place.private else {}
    return Query(text, ctx.time, ctx.zone, ctx.person.id, limit, journal=ctx.journal, strengths=strengths)


def own_memory(ctx: Context, memory_id: str) -> Memory:
    """By its id, or by the start of it as lists show it."""
    start = memory_id.lstrip("#")[:64]
    for scope in ctx.scopes if start else ():
        found = ctx.app.table.query(Shelf.MEMORY.of(scope), Memory, prefix=start, limit=2)
        named = found and (found[0].id == start or (len(found) == 1 and len(start) >= _SHORTEST_PREFIX))
        if named and is_own(ctx, found[0]):
            return found[0]
    raise Problem("memories.not_found")


def is_own(ctx: Context, memory: Memory) -> bool:
    """In a room, a person may handle only their own words."""
    return ctx.place.private or memory.person == ctx.person.id


def citing(hits: list[Hit]) -> Result[list[Hit]]:
    return Result(hits, cite(*(hit.cited for hit in hits)))


def showing(hits: Sequence[Hit]) -> Effects:
    return Effects(shown=tuple(Shown("memories", hit.memory.id, hit.memory.cited) for hit in hits))
