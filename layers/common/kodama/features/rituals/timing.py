"""The rule that a person means for a ritual."""

from datetime import datetime
from zoneinfo import ZoneInfo

from kodama.schedules.ritual import PERIODS, Kind
from kodama.when.grammar.fields import Fields, Unclear
from kodama.when.grammar.repeats import rule_meant
from kodama.when.grammar.when import read_fields
from kodama.when.recurrence import LAST, Rule

USUAL: dict[Kind, str] = {"question": "21:00", "memory": "08:00", "weekly": "sun 20:00", "monthly": "last day 19:00"}
DAYS: dict[Kind, tuple[str, ...]] = {
    "weekly": ("mon", "tue", "wed", "thu", "fri", "sat", "sun"),
    "monthly": ("the 1st", "the 15th", "last day"),
}
_ABOUT_DAYS = {
    "day": {"weekdays", "weekend", "skip_holidays"},
    "week": {"weekdays"},
    "month": {"days", "nths", "weekdays"},
}
_SUNDAY = 6


def read_timing(kind: Kind, text: str) -> Fields:
    """Raises Unclear unless all of the text is a time of day, days that suit this ritual, or both."""
    fields, period = read_fields(text), PERIODS[kind]
    chosen_days = len(fields.weekdays or fields.days) * max(1, len(fields.nths))
    if (
        not fields.said <= {"clocks", "part", "every", "each", *_ABOUT_DAYS[period]}
        or len(fields.clocks) > 1
        or (period != "day" and chosen_days > 1)
        or (period == "month" and bool(fields.weekdays) != bool(fields.nths))
        or (fields.every not in (None, period) and not (period == "day" and fields.weekdays))
    ):
        raise Unclear("unclear")
    return fields


def rule_for(kind: Kind, fields: Fields, now: datetime, zone: ZoneInfo) -> Rule:
    """With no day named, a week ends on Sunday and a month on its last day. Raises Unclear."""
    period = PERIODS[kind]
    if period == "week" and not fields.weekdays:
        fields = fields.but(weekdays=(_SUNDAY,))
    if period == "month" and not (fields.days or fields.nths):
        fields = fields.but(days=(LAST,))
    every = "week" if period == "day" and (fields.weekdays or fields.weekend) else period
    return rule_meant(fields.but(every=every), now.astimezone(zone), zone)
