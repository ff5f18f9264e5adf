"""A time expression, read whole or not at all."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from kodama.when.grammar.fields import Fields, Unclear
from kodama.when.grammar.once import after_wait, day_and_minutes, is_a_wait
from kodama.when.grammar.repeats import rule_meant
from kodama.when.grammar.spelling import respell
from kodama.when.grammar.tokens import assemble, tokenize
from kodama.when.recurrence import Rule, moment_of, next_after, occurrences

LONGEST_EXPRESSION = 300
_FURTHEST_YEARS = 100
_FOR_REPEATS = frozenset(("start", "until", "skip_holidays", "interval"))


@dataclass(frozen=True)
class When:
    first: datetime
    rule: Rule | None = None

    def coming(self, zone: ZoneInfo, count: int) -> list[datetime]:
        rest = islice(occurrences(self.rule, zone, self.first), count - 1) if self.rule else ()
        return [moment.astimezone(zone) for moment in (self.first, *rest)]


def read_fields(text: str) -> Fields:
    """Raises Unclear if any of the text is not part of the time."""
    if len(text) > LONGEST_EXPRESSION:
        raise Unclear("unclear")
    spelling = respell(text)
    tokens = tokenize(spelling.text)
    if unread := [token for token in tokens if token.role is None]:
        raise Unclear("unread", words=spelling.quote(unread[0].start, unread[-1].end).strip())
    return assemble(tokens, spelling.text)


def resolve(fields: Fields, now: datetime, zone: ZoneInfo) -> When:
    """The time that the fields mean for someone in that zone. Raises Unclear."""
    now = now.astimezone(zone).replace(microsecond=0)
    if not fields.said:
        raise Unclear("when")
    try:
        when = _repeating(fields, now, zone) if fields.repeats else _once(fields, now, zone)
    except (OverflowError, ValueError):
        raise Unclear("no_such_day") from None
    if when.first <= now.astimezone(UTC):
        raise Unclear("past")
    if when.first - now > timedelta(days=366 * _FURTHEST_YEARS):
        raise Unclear("too_far", years=_FURTHEST_YEARS)
    return when


def _repeating(fields: Fields, now: datetime, zone: ZoneInfo) -> When:
    rule = rule_meant(fields, now, zone)
    if (first := next_after(rule, zone, now)) is None:
        raise Unclear("never")
    return When(first, rule if next_after(rule, zone, first) else None)


def _once(fields: Fields, now: datetime, zone: ZoneInfo) -> When:
    for_repeats = _FOR_REPEATS - {"skip_holidays"} if fields.workdays_ahead else _FOR_REPEATS
    if fields.said & for_repeats or fields.count not in (None, 1):
        raise Unclear("how_often")
    if is_a_wait(fields):
        return When(after_wait(fields, now))
    day, minutes = day_and_minutes(fields, now, zone)
    several = Rule(every="day", start=day, until=day, minutes=minutes) if len(minutes) > 1 else None
    return When(moment_of(day, minutes[0], zone), several)
