"""The outline of a person's journal: their memories in order of time, and where each day begins.

It holds no words. It is the last part of the index's file, so it is published, purged and erased with that, and it is
laid out so that a page can fetch a few small ranges of it:

    rows    one list after another (all, pinned, each category, each category's pinned), each oldest first
    years   for each time zone, one block of fixed size for each year that has a memory
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import MAXYEAR, MINYEAR, date, datetime, time, timedelta, tzinfo
from functools import cached_property
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from kodama.memory.columns import Columns, among, standing
from kodama.memory.index import Index

HIGHLIGHTS = 8
"""How many of each month's weightiest memories are named."""
_DAY = 24 * 3600


class Kind(NamedTuple):
    """Names one list. An empty category stands for any."""

    category: str = ""
    pinned: bool = False


ALL = Kind()


@dataclass(frozen=True)
class Layout:
    """Kept in the file's header."""

    zones: Sequence[str]
    years: Sequence[Sequence[int]]
    """For each zone."""
    categories: Sequence[str]
    """The first is empty, for the memories that have none."""
    sizes: Sequence[int]
    """For each of `kinds`."""
    id_bytes: int
    latest: float
    """The time of the newest memory."""

    @cached_property
    def kinds(self) -> list[Kind]:
        return _kinds(self.categories)

    @cached_property
    def row(self) -> np.dtype[Any]:
        return np.dtype([("time", "<f8"), ("id", f"S{self.id_bytes}"), ("category", "<u2"), ("pinned", "?")])

    @cached_property
    def year(self) -> np.dtype[Any]:
        """`days` has the place of each day's first row in the whole list, and `months` of each month's in each list."""
        months, highlights = (len(self.kinds), 13), (12, HIGHLIGHTS)
        return np.dtype([("days", "<u4", 367), ("months", "<u4", months), ("highlights", self.row, highlights)])

    def start_of_list(self, kind: Kind) -> int:
        return sum(self.sizes[: self.kinds.index(kind)]) * self.row.itemsize

    def start_of_year(self, zone: str, year: int) -> int:
        which = self.zones.index(zone)
        before = sum(map(len, self.years[:which])) + self.years[which].index(year)
        return sum(self.sizes) * self.row.itemsize + before * self.year.itemsize


def outline_of(index: Index, zones: Sequence[str]) -> tuple[Layout, bytes]:
    columns, categories = index.columns, ["", *sorted(index.categories - {""})]
    order = np.lexsort((columns["id"], columns["time"]))
    times, pinned, filed = columns["time"][order], columns["pinned"][order], _numbered(columns, categories)[order]
    masks = [
        (pinned | (not kind.pinned)) & ((filed == categories.index(kind.category)) | (not kind.category))
        for kind in _kinds(categories)
    ]
    years = [_years_of(times, ZoneInfo(zone)) for zone in zones]
    sizes, latest = [int(mask.sum()) for mask in masks], float(times.max(initial=0))
    layout = Layout(zones, years, categories, sizes, max(1, columns["id"].itemsize), latest)
    rows = np.zeros(len(times), layout.row)
    rows["time"], rows["id"], rows["category"], rows["pinned"] = times, columns["id"][order], filed, pinned
    listed = [times[mask] for mask in masks]
    weights = np.where(columns["evidence"] & ~columns["described"] & ~among(columns["person"], [""]), 1, 0)
    weights = (weights * standing(columns))[order]
    blocks = [
        _year_block(layout, rows, listed, weights, year, ZoneInfo(zone))
        for zone, its_years in zip(zones, years, strict=True)
        for year in its_years
    ]
    return layout, b"".join([*(rows[mask].tobytes() for mask in masks), *blocks])


def midnight(day: date, zone: tzinfo) -> float:
    return datetime.combine(day, time(), zone).timestamp()


def first_of(year: int, month: int) -> date:
    """Month 13 is the next year's first."""
    return date(year + (month - 1) // 12, (month - 1) % 12 + 1, 1)


def _kinds(categories: Sequence[str]) -> list[Kind]:
    return [Kind(category, pinned) for category in categories for pinned in (False, True)]


def _numbered(columns: Columns, categories: Sequence[str]) -> NDArray[np.uint16]:
    numbers = np.zeros(len(columns["key"]), np.uint16)
    for number, category in enumerate(categories):
        numbers[among(columns["category"], [category])] = number
    return numbers


def _years_of(times: NDArray[np.float64], zone: tzinfo) -> list[int]:
    days = np.unique(times // _DAY).astype(np.int64)
    nearby = np.unique(np.concatenate([days - 1, days + 1]).astype("datetime64[D]").astype("datetime64[Y]"))
    years = (year for year in (nearby.astype(int) + 1970).tolist() if MINYEAR < year < MAXYEAR)
    return [it for it in years if np.ptp(times.searchsorted([midnight(first_of(it, n), zone) for n in (1, 13)]))]


def _year_block(
    layout: Layout,
    rows: NDArray[Any],
    listed: Sequence[NDArray[np.float64]],
    weights: NDArray[np.float64],
    year: int,
    zone: tzinfo,
) -> bytes:
    block, first = np.zeros((), layout.year), date(year, 1, 1)
    block["days"] = listed[0].searchsorted([midnight(first + timedelta(days), zone) for days in range(367)])
    edges = [midnight(first_of(year, month), zone) for month in range(1, 14)]
    block["months"] = [times.searchsorted(edges) for times in listed]
    for month in range(12):
        start, end = block["months"][0, month : month + 2].tolist()
        best = start + np.argsort(-weights[start:end], kind="stable")[:HIGHLIGHTS]
        best = best[weights[best] > 0]
        block["highlights"][month, : len(best)] = rows[best]
    return block.tobytes()
