"""The past time that a question names, in Japanese or English: "last summer", 「去年の今ごろ」, "in March 2023"."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from kodama.when.dates import ERAS, MONTH_NAMES, MONTH_PATTERN


class Period(NamedTuple):
    start: date
    end: date
    """Exclusive."""

    @property
    def days(self) -> int:
        return (self.end - self.start).days


class Dates(NamedTuple):
    periods: list[Period]
    rest: str
    """The text with the date expressions removed."""


InYear = Callable[[int], Period]

# A month or season with no year may mean any year of a long diary.
_YEARS_BACK = 30

_ONE_TO_TEN = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNTS = {word: number for number, word in enumerate(_ONE_TO_TEN, 1)}
_COUNTS |= {"a": 1, "a couple of": 2, "a few": 3, "few": 3, "数": 3}
_UNITS = {"日": "day", "週": "week", "月": "month", "年": "year"}
_SPANS = {
    "day": relativedelta(days=1),
    "week": relativedelta(days=7),
    "month": relativedelta(months=1),
    "year": relativedelta(years=1),
}
_WEEKDAYS = (("mon", "月"), ("tue", "火"), ("wed", "水"), ("thu", "木"), ("fri", "金"), ("sat", "土"), ("sun", "日"))
_THIRDS = {"early": 0, "上旬": 0, "初め": 0, "mid": 1, "中旬": 1, "半ば": 1, "late": 2, "下旬": 2, "末": 2}

_WEEKS_AGO = {"今週": 0, "先週": 1, "先々週": 2}
_YEARS_AGO = {"一昨年|おととし|the year before last": 2, "去年|昨年|last year": 1, "今年|this year": 0}
_UNITS_AGO = {
    "一昨日|おととい|おとつい|the day before yesterday": (2, "day"),
    "昨日|きのう|昨夜|昨晩|ゆうべ|yesterday|last night": (1, "day"),
    "今日|今朝|today|this morning|tonight": (0, "day"),
    "先々週|the week before last": (2, "week"),
    "先週|last week": (1, "week"),
    "今週|this week": (0, "week"),
    "先々月": (2, "month"),
    "先月|last month": (1, "month"),
    "今月|this month": (0, "month"),
}
# Month, day and length in days. Seasons are the northern hemisphere's.
_SEASONS = {
    ("春", "spring"): (3, 1, 92),
    ("夏", "summer"): (6, 1, 92),
    ("秋", "autumn|fall"): (9, 1, 91),
    ("冬", "winter"): (12, 1, 90),
}
_HOLIDAYS = {
    "元日|元旦|new year's day": (1, 1, 1),
    "正月|年始": (1, 1, 7),
    "ゴールデンウィーク|golden week": (4, 29, 8),
    "お盆": (8, 13, 4),
    "クリスマス|christmas": (12, 24, 2),
    "大晦日|大みそか|new year's eve": (12, 31, 1),
    "年末": (12, 25, 7),
}

_COUNT = rf"(\d{{1,3}}|{'|'.join(sorted(_COUNTS, key=len, reverse=True))})"
_UNIT = r" ?[かヶケカヵ]?(day|week|month|year|日|週|月|年)[s間]?"
_MONTH = f"({MONTH_PATTERN})"
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_A_RANGE = re.compile(r"\bbetween\b|\bfrom\b.+\b(?:to|until)\b|から.+まで|[年月日](?:から|[〜~])\d")
_KANJI_NUMBER = re.compile(
    r"(?<![一二三四五六七八九十百千])([二三]?十)?([一二三四五六七八九])?(?=[月日年週]|[かヶカ]月)"
)


def read_dates(text: str, today: date) -> Dates:
    """`text` is normalised. A date that does not exist names nothing."""
    reader = _Reader(_KANJI_NUMBER.sub(_in_digits, text), today)
    periods = list(reader.periods())
    if len(periods) > 1 and _A_RANGE.search(text):
        periods = _ranges(periods)
    return Dates(periods, reader.rest if periods else text)


def _ranges(periods: list[Period]) -> list[Period]:
    """Two dates with no year stand for many periods each, and so for one range a year."""
    if len(periods) == 2:
        first, last = periods
        are_months = first.start.day == last.end.day == 1 and max(first.days, last.days) <= 31
        if are_months and last.start < first.start and last.start.year == first.start.year:
            return [Period(first.start, last.end + relativedelta(years=1))]  # 「2025年11月から2月」
        return [Period(min(periods).start, max(periods).end)]
    starts = [
        it.start for it in periods if (it.start.month, it.start.day) == (periods[0].start.month, periods[0].start.day)
    ]
    ends = sorted(it.end for it in periods if it.start not in starts)
    return [Period(start, end) for start in starts if (end := next((it for it in ends if it > start), None))] or periods


class _Reader:
    """Takes one expression after another out of the text, the more specific first."""

    def __init__(self, text: str, today: date) -> None:
        self.rest = text
        self._today = today

    def periods(self) -> Iterator[Period]:
        for match in self._take(r"((?:19|20)\d\d)[-/.](\d\d?)(?:[-/.](\d\d?))?"):
            with suppress(ValueError):
                yield _in_month(int(match[2]), match[3])(int(match[1]))
        yield from self._counted_from_today()
        years = list(self._years())
        parts = list(self._parts_of_a_year(has_year=bool(years)))
        for in_year, which in parts:
            yield from self._placed(in_year, which, years)
        if not parts:
            yield from (Period(date(year, 1, 1), date(year + 1, 1, 1)) for year in years)

    def _take(self, pattern: str) -> list[re.Match[str]]:
        whole_words = re.compile(rf"(?:(?<![a-z0-9])|(?![a-z0-9]))(?:{pattern})(?:(?![a-z0-9])|(?<![a-z0-9]))")
        matches = list(whole_words.finditer(self.rest))
        self.rest = whole_words.sub(" ", self.rest)
        return matches

    def _counted_from_today(self) -> Iterator[Period]:
        today = self._today
        for match in self._take(rf"(?:the (?:last|past) |past |ここ|この|過去){_COUNT}{_UNIT}"):
            yield Period(today - _SPANS[_unit(match[2])] * _count(match[1]), today + timedelta(1))
        for match in self._take(rf"{_COUNT}(?! ?year|年){_UNIT}(?: ago|前)"):
            yield _around(today - _SPANS[_unit(match[2])] * _count(match[1]), _unit(match[2]))
        for _ in self._take("半年前"):
            yield _around(today - relativedelta(months=6), "month")
        for _ in self._take("(?:last|this past) weekend|先週の?週?末|この前の週末"):
            yield _days(today - timedelta(today.weekday() + 2), 2)
        for match in self._take(
            r"(先々週の?|先週の?|今週の?|last |on )?"
            r"(?:(mon|tue|wed|thu|fri|sat|sun)(?:s|nes|rs|ur)?day|([月火水木金土日])曜日?)"
        ):
            weekday = next(number for number, names in enumerate(_WEEKDAYS) if (match[2] or match[3]) in names)
            weeks = _WEEKS_AGO.get((match[1] or "").removesuffix("の"))
            back = (today.weekday() - weekday - 1) % 7 + 1 if weeks is None else today.weekday() + 7 * weeks - weekday
            if match[1] or match[3]:
                yield _days(today - timedelta(back), 1)
        for match in self._take(r"(先月|今月)の?(\d\d?)日"):
            with suppress(ValueError):
                yield _days((today - relativedelta(months=match[1] == "先月")).replace(day=int(match[2])), 1)
        for pattern, (count, unit) in _UNITS_AGO.items():
            if not re.search(f"(?:年|年前)の(?:{pattern})|years? ago (?:{pattern})", self.rest) and self._take(pattern):
                yield _whole(today - _SPANS[unit] * count, unit)

    def _years(self) -> Iterator[int]:
        for pattern, ago in _YEARS_AGO.items():
            yield from (self._today.year - ago for _ in self._take(pattern))
        yield from (self._today.year - _count(match[1]) for match in self._take(rf"{_COUNT}(?: years? ago|年前)"))
        for match in self._take(r"(令和|平成|昭和)(\d\d?|元)年"):
            yield ERAS[match[1]] + int(match[2].replace("元", "1"))
        yield from (int(match[1]) for match in self._take(r"((?:19|20)\d\d)(?![円人個回件])年?"))

    def _parts_of_a_year(self, *, has_year: bool) -> Iterator[tuple[InYear, str]]:
        """Each month, day, season or holiday that is named, with its qualifier: "last", "this" or ""."""
        today = self._today
        if has_year and self._take("今ごろ|今頃|いまごろ|(?:around )?this time|同じ(?:時期|頃|ころ)"):
            yield (lambda year: _around(today + relativedelta(year=year), "month")), ""
        if has_year and self._take("今日|today"):
            yield (lambda year: _days(today + relativedelta(year=year), 1)), ""
        for match in self._take(r"(\d\d?)月の?(?:(\d\d?)日|(上旬|初め|中旬|半ば|下旬|末))?"):
            yield _in_month(int(match[1]), match[2], match[3]), ""
        for match in self._take(rf"{_DAY} (?:of )?{_MONTH}|{_MONTH} {_DAY}"):
            yield _in_month(MONTH_NAMES.index((match[2] or match[3])[:3]) + 1, match[1] or match[4]), ""
        # "May", "march" and "fall" are also verbs, and April is also a name.
        before = "last|this|early|mid|late|in|of|during|since|around|before|after|from|between|and|to|until"
        lead = rf"(?:({before})[ -](?:the )?)"
        for match in self._take(rf"{lead}{'?' * has_year}{_MONTH}"):
            yield _in_month(MONTH_NAMES.index(match[2][:3]) + 1, third=match[1]), match[1] or ""
        yield from self._seasons_and_holidays(has_year=has_year)

    def _seasons_and_holidays(self, *, has_year: bool) -> Iterator[tuple[InYear, str]]:
        found = []
        lead = r"(?:(last|this|in|of|during|over) (?:the |past )?)" + "?" * has_year
        for (japanese, english), day in _SEASONS.items():
            for match in self._take(rf"{lead}(?:{english})|(この)?(?<![一-龥]){japanese}(?:休み|頃|(?![一-龥]))"):
                found.append((match[0], day, "this" if match[2] else match[1] or ""))
                if has_year and day[0] == 12:  # A year has a winter at each end.
                    yield _yearly(1, 1, 59), ""
        for pattern, day in _HOLIDAYS.items():
            found += [(match[0], day, match[1] or "") for match in self._take(f"(?:(last|this) )?(?:{pattern})")]
        for name, day, which in found:
            if not has_year and not which:  # In 「夏は好き？」 summer is the subject as much as the time.
                self.rest += f" {name}"
            yield _yearly(*day), which

    def _placed(self, in_year: InYear, which: str, years: list[int]) -> list[Period]:
        periods = []
        for year in years or range(self._today.year, self._today.year - _YEARS_BACK, -1):
            with suppress(ValueError):
                periods.append(in_year(year))
        if years:
            return periods
        past = [period for period in periods if (period.end if which == "last" else period.start) <= self._today]
        return past[:1] if which in ("last", "this") else past


def _in_digits(match: re.Match[str]) -> str:
    tens, ones = match.groups("")
    value = (10 * (" 十二三".index(tens[0])) if tens else 0) + ("一二三四五六七八九".index(ones) + 1 if ones else 0)
    return str(value or "")


def _count(word: str) -> int:
    return _COUNTS.get(word) or int(word)


def _unit(word: str) -> str:
    return _UNITS.get(word, word)


def _days(start: date, count: int) -> Period:
    return Period(start, start + timedelta(count))


def _around(day: date, unit: str) -> Period:
    margin = {"day": 0, "week": 4, "month": 15}[unit]
    return _days(day - timedelta(margin), 2 * margin + 1)


def _whole(day: date, unit: str) -> Period:
    start = {"day": day, "week": day - timedelta(day.weekday()), "month": day.replace(day=1)}[unit]
    return Period(start, start + _SPANS[unit])


def _yearly(month: int, day: int, length: int) -> InYear:
    return lambda year: _days(date(year, month, day), length)


def _in_month(month: int, day: str | None = None, third: str | None = None) -> InYear:
    if day:
        return _yearly(month, int(day), 1)
    if third in _THIRDS:
        return _yearly(month, 1 + 10 * _THIRDS[third], 11)
    return lambda year: _whole(date(year, month, 1), "month")
