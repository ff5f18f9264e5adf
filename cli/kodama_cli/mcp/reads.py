"""Reading actions in the form that suits an assistant: days in place of moments, and a bound on every list."""

from datetime import date, datetime, time, timedelta
from typing import Annotated

from pydantic import Field, StringConstraints

from kodama.actions import READS, Caller, Context, action, invoke
from kodama.actions import memories as finding
from kodama.features.account import actions as account
from kodama.features.memories import actions as memories
from kodama.features.research import actions as research
from kodama.features.rituals import actions as rituals
from kodama.life.vault.cards import Card, matching
from kodama.llm.budget import Allowance
from kodama.llm.usage import DayUsage
from kodama.memory.hits import Hit
from kodama.memory.model import Memory
from kodama.memory.recall import catch_up_fully
from kodama.memory.reviews import Review
from kodama.texts import Problem

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Limit = Annotated[int, Field(ge=1, le=50)]
Skip = Annotated[int, Field(ge=0, le=1000)]
Start = Annotated[int, Field(ge=0)]


@action("mcp.recall", READS, Caller.MCP)
def recall(
    ctx: Context, query: Words, since: date | None = None, until: date | None = None, limit: Limit = 10
) -> list[Hit]:
    start, end = _period(ctx, since, until)
    catch_up_fully(ctx.app, ctx.scopes)
    return invoke(finding.search_memories, ctx, query, limit, since=start, until=end).value


@action("mcp.look_up", READS, Caller.MCP)
def look_up(
    ctx: Context, words: Words, since: date | None = None, until: date | None = None, limit: Limit = 20, skip: Skip = 0
) -> tuple[finding.LookedUp, list[Hit]]:
    """All that was found, and the part of it to show."""
    start, end = _period(ctx, since, until)
    catch_up_fully(ctx.app, ctx.scopes)
    found = invoke(finding.look_up, ctx, words, since=start, until=end)
    return found, found.exact[skip : skip + limit]


@action("mcp.latest", READS, Caller.MCP)
def latest(
    ctx: Context, since: date | None = None, until: date | None = None, limit: Limit = 20, skip: Skip = 0
) -> list[Hit]:
    start, end = _period(ctx, since, until)
    catch_up_fully(ctx.app, ctx.scopes)
    return invoke(memories.latest_between, ctx, skip + limit, start, end).value[skip:]


@action("mcp.get_memory", READS, Caller.MCP)
def get_memory(ctx: Context, memory_id: str, start: Start = 0) -> tuple[Memory, int]:
    return invoke(memories.get, ctx, memory_id).value, start


@action("mcp.reviews", READS, Caller.MCP)
def reviews(ctx: Context, limit: Annotated[int, Field(ge=1, le=8)] = 3) -> list[Review]:
    return invoke(rituals.reviews, ctx, limit)


@action("mcp.notes", READS, Caller.MCP)
def notes(ctx: Context, query: Annotated[str, Field(max_length=500)] = "", limit: Limit = 20) -> list[Card]:
    cards = invoke(research.list_notes, ctx)
    return matching(cards, query, limit=limit, loosely=True) if query.strip() else cards[:limit]


@action("mcp.get_note", READS, Caller.MCP)
def get_note(ctx: Context, note_id: str, start: Start = 0) -> tuple[Card, str, int]:
    if (card := next((it for it in invoke(research.list_notes, ctx) if it.handle == note_id), None)) is None:
        raise Problem("vault.gone")
    return card, invoke(research.read_note, ctx, card).value, start


@action("mcp.usage", READS, Caller.MCP)
def usage(ctx: Context, days: Annotated[int, Field(ge=1, le=90)] = 7) -> tuple[Allowance, list[DayUsage]]:
    return invoke(account.get_usage, ctx, days)


def _period(ctx: Context, since: date | None, until: date | None) -> tuple[datetime | None, datetime | None]:
    """From the start of one day to the end of the other, in the person's time zone."""
    if since and until and until < since:
        raise Problem("mcp.backwards")
    start = datetime.combine(since, time.min, ctx.zone) if since else None
    end = datetime.combine(until + timedelta(days=1), time.min, ctx.zone) if until and until < date.max else None
    return start, end
