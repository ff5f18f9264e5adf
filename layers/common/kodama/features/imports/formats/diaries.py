"""Markdown and plain-text diaries, dated by heading, front matter or file name."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sized
from datetime import datetime
from itertools import chain, islice
from pathlib import PurePosixPath

from kodama.features.imports.dates import When, at, leading_when, looks_dated, narrow, read_clock, read_when
from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.markup import machinery, markdown
from kodama.features.imports.rows import Options, Row, fault, field_of

Line = tuple[int, str]
"""Its number in the file, and its text."""

_MARKDOWN = (".md", ".markdown")
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+) *\n(.{0,20000}?\n)??(?:\1|\.\.\.) *(?:\n|$)", re.DOTALL)
_FRONT_MATTER_LENGTH = 25_000
_TEMPLATE_TAG = re.compile(r"\{\{|<%")
_SETTING = re.compile(r"^(\w+) *[:=] *(\S.*)", re.MULTILINE)
_HEADING = re.compile(r"#{1,6}[ \u3000]*(?=[^#\s])")
_DECORATION = "#*_=-[]【】■□●○◆◇★☆<>:： \t\u3000"
_DATE_LENGTH = 80
_BARE_DATE_LENGTH = 16
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{24,}", re.IGNORECASE)
_YEARLESS = re.compile(r"\d\d?\s*月\s*\d\d?\s*日|[A-Za-z]{3,9}\.? \d\d?(?:st|nd|rd|th)?$")


def recognises(file: File) -> bool:
    return not file.is_binary


def read(page: File, options: Options) -> Iterator[Row]:
    return _read(page, without_machinery=page.suffix in _MARKDOWN)


def as_plain_text(page: File) -> Iterator[Row]:
    """As the first release read every page, whichever app it came from."""
    return _read(page, without_machinery=False)


def _read(page: File, *, without_machinery: bool) -> Iterator[Row]:
    matter, lines = _front_matter(page.lines())
    settings: dict[str, str] = {}
    for name, value in _SETTING.findall(matter):
        settings.setdefault(field_of(name), value.strip().strip("\"'"))
    day = _day(page.name, matter, settings)
    if without_machinery:
        lines = machinery.removed(lines, is_one_day=day is not None)
    rows = rows_of(page.name, lines, day)
    first, title = list(islice(rows, 2)), settings.get("title", "")
    only = first[0].text if len(first) == 1 else ""
    if only and title not in only and not read_when(title) and not _TEMPLATE_TAG.search(title):
        first = [first[0]._replace(text=f"{title}\n{only}")]
    yield from chain(first, rows)


def rows_of(file: str, lines: Iterable[Line], day: When | None) -> Iterator[Row]:
    """One for each date or time that the lines are divided by. `day` is the date of the whole file, if it has one."""
    sections = _sections(file, lines, day)
    first = list(islice(sections, 2))
    for line, when, body in chain(first, sections):
        text = "\n".join(body).strip()
        if not any(it.strip(_DECORATION) for it in body):
            continue
        # A memory's id comes from its text, so writing with no machinery in it must stay exactly as it is.
        if machinery.TRACE in text:
            text = markdown.tidied(text)
        if when or (text and not _is_title(text, first)):
            yield Row(file, line, when, "" if markdown.is_blank_form(text) else text)


def _front_matter(lines: Iterator[str]) -> tuple[str, Iterable[Line]]:
    """It, and the lines after it."""
    top: list[str] = []
    length = 0
    while length < _FRONT_MATTER_LENGTH and (line := next(lines, None)) is not None:
        top.append(line)
        length += len(line) + 1
    text = "\n".join(top)
    matter = found[0] if (found := _FRONT_MATTER.match(text)) else ""
    return matter, enumerate(chain(text[len(matter) :].split("\n"), lines), matter.count("\n") + 1)


def _sections(file: str, lines: Iterable[Line], day: When | None) -> Iterator[tuple[int, When | None, list[str]]]:
    file_is_dated, years = day is not None, _YEAR.findall(_ID.sub("", file))
    start, when, fenced, has_begun = 0, day, False, False
    # Some diaries have each day's text on the line of its date. The first date shows whether this one does.
    inline = not file_is_dated
    body: list[str] = []
    for number, marked in lines:
        start, line = start or number, marked.replace(machinery.TRACE, "")
        fenced ^= line.lstrip().startswith("```")
        heading = bool(_HEADING.match(line))
        # In a file for one day, a date further down in the text is something that the writer mentions.
        label = line.lstrip(_DECORATION) if not fenced and (heading or not file_is_dated or not has_begun) else ""
        dated, rest = _date_and_rest(label, years)
        if not dated and (heading or inline or len(label) < _BARE_DATE_LENGTH) and looks_dated(label):
            raise fault("bad_date", file, number, label)
        if rest and not (inline or (heading and not file_is_dated)):
            dated = None
        if (dated or heading) and (year := _YEAR.match(narrow(label))):
            years = [year[0]]
        if dated and file_is_dated and not has_begun and _is_same_day(dated, day):
            continue
        clock = read_clock(label.rstrip(_DECORATION)) if heading and not dated else None
        if dated or (day and clock):
            yield start, when, body
            inline &= bool(day) or (bool(rest) and not heading)
            day = dated or day
            start, when, body = number, at(day, clock) if day and clock else day, [rest] if rest else []
            has_begun = bool(rest)
        elif (has_begun := has_begun or bool(line.strip(_DECORATION))) or marked != line:
            body.append(marked)
    yield start, when, body


def _date_and_rest(label: str, years: list[str]) -> tuple[When | None, str]:
    if years and (yearless := _YEARLESS.match(label)):
        label = f"{years[-1]}年{label}" if "月" in yearless[0] else f"{label}, {years[-1]}"
    head = label[:_DATE_LENGTH]
    when, rest = leading_when(head)
    # 1.2.25 is more likely a version or the number of a section.
    if not when or re.match(r"\d\d?\.\d\d?\.\d\d?(?!\d)", label):
        return None, ""
    # `rest` is normalised, so find the same text in the original to keep the person's characters.
    end = next((n for n in range(len(head) + 1) if narrow(head[n:]) == narrow(rest)), 0)
    return when, text_after_date(label[end:])


def text_after_date(rest_of_line: str) -> str:
    return rest_of_line.lstrip(_DECORATION).rstrip(" #")


def _is_same_day(heading: When, day: When | None) -> bool:
    """Whether a heading only repeats the file's date, so that the front matter's time is kept."""
    if not isinstance(heading, datetime) or not isinstance(day, datetime):
        return False
    return heading.date() == day.date() and not (heading.hour or heading.minute)


def _day(file: str, matter: str, settings: dict[str, str]) -> When | None:
    written = settings.get("date", "")
    # A template's {{date}} or <% %> is no date at all.
    if not written or written.startswith(("{", "<")):
        return date_in_name(file)
    if when := read_when(written.strip("[]")):
        return at(when, clock) if (clock := read_clock(settings.get("time", ""))) else when
    if when := date_in_name(file):
        return when
    raise fault("bad_date", file, matter.count("\n", 0, matter.index(written)) + 1, written)


def date_in_name(file: str) -> When | None:
    """2025-03-08.md, 日記_20250308.txt, 2025/03/08.md or 2025/03-08.md."""
    # An archive is named after the day on which it was made.
    inside = re.sub(r"(?is).*\.zip/", "", file)
    path = PurePosixPath(unicodedata.normalize("NFKC", _ID.sub("_", inside))).with_suffix("")
    stem = re.sub(
        r"((?:19|20)\d\d-?\d\d-?\d\d)[-_ T]?([01]\d|2[0-3])[-.]?([0-5]\d)(?:[-.]?[0-5]\d)?(?!\d)",
        r"\1 \2:\3",
        path.name,
    )
    names = [stem[start.start() :] for start in re.finditer(r"(?<!\d)\d|(?<![A-Za-z])[A-Za-z]|令和|平成|昭和", stem)]
    for depth in (2, 3):
        joined = "/".join(path.parts[-depth:])
        names += [joined, joined.replace("年/", "年").replace("月/", "月")] if _YEAR.match(joined) else []
    names += [path.parent.name]
    return next(filter(None, (leading_when(name)[0] for name in names)), None)


def _is_title(text: str, sections: Sized) -> bool:
    """Whether the text above the first date is short enough to be the diary's title."""
    return len(sections) > 1 and sum(len(line.strip()) for line in text.split("\n") if not _HEADING.match(line)) <= 30


FORMAT = Format("diary", Kind.NOTES, (*_MARKDOWN, ".txt"), recognises, read)
