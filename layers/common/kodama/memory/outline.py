"""Reading one scope's outline, a few small ranges at a time, together with what has changed since it was written."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime, timedelta
from threading import Lock
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from kodama.memory.model import Memory
from kodama.memory.outline_file import ALL, Kind, Layout, first_of, midnight

_ROWS_WORTH_ONE_READ = 128


class Row(NamedTuple):
    """Rows sort by time, and then by id."""

    time: float
    id: str
    scope: str
    category: str
    pinned: bool

    @classmethod
    def of(cls, memory: Memory) -> "Row":
        return cls(memory.time.timestamp(), memory.id, memory.scope, memory.category, memory.pinned)

    def is_of(self, kind: Kind) -> bool:
        return kind.category in ("", self.category) and (self.pinned or not kind.pinned)


class Dates(NamedTuple):
    """A year, one of its months, or one day."""

    year: int
    month: int = 0
    day: int = 0

    @property
    def first(self) -> date:
        return date(self.year, self.month or 1, self.day or 1)

    @property
    def after(self) -> date:
        return self.first + timedelta(1) if self.day else first_of(self.year, (self.month or 12) + 1)


class Outline:
    """Wherever it takes both, a single day goes only with the kind `ALL`."""

    def __init__(self, scope: str, zone: ZoneInfo, layout: Layout, read: Callable[[int, int], bytes]) -> None:
        """`read` takes a start and a length."""
        self.scope, self.layout = scope, layout
        self.is_whole = True
        """False while some memories are missing from it."""
        self._zone, self._read = zone, read
        self._years = layout.years[layout.zones.index(zone.key)]
        self._blocks: dict[int, NDArray[Any]] = {}
        self._fetching = Lock()
        self._added: list[Row] = []
        self._replaced: list[Row] = []

    def take_changes(self, changed: Sequence[Memory], replaced: Iterable[Row | None]) -> None:
        """`replaced` is what `find` gave for them."""
        self._added, self._replaced = list(map(Row.of, changed)), list(filter(None, replaced))

    def find(self, memory: Memory) -> Row | None:
        """Its row as that was written. A memory's time never changes, so only its day is looked at."""
        wanted, local = Row.of(memory)[:2], memory.time.astimezone(self._zone)
        start, end = self._places(ALL, Dates(local.year, local.month, local.day))
        while end - start > _ROWS_WORTH_ONE_READ:
            middle = (start + end) // 2
            start, end = (start, middle) if wanted < self._rows(ALL, middle, middle + 1)[0][:2] else (middle, end)
        return next((row for row in self._rows(ALL, start, end) if row.id == memory.id), None)

    def years(self) -> set[int]:
        return {*self._years, *(datetime.fromtimestamp(row.time, self._zone).year for row in self._added)}

    def categories(self) -> Counter[str]:
        names = {*self.layout.categories, *(row.category for row in self._added)} - {""}
        return Counter({name: self.count(Kind(name), None) for name in names})

    def count(self, kind: Kind, dates: Dates | None) -> int:
        start, end = self._places(kind, dates)
        return end - start + len(self._among(self._added, kind, dates)) - len(self._among(self._replaced, kind, dates))

    def highlights(self, month: Dates) -> set[Row]:
        """Those that weighed most when it was written, and whatever has changed since."""
        named = self._block(month.year)["highlights"][month.month - 1] if month.year in self._years else ()
        return {*(row for row in self._decoded(named) if row.id), *self._among(self._added, ALL, month)}

    def window(self, kind: Kind, dates: Dates | None, skip: int, until: int) -> tuple[int, list[Row]]:
        """At least the rows from `skip` to `until`, counted from the newest, and how many newer ones it leaves out."""
        added, replaced = self._among(self._added, kind, dates), self._among(self._replaced, kind, dates)
        start, end = self._places(kind, dates)
        top = max(start, end - max(0, skip - len(added)))
        rows = self._rows(kind, max(start, end - until - len(replaced)), top)
        replaced_above = sum(not rows or row > rows[-1] for row in replaced)
        return end - top - replaced_above, [*(row for row in rows if row not in replaced), *added]

    def _places(self, kind: Kind, dates: Dates | None) -> tuple[int, int]:
        if kind not in self.layout.kinds or (dates and dates.year not in self._years):
            return 0, 0
        which = self.layout.kinds.index(kind)
        if dates is None:
            return 0, self.layout.sizes[which]
        if dates.day:
            days, day = self._block(dates.year)["days"], dates.first.timetuple().tm_yday
            return int(days[day - 1]), int(days[day])
        months = self._block(dates.year)["months"][which]
        return int(months[(dates.month or 1) - 1]), int(months[dates.month or 12])

    def _block(self, year: int) -> NDArray[Any]:
        with self._fetching:  # Several `find`s run side by side, and mostly want the same year.
            if year not in self._blocks:
                body = self._read(self.layout.start_of_year(self._zone.key, year), self.layout.year.itemsize)
                self._blocks[year] = np.frombuffer(body, self.layout.year)[0]
        return self._blocks[year]

    def _rows(self, kind: Kind, start: int, end: int) -> list[Row]:
        if end <= start:
            return []
        size = self.layout.row.itemsize
        body = self._read(self.layout.start_of_list(kind) + start * size, (end - start) * size)
        return self._decoded(np.frombuffer(body, self.layout.row))

    def _decoded(self, rows: Iterable[Any]) -> list[Row]:
        names, values = self.layout.categories, (row.item() for row in rows)
        return [Row(time, id_.decode(), self.scope, names[filed], pinned) for time, id_, filed, pinned in values]

    def _among(self, rows: Sequence[Row], kind: Kind, dates: Dates | None) -> list[Row]:
        since, until = (midnight(it, self._zone) for it in (dates.first, dates.after)) if dates else (-np.inf, np.inf)
        return [row for row in rows if row.is_of(kind) and since <= row.time < until]


def newest_first(outlines: Sequence[Outline], kind: Kind, dates: Dates | None, skip: int, most: int) -> list[Row]:
    """One stretch of the list that several scopes make together."""
    counts = [outline.count(kind, dates) for outline in outlines]
    # All the other scopes' rows may be newer than a scope's own, so that many of its own can't be skipped unread.
    windows = [
        outline.window(kind, dates, max(0, skip - sum(counts) + count), skip + most)
        for outline, count in zip(outlines, counts, strict=True)
    ]
    rows = sorted((row for _, some in windows for row in some), reverse=True)
    return rows[skip - sum(left_out for left_out, _ in windows) :][:most]
