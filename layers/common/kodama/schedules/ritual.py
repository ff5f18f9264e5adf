"""A ritual that someone has turned on, and how its next occurrence is chosen."""

from datetime import datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from kodama.messages.incoming import Place
from kodama.records import Record
from kodama.when.recurrence import Period, Rule, next_after

Kind = Literal["question", "memory", "weekly", "monthly", "morning"]
PERIODS: dict[Kind, Period] = {
    "morning": "day",
    "question": "day",
    "memory": "day",
    "weekly": "week",
    "monthly": "month",
}
REVIEWS: tuple[Kind, ...] = ("weekly", "monthly")

_REMEMBERED = 60
_DAILY_KEEPS = timedelta(hours=12)
_REVIEW_KEEPS = timedelta(days=3, hours=2)


class Ritual(Record):
    kind: Kind
    place: Place
    rule: Rule
    timezone: str
    due: datetime
    shown: tuple[str, ...] = ()
    """The ids of the latest questions or memories, oldest first, so that they don't come round again soon."""

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def following(self, moment: datetime) -> datetime:
        return first_after(self.rule, self.zone, moment)

    def awaits(self, moment: datetime) -> bool:
        """Whether a firing is still wanted: the one that is due, or a later occurrence if that one was lost."""
        return moment == self.due or (moment > self.due and self.following(moment - timedelta(seconds=1)) == moment)

    def is_stale(self, moment: datetime, now: datetime) -> bool:
        return self.kind not in REVIEWS and now - moment > _DAILY_KEEPS

    def second_chance(self, now: datetime) -> datetime:
        """When to try next. A review that was held back is retried at its time of day for three days."""
        again = first_after(Rule(every="day", start=self.rule.start, minutes=self.rule.minutes), self.zone, now)
        owed = self.kind in REVIEWS and self.following(again - _REVIEW_KEEPS) <= again
        return again if owed else self.following(now)

    def moved_to(self, timezone: str, now: datetime) -> "Ritual":
        if timezone == self.timezone:
            return self
        return self.but(timezone=timezone, due=first_after(self.rule, ZoneInfo(timezone), now))

    def having_shown(self, subject: str) -> "Ritual":
        others = [earlier for earlier in self.shown if earlier != subject]
        return self.but(shown=(*others, subject)[-_REMEMBERED:]) if subject else self


def first_after(rule: Rule, zone: ZoneInfo, moment: datetime) -> datetime:
    if (found := next_after(rule, zone, moment)) is None:
        raise ValueError("a ritual's rule must never end")
    return found
