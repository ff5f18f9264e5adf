"""Whether a table with no speaker column is a chat all the same, by how its rows take turns."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, time, timedelta
from itertools import pairwise

from kodama.features.imports.dates import Open
from kodama.features.imports.formats.tables import Record, Shape
from kodama.features.imports.labels import is_a_label, may_be_a_name
from kodama.features.imports.rows import row_of
from kodama.texts import Problem

_A_QUICK_ANSWER = timedelta(minutes=5)
_SAID = re.compile(r"([^:：\n]{1,40})(?:: |：)")
# The rows of a baby's log or of a timesheet also change from one minute to the next.
_SORTS_THINGS = re.compile(
    r"(?i)kind|label|folder|notebook|topic|item|action|カテゴリ|ジャンル|種類|種別|分類|区分|項目"
)


def takes_turns(records: Sequence[Record], shape: Shape) -> bool:
    """The names may be in a column with an unknown heading, or before a colon in the text."""
    if "speaker" in shape.layout:
        return False
    rows = list(_timed(records, shape))
    times = [moment for moment, _, _ in rows]
    unknown = [it for it in shape.layout.get("", ()) if it not in shape.layout["text"]]
    headings = {it: shape.header[it] for it in (*unknown, *shape.layout.get("unnamed", ()))}
    columns = [it for it, heading in headings.items() if not (is_a_label(heading) or _SORTS_THINGS.search(heading))]
    candidates = [["".join(cells[it : it + 1]).strip() for _, _, cells in rows] for it in columns]
    candidates.append([said[1] if (said := _SAID.match(text)) else "" for _, text, _ in rows])
    return any(_answer_each_other(names, times) for names in candidates)


def _timed(records: Sequence[Record], shape: Shape) -> Iterator[tuple[datetime, str, list[str]]]:
    for line, cells in records:
        with suppress(Problem):
            row = row_of("", line, shape.layout, cells)
            when = next(iter(row.when.readings.values())) if isinstance(row.when, Open) else row.when
            if row.text and when and when.time() != time.min:
                yield when.replace(tzinfo=None), row.text, cells


def _answer_each_other(names: Sequence[str], times: Sequence[datetime]) -> bool:
    """A diary's places and notebooks recur too, but they don't change from one minute to the next."""
    counts = Counter(filter(may_be_a_name, names))
    if sum(count for count in counts.values() if count > 1) < len(names) * 0.65:
        return False
    turns = [(name, moment) for name, moment in zip(names, times, strict=True) if name in counts]
    gaps = [abs(later - earlier) for (one, earlier), (other, later) in pairwise(turns) if one != other]
    quick = sum(gap <= _A_QUICK_ANSWER for gap in gaps)
    # Some diaries give every row of a day the same time.
    return quick > 1 and quick * 3 >= len(gaps) and any(timedelta() < gap <= _A_QUICK_ANSWER for gap in gaps)
