"""Org files, from Logseq, org-journal or a date tree. They are turned into the lines of a Markdown diary."""

import re
from collections.abc import Iterable, Iterator

from kodama.features.imports.dates import leading_when, read_when
from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.formats.diaries import Line, date_in_name, rows_of
from kodama.features.imports.markup import machinery
from kodama.features.imports.rows import Options, Row

_DATED = re.compile(r"^#\+(?:date|title): *[<\[]?([^>\]\n]+)", re.IGNORECASE | re.MULTILINE)
_HEADLINE = re.compile(r"(\*+)(?:\s+(?:(\d\d?:\d\d)(?:\s+|$))?(.*))?")
_SETTING = re.compile(r"\s*(?:#\+(?!(?:BEGIN|END)_QUERY)|# |:[\w-]+:(?: |$)|CLOCK: |[-*] State \")")
_YEAR_OR_MONTH = re.compile(r"\d{4}(?:-W?\d\d(?: \w+)?)?")
_DESCRIBED_LINK = re.compile(r"\[\[[^\[\]]*\]\[([^\[\]]*)\]\]")
_LINKED_FILE = re.compile(r"\[\[(?:file:|attachment:|id:|\.\.?/)[^\[\]]*\]\]")


def read(file: File, options: Options) -> Iterator[Row]:
    day = date_in_name(file.name) or next(filter(None, map(read_when, _DATED.findall(file.head[:2000]))), None)
    lines = _as_markdown(file.lines(), is_one_day=day is not None)
    return rows_of(file.name, machinery.removed(lines, is_one_day=day is not None), day)


def _as_markdown(lines: Iterable[str], *, is_one_day: bool) -> Iterator[Line]:
    for number, written in enumerate(lines, 1):
        line = _LINKED_FILE.sub("", _DESCRIBED_LINK.sub(r"\1", written))
        if _SETTING.match(line):
            continue
        if not (headline := _HEADLINE.fullmatch(line)):
            yield number, line
            continue
        stars, clock, text = headline[1], headline[2], headline[3] or ""
        when, rest = leading_when(text.lstrip("<["))
        if clock:
            yield from ((number, f"# {clock}"), (number, text))
        elif when and not (is_one_day and rest.strip(">] ")):
            yield number, f"# {text}"
        elif not _YEAR_OR_MONTH.fullmatch(text):
            yield number, f"{'  ' * (len(stars) - 1)}- {text}"


FORMAT = Format("org", Kind.NOTES, (".org",), lambda file: file.suffix == ".org", read)
