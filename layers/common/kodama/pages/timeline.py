"""Paging through memories by date. The search index does the counting, so only one page is read from the table."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, tzinfo
from math import ceil

import numpy as np

from kodama.actions import Context, invoke
from kodama.actions.memories import look_up
from kodama.app import App
from kodama.aws.keys import Shelf
from kodama.memory import recall, store
from kodama.memory.columns import among
from kodama.memory.hits import Hit
from kodama.memory.model import Memory
from kodama.memory.query import Query
from kodama.memory.view import View
from kodama.people.model import Person

PAGE = 40
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Filter:
    words: str = ""
    month: tuple[int, int] | None = None
    category: str = ""
    pinned: bool = False
    id: str = ""


@dataclass(frozen=True)
class Sheet:
    memories: list[Memory]
    matching: int
    page: int
    total: int
    years: dict[int, list[int]]
    """How many memories each month has, the latest year first."""
    categories: dict[str, int]
    related: list[Memory]
    """On a search's last page: memories on the subject that lack its words."""
    unchecked: int

    @property
    def pages(self) -> int:
        return ceil(self.matching / PAGE)


def browse(ctx: Context, wanted: Filter, page: int) -> Sheet:
    app, person = ctx.app, ctx.person
    indexes = recall.catch_up_fully(app, person.scopes)
    everything = Query(wanted.words, app.now(), person.zone, person=person.id)
    query, related, unchecked = everything, list[Memory](), 0
    if wanted.month:
        year, month = wanted.month
        query = replace(query, since=_start(year, month, person.zone), until=_start(year, month + 1, person.zone))
    if wanted.id or wanted.words:
        found, related, unchecked = (
            (_named(app, person, wanted.id), [], 0) if wanted.id else _search(ctx, query, wanted)
        )
        matching, page = len(found), _within(page, len(found))
        memories = found[(page - 1) * PAGE : page * PAGE]
    else:
        view = View(indexes, query)
        places = _newest_first(view, wanted)
        matching, page = len(places), _within(page, len(places))
        keys = [Shelf.MEMORY.key(*view.address(place)) for place in places[(page - 1) * PAGE : page * PAGE]]
        memories = list(filter(None, map(app.table.get_many(keys, Memory).get, keys)))
    whole = View(indexes, everything)
    categories = {name: count for name, count in recall.category_counts(indexes).items() if name and count}
    related = related if page * PAGE >= matching else []
    return Sheet(memories, matching, page, len(whole), _years(whole, person.zone), categories, related, unchecked)


def _named(app: App, person: Person, memory_id: str) -> list[Memory]:
    return [memory for scope in person.scopes for memory in store.get_many(app, scope, [memory_id])]


def _search(ctx: Context, query: Query, wanted: Filter) -> tuple[list[Memory], list[Memory], int]:
    """Those that have the words, those that are related, and how many were left unchecked."""

    def kept(hits: list[Hit]) -> list[Memory]:
        memories = (hit.memory for hit in hits)
        return [it for it in memories if (it.pinned or not wanted.pinned) and wanted.category in ("", it.category)]

    found = invoke(look_up, ctx, wanted.words, since=query.since, until=query.until)
    return kept(found.exact), kept(found.related), found.unchecked


def _newest_first(view: View, wanted: Filter) -> list[int]:
    kept = view["pinned"].copy() if wanted.pinned else np.ones(len(view), bool)
    if wanted.category:
        kept &= among(view["category"], [wanted.category])
    places = np.flatnonzero(kept)
    return [int(place) for place in places[np.argsort(view["time"][places], kind="stable")[::-1]]]


def _years(view: View, zone: tzinfo) -> dict[int, list[int]]:
    times, counts = np.sort(view["time"]), {}
    if not len(times):
        return {}
    first, last = ((_EPOCH + timedelta(seconds=float(time))).astimezone(zone).year for time in times[[0, -1]])
    for year in range(last, first - 1, -1):
        edges = [_start(year, month, zone).timestamp() for month in range(1, 14)]
        counts[year] = [int(count) for count in np.diff(np.searchsorted(times, edges))]
    return {year: months for year, months in counts.items() if any(months)}


def _start(year: int, month: int, zone: tzinfo) -> datetime:
    return datetime(year + (month - 1) // 12, (month - 1) % 12 + 1, 1, tzinfo=zone)


def _within(page: int, matching: int) -> int:
    return max(1, min(page, ceil(matching / PAGE)))
