"""When something that a person has mentioned begins, and when it is surely over."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from kodama.when.grammar.fields import Fields, Unclear
from kodama.when.grammar.hours import is_either_half
from kodama.when.grammar.once import is_a_wait
from kodama.when.grammar.when import read_fields, resolve
from kodama.when.recurrence import moment_of
from kodama.when.spans import read_days

_SHORTEST, _USUAL = timedelta(hours=2), timedelta(hours=3)
_EARLIEST_END, _USUAL_END = 18, 20
_END_OF_A_PART = {"am": 13, "morning": 13, "midday": 18, "pm": 18, "evening": 23, "night": 24, "late": 30}
_LATEST_IN_DOUBT = 8
_FURTHEST = timedelta(days=90)


@dataclass(frozen=True)
class Event:
    over: datetime
    starts: datetime | None = None
    """None if only its day is known."""


def read_event(when: str, now: datetime, zone: ZoneInfo, *, over_by: int = 0) -> Event | None:
    """None unless it is one occasion, still to come. `over_by` is a guess at the hour when it ends, or 0."""
    when, over_by = re.sub("(?:から|より|に|は)+$", "", when.strip()), over_by if 0 < over_by <= 24 else 0
    try:
        fields = read_fields(when)
    except Unclear:
        fields = Fields()
    is_timed = fields.clocks or fields.later_seconds
    event = _at_a_time(fields, now, zone, over_by) if is_timed else _on_a_day(when, fields, now, zone, over_by)
    return event if event and now < event.over <= now + _FURTHEST else None


def _at_a_time(fields: Fields, now: datetime, zone: ZoneInfo, over_by: int) -> Event | None:
    # "At 7" may be either half of the day. Taking the later one, the question is never too early.
    if any(is_either_half(clock, fields) and clock.hour <= _LATEST_IN_DOUBT for clock in fields.clocks):
        fields = fields.but(part="pm")
    try:
        when = resolve(fields, now, zone)
    except Unclear:
        return None
    guessed = moment_of(when.first.astimezone(zone).date(), over_by * 60, zone) if over_by else when.first + _USUAL
    return None if when.rule else Event(max(when.first + _SHORTEST, guessed), when.first)


def _on_a_day(when: str, fields: Fields, now: datetime, zone: ZoneInfo, over_by: int) -> Event | None:
    today = now.astimezone(zone).date()
    if (is_a_wait(fields) and fields.later_days) or fields.said == {"part"}:
        last = today + timedelta(fields.later_days or 0)
    elif days := read_days(when, now, zone):
        last = days[1]
    else:
        return None
    usual = _END_OF_A_PART.get(fields.part)
    hour = max(usual, over_by) if usual else max(_EARLIEST_END, over_by or _USUAL_END)
    return Event(moment_of(last, hour * 60, zone))
