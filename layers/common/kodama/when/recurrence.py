"""When something repeats. A rule is in wall-clock time, so it follows its owner from zone to zone.

dateutil's `rrule` is not used, since it skips a month that lacks the day and knows no holidays.
"""

from calendar import monthrange
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from kodama.records import Record
from kodama.when.zones import is_holiday

Period = Literal["minute", "day", "week", "month", "year"]
LAST = -1
WORKWEEK = (0, 1, 2, 3, 4)
DAY_MINUTES = 24 * 60

_DAYS_IN = {"day": 1, "week": 7, "month": 31, "year": 366}
# Stop searching after this many periods with no match. A fifth Monday in February takes 28 years.
_MOST_EMPTY_PERIODS = 40


class Rule(Record):
    every: Period
    start: date
    """No occurrence is earlier, and intervals are counted from it."""
    minutes: tuple[int, ...]
    """Times of day, in minutes from midnight. Friday's 25時 is 1500, and 20:00 on its eve is -240."""
    interval: int = 1
    weekdays: tuple[int, ...] = ()
    """Monday is 0. Empty means any."""
    days: tuple[int, ...] = ()
    """Days of the month. One that a month lacks, or LAST, means its last."""
    nths: tuple[int, ...] = ()
    """Which of each weekday in the month: (2, 4) for 第2・第4, or LAST."""
    workday: int = 0
    """The month's first (1) or LAST working day."""
    months: tuple[int, ...] = ()
    skip_holidays: bool = False
    or_holidays: bool = False
    """Public holidays count as well as the weekdays: 土日祝."""
    until: date | None = None


def minute_of(clock: time) -> int:
    return clock.hour * 60 + clock.minute


def moment_of(day: date, minute: int, zone: ZoneInfo) -> datetime:
    """A wall-clock time in UTC. One in the spring gap moves forward by the gap; one that comes twice is the first."""
    return (datetime.combine(day, time(), zone) + timedelta(minutes=minute)).astimezone(UTC)


def day_in(year: int, month: int, day: int) -> date:
    last = monthrange(year, month)[1]
    return date(year, month, last if day == LAST else min(day, last))


def next_after(rule: Rule, zone: ZoneInfo, after: datetime) -> datetime | None:
    return next(occurrences(rule, zone, after), None)


def occurrences(rule: Rule, zone: ZoneInfo, after: datetime) -> Iterator[datetime]:
    """Every occurrence later than `after`, in order, in UTC."""
    latest = after.astimezone(UTC)
    for moment in _by_elapsed_time(rule, zone, latest) if rule.every == "minute" else _by_calendar(rule, zone, latest):
        if moment > latest:
            latest = moment
            yield moment


def day_of(rule: Rule, occurrence: datetime, zone: ZoneInfo) -> date:
    """The day of the rule that an occurrence belongs to: for 金曜の25時, the Friday."""
    local = occurrence.astimezone(zone).date()
    for minute in rule.minutes:
        day = local - timedelta(days=minute // DAY_MINUTES)
        if moment_of(day, minute, zone) == occurrence:
            return day
    return local


def times_a_month(rule: Rule, zone: ZoneInfo, now: datetime) -> int:
    """How often it comes in the 30 days from its next occurrence."""
    coming = occurrences(rule, zone, now)
    if (first := next(coming, None)) is None:
        return 0
    count = 1
    while (moment := next(coming, None)) and moment < first + timedelta(days=30):
        count += 1
    return count


def falls_on(rule: Rule, day: date, zone: ZoneInfo) -> bool:
    return (
        _periods_between(rule.every, rule.start, day) % rule.interval == 0
        and (not rule.months or day.month in rule.months)
        and (not rule.weekdays or day.weekday() in rule.weekdays or (rule.or_holidays and is_holiday(day, zone)))
        and (not rule.days or any(day == day_in(day.year, day.month, wanted) for wanted in rule.days))
        and (not rule.nths or any(_is_nth(day, nth) for nth in rule.nths))
        and (not rule.workday or day == workday_in(day.year, day.month, rule.workday, zone))
        and not (rule.skip_holidays and is_holiday(day, zone))
    )


def workday_in(year: int, month: int, which: int, zone: ZoneInfo) -> date:
    day, step = (day_in(year, month, LAST), -1) if which == LAST else (date(year, month, 1), 1)
    while day.weekday() not in WORKWEEK or is_holiday(day, zone):
        day += timedelta(days=step)
    return day


def workday_after(day: date, count: int, zone: ZoneInfo, *, skip_holidays: bool) -> date:
    while count > 0:
        day += timedelta(days=1)
        count -= day.weekday() in WORKWEEK and not (skip_holidays and is_holiday(day, zone))
    return day


def _by_calendar(rule: Rule, zone: ZoneInfo, after: datetime) -> Iterator[datetime]:
    day = last_found = max(rule.start, after.astimezone(zone).date() - timedelta(days=1))
    patience = timedelta(days=_DAYS_IN[rule.every] * rule.interval * _MOST_EMPTY_PERIODS)
    while day - last_found <= patience and (rule.until is None or day <= rule.until):
        if falls_on(rule, day, zone):
            last_found = day
            yield from sorted(moment_of(day, minute, zone) for minute in rule.minutes)
        day += timedelta(days=1)


def _by_elapsed_time(rule: Rule, zone: ZoneInfo, after: datetime) -> Iterator[datetime]:
    first, step = moment_of(rule.start, rule.minutes[0], zone), timedelta(minutes=rule.interval)
    moment = first + step * max(0, (after - first) // step)
    while rule.until is None or moment.astimezone(zone).date() <= rule.until:
        yield moment
        moment += step


def _periods_between(period: Period, start: date, day: date) -> int:
    if period == "year":
        return day.year - start.year
    if period == "month":
        return (day.year - start.year) * 12 + day.month - start.month
    if period == "week":
        return ((day - start).days + start.weekday()) // 7
    return (day - start).days


def _is_nth(day: date, nth: int) -> bool:
    return (day + timedelta(days=7)).month != day.month if nth == LAST else (day.day + 6) // 7 == nth
