"""The names of months and eras, and dates and spans of time in a person's language."""

from datetime import date, datetime, timedelta, tzinfo

from kodama.texts import Language, say

MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH_PATTERN = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
# The year before each Japanese era's first.
ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925}

_SPANS = (("years", 365 * 86400), ("months", 30 * 86400), ("days", 86400), ("hours", 3600), ("minutes", 60))


def day(moment: datetime, zone: tzinfo, language: Language) -> str:
    return date_text(moment.astimezone(zone), language)


def date_text(local: date, language: Language) -> str:
    month = say(language, "dates.month_names").split()[local.month - 1]
    return say(language, "dates.day", year=local.year, month=month, day=local.day)


def stamp(moment: datetime, zone: tzinfo, language: Language) -> str:
    """For a prompt: 2026-03-04 (Wed) 21:30."""
    local = moment.astimezone(zone)
    return f"{local:%Y-%m-%d} ({say(language, 'dates.weekday_names').split()[local.weekday()]}) {local:%H:%M}"


def ago(span: timedelta, language: Language) -> str:
    for unit, seconds in _SPANS:
        if (count := int(span.total_seconds() // seconds)) >= 2:
            return say(language, f"dates.{unit}_ago", count=count)
    return say(language, "dates.just_now")
