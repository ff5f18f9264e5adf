"""Reading quiet hours and lengths of silence, with the grammar that reminders use."""

import re
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

from kodama.when.grammar.fields import Clock, Fields, Unclear
from kodama.when.grammar.hours import minute_of
from kodama.when.grammar.once import is_a_wait
from kodama.when.grammar.spelling import is_english, respell
from kodama.when.grammar.when import read_fields, resolve
from kodama.when.recurrence import DAY_MINUTES

_RANGE = re.compile(r"(?:from )?(.+?) ?(?:[-~ー]|から| to | until | till ) ?翌?(.+?)(?:まで)?")
_UNTIL = re.compile(r"(?:until|till) (.+)|(.+?)(?:まで|いっぱい)")
_AROUND_A_LENGTH = re.compile(r"^for |(?<![時週])間$")
_NOON = 12 * 60
_LONGEST_TRY = 12
_MORNING, _END_OF_DAY = Clock(hour=7, exact=True), Clock(hour=24, exact=True)


def plain(text: str) -> str:
    return respell(text).text.strip()


def might_be_a_time(message: str) -> bool:
    """Whether an unreadable answer was a try at a time. Anything else belongs to the conversation."""
    return len(message) <= _LONGEST_TRY and any(character.isdecimal() for character in message)


def read_hours(text: str) -> tuple[int, int] | None:
    """When quiet starts and ends, in minutes from midnight."""
    if not (both := _RANGE.fullmatch(plain(text))):
        return None
    try:
        first, last = _clock(both[1]), _clock(both[2])
        start, end = minute_of(first, ""), minute_of(last, "")
    except Unclear:
        return None
    if not (first.part or first.exact) and end < start and first.hour <= 12:
        start += _NOON  # "11 to 7" is a night, not twenty hours.
    return start % DAY_MINUTES, end % DAY_MINUTES


def read_end(text: str, now: datetime, zone: ZoneInfo) -> datetime | None:
    """When a silence of "3h", 2日間, "until Friday" or 明日まで ends."""
    text = plain(text)
    until = _UNTIL.fullmatch(text)
    length = _AROUND_A_LENGTH.sub("", text)
    for wait in () if until else (f"in {length}", f"{length}後"):
        with suppress(Unclear):
            if is_a_wait(fields := read_fields(wait)):
                return resolve(fields, now, zone).first
    try:
        fields = read_fields(until[1] or until[2] if until else text)
        # "Until Friday" ends as Friday begins, while 金曜まで, like a bare "today", takes in the whole day.
        fields = _with_a_time(fields, whole_day=not (until and is_english(text)))
        return None if fields.repeats else resolve(fields, now, zone).first
    except Unclear:
        return None


def _clock(text: str) -> Clock:
    if text.isdecimal() and len(text) <= 2:
        return Clock(hour=int(text))
    fields = read_fields(text)
    if len(fields.clocks) != 1 or fields.said - {"clocks", "part"}:
        raise Unclear("unclear")
    return fields.clocks[0].but(part=fields.clocks[0].part or fields.part)


def _with_a_time(fields: Fields, *, whole_day: bool) -> Fields:
    if fields.has_time or not fields.said or fields.part not in ("", "morning"):
        return fields
    return fields.but(clocks=(_END_OF_DAY if whole_day and not fields.part else _MORNING,), part="")
