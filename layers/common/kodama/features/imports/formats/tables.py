"""CSV and TSV, as spreadsheets save them."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, repeat
from typing import NamedTuple

from kodama.features.imports.dates import read_clock, read_when
from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.rows import Layout, Options, Row, fault, layout_of, row_of
from kodama.texts import Problem

_DELIMITERS = ",\t;|"
ROWS_ABOVE_HEADER = 50

# The default, 128 KB, is less than a long entry.
csv.field_size_limit(1 << 30)

Record = tuple[int, list[str]]
"""The line that a row starts on, and its cells."""


class Shape(NamedTuple):
    layout: Layout
    header: list[str]
    header_line: int
    """0 where there is no header."""


def recognises(file: File) -> bool:
    if file.suffix in (".md", ".markdown") or file.is_binary:
        return False
    found = _delimiter_and_shape(file.head)
    return file.suffix in (".csv", ".tsv") or bool(found and found[1].header_line)


def read(file: File, options: Options) -> Iterator[Row]:
    if not (beginning := next(filter(str.strip, file.chunks()), "")):
        return
    if not (found := _delimiter_and_shape(file.head)):
        raise fault("no_header", file.name, 1, beginning.strip()[:200].partition("\n")[0])
    delimiter, shape = found
    # Much TSV is written with no quoting at all, so a text may simply begin with a quotation mark.
    bad_quotes = _bad_quotes(file) if delimiter == "\t" else None
    records = _records(file.name, file.lines(), delimiter, quoted=not bad_quotes)
    try:
        yield from rows_of(file.name, _within_header(file.name, records, shape, delimiter), shape)
    except Problem as problem:
        raise bad_quotes or problem from None


def shape_of(records: Iterable[Record]) -> Shape | None:
    """Titles and notes may stand above the header, but no dated row."""
    for line, cells in islice(records, ROWS_ABOVE_HEADER):
        if layout := _named(cells):
            return Shape(layout, cells, line)
        if len(cells) > 1 and read_when(cells[0]):
            return Shape(layout, cells, 0) if line == 1 and (layout := _unnamed(cells)) else None
    return None


def rows_of(file: str, records: Iterable[Record], shape: Shape) -> Iterator[Row]:
    ids = shape.layout.get("id", ())
    for line, cells in records:
        if line <= shape.header_line or (shape.header_line and cells == shape.header):
            continue
        if any(cell.strip() for position, cell in enumerate(cells) if position not in ids):
            yield row_of(file, line, shape.layout, cells)


def first_rows(file: File) -> tuple[list[Record], Shape] | None:
    """Those in the file's beginning, up to any fault."""
    if not (found := _delimiter_and_shape(file.head)):
        return None
    records: list[Record] = []
    with suppress(Problem):
        records.extend(_records("", file.head.split("\n"), found[0]))
    return records, found[1]


def header_with(file: File, *names: str) -> tuple[str, Record] | None:
    """The delimiter and the header of an app's table, which a spreadsheet may have saved again in its own way."""
    for delimiter in _DELIMITERS if all(name in file.head.lower() for name in names) else ():
        with suppress(Problem):
            for line, cells in islice(_records("", file.head.split("\n"), delimiter), ROWS_ABOVE_HEADER):
                if len(cells) > 1 and set(names) <= {cell.strip().lower() for cell in cells}:
                    return delimiter, (line, cells)
    return None


def named_cells(file: File, *names: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row under the header that has these names, with its cells by their columns."""
    if not (found := header_with(file, *names)):
        return
    delimiter, (header_line, header) = found
    records = _records(file.name, file.lines(), delimiter)
    columns = [name.strip() for name in header]
    for line, cells in _within_header(file.name, records, Shape({}, header, header_line), delimiter):
        if line > header_line and cells != header:
            yield line, dict(zip(columns, chain(map(str.strip, cells), repeat("")), strict=False))


def _within_header(file: str, records: Iterable[Record], shape: Shape, delimiter: str) -> Iterator[Record]:
    width = max(position for position, name in enumerate(shape.header) if name.strip()) + 1
    for line, cells in records:
        if line > shape.header_line and any(cell.strip() for cell in cells[width:]):
            raise fault("too_many_cells", file, line, delimiter.replace("\t", "tab"), expected=width)
        yield line, cells


def _records(file: str, lines: Iterable[str], delimiter: str, *, quoted: bool = True) -> Iterator[Record]:
    """The rows that hold something."""
    quote, ended = '"' if quoted else None, (f"{line}\n" for line in lines)
    reader = csv.reader(ended, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise fault("bad_quotes", file, line) from None


def _bad_quotes(file: File) -> Problem | None:
    """It takes a pass of its own, since rows that have been yielded can't be taken back."""
    try:
        deque(_records(file.name, file.lines(), "\t"), maxlen=0)
    except Problem as problem:
        if problem.key != "importing.bad_quotes":
            raise
        return problem
    return None


def _delimiter_and_shape(head: str) -> tuple[str, Shape] | None:
    lines = head.split("\n")
    for delimiter in _DELIMITERS:
        with suppress(Problem):
            if shape := shape_of(_records("", lines, delimiter)):
                return delimiter, shape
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
