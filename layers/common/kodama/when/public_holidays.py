"""National holidays, for the country that a time zone lies in."""

from datetime import date
from functools import cache
from zoneinfo import ZoneInfo

from kodama.when.zones import country_of


def is_holiday(day: date, zone: ZoneInfo) -> bool:
    return day in holidays_in(day.year, zone)


@cache
def holidays_in(year: int, zone: ZoneInfo) -> frozenset[date]:
    """Empty where the country or its holidays are unknown."""
    # Imported late: it is slow to load, and few reminders need it.
    import holidays

    try:
        return frozenset(holidays.country_holidays(country, years=year) if (country := country_of(zone.key)) else ())
    except NotImplementedError:
        return frozenset()
