"""Which day of the calendar is meant."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from kodama.texts import Problem
from kodama.when.grammar.fields import DATE, LATER, Choice, Fields, Unclear
from kodama.when.recurrence import LAST, Rule, day_in, falls_on, workday_after
from kodama.when.zones import country_of, holidays_in

SMALL_HOURS_END = 4
_MONTH_FIRST = ("", "US", "JP", "CN", "KR", "TW", "PH")
_IN_A_MONTH = frozenset(("year", "years_ahead", "months", "months_ahead", "days", "nths", "workday"))


def days_meant(fields: Fields, now: datetime, zone: ZoneInfo) -> list[date]:
    """The days that the words could name, soonest first: 金曜 is this Friday, or the next if its time has passed."""
    check_ranges(fields, zone)
    said = fields.said
    if len(fields.days) > 1 or len(fields.months) > 1:
        raise Unclear("conflict")
    today = now.date() + relativedelta(months=fields.later_months or 0, days=fields.later_days or 0)
    if fields.workdays_ahead is not None:
        return _agreeing([_workday_ahead(fields, now.date(), zone)], fields)
    if fields.days_ahead is not None:
        return _agreeing([_day_ahead(fields, now)], fields)
    if said & _IN_A_MONTH:
        if fields.later_days and fields.days and not said & {"weeks_ahead", "months_ahead", "years_ahead"}:
            return _agreeing([_as_dated(today, fields)], fields)
        if "weeks_ahead" in said or "later_days" in said:
            raise Unclear("conflict")
        return _in_a_month(fields, today, zone)
    if fields.weekdays or fields.weekend:
        return _in_a_week(fields, today)
    if fields.weeks_ahead is not None:
        if not fields.same_time:
            raise Unclear("which_day")
        return [today + timedelta(weeks=fields.weeks_ahead)]
    return [today]


def span_meant(fields: Fields, now: datetime, zone: ZoneInfo) -> tuple[date, date]:
    """The first and last day of 来週, 4月 or a single day."""
    check_ranges(fields, zone)
    today = now.date()
    if fields.weekend or (fields.weeks_ahead is not None and not fields.has_day):
        monday = today + timedelta(days=7 * (fields.weeks_ahead or 0) - today.weekday())
        return monday + timedelta(days=5 * fields.weekend), monday + timedelta(days=6)
    if fields.has_day:
        days = days_meant(fields, now, zone)
        day = next((day for day in days if day >= today), days[-1])
        return day, day
    if not fields.said & _IN_A_MONTH or len(fields.months) > 1:
        raise Unclear("unclear")
    if not fields.months and fields.months_ahead is None:
        year = fields.year or today.year + (fields.years_ahead or 0)
        return date(year, 1, 1), date(year, 12, 31)
    months = _months(fields, today)
    first = next((month for month in months if month >= today.replace(day=1)), months[-1])
    return first, day_in(first.year, first.month, LAST)


def check_ranges(fields: Fields, zone: ZoneInfo) -> None:
    if not (
        all(1 <= month <= 12 for month in fields.months)
        and all(day == LAST or 1 <= day <= 31 for day in fields.days)
        and all(nth == LAST or 1 <= nth <= 5 for nth in fields.nths)
        and all(0 <= weekday <= 6 for weekday in (*fields.weekdays, *fields.not_weekdays))
        and all(day <= day_in(2000, month, LAST).day for month in fields.months[:1] for day in fields.days)
    ):
        raise Unclear("no_such_day")
    if fields.nths and not fields.weekdays:
        raise Unclear("which_day")
    if sum(map(bool, (fields.days, fields.nths, fields.workday))) > 1:
        raise Unclear("conflict")
    swappable = fields.slashed and fields.months != fields.days and max(fields.days) <= 12
    if swappable and country_of(zone.key) not in _MONTH_FIRST:
        raise Unclear("which_order")


def which_of(name: str, *days: date) -> Unclear:
    choices = (Choice(Problem("when.choice_day", day=day), day.isoformat()) for day in days)
    return Unclear(name, *choices, first=days[0], second=days[-1])


def _day_ahead(fields: Fields, now: datetime) -> date:
    day = now.date() + timedelta(days=fields.days_ahead or 0)
    if day > now.date() and now.hour < SMALL_HOURS_END and not (fields.answered or fields.weekdays or fields.days):
        raise which_of("which_tomorrow", day - timedelta(days=1), day)
    if fields.said & {"weeks_ahead", "months_ahead", "years_ahead", "later_days", "later_months", "nths", "workday"}:
        raise Unclear("conflict")
    return _as_dated(day, fields)


def _workday_ahead(fields: Fields, today: date, zone: ZoneInfo) -> date:
    if fields.said & ((DATE | LATER) - {"workdays_ahead", "weekdays", "days", "months", "year", "slashed"}):
        raise Unclear("conflict")
    skip_holidays = fields.skip_holidays is not False
    if skip_holidays and not holidays_in(today.year, zone):
        raise Unclear("unknown_holidays", zone=zone.key)
    return _as_dated(workday_after(today, fields.workdays_ahead or 0, zone, skip_holidays=skip_holidays), fields)


def _as_dated(day: date, fields: Fields) -> date:
    """A day that was counted from today must be the date that is also given."""
    named = (fields.days, day.day), (fields.months, day.month), ((fields.year,) if fields.year else (), day.year)
    if any(values and actual not in values for values, actual in named):
        raise Unclear("conflict")
    return day


def _in_a_week(fields: Fields, today: date) -> list[date]:
    monday = today - timedelta(days=today.weekday())
    if not fields.weekdays:
        saturday = monday + timedelta(days=5 + 7 * (fields.weeks_ahead or fields.which == "next"))
        if saturday == today - timedelta(days=1):
            return [today]
        raise which_of("which_of_two", saturday, saturday + timedelta(days=1))
    day = monday + timedelta(days=fields.weekdays[0])
    if fields.weeks_ahead is not None:
        if fields.which == "this" and fields.weeks_ahead:
            raise Unclear("conflict")
        day += timedelta(weeks=fields.weeks_ahead)
        # On a Sunday, tomorrow is next week only for those whose week starts on Monday.
        if fields.weeks_ahead == 1 and day == today + timedelta(days=1) and not fields.answered:
            raise which_of("which_of_two", day, day + timedelta(weeks=1))
        return [day]
    if fields.later_days or fields.later_months:
        if fields.later_months or (fields.later_days or 0) % 7:
            return _agreeing([today], fields)
        # On a Wednesday, "in two weeks on Monday" is counted from this week's Monday by some, and the next by others.
        if fields.english and day < today:
            raise which_of("which_of_two", day, day + timedelta(weeks=1))
        return [day]
    if fields.which == "next" and day > today:
        raise which_of("which_of_two", day, day + timedelta(weeks=1))
    if day < today or (day == today and fields.which in ("next", "coming")):
        day += timedelta(weeks=1)
    return [day] if fields.which else [day, day + timedelta(weeks=1)]


def _in_a_month(fields: Fields, today: date, zone: ZoneInfo) -> list[date]:
    if not (fields.days or fields.nths or fields.workday):
        if fields.same_time and fields.said & _IN_A_MONTH <= {"months_ahead", "years_ahead"} and not fields.weekdays:
            return [today + relativedelta(years=fields.years_ahead or 0, months=fields.months_ahead or 0)]
        raise Unclear("which_day")
    shape = Rule(
        every="day",
        start=today,
        minutes=(),
        days=fields.days,
        nths=fields.nths,
        weekdays=fields.weekdays if fields.nths else (),
        workday=fields.workday,
    )
    days = [
        day
        for month in _months(fields, today)
        for day in (month + timedelta(days=n) for n in range(31))
        if day.month == month.month and falls_on(shape, day, zone)
    ]
    days = days if fields.later_months else [day for day in days if day >= today] or days[-1:]
    # Someone who names a month means a day that it has, and by today's date doesn't mean next year.
    if not days or (fields.months and fields.days not in ((), (LAST,), (days[0].day,))):
        raise Unclear("no_such_day")
    if fields.nths and not fields.which and fields.said & _IN_A_MONTH == {"nths"} and not fields.later_months:
        once = Choice(Problem("when.choice_day", day=days[0]), days[0].isoformat())
        raise Unclear("once_or_monthly", once, Choice(Problem("when.choice_monthly"), "monthly"), first=days[0])
    return _agreeing(days[:1] if fields.months or fields.weekdays else days, fields)


def _months(fields: Fields, today: date) -> list[date]:
    first = today.replace(day=1)
    year = fields.year if fields.years_ahead is None else today.year + fields.years_ahead
    if fields.months_ahead is not None:
        month = first + relativedelta(months=fields.months_ahead)
        if fields.months not in ((), (month.month,)) or year not in (None, month.year):
            raise Unclear("conflict")
        return [month]
    if fields.later_months and not fields.months:
        return [first]
    if fields.months:
        years = [year] if year is not None else [today.year] if fields.later_months else [today.year, today.year + 1]
        return [date(year, fields.months[0], 1) for year in years]
    if year is not None:
        raise Unclear("which_day")
    return [first + relativedelta(months=ahead) for ahead in range(5)]


def _agreeing(days: list[date], fields: Fields) -> list[date]:
    if fields.weekdays and days[0].weekday() not in fields.weekdays:
        raise Unclear("wrong_weekday", first=days[0])
    return days
