"""Finding memories. These stand below the features, since several of them and the characters' tools need them."""

from dataclasses import replace
from datetime import datetime

from kodama.actions.context import Caller, Context
from kodama.actions.definition import READS, action
from kodama.actions.result import Result, cite
from kodama.aws.keys import Shelf
from kodama.llm.meter import Meter
from kodama.memory import recall
from kodama.memory.model import Memory
from kodama.memory.query import Query
from kodama.texts import Problem

_SHORTEST_PREFIX = 6
_CANDIDATES = 50


@action("memories.search", READS, Caller.PERSON | Caller.MODEL)
def search_memories(
    ctx: Context,
    words: str,
    limit: int,
    *,
    related: bool = False,
    by_meaning: bool = True,
    since: datetime | None = None,
    until: datetime | None = None,
) -> Result[list[Memory]]:
    """Best first. `related` adds what a reply would also see: a match's neighbours, and in a room others' words."""
    query = replace(query_of(ctx, words, limit if related else max(limit, _CANDIDATES)), since=since, until=until)
    if by_meaning:
        with Meter(ctx.app, ctx.payer, "recall") as meter:
            query = replace(query, vector=recall.embed_query(meter, words))
    hits = recall.recall_hits(ctx.app, recall.catch_up(ctx.app, ctx.scopes), query)
    if not related:
        hits = [hit for hit in hits if is_own(ctx, hit.memory)]
        hits = [hit for hit in hits if hit.direct] or hits
    return citing([hit.memory for hit in hits[:limit]])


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


def citing(memories: list[Memory]) -> Result[list[Memory]]:
    return Result(memories, cite(*(memory.cited for memory in memories)))
