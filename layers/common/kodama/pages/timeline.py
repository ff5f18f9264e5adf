"""Paging through memories by date. The outline does the counting, so a longer journal costs no more reading."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, time
from math import ceil

from kodama.actions import Context, invoke
from kodama.actions.memories import look_through
from kodama.aws.keys import Shelf
from kodama.memory import index_loader, store
from kodama.memory.chronicle import digest_of
from kodama.memory.hits import Hit
from kodama.memory.model import Memory
from kodama.memory.outline import Dates, Outline, Row, newest_first
from kodama.memory.outline_file import ALL, Kind
from kodama.memory.outline_loader import Replaced, from_the_index, open_outline

PAGE = 40
_WORTH_A_DIGEST = 10
"""A month with fewer memories is read at a glance."""


@dataclass(frozen=True)
class Filter:
    words: str = ""
    dates: Dates | None = None
    kind: Kind = ALL
    """Ignored for a single day, unless there are words."""
    skip: int = 0
    """For a search: how many newer memories that may have the words are passed over."""


@dataclass(frozen=True)
class Calendar:
    years: list[int]
    """The latest first."""
    year: int
    counts: list[int]
    """For each day of the month that is shown, or else for each month of `year`."""


@dataclass(frozen=True)
class Sheet:
    total: int
    calendar: Calendar
    categories: dict[str, int]
    is_whole: bool
    """False while the background job has yet to take in some memories."""
    hits: list[Hit] = field(default_factory=list)
    matching: int = 0
    page: int = 1
    digest: list[Hit] = field(default_factory=list)
    related: list[Hit] = field(default_factory=list)
    """On a search's last page: memories on the subject that lack its words."""
    unchecked: int = 0
    reached: int = 0

    @property
    def pages(self) -> int:
        return ceil(self.matching / PAGE)

    @property
    def memories(self) -> list[Memory]:
        return [hit.memory for hit in self.hits]


def browse(ctx: Context, wanted: Filter, page: int) -> Sheet:
    sheet = _by_date(ctx, wanted, page)
    return _searched(ctx, wanted, page, sheet) if wanted.words and sheet.total else sheet


def named(ctx: Context, memory_id: str) -> Memory | None:
    return next((memory for scope in ctx.scopes for memory in store.get_many(ctx.app, scope, [memory_id])), None)


def _by_date(ctx: Context, wanted: Filter, page: int) -> Sheet:
    for _ in range(2):
        with suppress(Replaced):
            return _sheet(ctx, [open_outline(ctx.app, scope, ctx.zone) for scope in ctx.scopes], wanted, page)
    return _sheet(ctx, [from_the_index(ctx.app, scope, ctx.zone) for scope in ctx.scopes], wanted, page)


def _sheet(ctx: Context, outlines: Sequence[Outline], wanted: Filter, page: int) -> Sheet:
    dates = wanted.dates
    categories = dict(sum((outline.categories() for outline in outlines), Counter[str]()).most_common())
    is_whole = all(outline.is_whole for outline in outlines)
    sheet = Sheet(_count(outlines, ALL, None), _calendar(ctx, outlines, dates), categories, is_whole)
    if wanted.words:
        return sheet
    kind = ALL if dates and dates.day else wanted.kind
    matching = _count(outlines, kind, dates)
    page = _within(page, matching)
    rows, notable = newest_first(outlines, kind, dates, (page - 1) * PAGE, PAGE), []
    if dates and dates.month and not dates.day and (kind, page) == (ALL, 1) and matching >= _WORTH_A_DIGEST:
        notable = sorted(row for outline in outlines for row in outline.highlights(dates))
    hits, digest = list(map(Hit, _fetched(ctx, rows))), digest_of(_fetched(ctx, notable))
    return replace(sheet, hits=hits, matching=matching, page=page, digest=digest)


def _calendar(ctx: Context, outlines: Sequence[Outline], dates: Dates | None) -> Calendar:
    years = sorted({year for outline in outlines for year in outline.years()}, reverse=True)
    year = dates.year if dates else next(iter(years), ctx.time.astimezone(ctx.zone).year)
    if dates and dates.month:
        month = Dates(year, dates.month)
        parts = [month._replace(day=day + 1) for day in range((month.after - month.first).days)]
    else:
        parts = [Dates(year, month) for month in range(1, 13)]
    return Calendar(years, year, [_count(outlines, ALL, part) for part in parts])


def _searched(ctx: Context, wanted: Filter, page: int, sheet: Sheet) -> Sheet:
    days = (wanted.dates.first, wanted.dates.after) if wanted.dates else (None, None)
    since, until = (datetime.combine(day, time(), ctx.zone) if day else None for day in days)
    found = invoke(look_through, ctx, wanted.words, wanted.skip, since, until, *wanted.kind)
    page = _within(page, len(found.exact))
    return replace(
        sheet,
        is_whole=sheet.is_whole and not any(index_loader.is_partial(ctx.app, scope) for scope in ctx.scopes),
        hits=found.exact[(page - 1) * PAGE : page * PAGE],
        matching=len(found.exact),
        page=page,
        related=found.related if page * PAGE >= len(found.exact) else [],
        unchecked=found.unchecked,
        reached=found.reached,
    )


def _count(outlines: Sequence[Outline], kind: Kind, dates: Dates | None) -> int:
    return sum(outline.count(kind, dates) for outline in outlines)


def _fetched(ctx: Context, rows: Iterable[Row]) -> list[Memory]:
    keys = list(dict.fromkeys(Shelf.MEMORY.key(row.scope, row.id) for row in rows))
    return list(filter(None, map(ctx.app.table.get_many(keys, Memory).get, keys)))


def _within(page: int, matching: int) -> int:
    return max(1, min(page, ceil(matching / PAGE)))
