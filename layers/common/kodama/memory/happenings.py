"""When something happened, where an entry tells of an earlier day: 「おととい」, "last Friday", 「3月5日に」."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

from kodama.memory.periods import Period, read_dates
from kodama.memory.terms import normalise
from kodama.when.dates import MONTH_PATTERN

_FEW = r"(?:\d{1,2}|[一二三四五六七八九十]|two|three|four|five|six|seven|eight|nine|ten)"
# A weekday alone is left out, since it is as often the coming one.
_LOOKING_BACK = re.compile(
    r"一昨日|おととい|おとつい|昨日|きのう|昨夜|昨晩|ゆうべ|先月(?:の?\d\d?日)?|先週の?週?末|この前の週末"
    r"|(?:先々週|先週|この前|この間|こないだ)の?[月火水木金土日]曜日?|先々週|先週"
    rf"|{_FEW}(?:日|週間)前|(?P<date>(?:(?:19|20)\d\d年|去年の?|昨年の?)?\d\d?月\d\d?日"
    rf"|\b(?:{MONTH_PATTERN}) \d\d?(?:st|nd|rd|th)?\b(?:, \d{{4}})?)"
    rf"|\b(?:(?:the day before )?yesterday|{_FEW} (?:days|weeks) ago|a week ago"
    r"|last (?:night|weekend|week|month|(?:mon|tues|wednes|thurs|fri|satur|sun)day))\b"
)
_ONLY_COMPARES = (
    rf"(?:{_LOOKING_BACK.pattern})(?:より|以来|ぶり|から|と(?:同じ|比べ|違)|に(?:続|比べ))"
    r"|今[日朝夜]|きょう|\b(?:today|tonight|this morning|since|than|unlike|after)\b"
)
# 「3月5日」 written in February is a plan, not something of eleven months ago.
_DATE_WITHOUT_A_YEAR_REACHES = timedelta(days=120)


class Happening(NamedTuple):
    words: str
    period: Period
    is_a_date: bool
    """The words need no working out."""

    @property
    def day(self) -> date | None:
        return self.period.start if self.period.days == 1 else None


def looks_back(text: str) -> bool:
    return bool(_LOOKING_BACK.search(normalise(text)))


def happenings(text: str, written: date) -> list[Happening]:
    found: dict[str, Happening] = {}
    for match in _LOOKING_BACK.finditer(normalise(text)):
        periods = read_dates(match[0], written).periods
        if match["date"] and len(periods) > 1:
            periods = [period for period in periods if written - period.start <= _DATE_WITHOUT_A_YEAR_REACHES]
        if periods and periods[0].start < written:
            found[match[0]] = Happening(match[0], periods[0], bool(match["date"]))
    return list(found.values())


def day_told_of(sentence: str, written: date) -> date:
    """The one earlier day that it names, unless it only compares with that day or also speaks of its own."""
    days = {happening.day for happening in happenings(sentence, written)}
    return written if len(days) != 1 or re.search(_ONLY_COMPARES, normalise(sentence)) else days.pop() or written


def tells_of(text: str, written: date, periods: Iterable[Period]) -> bool:
    told = [happening.period for happening in happenings(text, written)]
    return any(one.start < period.end and period.start < one.end for period in periods for one in told)
