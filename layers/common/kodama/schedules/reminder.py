"""A reminder, and how its next occurrence is chosen."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from kodama.messages.incoming import Place
from kodama.records import Derived
from kodama.sources import quoting
from kodama.when.recurrence import Rule, day_of, next_after

LONGEST_WORDS = 5000
SNOOZABLE_FOR = timedelta(days=3)
"""How long a finished reminder is kept, so that its buttons still work."""


class Reminder(Derived):
    """Its sources are the messages that hold its words, so forgetting or unsending one cancels it."""

    id: str
    number: int
    """What people call it in a list. A number is used again later, so buttons carry the id."""
    place: Place
    person: str
    account: str
    words: str
    """Exactly as they were written."""
    written: datetime
    letter: bool = False
    timezone: str
    rule: Rule | None = None
    due: datetime | None
    """The next occurrence that has not been delivered."""
    snoozed: datetime | None = None
    skipped: tuple[date, ...] = ()
    """Days to come on which a repeat is left out."""
    delivered: datetime | None = None
    event: str = ""
    """The last event that skipped an occurrence, so that doing it again skips no more."""

    @property
    def cited(self) -> Derived:
        return quoting(self.sources, journal=self.journal)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def next(self) -> datetime | None:
        return min(filter(None, (self.due, self.snoozed)), default=None)

    def following(self, moment: datetime) -> datetime | None:
        found = next_after(self.rule, self.zone, moment) if self.rule else None
        while self.rule and found and self.skipped and day_of(self.rule, found, self.zone) in self.skipped:
            found = next_after(self.rule, self.zone, found)
        return found

    def first_between(self, first: date, last: date) -> datetime | None:
        """The first time that it comes on any of those days."""
        start = datetime.combine(first, time(), self.zone)
        due = self.due if self.due is None or self.due >= start else self.following(start - timedelta(seconds=1))
        within = (it for it in (due, self.snoozed) if it and first <= it.astimezone(self.zone).date() <= last)
        return min(within, default=None)

    def awaits(self, moment: datetime) -> bool:
        """Whether a firing is still wanted: the one that is due, or a later occurrence if that one was lost."""
        if self.due is None:
            return False
        return moment == self.due or (moment > self.due and self.following(moment - timedelta(seconds=1)) == moment)

    def after_delivery(self, moment: datetime, now: datetime) -> "Reminder":
        """Skip any occurrences that were missed, so that a late reminder comes only once."""
        if self.due is None or self.due > moment:
            return self
        return self.but(due=self.following(max(moment, now)), delivered=now)

    def moved_to(self, zone: ZoneInfo, now: datetime) -> "Reminder":
        """A repeating reminder keeps its time of day, and a one-off its moment."""
        moved = self.but(timezone=zone.key)
        if self.rule is None or self.due is None or self.due <= now or zone.key == self.timezone:
            return moved
        after = now
        if self.due != self.following(now):
            # An occurrence that was skipped stays skipped.
            after = max(now, self.due.astimezone(self.zone).replace(tzinfo=zone).astimezone(UTC) - timedelta(hours=1))
        # A last occurrence that has already passed in the new zone still comes, when it would have.
        return moved.but(due=moved.following(after) or self.due)

    def is_spent(self, now: datetime) -> bool:
        return self.next is None and (self.delivered or self.written) + SNOOZABLE_FOR < now
