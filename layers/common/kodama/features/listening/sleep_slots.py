"""Slots for sleeping inside the reply function, which is the only way to wait for less than Scheduler's minute.

A sleeping invocation is billed, takes one of the function's few places, and keeps its whole batch in flight. So
a slot is given only to a task that is alone in its batch, to two at a time, and within the day's budgets.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from math import ceil

from kodama.actions import Context
from kodama.aws.keys import STACK, Key, Shelf
from kodama.llm.usage import today
from kodama.records import Record

SLOTS = 2
CONVERSATION_SECONDS_A_DAY = 30 * 60
STACK_SECONDS_A_DAY = 60 * 60
_SECONDS = "seconds"
_COUNTED_FOR = timedelta(days=2)


@contextmanager
def reserve_sleep_slot(ctx: Context, seconds: int) -> Iterator[bool]:
    """The time is paid for first and what is left is given back, so a crash can't overrun a budget."""
    app, budgets = ctx.app, _budgets(ctx)
    slot = _take_a_slot(ctx) if ctx.attempt.alone and _can_afford(ctx, budgets, seconds) else None
    if slot is None:
        yield False
        return
    started = app.now()
    granted = _spend(ctx, budgets, seconds)
    try:
        yield granted
    finally:
        used = ceil((app.now() - started).total_seconds()) if granted else 0
        _spend(ctx, budgets, used - seconds)
        app.table.delete(slot)


def _budgets(ctx: Context) -> dict[Key, int]:
    day = today(ctx.app).isoformat()
    return {
        Shelf.LIMIT.key(ctx.scope, "waiting", day): CONVERSATION_SECONDS_A_DAY,
        Shelf.LIMIT.key(STACK, "waiting", day): STACK_SECONDS_A_DAY,
    }


def _can_afford(ctx: Context, budgets: dict[Key, int], seconds: int) -> bool:
    return all(ctx.app.table.counts(key).get(_SECONDS, 0) + seconds <= limit for key, limit in budgets.items())


def _spend(ctx: Context, budgets: dict[Key, int], seconds: int) -> bool:
    """Says whether the budgets still hold, since the other slot may have spent some too."""
    expires = ctx.app.now() + _COUNTED_FOR
    spent = {key: ctx.app.table.add(key, {_SECONDS: seconds}, expires=expires)[_SECONDS] for key in budgets}
    return all(spent[key] <= limit for key, limit in budgets.items())


def _take_a_slot(ctx: Context) -> Key | None:
    """It is free again when the function is stopped, whatever became of its holder."""
    slots = (Shelf.LIMIT.key(STACK, "waiting-seat", str(number)) for number in range(SLOTS))
    return next((slot for slot in slots if ctx.app.table.create(slot, Record(), expires=ctx.attempt.deadline)), None)
