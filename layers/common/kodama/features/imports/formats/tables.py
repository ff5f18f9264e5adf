"""CSV and TSV, as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from kodama.features.imports.dates import read_clock, read_when
from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.rows import Layout, Options, Row, fault, layout_of, row_of
from kodama.texts import Problem

_DELIMITERS = ",\t;|"
_ROWS_ABOVE_HEADER = 50
_HEAD = 200_000

# The default, 128 KB, is less than a long entry.
csv.field_size_limit(1 << 30)


class _Shape(NamedTuple):
    delimiter: str
    layout: Layout
    header: list[str]
    header_line: int
    """0 where there is no header."""


def recognises(file: File) -> bool:
    if file.suffix in (".md", ".markdown") or file.is_binary:
        return False
    shape = _shape(file.head)
    return file.suffix in (".csv", ".tsv") or bool(shape and shape.header_line)


def read(file: File, options: Options) -> list[Row]:
    if not (text := file.text()).strip():
        return []
    if not (shape := _shape(text)):
        raise fault("no_header", file.name, 1, text.strip()[:200].partition("\n")[0])
    try:
        return list(_rows(file.name, text, shape, quoted=True))
    except Problem as problem:
        # Much TSV is written with no quoting at all, so a text may simply begin with a quotation mark.
        if shape.delimiter == "\t" and problem.key == "importing.bad_quotes":
            with suppress(Problem):
                return list(_rows(file.name, text, shape, quoted=False))
        raise


def _rows(file: str, text: str, shape: _Shape, *, quoted: bool) -> Iterator[Row]:
    width = max(position for position, name in enumerate(shape.header) if name.strip()) + 1
    for line, cells in _records(file, text, shape.delimiter, quoted=quoted):
        if line <= shape.header_line or (shape.header_line and cells == shape.header):
            continue
        if any(cell.strip() for cell in cells[width:]):
            raise fault("too_many_cells", file, line, shape.delimiter.replace("\t", "tab"), expected=width)
        if any(cell.strip() for position, cell in enumerate(cells) if position not in shape.layout.get("id", ())):
            yield row_of(file, line, shape.layout, cells)


def _records(file: str, text: str, delimiter: str, *, quoted: bool = True) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold something, each with the line that it starts on."""
    quote = '"' if quoted else None
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise fault("bad_quotes", file, line) from None


def _shape(text: str) -> _Shape | None:
    """Titles and notes may stand above the header, but no dated row."""
    for delimiter in _DELIMITERS:
        with suppress(Problem):
            for line, cells in islice(_records("", text[:_HEAD], delimiter), _ROWS_ABOVE_HEADER):
                if layout := _named(cells):
                    return _Shape(delimiter, layout, cells, line)
                if len(cells) > 1 and read_when(cells[0]):
                    if line == 1 and (layout := _unnamed(cells)):
                        return _Shape(delimiter, layout, cells, 0)
                    break
    return None


def _named(cells: list[str]) -> Layout | None:
    layout = dict(layout_of(tuple(cells)))
    if not layout.keys() & {"date", "time"}:
        return None
    unknown = layout.get("", ())
    # A lone unknown column beside the date is the entry; but "Created, 2025-03-10" is a note above the header.
    if "text" not in layout and len(unknown) == 1 and not re.search(r"\d", cells[unknown[0]]):
        layout["text"] = unknown
    return layout if "text" in layout else None


def _unnamed(cells: list[str]) -> Layout | None:
    """Without a header, only a date, perhaps a time, and a text leave no doubt."""
    if len(cells) == 2 and cells[1].strip():
        return {"date": [0], "text": [1]}
    return {"date": [0], "time": [1], "text": [2]} if len(cells) == 3 and read_clock(cells[1]) else None


FORMAT = Format("table", Kind.TABLE, (".csv", ".tsv", ".txt"), recognises, read)
