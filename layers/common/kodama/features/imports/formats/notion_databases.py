"""The CSV of a Notion database. It has only the properties, and each page repeats its own, so pages come first."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import PurePosixPath

from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.formats import notion
from kodama.features.imports.formats.tables import header_with, named_cells
from kodama.features.imports.markup.markdown import under_title
from kodama.features.imports.rows import Options, Row
from kodama.texts import Problem

_ROWS_LOOKED_AT = 50
_TITLE_COLUMNS = ("name", "名前")
_CHAT_COLUMNS = {"message", "メッセージ", "発言", "発言内容"}
_LONG_DATE = re.compile(r"[A-Z][a-z]+ \d\d?, \d{4}\b")
_COMPARED_LENGTH = 15


def recognises(file: File) -> bool:
    return file.suffix == ".csv" and (bool(notion.ID.search(file.path.stem)) or _was_renamed(file))


def read(file: File, options: Options) -> Iterator[Row]:
    if _has_pages(file) or str(file.path.with_stem(f"{file.path.stem}_all")) in file.beside:
        return
    has_writing = False
    for line, cells in _rows(file):
        title, day_in_title = notion.title_and_day(cells.pop(_title_column(cells)))
        words = "\n".join(notion.writing_among(cells))
        has_writing |= bool(words)
        when = notion.date_among(cells) or day_in_title
        yield Row(file.name, line, when, words and under_title(title, words))
    if not has_writing and all(name.endswith(".csv") for name in file.beside):
        raise Problem("journal_exports.notion_properties", file=file.name)


def _rows(file: File) -> Iterator[tuple[int, dict[str, str]]]:
    return named_cells(file, *next(([name] for name in _TITLE_COLUMNS if header_with(file, name)), []))


def _title_column(cells: Mapping[str, str]) -> str:
    """The first, unless one still has the name that Notion gives it."""
    return next((name for name in cells if name.lower() in _TITLE_COLUMNS), next(iter(cells)))


def _was_renamed(file: File) -> bool:
    """In any other table Name is a speaker, so it takes most of Notion's habits, and names that don't recur."""
    found = header_with(file, "name") or header_with(file, "名前")
    columns = [name.strip().lower() for name in found[1][1]] if found else []
    if not columns or _CHAT_COLUMNS.intersection(columns):
        return False
    rows: list[dict[str, str]] = []
    with suppress(Problem):
        rows.extend(cells for _, cells in islice(_rows(file), _ROWS_LOOKED_AT))
    habits = (
        file.start.startswith(b"\xef\xbb\xbf"),
        not {"tags", "タグ"}.isdisjoint(columns),
        not {"created", "created time", "作成日時"}.isdisjoint(columns),
        any(_LONG_DATE.match(cell) for row in rows for cell in row.values()),
    )
    return sum(habits) >= 3 and len({row[_title_column(row)] for row in rows}) * 2 > len(rows)


def _has_pages(file: File) -> bool:
    """They are in a folder of its name, unless the export was made without folders."""
    if not (pages := _pages(frozenset(file.beside))):
        return False
    stem = file.path.stem.removesuffix("_all")
    folders = {f"{file.path.parent}/{name}" for name in (stem, notion.ID.sub("", stem))}
    titles = (cells[_title_column(cells)] for _, cells in islice(_rows(file), _ROWS_LOOKED_AT))
    return not pages.isdisjoint(folders) or any(_comparable(title) in pages for title in titles if title)


@lru_cache(maxsize=1)
def _pages(names: frozenset[str]) -> frozenset[str]:
    """The folder and the title of each page among these files."""
    pages = [path for path in map(PurePosixPath, names) if path.suffix == ".md" and notion.ID.search(path.stem)]
    return frozenset(it for path in pages for it in (str(path.parent), _comparable(notion.ID.sub("", path.stem))))


def _comparable(title: str) -> str:
    """A file's name is its title cut short, and without some punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", title)))[:_COMPARED_LENGTH]


FORMAT = Format("notion", Kind.NOTES, (".csv",), recognises, read)
