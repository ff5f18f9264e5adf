"""Quiet hours, muting, the daily cap and backing off."""

from collections.abc import Sequence
from datetime import datetime, tzinfo

from kodama.records import Record
from kodama.when.recurrence import DAY_MINUTES, minute_of

HIGHEST_CAP = 10
# The days to leave between messages, by how many days' messages have gone unanswered.
_DAYS_BETWEEN = (0, 0, 0, 2, 4, 7, 14, 28)
SLOTS_KEPT = HIGHEST_CAP * len(_DAYS_BETWEEN)


class Manners(Record):
    quiet_from: int = 23 * 60
    quiet_until: int = 7 * 60
    """Minutes from midnight. When the two are equal there are no quiet hours."""
    muted_until: datetime | None = None
    daily_cap: int = 3

    @property
    def has_quiet_hours(self) -> bool:
        return self.quiet_from != self.quiet_until

    def is_quiet_at(self, minute: int) -> bool:
        return (minute - self.quiet_from) % DAY_MINUTES < (self.quiet_until - self.quiet_from) % DAY_MINUTES

    def is_muted(self, now: datetime) -> bool:
        return self.muted_until is not None and now < self.muted_until

    def asks_for_silence(self, now: datetime, zone: tzinfo) -> bool:
        return self.is_muted(now) or self.is_quiet_at(minute_of(now.astimezone(zone).time()))


class Slot(Record):
    """One unasked message."""

    event: str
    time: datetime
    conversation: str


def is_capped(slots: Sequence[Slot], cap: int, now: datetime, zone: tzinfo) -> bool:
    today = now.astimezone(zone).date()
    return sum(slot.time.astimezone(zone).date() == today for slot in slots) >= cap


def is_backing_off(slots: Sequence[Slot], heard_at: datetime | None, now: datetime, zone: tzinfo) -> bool:
    unanswered = {slot.time.astimezone(zone).date() for slot in slots if heard_at is None or slot.time > heard_at}
    if not unanswered:
        return False
    days_between = _DAYS_BETWEEN[min(len(unanswered), len(_DAYS_BETWEEN) - 1)]
    return (now.astimezone(zone).date() - max(unanswered)).days < days_between
