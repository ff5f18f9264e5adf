"""Parses dates and times in imported files. An ambiguous date such as 03/08/2025 is never guessed."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import lru_cache
from typing import NamedTuple

from kodama.when.dates import ERAS, MONTH_NAMES, MONTH_PATTERN

ORDERS = ("dmy", "mdy", "ymd")
_YEARS = range(1900, 2200)
_LONGEST = 120
_ERAS = ERAS | {"r": ERAS["令和"], "h": ERAS["平成"], "s": ERAS["昭和"]}
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun", *"月火水木金土日")
_SPREADSHEET_EPOCH = date(1899, 12, 30)

_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?|[月火水木金土日]曜日?)"
_WEEKDAY_BEFORE = re.compile(rf"({_WEEKDAY})[\s,]*", re.IGNORECASE | re.ASCII)
_WEEKDAY_AFTER = re.compile(
    rf"[\s,]*(?:\(({_WEEKDAY}|[月火水木金土日])(?:・?祝)?\)|({_WEEKDAY}))", re.IGNORECASE | re.ASCII
)
_MONTH = rf"(?P<m>{MONTH_PATTERN})\.?"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
_DATES = [
    re.compile(pattern + r"(?:(?<=日)|(?!\d))", re.IGNORECASE | re.ASCII)
    for pattern in (
        r"(?P<y>\d{4})[-/._ ] ?(?P<m>\d\d?)[-/._ ] ?(?P<d>\d\d?)",
        r"(?P<era>令和|平成|昭和)?\s*(?P<y>\d{4}|\d\d?|元)\s*年\s*(?P<m>\d\d?)\s*月\s*(?P<d>\d\d?)\s*日",
        r"(?P<era>[rhs])(?P<y>\d\d?)[-/.](?P<m>\d\d?)[-/.](?P<d>\d\d?)",
        rf"{_MONTH}[-_ ]*{_DAY}[-_, ]+(?P<y>\d{{4}})",
        rf"{_DAY}[-_/. ]*(?:of )?{_MONTH}[-_/, ]*(?P<y>\d{{4}}|\d\d(?!:))",
        r"(?P<a>\d\d?)(?P<mark>[-/._])(?P<b>\d\d?)(?P=mark)(?P<c>\d{4}|\d\d?)",
        r"(?P<y>(?:19|20)\d\d)(?P<m>\d\d)(?P<d>\d\d)",
    )
]
_CLOCK = re.compile(
    r"(?P<before>午前|午後|[ap]m)?\s*(?P<h>\d\d?)"
    r"(?::(?P<m>\d\d)(?::(?P<s>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r"|時(?!間)(?:(?P<jm>\d\d?)分(?:(?P<js>\d\d?)秒)?|(?P<half>半))?|(?=\s*[ap]\.?m\b))"
    r"(?:\s*(?P<after>[ap])\.?m\b\.?)?"
    r"(?:\s*(?P<zone>(?:utc|gmt)?[+-]\d\d?(?::?[0-5]\d)?(?![:\d])|(?:z|utc|gmt|jst)\b))?",
    re.IGNORECASE | re.ASCII,
)
_BEFORE_CLOCK = re.compile(r"[\s,_]*(?:t|at |- )?", re.IGNORECASE)


class Open(NamedTuple):
    """A date that depends on the order of day, month and year, which the rest of its file may settle."""

    written: str
    readings: dict[str, datetime]


When = datetime | Open


class Clock(NamedTuple):
    since_midnight: timedelta
    zone: timezone | None = None


def read_when(written: str) -> When | None:
    """A whole value: a date, perhaps with a time. It is naive unless the value names a zone."""
    text = narrow(written)
    if re.fullmatch(r"\d{4}-\d\d-\d\d[T ][\d:.]+(Z|[+-][\d:]+)?|\d{8}T\d{4,6}(Z|[+-]\d{4})?", text):
        with suppress(ValueError):
            return moment if (moment := datetime.fromisoformat(text)).year in _YEARS else None
    if re.fullmatch(r"(\d{5}|\d{9,10}|\d{13})(\.\d+)?", text):
        return _from_number(float(text))
    when, rest = leading_when(text)
    return None if rest or len(written.strip()) > _LONGEST else when


def leading_when(written: str) -> tuple[When | None, str]:
    """The date and time that a text starts with, and the rest of the text."""
    text = narrow(written)
    before = _WEEKDAY_BEFORE.match(text)
    found = next(filter(None, (shape.match(text, before.end() if before else 0) for shape in _DATES)), None)
    if not found:
        return None, written
    after = _WEEKDAY_AFTER.match(text, found.end())
    weekday = before[1] if before else (after[1] or after[2]) if after else ""
    when = _date(found, weekday.lower())
    rest = text[(after or found).end() :]
    clock = _CLOCK.match(_BEFORE_CLOCK.sub("", rest, count=1))
    if when and clock and (reading := _clock(clock)):
        when, rest = at(when, reading), clock.string[clock.end() :]
    return when, rest.strip()


def looks_dated(written: str) -> bool:
    """It starts like a date, even one that no calendar has."""
    text = _WEEKDAY_BEFORE.sub("", narrow(written), count=1)
    return any(shape.match(text) for shape in _DATES[:3]) or bool(re.match(r"\d\d?/\d\d?/\d{4}", text))


@lru_cache(maxsize=4096)
def read_clock(written: str) -> Clock | None:
    found = _CLOCK.fullmatch(narrow(written))
    return _clock(found) if found else None


def at(when: When, clock: Clock) -> When:
    if isinstance(when, Open):
        return Open(when.written, {order: _on(day, clock) for order, day in when.readings.items()})
    return _on(when, clock)


def _on(day: datetime, clock: Clock) -> datetime:
    return datetime.combine(day, time.min, clock.zone or day.tzinfo) + clock.since_midnight


def narrow(written: str) -> str:
    # Spreadsheets mark a cell as text with a leading apostrophe.
    text = unicodedata.normalize("NFKC", written.strip()[:_LONGEST]).lstrip("'")
    return re.sub("[\u200b-\u200f]", "", re.sub("[\u2010-\u2015\u2212]", "-", text)).strip()


def _date(found: re.Match[str], weekday: str) -> When | None:
    parts = found.groupdict()
    if "a" not in parts:
        year = parts["y"].replace("元", "1")
        month = int(parts["m"]) if parts["m"].isdigit() else MONTH_NAMES.index(parts["m"][:3].lower()) + 1
        if era := parts.get("era"):
            year = str(_ERAS[era.lower()] + int(year))
        elif len(year) < 4 and "年" in found[0]:
            return None  # 25年 may be 2025 or Heisei 25.
        return _day(year, month, int(parts["d"]))
    a, b, c = parts["a"], parts["b"], parts["c"]
    days = {"dmy": _day(c, int(b), int(a)), "mdy": _day(c, int(a), int(b)), "ymd": _day(a, int(b), int(c))}
    readings = {order: day for order, day in days.items() if day}
    if weekday:
        number = _WEEKDAYS.index(weekday[:3] if weekday.isascii() else weekday[0]) % 7
        readings = {order: day for order, day in readings.items() if day.weekday() == number} or readings
    return Open(found[0], readings) if readings else None


def _day(year: str, month: int, day: int) -> datetime | None:
    number = int(year) + (2000 if int(year) < 69 else 1900) * (len(year) == 2)
    with suppress(ValueError):
        return datetime.combine(date(number, month, day), time()) if number in _YEARS else None
    return None


def _clock(found: re.Match[str]) -> Clock | None:
    hour, minute = int(found["h"]), int(found["m"] or found["jm"] or 30 * bool(found["half"]))
    second = float(f"{found['s'] or found['js'] or 0}.{found['fraction'] or 0}")
    if (half_of_day := (found["before"] or found["after"] or "").lower()) and hour <= 12:
        hour = hour % 12 + 12 * half_of_day.startswith(("午後", "p"))
    # In Japan the small hours are also written 24:00 to 29:59.
    if hour >= 30 or minute >= 60 or second >= 60:
        return None
    zone = None
    if name := (found["zone"] or "").lower():
        offset = re.search(r"([+-])(\d\d??):?(\d\d)?$", name.replace("jst", "+9"))
        minutes = int(offset[2]) * 60 + int(offset[3] or 0) if offset else 0
        if minutes > 14 * 60:
            return None
        zone = timezone(timedelta(minutes=-minutes if "-" in name else minutes))
    return Clock(timedelta(hours=hour, minutes=minute, seconds=second), zone)


def _from_number(number: float) -> datetime | None:
    """A spreadsheet's count of days, or Unix time in seconds or milliseconds."""
    if number < 100_000:
        return datetime.combine(_SPREADSHEET_EPOCH, time()) + timedelta(seconds=round(number * 86_400))
    moment = datetime.fromtimestamp(number / 1000 if number > 1e11 else number, UTC)
    return moment if moment.year in _YEARS else None
