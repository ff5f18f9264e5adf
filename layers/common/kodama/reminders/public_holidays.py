"""National holidays, for the country that a time zone lies in."""

from collections.abc import Container
from datetime import date
from functools import cache
from zoneinfo import ZoneInfo

from kodama.reminders.zones import country_of


def is_holiday(day: date, zone: ZoneInfo) -> bool:
    return day in (_calendar(zone.key) or ())


def knows_holidays(zone: ZoneInfo) -> bool:
    return _calendar(zone.key) is not None


@cache
def _calendar(zone: str) -> Container[date] | None:
    # Imported late: it is slow to load, and few reminders need it.
    import holidays

    try:
        return holidays.country_holidays(country) if (country := country_of(zone)) else None
    except NotImplementedError:
        return None
