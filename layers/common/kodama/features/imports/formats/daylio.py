"""Daylio's CSV. A row with only a mood is an entry too, since for many people that is the whole diary."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest

from kodama.features.imports.dates import When, at
from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.formats.tables import Record, header_with, named_cells
from kodama.features.imports.markup.html_text import text_of
from kodama.features.imports.rows import Options, Row, when_of
from kodama.features.imports.stamps import read_time

_COLUMNS = ("weekday", "time", "mood", "activities")
# These are part of a memory's text, and so of its id. They follow the row's language, and must never be reworded.
_LABELS = {"mood": ("Mood", "気分"), "activities": ("Activities", "活動"), "scales": ("Scales", "スケール")}
_JAPANESE = re.compile("[ぁ-ヿ一-鿿]")
_TAG = re.compile(r"</?(?:br|p|div|b|i|u|s|strike|strong|em|span|font|ul|ol|li)\b[^<>]*>|&#?\w{2,5};")


def recognises(file: File) -> bool:
    found = header_with(file, *_COLUMNS)
    return bool(found and is_header(found[1][1]))


def read(file: File, options: Options) -> Iterator[Row]:
    return (_row(file.name, line, named) for line, named in named_cells(file, *_COLUMNS))


def is_header(cells: Sequence[str]) -> bool:
    names = {name.strip().lower() for name in cells}
    return names.issuperset(_COLUMNS) and not names.isdisjoint(("full_date", "year"))


def rows_under(file: str, header: Sequence[str], records: Iterable[Record]) -> Iterator[Row]:
    """For the same table saved as a workbook."""
    for line, cells in records:
        yield _row(file, line, {name.strip(): it.strip() for name, it in zip_longest(header, cells, fillvalue="")})


def _row(file: str, line: int, named: Mapping[str, str]) -> Row:
    cells = {name.lower(): cell for name, cell in named.items()}
    # `date` has no year. Early versions gave that in a column of its own.
    day = cells["full_date"] if "full_date" in cells else f"{cells.get('date', '')} {cells['year']}"
    is_japanese = bool(_JAPANESE.search(cells["mood"]))
    chosen = [
        f"{labels[is_japanese]}: {', '.join(item.strip() for item in cells[column].split('|'))}"
        for column, labels in _LABELS.items()
        if cells.get(column)
    ]
    written = [_plain(cells[column]) for column in ("note_title", "note") if cells.get(column)]
    return Row(file, line, _when(file, line, day, cells["time"]), "\n".join(written + chosen))


def _when(file: str, line: int, day: str, time: str) -> When:
    """The clock is in the phone's language. A spreadsheet may have made it a fraction of a day."""
    clock = None if time.startswith("0.") and len(time) > 4 else read_time(time)
    return at(when_of(file, line, day), clock) if clock else when_of(file, line, day, time)


def _plain(note: str) -> str:
    return text_of(note.replace("\n", "<br>")) if _TAG.search(note) else note


FORMAT = Format("daylio", Kind.NOTES, (".csv",), recognises, read)
