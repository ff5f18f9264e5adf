"""On this day: an entry from the same date, or a principle that the person once stated. No model is needed."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from dateutil.relativedelta import relativedelta

from kodama.actions.context import Context
from kodama.chat.context import ChatContext
from kodama.features.rituals.entries import Journal, most_telling
from kodama.features.rituals.message import Draft
from kodama.features.rituals.writing import dated_quote
from kodama.memory.model import Memory
from kodama.when.recurrence import DAY_MINUTES, moment_of

_YEARS_BACK = 60
_MONTHS_BACK = (6, 1)
_SETTLED_AFTER = timedelta(days=14)
_QUOTE_CHARS = 500


def on_this_day(ctx: ChatContext, shown: Sequence[str]) -> Draft | None:
    journal = Journal(ctx)
    if anniversaries := _same_date(ctx, journal, range(12, 12 * _YEARS_BACK, 12)):
        months, memory = ctx.app.host.random.choice(anniversaries)
        return _quoting(ctx, memory, "a_year_ago" if months == 12 else "years_ago", count=months // 12)
    if principles := journal.principles(before=ctx.app.now() - _SETTLED_AFTER, besides=shown, limit=5):
        return _quoting(ctx, principles[0], "principle")
    for months, memory in _same_date(ctx, journal, _MONTHS_BACK):
        if memory.id not in shown:
            return _quoting(ctx, memory, "a_month_ago" if months == 1 else "half_a_year_ago")
    return None


def _same_date(ctx: Context, journal: Journal, months_back: Iterable[int]) -> list[tuple[int, Memory]]:
    zone = ctx.zone
    today, found = ctx.app.now().astimezone(zone).date(), list[tuple[int, Memory]]()
    for months in months_back:
        day = today - relativedelta(months=months)
        if day.day == today.day:
            entries = journal.between(moment_of(day, 0, zone), moment_of(day, DAY_MINUTES, zone))
            # The anniversary of a very bad day is nothing to spring on someone.
            found += [] if entries.worrying else [(months, entry) for entry in most_telling(entries.quotable, 1)]
    return found


def _quoting(ctx: Context, memory: Memory, key: str, **values: object) -> Draft:
    text = ctx.say(f"rituals.{key}", quote=dated_quote(ctx, memory, _QUOTE_CHARS), **values)
    return Draft(text, sources=(memory.id,), quoted=(memory.id,), subject=memory.id)
