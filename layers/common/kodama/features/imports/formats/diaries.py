"""Markdown and plain-text diaries, dated by heading, front matter or file name."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import datetime
from pathlib import PurePosixPath

from kodama.features.imports.dates import When, at, leading_when, looks_dated, narrow, read_clock, read_when
from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.rows import Options, Row, fault, field_of

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+) *\n(.{0,20000}?\n)??(?:\1|\.\.\.) *(?:\n|$)", re.DOTALL)
_SETTING = re.compile(r"^(\w+) *[:=] *(\S.*)", re.MULTILINE)
_HEADING = re.compile(r"#{1,6}[ \u3000]*(?=[^#\s])")
_DECORATION = "#*_=-[]【】■□●○◆◇★☆<>:： \t\u3000"
_DATE_LENGTH = 80
_BARE_DATE_LENGTH = 16
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_YEARLESS = re.compile(r"\d\d?\s*月\s*\d\d?\s*日|[A-Za-z]{3,9}\.? \d\d?(?:st|nd|rd|th)?$")


def recognises(file: File) -> bool:
    return not file.is_binary


def read(page: File, options: Options) -> list[Row]:
    file, text = page.name, page.text()
    matter = _FRONT_MATTER.match(text)
    settings: dict[str, str] = {}
    for name, value in _SETTING.findall(matter[2] or "") if matter else ():
        settings.setdefault(field_of(name), value.strip().strip("\"'"))
    skipped = matter[0].count("\n") if matter else 0
    lines = text[matter.end() if matter else 0 :].split("\n")
    day = _date_in_settings(file, text, settings) or _date_in_name(file)
    sections = list(_sections(file, lines, skipped, day))
    rows = []
    for line, when, body in sections:
        if when and _has_words(body):
            rows.append(Row(file, line, when, "\n".join(body).strip()))
        elif not when and _has_words(body) and not _is_title(body, len(sections)):
            rows.append(Row(file, line, None, "\n".join(body).strip()))
    if (title := settings.get("title")) and len(rows) == 1 and title not in rows[0].text and not read_when(title):
        rows = [rows[0]._replace(text=f"{title}\n{rows[0].text}")]
    return rows


def _sections(
    file: str, lines: list[str], skipped: int, day: When | None
) -> Iterator[tuple[int, When | None, list[str]]]:
    file_is_dated, years = day is not None, _YEAR.findall(file)
    start, when, fenced = skipped + 1, day, False
    # Some diaries have each day's text on the line of its date. The first date shows whether this one does.
    inline = not file_is_dated
    body: list[str] = []
    for number, line in enumerate(lines, skipped + 1):
        fenced ^= line.lstrip().startswith("```")
        heading = bool(_HEADING.match(line))
        # In a file for one day, a date further down in the text is something that the writer mentions.
        label = line.lstrip(_DECORATION) if not fenced and (heading or not file_is_dated or not body) else ""
        dated, rest = _date_and_rest(label, years)
        if not dated and (heading or inline or len(label) < _BARE_DATE_LENGTH) and looks_dated(label):
            raise fault("bad_date", file, number, label)
        if rest and not (inline or (heading and not file_is_dated)):
            dated = None
        if (dated or heading) and (year := _YEAR.match(narrow(label))):
            years = [year[0]]
        if dated and file_is_dated and not body and _is_same_day(dated, day):
            continue
        clock = read_clock(label.rstrip(_DECORATION)) if heading and not dated else None
        if dated or (day and clock):
            yield start, when, body
            inline &= bool(day) or (bool(rest) and not heading)
            day = dated or day
            start, when, body = number, at(day, clock) if day and clock else day, [rest] if rest else []
        elif body or line.strip(_DECORATION):
            body.append(line)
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
    return when, label[end:].lstrip(_DECORATION).rstrip(" #")


def _is_same_day(heading: When, day: When | None) -> bool:
    """Whether a heading only repeats the file's date, so that the front matter's time is kept."""
    if not isinstance(heading, datetime) or not isinstance(day, datetime):
        return False
    return heading.date() == day.date() and not (heading.hour or heading.minute)


def _date_in_settings(file: str, text: str, settings: dict[str, str]) -> When | None:
    written = settings.get("date", "")
    # A template's {{date}} or <% %> is no date at all.
    if not written or written.startswith(("{", "<")):
        return None
    if not (when := read_when(written.strip("[]"))):
        raise fault("bad_date", file, text.count("\n", 0, text.index(written)) + 1, written)
    return at(when, clock) if (clock := read_clock(settings.get("time", ""))) else when


def _date_in_name(file: str) -> When | None:
    """2025-03-08.md, 日記_20250308.txt, 2025/03/08.md or 2025/03-08.md."""
    # An archive is named after the day on which it was made.
    path = PurePosixPath(unicodedata.normalize("NFKC", re.sub(r"(?is).*\.zip/", "", file))).with_suffix("")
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


def _has_words(body: list[str]) -> bool:
    return any(line.strip(_DECORATION) for line in body)


def _is_title(body: list[str], sections: int) -> bool:
    """Whether the text above the first date is short enough to be the diary's title."""
    return sections > 1 and sum(len(line.strip()) for line in body if not _HEADING.match(line)) <= 30


FORMAT = Format("diary", Kind.NOTES, (".md", ".markdown", ".txt"), recognises, read)
