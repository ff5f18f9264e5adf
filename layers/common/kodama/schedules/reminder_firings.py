"""The schedules that fire a reminder: one for its next occurrence, and one more while it is snoozed."""

from datetime import UTC, datetime
from typing import NamedTuple

from kodama.app import App
from kodama.aws.scheduler import schedule_name
from kodama.messages.incoming import Incoming, Kind
from kodama.schedules.reminder import Reminder

KIND = "r"


class Firing(NamedTuple):
    name: str
    at: datetime
    task: Incoming


def firing_of(reminder: Reminder, at: datetime, *, snooze: bool = False) -> Firing:
    """It holds ids alone. The words are read when it fires, which is how a cancelled one stays silent."""
    at = at.astimezone(UTC)
    name = schedule_name(reminder.place.scope, KIND, f"{reminder.id}.z" if snooze else reminder.id, at)
    arguments = {"id": reminder.id, **({"snooze": "yes"} if snooze else {})}
    task = Incoming(name, Kind.TASK, reminder.place, at, reminder.account, task="reminder", arguments=arguments)
    return Firing(name, at, task)


def firings_of(reminder: Reminder | None) -> list[Firing]:
    if reminder is None:
        return []
    moments = (reminder.due, False), (reminder.snoozed, True)
    return [firing_of(reminder, at, snooze=snooze) for at, snooze in moments if at]


def arm(app: App, reminder: Reminder) -> None:
    for firing in firings_of(reminder):
        app.scheduler.put(*firing)


def disarm(app: App, before: Reminder | None, after: Reminder | None) -> None:
    wanted = {firing.name for firing in firings_of(after)}
    for firing in firings_of(before):
        if firing.name not in wanted:
            app.scheduler.delete(firing.name)
