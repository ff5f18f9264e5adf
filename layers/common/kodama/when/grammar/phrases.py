"""The parts that each language's table of phrases is built from, and the phrases that both share."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from kodama.when.grammar.fields import Clock, Part
from kodama.when.grammar.spelling import is_english

Values = Mapping[str, Any]
Match = re.Match[str]

N = r"\d{1,4}"
WEEKEND = (5, 6)
SECONDS = {"second": 1, "minute": 60, "hour": 3600}
DAYS = {"day": 1, "week": 7, "fortnight": 14}
MONTHS = {"month": 1, "year": 12}


class Role(Enum):
    FIELD = auto()
    WEAK = auto()
    """A field inside a time, and an ordinary word elsewhere: 朝, "may", "first"."""
    FILLER = auto()
    AND = auto()
    CLOSE = auto()
    """に, which ends a Japanese time."""
    BOUND_AFTER = auto()
    """"until" or "from": makes a bound of the day that follows."""
    BOUND_BEFORE = auto()
    """まで or から: makes a bound of the day before it."""
    UNSURE = auto()
    """About time, but never enough to act on. Its value is the question."""


@dataclass(frozen=True)
class Phrase:
    pattern: re.Pattern[str]
    read: Callable[[Match], Values]
    role: Role


def phrase(
    pattern: str, read: Callable[[Match], Values] | None = None, role: Role = Role.FIELD, **fixed: Any
) -> Phrase:
    # A phrase never ends inside an English word or a number.
    whole = re.compile(rf"(?:{pattern})(?!(?<=[a-z])(?:[a-z]|'s)|(?<=\d)(?:[\da-z]|[.:]\d))", re.ASCII)
    return Phrase(whole, (lambda match: {**fixed, **read(match)}) if read else (lambda _: fixed), role)


def numbers(text: str) -> tuple[int, ...]:
    return tuple(int(digits) for digits in re.findall("[0-9]+", text))


def clock(hour: str | int, minute: str | int | None = 0, part: Part = "", *, exact: bool = False) -> Values:
    return {"clocks": (Clock(hour=int(hour), minute=int(minute or 0), part=part, exact=exact),)}


def days_between(first: int, last: int) -> tuple[int, ...]:
    return tuple((first + step) % 7 for step in range((last - first) % 7 + 1))


def later(amounts: list[tuple[float, str]]) -> Values:
    """A length of time. Months and days are the calendar's, and hours are elapsed."""
    values = {"later_months": 0, "later_days": 0, "later_seconds": 0}
    for amount, unit in amounts:
        if unit in MONTHS:
            months, rest = divmod(amount * MONTHS[unit], 1)
            values["later_months"] += int(months)
            values["later_days"] += round(rest * 30)
        elif unit in DAYS:
            days, rest = divmod(amount * DAYS[unit], 1)
            values["later_days"] += int(days)
            values["later_seconds"] += round(rest * 86400)
        else:
            values["later_seconds"] += round(amount * SECONDS[unit])
    return {name: value for name, value in values.items() if value} or {"later_seconds": 0}


def shift(amounts: list[tuple[float, str]], sign: int) -> Values:
    length = later(amounts)
    if "later_months" in length:
        return {"question": "unclear"}
    return {name.replace("later", "shift"): sign * value for name, value in length.items()}


def every(amounts: list[tuple[float, str]], *, between: bool = False) -> Values:
    """`between` counts the periods left out, as 1日おき does."""
    length = later(amounts)
    (amount, unit), *more = amounts
    if length.keys() == {"later_seconds"} and length["later_seconds"] % 60 == 0:
        return {"every": "minute", "interval": length["later_seconds"] // 60}
    if more or unit == "second" or (amount % 1 and (unit != "year" or between)):
        return {"question": "unclear"}
    if amount % 1:
        return {"every": "month", "interval": length.get("later_months", 0)}
    if unit == "fortnight":
        return {"every": "week", "interval": int(amount) * 2}
    return {"every": unit, "interval": int(amount) + between}


def lasting(amounts: list[tuple[float, str]]) -> Values:
    length = later(amounts)
    if "later_seconds" in length:
        return {"question": "unclear"}
    return {name.replace("later", "for"): value for name, value in length.items()}


def full_year(digits: str) -> int:
    return int(digits) + (2000 if len(digits) == 2 else 0)


def _dotted_or_dashed(match: Match) -> Values:
    """Unlike 4/5, 4.5.2026 follows no one country's custom, so it is read only if one order is impossible."""
    first, second = int(match[1]), int(match[2])
    if first != second and max(first, second) <= 12:
        return {"question": "which_order"}
    year = {"year": full_year(match[3])} if match[3] else {}
    return {"months": (min(first, second),), "days": (max(first, second),), **year}


def _slashed(match: Match) -> Values:
    month, day, english = int(match[1]), int(match[2]), is_english(match.string)
    year = {"year": full_year(match[3])} if match[3] else {}
    if english and month > 12 >= day:
        return {"months": (day,), "days": (month,), **year}
    return {"months": (month,), "days": (day,), **year, **({"slashed": True} if english else {})}


SHARED = (
    phrase(
        r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:t(\d\d):(\d\d)(?::[0-5]\d)?)?",
        lambda m: (
            {"year": int(m[1]), "months": (int(m[2]),), "days": (int(m[3]),)}
            | dict(clock(m[4], m[5], exact=True) if m[4] else {})
        ),
    ),
    phrase(r"(\d\d?)/(\d\d?)(?:/(\d{4}|\d\d))?", _slashed),
    phrase(r"(\d\d?)[.-](\d\d?)[.-](20\d\d)", _dotted_or_dashed),
    # Without a full year these may be a version, a score or a time of day, so they need "on" and a time.
    phrase(r"(?<=\bon )(\d\d?)[.-](\d\d?)(?:[.-](\d\d)|\.)?(?=,? (?:at \d|\d\d?(?::| ?[ap]m)))", _dotted_or_dashed),
    phrase(
        r"(?:at |@ ?)?(\d\d?):(\d\d)(?::[0-5]\d)?",
        lambda m: clock(m[1], m[2], exact=m[1].startswith("0") or not is_english(m.string)),
    ),
    phrase(r"[,、・&/]|\+(?!\d\d:?\d\d)", role=Role.AND),
    phrase(r"[()。.!?]", role=Role.FILLER),
)
