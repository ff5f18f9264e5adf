"""EventBridge's schedule expressions: `at`, `rate`, and `cron` for the same times every day."""

import re
from datetime import UTC, datetime, timedelta, tzinfo

from dateutil.rrule import DAILY, rrule

_AT = re.compile(r"at\((\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)\)")
_RATE = re.compile(r"rate\(([1-9]\d*) (minute|hour|day)s?\)")
_CRON = re.compile(r"cron\((\S+) (\S+) (?:\* \* \?|\? \* \*) \*\)")


def is_one_off(expression: str) -> bool:
    return expression.startswith("at(")


def next_time(expression: str, after: datetime, zone: tzinfo = UTC) -> datetime:
    """A one-off time is returned even if it has passed. Raises ValueError for what isn't an expression."""
    if found := _AT.fullmatch(expression):
        return datetime.fromisoformat(found[1]).replace(tzinfo=zone)
    if found := _RATE.fullmatch(expression):
        return after + timedelta(**{f"{found[2]}s": int(found[1])})
    if found := _CRON.fullmatch(expression):
        start = after.astimezone(zone).replace(second=0, microsecond=0) + timedelta(minutes=1)
        return rrule(DAILY, start, byminute=_field(found[1], 60), byhour=_field(found[2], 24))[0]
    raise ValueError(f"not a schedule expression that the local stack knows: {expression}")


def _field(text: str, size: int) -> list[int]:
    if text == "*":
        return list(range(size))
    first, _, step = text.partition("/")
    values = list(range(int(first.replace("*", "0")), size, int(step))) if step else list(map(int, text.split(",")))
    if not values or not all(0 <= value < size for value in values):
        raise ValueError(f"out of range: {text}")
    return values
