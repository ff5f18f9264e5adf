"""Excel workbooks. Every visible sheet that is laid out as a diary is read, by the same rules as CSV."""

import shutil
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime, time, timedelta
from itertools import chain, islice
from typing import Any

from kodama.features.imports import zips
from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.formats import daylio, other_chats
from kodama.features.imports.formats.tables import Record, Shape, rows_of, shape_of
from kodama.features.imports.limits import MAX_BYTES
from kodama.features.imports.rows import Options, Row
from kodama.texts import Problem

_SUFFIXES = (".xlsx", ".xlsm")
# Sheets are streamed, but openpyxl holds the shared strings in memory, and the other parts as trees.
MOST_STRING_BYTES, MOST_OTHER_BYTES = 64 << 20, 8 << 20
_MOST_ROWS, _MOST_COLUMNS = 1_048_576, 100
_ROWS_LOOKED_AT = 500


def recognises(file: File) -> bool:
    return zips.is_zip(file) and (file.suffix in _SUFFIXES or (not file.suffix and b"xl/worksheets/" in file.start))


def read(file: File, options: Options) -> Iterator[Row]:
    has_diary, chat = False, None
    with ExitStack() as cleanup:
        for sheet in _sheets(file, cleanup):
            name, records = f"{file.name} ({sheet.title})", _records(file, sheet)
            top = list(islice(records, _ROWS_LOOKED_AT))
            shape = shape_of(top)
            refusal = other_chats.refusal_of_sheet(file, top, shape)
            chat = chat or refusal
            if top and daylio.is_header(top[0][1]):
                has_diary = True
                yield from daylio.rows_under(name, top[0][1], chain(top[1:], records))
            elif shape and not refusal and _has_writing(top, shape):
                has_diary = True
                yield from rows_of(name, chain(top, records), shape)
            else:  # Its rows are counted among those left out.
                yield from (Row(name, line, None, "") for line, _ in chain(top, records))
    if chat and not has_diary and len(file.beside) < 2:
        raise chat
    if not has_diary and not file.beside:
        raise Problem("journal_exports.no_diary_sheet", file=file.name)


def _sheets(file: File, cleanup: ExitStack) -> list[Any]:
    import openpyxl

    _check_size(file.name, zips.files_in(file, cleanup, nested=True))
    # It may be inside a zip, where it can't be read out of order.
    copy = cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(cleanup.enter_context(file.open()), copy)
    with _as_damage(file):
        book = openpyxl.load_workbook(copy, read_only=True, data_only=True, keep_links=False)
    cleanup.callback(book.close)
    return [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]


def _check_size(name: str, parts: Iterable[File]) -> None:
    sheets = strings = others = 0
    for part in parts:
        if part.path.parent.name == "worksheets":
            sheets += part.size
        elif part.path.name.lower() == "sharedstrings.xml":
            strings += part.size
        elif part.path.parent.name not in ("media", "drawings", "pivotCache") and part.path.name != "calcChain.xml":
            others += part.size
    if sheets > MAX_BYTES or strings > MOST_STRING_BYTES or others > MOST_OTHER_BYTES:
        raise Problem("journal_exports.workbook_too_large", file=name)


def _records(file: File, sheet: Any) -> Iterator[Record]:
    sheet.reset_dimensions()  # Some programs record a wrong size, which would cut the sheet short.
    rows = enumerate(islice(sheet.iter_rows(values_only=True), _MOST_ROWS), 1)
    while True:
        with _as_damage(file):
            batch = [(line, [_text(value) for value in values[:_MOST_COLUMNS]]) for line, values in islice(rows, 500)]
        if not batch:
            return
        for line, cells in batch:
            while cells and not cells[-1].strip():
                cells.pop()
            if cells:
                yield line, cells


def _text(value: object) -> str:
    if isinstance(value, datetime):
        # A time of 24:00 or later comes as a day in January 1900.
        value = value - datetime(1899, 12, 31) if value.year <= 1900 else value  # noqa: DTZ001
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, datetime | time):
        return value.isoformat(timespec="seconds")
    return "" if value is None else str(value).replace("_x000D_", "")


def _has_writing(top: list[Record], shape: Shape) -> bool:
    """A sheet of weights or sums has dates too, but only numbers beside them."""
    rows = (cells for line, cells in top if line > shape.header_line)
    texts = [cells[position] for cells in rows for position in shape.layout["text"] if position < len(cells)]
    return not any(texts) or any(text.strip("0123456789.,:-+ ") for text in texts)


@contextmanager
def _as_damage(file: File) -> Iterator[None]:
    """openpyxl has no error of its own for a bad file, and warns of each feature that it doesn't support."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Exception:
        raise Problem("journal_exports.damaged", file=file.name) from None


FORMAT = Format("xlsx", Kind.TABLE, _SUFFIXES, recognises, read)
