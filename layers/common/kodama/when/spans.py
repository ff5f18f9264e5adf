"""Reading stretches of time: a wait, a shift earlier or later, and a run of days."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from kodama.when.grammar.days import span_meant
from kodama.when.grammar.fields import Fields, Unclear
from kodama.when.grammar.once import is_a_wait
from kodama.when.grammar.when import read_fields
from kodama.when.silences import plain

_LATER = (
    r"(?:back|later|after|delay(?:ed)?|postponed?|more|another)\b"
    r"|遅らせ\w*|遅[くめ]\w*|後ろ\w*|うしろ\w*|あと$|繰り?下げ\w*|延[ば期]\w*|^\+"
)
_EARLIER = r"(?:forward|earlier|sooner|before|up)\b|早[めく]\w*|前倒し\w*|繰り?上げ\w*|前\w*$|^-"
_UNTIL = re.compile(r"(?:until|till) (.+)|(?:through|thru) (.+)|(.+?)(?:まで|いっぱい)")
_FROM_TO = re.compile(r"(?:from )?(.+?) ?(?: to | through |から|~) ?(.+?)(?:まで)?")
_IN_ONE_MONTH = re.compile(r"(?:from )?(.*[^\d-]\d\d?)(?:st|nd|rd|th|日)? ?(?:to|through|thru|[-–~]) ?(\d\d?)日?")


def read_wait(text: str) -> Fields:
    """10, 10m and 10分 are lengths of time here; anything else is read as usual. Raises Unclear."""
    if hour := re.fullmatch(r"(?:until|till|at) (\d\d?)", plain(text)):
        return read_fields(f"at {hour[1]}")
    text = re.sub(r"^(?:for |by |in |until |another |あと)+|(?:したら|たったら|経ったら)$|more ", "", plain(text))
    text = f"{text}m" if re.fullmatch("[0-9]+", text) else text
    with suppress(Unclear):
        return read_fields(f"in {text}" if text.isascii() else f"{text}後")
    return read_fields(text.removesuffix("まで"))


def length_of(fields: Fields) -> timedelta | None:
    if not is_a_wait(fields) or fields.later_months:
        return None
    return timedelta(days=fields.later_days or 0, seconds=fields.later_seconds or 0)


def read_shift(text: str) -> timedelta | None:
    """Of "an hour later" or 30分早めて. None for anything else."""
    if re.fullmatch("(?:the )?(?:next|following) day|the day after|翌日|次の日", plain(text)):
        return timedelta(days=1)
    for sign, direction in ((1, _LATER), (-1, _EARLIER)):
        length, found = re.subn(direction, "", plain(text))
        with suppress(Unclear):
            if found and (shift := length_of(read_wait(length.strip()))):
                return sign * shift
    return None


def read_days(text: str, now: datetime, zone: ZoneInfo) -> tuple[date, date] | None:
    """The first and last day of "tomorrow", 来週, "until Friday" or "for 3 days"."""
    text, now = plain(text).removesuffix("'s"), now.astimezone(zone)
    today = now.date()
    if not text:
        return None
    with suppress(Unclear, OverflowError, ValueError):
        if (days := _IN_ONE_MONTH.fullmatch(text)) and not re.search(r"\d{4}-", text):  # "March 6 to 9"
            first = _span(days[1] + "日" * ("月" in days[1]), now, zone)[0]
            return (first, first.replace(day=int(days[2]))) if int(days[2]) >= first.day else None
    with suppress(Unclear, OverflowError, ValueError):
        if both := _FROM_TO.fullmatch(text):
            first = _span(both[1], now, zone)[0]
            return first, _span(both[2], datetime.combine(first, now.time(), zone), zone)[1]
        if until := _UNTIL.fullmatch(text):
            first, last = _span(until[1] or until[2] or until[3], now, zone)
            return today, first - timedelta(1) if until[1] else last
        if lasting := re.fullmatch(r"(?:for |the next )+(.+)|(.+?[日週])間", text):
            length = length_of(read_wait(lasting[1] or lasting[2].replace("週", "週間")))
            return (today, today + length - timedelta(1)) if length and length.days else None
        return _span(text, now, zone)
    return None


def _span(text: str, now: datetime, zone: ZoneInfo) -> tuple[date, date]:
    fields = read_fields(text)
    if fields.repeats:
        raise Unclear("unclear")
    return span_meant(fields, now, zone)
