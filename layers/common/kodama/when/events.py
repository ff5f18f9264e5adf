"""When something that a person has mentioned begins, and when it is surely over."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby
from zoneinfo import ZoneInfo

from kodama.when.grammar.fields import Fields, Unclear
from kodama.when.grammar.hours import is_either_half
from kodama.when.grammar.once import is_a_wait
from kodama.when.grammar.spelling import respell
from kodama.when.grammar.tokens import tokenize
from kodama.when.grammar.when import read_fields, resolve
from kodama.when.recurrence import moment_of
from kodama.when.spans import read_days

_SHORTEST, _USUAL = timedelta(hours=2), timedelta(hours=3)
_EARLIEST_END, _USUAL_END = 18, 20
_END_OF_A_PART = {"am": 13, "morning": 13, "midday": 18, "pm": 18, "evening": 23, "night": 24, "late": 30}
_LATEST_IN_DOUBT = 8
_FURTHEST = timedelta(days=90)
# Kana that is no particle makes it part of a longer word, as 初め is of 初めて.
_RUNS_ON = re.compile("(?![にのはもかまでとがをだっなよねごこくぐ])[ぁ-ん]")
_CLAUSE_BREAK = re.compile(r"[,;、]|\b(?:and|but|then)\b")


@dataclass(frozen=True)
class Event:
    over: datetime
    starts: datetime | None = None
    """None if only its day is known."""


def read_event(when: str, now: datetime, zone: ZoneInfo, *, over_by: int = 0) -> Event | None:
    """None unless it is one occasion, still to come. `over_by` is a guess at the hour when it ends, or 0."""
    when, over_by = re.sub("(?:から|より|に|は)+$", "", when.strip()), over_by if 0 < over_by <= 24 else 0
    try:
        fields = read_fields(when)
    except Unclear:
        fields = Fields()
    is_timed = fields.clocks or fields.later_seconds
    event = _at_a_time(fields, now, zone, over_by) if is_timed else _on_a_day(when, fields, now, zone, over_by)
    return event if event and now < event.over <= now + _FURTHEST else None


def as_the_sentence_has_it(event: Event, when: str, words: str, sentence: str, now: datetime, zone: ZoneInfo) -> Event:
    """`event` was read from `when`, which may be half of its time, or another thing's. The later reading wins."""
    for time in _times_beside(words, sentence):
        if all(part in respell(when).text for part in respell(time).text.split()):
            break
        if other := read_event(time, now, zone):
            return max(event, other, key=lambda it: it.over)
    return event


def _times_beside(words: str, sentence: str) -> list[str]:
    """The times that a sentence may give for `words`: all of its times as one, and then the nearest alone."""
    spelling = respell(sentence)
    text, words = spelling.text, respell(words).text
    runs = (list(run) for is_time, run in groupby(tokenize(text), lambda token: token.role is not None) if is_time)
    stated = ([token for token in run if not token.is_glue] for run in runs)
    spans = [(tokens[0].start, tokens[-1].end) for tokens in stated if tokens]
    spans = [span for span in spans if not _RUNS_ON.match(text, span[1])]
    if not spans or (first := text.find(words)) < 0:
        return []

    def distance(span: tuple[int, int]) -> tuple[int, int]:
        between = text[span[1] : first] or text[first + len(words) : span[0]]
        return len(_CLAUSE_BREAK.findall(between)), len(between)

    return [" ".join(spelling.quote(*span) for span in spans), spelling.quote(*min(spans, key=distance))]


def _at_a_time(fields: Fields, now: datetime, zone: ZoneInfo, over_by: int) -> Event | None:
    # "At 7" may be either half of the day. Taking the later one, the question is never too early.
    if any(is_either_half(clock, fields) and clock.hour <= _LATEST_IN_DOUBT for clock in fields.clocks):
        fields = fields.but(part="pm")
    try:
        when = resolve(fields, now, zone)
    except Unclear:
        return None
    guessed = moment_of(when.first.astimezone(zone).date(), over_by * 60, zone) if over_by else when.first + _USUAL
    return None if when.rule else Event(max(when.first + _SHORTEST, guessed), when.first)


def _on_a_day(when: str, fields: Fields, now: datetime, zone: ZoneInfo, over_by: int) -> Event | None:
    today = now.astimezone(zone).date()
    if (is_a_wait(fields) and fields.later_days) or fields.said == {"part"}:
        last = today + timedelta(fields.later_days or 0)
    elif days := read_days(when, now, zone):
        last = days[1]
    else:
        return None
    usual = _END_OF_A_PART.get(fields.part)
    hour = max(usual, over_by) if usual else max(_EARLIEST_END, over_by or _USUAL_END)
    return Event(moment_of(last, hour * 60, zone))
