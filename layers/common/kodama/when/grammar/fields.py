"""What was said about a time, before it is checked against the calendar."""

from typing import Any, Literal, NamedTuple

from kodama.records import Record
from kodama.texts import Problem
from kodama.when.recurrence import Period

Part = Literal["", "am", "pm", "morning", "midday", "evening", "night", "late"]

_MONTH = ("year", "years_ahead", "months", "months_ahead")
_DAY = ("days_ahead", "workdays_ahead", "weekdays", "days", "nths", "workday", "weekend")
LATER = frozenset(("later_months", "later_days", "later_seconds"))
DATE = frozenset((*_MONTH, *_DAY, "weeks_ahead", "which", "slashed", "or_holidays"))
_REPEAT = ("every", "each", "interval")
_LIMITS = ("start", "until", "count", "for_days", "for_months", "skip_holidays", "not_weekdays")
# The date fields that are kept when an answer makes the time repeat with each period.
_REPEATABLE: dict[Period | None, set[str]] = {
    "minute": {"weekdays"},
    "week": {"weekdays", "or_holidays"},
    "month": {"weekdays", "days", "nths", "workday"},
    "year": {"weekdays", "days", "nths", "workday", "months"},
}


class Choice(NamedTuple):
    """A likely answer to a question."""

    label: Problem
    answer: str


class Unclear(Problem):
    """The time is impossible, past or unclear. Its text is the question to ask."""

    def __init__(self, name: str, /, *choices: Choice, **values: object) -> None:
        super().__init__(f"when.{name}", **values)
        self.name = name
        self.choices = choices
        self.bound = ""


class Clock(Record):
    hour: int
    minute: int = 0
    """Negative for "quarter to"."""
    part: Part = ""
    exact: bool = False
    """Written on the 24-hour clock, so 03:00 can't be the afternoon."""


class Fields(Record):
    clocks: tuple[Clock, ...] = ()
    part: Part = ""
    same_time: bool = False

    days_ahead: int | None = None
    workdays_ahead: int | None = None
    """3営業日後: weekends are not counted, nor holidays unless `skip_holidays` is False."""
    weeks_ahead: int | None = None
    months_ahead: int | None = None
    years_ahead: int | None = None
    year: int | None = None
    months: tuple[int, ...] = ()
    days: tuple[int, ...] = ()
    weekdays: tuple[int, ...] = ()
    nths: tuple[int, ...] = ()
    workday: int = 0
    weekend: bool = False
    or_holidays: bool = False
    which: Literal["", "this", "coming", "next"] = ""
    """今度の金曜 is the coming one; "next Friday" may be that or the one after."""
    slashed: bool = False
    """An English 4/1, whose order depends on the country."""

    later_months: int | None = None
    later_days: int | None = None
    later_seconds: int | None = None
    shift_days: int = 0
    """From the day that is named: 前日, "a week from Friday"."""
    shift_seconds: int = 0

    every: Period | None = None
    each: bool = False
    """The time repeats, and the other fields imply the period: 平日, "Mondays"."""
    interval: int | None = None
    times_a_day: int | None = None
    skip_holidays: bool | None = None
    not_weekdays: tuple[int, ...] = ()
    start: "Fields | None" = None
    until: "Fields | None" = None
    count: int | None = None
    for_days: int | None = None
    for_months: int | None = None

    english: bool = False
    answered: bool = False
    """The day came from the answer to a question, so it is not questioned again."""

    @property
    def said(self) -> frozenset[str]:
        named = (name for name, field in Fields.model_fields.items() if getattr(self, name) != field.default)
        return frozenset(named) - {"english", "answered"}

    @property
    def has_day(self) -> bool:
        return bool(self.said.intersection((*_DAY, *LATER)))

    @property
    def has_time(self) -> bool:
        return bool(self.said.intersection(("clocks", "same_time", *LATER))) or self.every == "minute"

    @property
    def repeats(self) -> bool:
        several = len(self.weekdays) > 1 or len(self.nths) > 1 or self.or_holidays
        bounded = self.for_days or self.for_months or (self.start and self.until)
        return bool(self.every or self.each or several or bounded or self.not_weekdays)

    def without(self, *names: str) -> "Fields":
        return self.but(**{name: Fields.model_fields[name].default for name in names})

    def completed_by(self, answer: "Fields", bound: str = "") -> "Fields":
        """These fields, with the parts that the answer states replaced.

        `bound` is "start" or "until" if the question was about one of those.
        """
        given = answer.said
        if not given:
            return self
        if bound and given <= DATE and (asked := getattr(self, bound)):
            return self.but(**{bound: asked.completed_by(answer)})
        if answer.later_seconds is not None:
            return answer
        kept = self.without("later_seconds", *self._days_replaced_by(answer), *self._times_replaced_by(answer))
        if answer.part and not answer.clocks:
            kept = kept.but(clocks=tuple(clock.but(part="") for clock in kept.clocks))
        changes: dict[str, Any] = {name: getattr(answer, name) for name in given}
        return kept.but(**changes, answered=self.answered or answer.has_day)

    def _days_replaced_by(self, answer: "Fields") -> set[str]:
        given, replaced = answer.said, set[str]()
        if given & {*DATE, *LATER}:
            replaced |= {*DATE - self._frame_for(given), *LATER, "shift_days"}
        if given.intersection(_REPEAT):
            replaced |= {*DATE - _REPEATABLE.get(answer.every, set()), *LATER, *_REPEAT}
        elif given & {"days_ahead", "workdays_ahead", "year", *LATER} or (answer.months and self.every != "year"):
            replaced |= {*_REPEAT, *_LIMITS}
        if answer.until:
            replaced |= {"count", "for_days", "for_months"}
        return replaced

    def _times_replaced_by(self, answer: "Fields") -> set[str]:
        if answer.until and answer.until.clocks:
            return {"clocks", "part"}
        if not answer.clocks:
            return set()
        whole = any(clock.part or clock.exact or clock.hour > 12 for clock in answer.clocks)
        return {"same_time", "shift_seconds", "times_a_day", *(["part"] if whole else [])}

    def _frame_for(self, given: frozenset[str]) -> set[str]:
        """来週 still holds when the answer is 月曜, and 2月 when it is 28日."""
        if given & {*_MONTH, *LATER, "weeks_ahead", "days_ahead", "workdays_ahead"}:
            return set()
        if given & {"days", "nths", "workday"}:
            return set(_MONTH)
        return {"weeks_ahead"} if (self.weeks_ahead or 0) > 0 else set()
