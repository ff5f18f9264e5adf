"""Day One's JSON, CSV and plain text. All three give an entry the same time and text, and so the same id."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from pydantic import BaseModel, Field

from kodama.features.imports.dates import When, leading_when
from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.formats.long_dates import read_long_date
from kodama.features.imports.formats.tables import header_with, named_cells
from kodama.features.imports.json_items import records
from kodama.features.imports.markup import markdown
from kodama.features.imports.rows import Options, Row, when_of
from kodama.features.imports.wall_clock import on_the_clock_in
from kodama.texts import Problem

_COLUMNS = ("uuid", "date", "timezoneidentifier", "text")
# The labels, such as Date and Weather, are in the app's language.
_LABELLED = re.compile(r"\t?([^\t:：]{1,30}?) ?[:：]\t(.*)")
_ZONE = re.compile(r"\s*\(?(?:(?:GMT|UTC)[-+−]?[\d:]*|(?![AP]M\b)\b[A-Z]{3,5}|日本標準時)\)?\s*$")
_MOMENT = re.compile(r"\[?dayone-moment:/[\w/]*\]?")


class _Entry(BaseModel):
    uuid: str = ""
    created: str = Field(alias="creationDate")
    zone: str | None = Field(None, alias="timeZone")
    text: str | None = None
    rich_text: str | None = Field(None, alias="richText")


def recognises(file: File) -> bool:
    return _is_json(file) or bool(_date_label(file) or header_with(file, *_COLUMNS))


def read(file: File, options: Options) -> Iterator[Row]:
    if label := _date_label(file):
        return _from_text(file, label)
    entries = records(file, "entries.item", _Entry) if _is_json(file) else _from_table(file)
    return (_row(file.name, number, entry) for number, entry in entries)


def _is_json(file: File) -> bool:
    if not file.head.lstrip().startswith("{") or not re.search(r'"entries"\s*:\s*\[', file.head):
        return False
    return '"creationDate"' in file.head or bool(re.search(r'"metadata"\s*:\s*\{\s*"version"', file.head))


def _from_table(file: File) -> Iterator[tuple[int, _Entry]]:
    for line, named in named_cells(file, *_COLUMNS):
        uuid, date, zone, text = ({name.lower(): cell for name, cell in named.items()}[it] for it in _COLUMNS)
        yield line, _Entry(uuid=uuid, creationDate=date, timeZone=zone, text=text)


def _row(file: str, line: int, entry: _Entry) -> Row:
    when = on_the_clock_in(entry.zone or "", when_of(file, line, entry.created))
    return Row(file, line, when, _plain(entry.text or _words_in(entry.rich_text or "{}")), id=entry.uuid)


def _words_in(rich_text: str) -> str:
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return "".join(part.get("text", "") for part in json.loads(rich_text)["contents"])
    return ""


def _date_label(file: File) -> str:
    """What the plain text calls the date, with which it begins."""
    first = file.head.lstrip("\n").partition("\n")[0]
    found = _LABELLED.fullmatch(first)
    return found[1] if found and (first[0] == "\t" or found[1] == "Date") and re.search(r"\d{4}", found[2]) else ""


def _from_text(file: File, date_label: str) -> Iterator[Row]:
    start, body, in_header = 1, list[str](), False
    when: When | None = None
    for number, line in enumerate(file.lines(), 1):
        labelled = _LABELLED.fullmatch(line)
        if labelled and labelled[1] == date_label:
            if when:
                yield Row(file.name, start, when, _plain("\n".join(body)))
            start, when, body, in_header = number, _wall_clock(file.name, number, labelled[2]), [], True
        elif not (in_header := in_header and bool(labelled)):
            body.append(line)
    yield Row(file.name, start, when, _plain("\n".join(body)))


def _wall_clock(file: str, line: int, written: str) -> When:
    when, rest = leading_when(_ZONE.sub("", written[:100]))
    if not when or re.search(r"\d:\d", rest):
        when = read_long_date(written)
    if not when:
        raise Problem("journal_exports.day_one_language", file=file, line=line)
    return when


def _plain(text: str) -> str:
    """A heading on the first line is the title, which is often all that is written under a photo."""
    title, _, body = text.strip().partition("\n") if text.lstrip().startswith("# ") else ("", "", text)
    return _MOMENT.sub("", markdown.under_title(markdown.plain(title.lstrip("# ")), body))


FORMAT = Format("day_one", Kind.NOTES, (".json", ".txt", ".md", ".csv"), recognises, read)
