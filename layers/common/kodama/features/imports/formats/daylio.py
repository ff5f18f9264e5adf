"""Daylio's CSV. A row with only a mood is an entry too, since for many people that is the whole diary."""

import re
from collections.abc import Iterator

from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.formats.tables import header_with, named_cells
from kodama.features.imports.markup.html_text import text_of
from kodama.features.imports.rows import Options, Row, when_of

_COLUMNS = ("weekday", "time", "mood", "activities")
# These are part of a memory's text, and so of its id. They follow the row's language, and must never be reworded.
_LABELS = {"mood": ("Mood", "気分"), "activities": ("Activities", "活動"), "scales": ("Scales", "スケール")}
_JAPANESE = re.compile("[ぁ-ヿ一-鿿]")
_TAG = re.compile(r"</?(?:br|p|div|b|i|u|s|strike|strong|em|span|font|ul|ol|li)\b[^<>]*>|&#?\w{2,5};")


def recognises(file: File) -> bool:
    found = header_with(file, *_COLUMNS)
    return bool(found and {"full_date", "year"} & {name.strip().lower() for name in found[1][1]})


def read(file: File, options: Options) -> Iterator[Row]:
    for line, named in named_cells(file, *_COLUMNS):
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
        yield Row(file.name, line, when_of(file.name, line, day, cells["time"]), "\n".join(written + chosen))


def _plain(note: str) -> str:
    return text_of(note.replace("\n", "<br>")) if _TAG.search(note) else note


FORMAT = Format("daylio", Kind.NOTES, (".csv",), recognises, read)
