"""What the first release made of a page that is now read better.

A memory's id comes from its time and its text, so the better reading has another. Without the former one, importing the
page again would double it, and bring it back if it had been forgotten.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress

from kodama.features.imports.files import File
from kodama.features.imports.formats import diaries
from kodama.features.imports.rows import Row
from kodama.llm.prompt import well_formed
from kodama.texts import Problem

_LARGEST_PAGE = 4 << 20


def with_former_readings(page: File, rows: Iterable[Row]) -> Iterator[Row]:
    before: list[Row] = []
    if page.suffix in diaries.FORMAT.suffixes and page.size <= _LARGEST_PAGE:
        with suppress(Problem):  # Then it was refused, and nothing was stored.
            before = list(diaries.as_plain_text(page))
    starts = [row.line for row in before]
    for row in rows:
        was = before[max(0, bisect_right(starts, row.line) - 1)] if before else row
        is_same = (was.when, was.text.strip()) == (row.when, row.text.strip())
        yield row if is_same or was.when is None else row._replace(formerly=(was.when, well_formed(was.text)))
