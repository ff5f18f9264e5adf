"""Which minute of the day a clock time means."""

from kodama.texts import Problem
from kodama.when.grammar.fields import Choice, Clock, Fields, Part, Unclear

# The hours that each part of the day covers. Night runs past midnight, as in 25時.
_HOURS: dict[Part, range] = {
    "am": range(12),
    "pm": range(12, 24),
    "morning": range(1, 12),
    "midday": range(10, 18),
    "evening": range(15, 24),
    "night": range(17, 30),
    "late": range(21, 30),
}
_LAST_HOUR = 29


def minutes_of(fields: Fields) -> tuple[int, ...]:
    if not fields.clocks:
        raise Unclear("what_time")
    for clock in fields.clocks:
        # "3時" could be 03:00 or 15:00, so ask. From about 6 on, a bare hour means the morning.
        if is_either_half(clock, fields) and is_early(clock, fields):
            raise which_half(clock)
    return tuple(sorted({minute_of(clock, fields.part) for clock in fields.clocks}))


def minute_of(clock: Clock, part: Part) -> int:
    if not (0 <= clock.hour <= _LAST_HOUR and -60 < clock.minute < 60):
        raise Unclear("no_such_time")
    hour = _hour_in(clock.part, clock.hour) if clock.part else clock.hour
    if part and not (clock.part and clock.part not in ("am", "pm")):
        hour = _hour_in(part, hour, settled=bool(clock.part) or (clock.exact and hour == 12 and part != "night"))
    return hour * 60 + clock.minute


def is_either_half(clock: Clock, fields: Fields) -> bool:
    return not (clock.part or fields.part or clock.exact) and 1 <= clock.hour < 12


def is_early(clock: Clock, fields: Fields) -> bool:
    return clock.hour < 6 or (fields.english and clock.hour == 6 and not clock.minute)


def which_half(clock: Clock) -> Unclear:
    morning, evening = (_shown(minute_of(clock, half)) for half in ("am", "pm"))
    return Unclear(
        "which_half",
        Choice(Problem("when.choice_time", time=morning), "am"),
        Choice(Problem("when.choice_time", time=evening), "pm"),
        first=morning,
        second=evening,
    )


def _hour_in(part: Part, hour: int, *, settled: bool = False) -> int:
    readings = (hour, hour + 24) if settled or hour > 12 else (hour % 12, hour % 12 + 12, hour % 12 + 24)
    for reading in readings:
        if reading in _HOURS[part]:
            return reading
    raise Unclear("no_such_time")


def _shown(minute: int) -> str:
    return f"{minute // 60}:{minute % 60:02}"
