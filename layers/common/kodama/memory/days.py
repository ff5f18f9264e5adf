"""Reads the date at the start of a question to the past self."""

import re
import unicodedata
from calendar import monthrange
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from kodama.memory.periods import read_dates
from kodama.texts import Problem
from kodama.when.dates import MONTH_NAMES

_MONTH = r"(?P<name>jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_ANY_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_DATES = (
    r"(?P<year>\d{4})年(?:(?P<month>\d{1,2})月(?:(?P<day>\d{1,2})日)?)?",
    r"(?P<year>\d{4})(?:[-/.](?P<month>\d{1,2})(?:[-/.](?P<day>\d{1,2}))?)?(?![\d/.-])",
    rf"{_MONTH} (?:{_DAY},? )?(?P<year>\d{{4}})",
    rf"{_DAY} {_MONTH},? (?P<year>\d{{4}})",
)
_AGO = r"(?P<count>\d{1,3}|an?|one|半) ?(?P<unit>年|[かカヶケ]月|週間|日|years?|months?|weeks?|days?)(?:前| ago)"
_SEASON = "春|夏|秋|冬|spring|summer|autumn|fall|winter"
_IN_WORDS = (
    rf"(?:(?:去年|昨年|一昨年|おととし|今年|\d{{4}}年)の?|last )(?:{_SEASON})"
    r"|(?:(?:去年|昨年|一昨年|おととし|今年)の?)?\d{1,2}月(?:\d{1,2}日)?"
    rf"|(?:{_ANY_MONTH} \d{{1,2}}(?:st|nd|rd|th)?|\d{{1,2}}(?:st|nd|rd|th)? (?:of )?{_ANY_MONTH}"
    rf"|last {_ANY_MONTH})\b(?!,? \d{{4}})"
)
_UNITS = {"年": "years", "月": "months", "間": "weeks", "日": "days"}
_NAMED = {
    "today|今日": relativedelta(),
    "yesterday|昨日": relativedelta(days=1),
    "last week|先週": relativedelta(weeks=1),
    "last month|先月": relativedelta(months=1),
    "last year|去年の今ごろ|去年の今頃|去年|昨年": relativedelta(years=1),
}


def read_day(text: str, today: date) -> tuple[date, str]:
    """The day at the start of the text, and the rest. A year or a month stands for its last day."""
    # Normalise each character to exactly one, so that offsets still fit the original text.
    plain = "".join(unicodedata.normalize("NFKC", character)[0].lower()[0] for character in text[:40])
    try:
        day, end = _find(plain, today)
    except (ValueError, OverflowError):
        raise Problem("past.no_such_day") from None
    return day, re.sub(r"^(?:の(?:自分|私|僕|俺)[へに]?)?[\s、,:：]*", "", text[end:])


def day_meant(words: str, today: date) -> date | None:
    """For words that hold nothing but a day or a period, in any form that a question may use."""
    # A search reads these generously, which would let that self know some of what came after.
    words = re.sub(r"(?<=月)の?(?:末|下旬|終わり)|\blate ", lambda it: "in " * it[0].isascii(), words)
    words = re.sub("去年の今[頃ご]ろ?|(?:around )?this time last year", "1 year ago", words)
    words = re.sub(
        r"(?<=月)の?頭|(?:the )?(?:start|beginning) of ", lambda it: "early " if it[0].isascii() else "初め", words
    )
    if any(period.start <= today for period in read_dates(words, today).periods) and not re.match(_AGO, words):
        return _last_day_of(words, today)
    try:
        return read_day(words, today)[0]
    except Problem as problem:
        if problem.key == "past.which_day":
            return None
        raise


def _find(text: str, today: date) -> tuple[date, int]:
    if match := re.match(_AGO, text):
        count, unit = match["count"], _UNITS.get(match["unit"][-1]) or f"{match['unit'].removesuffix('s')}s"
        if count == "半" and unit != "years":
            raise Problem("past.which_day")
        span = {"months": 6} if count == "半" else {unit: int(count) if count.isdecimal() else 1}
        return today - relativedelta(**span), match.end()  # type: ignore[arg-type]
    if match := re.match(_IN_WORDS, text):
        return _last_day_of(match[0], today), match.end()
    for pattern in _DATES:
        if match := re.match(pattern, text):
            parts = match.groupdict()
            year = int(parts["year"])
            month = MONTH_NAMES.index(parts["name"]) + 1 if "name" in parts else int(parts["month"] or 12)
            if date(year, month if parts.get("name") or parts["month"] else 1, int(parts["day"] or 1)) > today:
                raise Problem("past.not_yet")
            return min(today, date(year, month, int(parts["day"] or monthrange(year, month)[1]))), match.end()
    for words, back in _NAMED.items():
        if match := re.match(rf"(?:{words})(?!の?\d)", text):
            return today - back, match.end()
    raise Problem("past.which_day")


def _last_day_of(words: str, today: date) -> date:
    periods = [period for period in read_dates(words, today).periods if period.start <= today]
    if not periods:
        raise Problem("past.no_such_day")
    return min(today, max(periods).end - timedelta(days=1))
