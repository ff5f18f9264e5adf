"""The rule meant by a time that repeats."""

from datetime import date, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from kodama.when.grammar.days import check_ranges, span_meant
from kodama.when.grammar.fields import LATER, Fields, Unclear
from kodama.when.grammar.hours import minute_of, minutes_of
from kodama.when.recurrence import DAY_MINUTES, Period, Rule, day_of, next_after, occurrences
from kodama.when.zones import holidays_in

SHORTEST_INTERVAL = 5
_LONGEST_INTERVAL = {"minute": 30 * DAY_MINUTES, "day": 1000, "week": 200, "month": 120, "year": 20}
_WINDOW = frozenset(("days_ahead", "weeks_ahead", "months_ahead", "years_ahead", "year"))


def rule_meant(fields: Fields, now: datetime, zone: ZoneInfo) -> Rule:
    check_ranges(fields, zone)
    if fields.weekend:
        fields = fields.but(weekend=False, weekdays=(*fields.weekdays, 5, 6))
    if fields.said & {*LATER, "workdays_ahead"} or fields.shift_days > 0:
        raise Unclear("conflict")
    if (fields.skip_holidays or fields.or_holidays) and not holidays_in(now.year, zone):
        raise Unclear("unknown_holidays", zone=zone.key)
    period, interval = _period(fields), 1 if fields.interval is None else fields.interval
    if period == "minute" and interval < SHORTEST_INTERVAL:
        raise Unclear("too_often", minutes=SHORTEST_INTERVAL)
    if not 1 <= interval <= _LONGEST_INTERVAL[period]:
        raise Unclear("unclear")
    if fields.or_holidays and (period not in ("day", "week") or interval > 1 or fields.skip_holidays):
        raise Unclear("conflict")
    start, until = _bounds(fields, period, now, zone)
    shape = Rule(
        every=period,
        start=start,
        until=until,
        minutes=(),
        weekdays=_weekdays(fields),
        days=fields.days,
        nths=fields.nths,
        workday=fields.workday,
        months=fields.months if period == "year" else (),
        skip_holidays=bool(fields.skip_holidays),
        or_holidays=fields.or_holidays,
    )
    if period == "minute":
        rule = _within_days(shape, fields, interval, now)
    else:
        rule = shape.but(minutes=_minutes(fields, now))
        if interval > 1 or fields.for_days or fields.for_months:
            rule = _anchored(rule, now, zone).but(interval=interval)
    return _limited(rule, fields, now, zone)


def _period(fields: Fields) -> Period:
    in_month = bool(fields.days or fields.nths or fields.workday)
    implied: Period = (
        "year" if in_month and fields.months else "month" if in_month else "week" if fields.weekdays else "day"
    )
    if in_month and not (fields.every or fields.each) and fields.said & {"months", *_WINDOW}:
        implied = "month"
    period = fields.every or implied
    if period == "week" and fields.nths and fields.interval is None:
        period = implied  # People do say 毎週第2水曜.
    if (in_month and period not in ("month", "year")) or (fields.days and fields.weekdays):
        raise Unclear("conflict")
    if period == "month" and fields.months and fields.every:
        raise Unclear("conflict")
    enough = {"week": fields.weekdays, "month": in_month, "year": in_month and fields.months}
    if not enough.get(period, True) or fields.said - {"clocks", "interval"} == {"each"}:
        raise Unclear("which_day")
    return period


def _weekdays(fields: Fields) -> tuple[int, ...]:
    if not fields.not_weekdays:
        return tuple(sorted(set(fields.weekdays)))
    if not (left := set(fields.weekdays or range(7)) - set(fields.not_weekdays)):
        raise Unclear("never")
    return tuple(sorted(left))


def _minutes(fields: Fields, now: datetime) -> tuple[int, ...]:
    starts_at = fields.start.clocks if fields.start else ()
    if starts_at or (fields.until and fields.until.clocks) or fields.shift_seconds % 60:
        raise Unclear("conflict")
    if fields.times_a_day not in (None, len(fields.clocks)):
        raise Unclear("what_times")
    same = fields.same_time and not fields.clocks
    shift = fields.shift_days * DAY_MINUTES + fields.shift_seconds // 60
    return tuple(minute + shift for minute in ((now.hour * 60 + now.minute,) if same else minutes_of(fields)))


def _bounds(fields: Fields, period: Period, now: datetime, zone: ZoneInfo) -> tuple[date, date | None]:
    # From yesterday, since yesterday's 25時 may be still to come.
    start, until = now.date() - timedelta(days=1), None
    window = fields.said & (_WINDOW if period == "year" else _WINDOW | {"months"})
    if window:
        start, until = span_meant(Fields(**{name: getattr(fields, name) for name in window}), now, zone)
    elif fields.which and not (fields.every or fields.each):
        until = now.date() + timedelta(days=7)
    if fields.start and not fields.start.clocks:
        start = max(start, _bound(fields, "start", now, zone)[0])
    if fields.until and not fields.until.clocks:
        # In 12月20日から1月10日まで, the end is read from the start.
        absolute = not fields.until.said & (_WINDOW | {"later_days", "later_months"}) and start > now.date()
        until = _bound(fields, "until", now.replace(start.year, start.month, start.day) if absolute else now, zone)[1]
    return start, until


def _bound(fields: Fields, name: str, now: datetime, zone: ZoneInfo) -> tuple[date, date]:
    try:
        return span_meant(getattr(fields, name), now, zone)
    except Unclear as unclear:
        unclear.bound = name
        raise


def _anchored(rule: Rule, now: datetime, zone: ZoneInfo) -> Rule:
    """隔週 and 3日間 count from the first occurrence."""
    if (first := next_after(rule, zone, now)) is None:
        raise Unclear("never")
    return rule.but(start=day_of(rule, first, zone))


def _within_days(shape: Rule, fields: Fields, interval: int, now: datetime) -> Rule:
    """Every so many minutes: between two times of day, or else round the clock."""
    if fields.part or fields.shift_days or fields.shift_seconds or len(fields.clocks) > 1:
        raise Unclear("what_hours")
    opening = fields.start if fields.start and fields.start.clocks else fields if fields.clocks else None
    first = minutes_of(opening)[0] if opening else now.hour * 60 + now.minute
    start = max(shape.start, now.date())
    if fields.until and fields.until.clocks:
        last = minute_of(fields.until.clocks[0], "")
        if last <= first:
            raise Unclear("what_hours")
        minutes = tuple(range(first, last + 1, interval))
        return shape.but(every="day", start=start, minutes=minutes, until=shape.until if opening else start)
    if shape.weekdays or shape.skip_holidays or (start > now.date() and not opening):
        raise Unclear("what_hours")
    return shape.but(start=start, minutes=(first,), interval=interval)


def _limited(rule: Rule, fields: Fields, now: datetime, zone: ZoneInfo) -> Rule:
    limits = fields.said & {"count", "for_days", "for_months"}
    if limits and (rule.until or (len(limits) > 1 and "count" in limits)):
        raise Unclear("conflict")
    if fields.count is not None:
        days = [day_of(rule, moment, zone) for moment in islice(occurrences(rule, zone, now), fields.count + 1)]
        # A rule ends with a day, so it can't stop partway through one.
        if len(days) < 2 or days[-1] == days[-2]:
            raise Unclear("until_when")
        return rule.but(until=days[-2])
    if limits:
        return rule.but(
            until=rule.start + relativedelta(months=fields.for_months or 0, days=(fields.for_days or 0) - 1)
        )
    return rule
