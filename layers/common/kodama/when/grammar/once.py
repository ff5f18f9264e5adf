"""The moment meant by a time that doesn't repeat."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from kodama.texts import Problem
from kodama.when.grammar.days import SMALL_HOURS_END, days_meant, which_of
from kodama.when.grammar.fields import DATE, LATER, Choice, Fields, Unclear
from kodama.when.grammar.hours import is_early, is_either_half, minute_of, minutes_of, which_half
from kodama.when.recurrence import DAY_MINUTES, moment_of

_ONE_DAY = timedelta(days=1)


def is_a_wait(fields: Fields) -> bool:
    """30分後 or 1年後: counted from now, with no time of day."""
    return bool(fields.said & LATER) and fields.said <= LATER | {"same_time"}


def after_wait(fields: Fields, now: datetime) -> datetime:
    calendar = relativedelta(months=fields.later_months or 0, days=fields.later_days or 0)
    return (now + calendar if calendar else now).astimezone(UTC) + timedelta(seconds=fields.later_seconds or 0)


def day_and_minutes(fields: Fields, now: datetime, zone: ZoneInfo) -> tuple[date, tuple[int, ...]]:
    if fields.later_seconds is not None or fields.shift_seconds % 60:
        raise Unclear("conflict")
    if not fields.said & (DATE | LATER) and fields.shift_days:
        raise Unclear("past" if fields.shift_days < 0 else "which_day")
    days = [day + timedelta(days=fields.shift_days) for day in days_meant(fields, now, zone)]
    if days[-1] < now.date():
        raise Unclear("past")
    minutes = tuple(minute + fields.shift_seconds // 60 for minute in _minutes(fields, now, days[0]))
    if not fields.said & (DATE | LATER):
        days = [days[0] - _ONE_DAY, days[0], days[0] + _ONE_DAY]
    elif minutes[0] >= DAY_MINUTES:
        days = _nights(fields, now, days, minutes[0], zone)
    for day in days:
        if moment_of(day, minutes[0], zone) > now:
            return day, minutes
    raise Unclear("past")


def _minutes(fields: Fields, now: datetime, day: date) -> tuple[int, ...]:
    minute_now = now.hour * 60 + now.minute
    if not fields.clocks and not fields.part and (fields.same_time or fields.shift_days > 0):
        return (minute_now,)
    undated = not fields.said & (DATE | LATER)
    if len(fields.clocks) == 1 and is_either_half(clock := fields.clocks[0], fields):
        morning, evening = minute_of(clock, "am"), minute_of(clock, "pm")
        if (undated or fields.days_ahead == 0) and day == now.date() and morning <= minute_now:
            # At 21:30, a bare 10時 may be in half an hour or tomorrow morning.
            if undated and evening > minute_now and not is_early(clock, fields):
                raise which_half(clock)
            if evening > minute_now or not undated:
                return (evening,)
    return minutes_of(fields)


def _nights(fields: Fields, now: datetime, days: list[date], minute: int, zone: ZoneInfo) -> list[date]:
    """The days whose night a time past midnight may belong to."""
    clock, eve = fields.clocks[0], days[0] - _ONE_DAY
    if moment_of(eve, minute, zone) <= now or fields.answered:
        return days
    if fields.days_ahead == 0 and now.hour < SMALL_HOURS_END:
        if clock.part or fields.part:
            return [eve]
        raise which_of("which_night", eve, days[0])
    # 明日の深夜2時 is said both of tonight and of tomorrow night.
    if "late" in (clock.part, fields.part) and clock.hour < 24 and not fields.weekdays:
        time = f"{minute // 60 - 24:02}:{minute % 60:02}"
        both = days[0], days[0] + _ONE_DAY
        choices = (Choice(Problem("when.choice_day", day=day), f"{day} {time}") for day in both)
        raise Unclear("which_small_hours", *choices, first=both[0], second=both[1], time=time)
    return days
