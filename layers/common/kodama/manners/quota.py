"""A platform's monthly allowance of pushes. Reminders have first call on it."""

from datetime import datetime, timedelta
from itertools import takewhile
from zoneinfo import ZoneInfo

from kodama.actions import Context
from kodama.aws.keys import Shelf
from kodama.messages.channel import ChannelDown, Quota
from kodama.records import Record
from kodama.schedules import reminder_store as reminders
from kodama.schedules.reminder import Reminder
from kodama.when.recurrence import occurrences

_SPARE = 0.1
"""The share that is kept for reminders which nobody has set yet."""
_NOTICE = 0.1
"""The warning comes this share of the allowance before the reserve is reached."""


class _Warned(Record):
    event: str


def forecast(ctx: Context, times_a_month: int) -> str:
    """A line for a repeating message's confirmation. Empty where there is no quota."""
    if not (quota := _known_quota(ctx)):
        return ""
    uses = times_a_month * quota.cost
    key = "manners.forecast_too_many" if uses > quota.limit else "manners.forecast"
    return ctx.say(key, uses=uses, limit=quota.limit, left=_left(quota))


def warning(ctx: Context) -> str:
    """A line for when the quota is running low, given to each person or room once a month. Otherwise empty."""
    table, mine = ctx.app.table, _Warned(event=ctx.request)
    if not (quota := _known_quota(ctx)):
        return ""
    ends = _end_of_month(ctx)
    key = Shelf.LIMIT.key(ctx.scope, "quota-warning", f"{ends:%Y-%m}")
    if table.get(key, _Warned) not in (None, mine) or _left(quota) > _reserve(ctx, quota) + _NOTICE * quota.limit:
        return ""
    table.put(key, mine, expires=ends)
    return ctx.say("manners.quota_low" if _left(quota) else "manners.quota_spent", left=_left(quota), limit=quota.limit)


def standing(ctx: Context) -> str:
    if not (quota := _known_quota(ctx)):
        return ""
    reserve = min(_left(quota), _reserve(ctx, quota))
    return ctx.say("manners.quota_standing", left=_left(quota), limit=quota.limit, reserve=reserve)


def is_down_to_the_reserve(ctx: Context) -> bool:
    """Also true while the quota can't be read, since a push might then take a reminder's place."""
    try:
        quota = ctx.app.channel(ctx.address).quota(ctx.address)
    except ChannelDown:
        return True
    return quota is not None and _left(quota) - quota.cost < _reserve(ctx, quota)


def _known_quota(ctx: Context) -> Quota | None:
    try:
        return ctx.app.channel(ctx.address).quota(ctx.address)
    except ChannelDown:
        return None


def _left(quota: Quota) -> int:
    return max(0, quota.limit - quota.used)


def _reserve(ctx: Context, quota: Quota) -> int:
    """What everyone's reminders on this platform will use by the end of the month, and some to spare."""
    ends = _end_of_month(ctx)
    here = [one for one in reminders.everything(ctx.app)[0] if one.place.channel == ctx.address.channel]
    booked = sum(times * _cost(ctx, one) for one in here if (times := _times_before(one, ends)))
    return booked + round(_SPARE * quota.limit)


def _times_before(reminder: Reminder, end: datetime) -> int:
    later = occurrences(reminder.rule, reminder.zone, reminder.due) if reminder.rule and reminder.due else ()
    coming = (*filter(None, (reminder.due, reminder.snoozed)), *takewhile(lambda moment: moment < end, later))
    return sum(moment < end for moment in coming)


def _cost(ctx: Context, reminder: Reminder) -> int:
    try:
        quota = None if reminder.place.private else ctx.app.channel(reminder.place).quota(reminder.place)
    except ChannelDown:
        quota = None
    return quota.cost if quota else 1


def _end_of_month(ctx: Context) -> datetime:
    # The quota belongs to the whole stack, so its month is the stack's and not the person's.
    now = ctx.app.now().astimezone(ZoneInfo(ctx.app.settings.timezone))
    return (now.replace(day=1, hour=0, minute=0, second=0, microsecond=0) + timedelta(days=32)).replace(day=1)
