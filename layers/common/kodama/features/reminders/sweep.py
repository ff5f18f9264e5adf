"""Making the schedules match the table."""

from collections.abc import Iterable
from dataclasses import dataclass

from kodama.app import App
from kodama.aws.scheduler import OVERDUE_AFTER, parts_of
from kodama.schedules import reminder_store as store
from kodama.schedules.reminder_store import KIND, firing_of, firings_of


@dataclass
class Repairs:
    scheduled: int = 0
    queued: int = 0
    deleted: int = 0


def sweep(app: App, restored: Iterable[str] = ()) -> Repairs:
    """`restored` names scopes whose reminders may be missing from the roster."""
    for reminder in store.kept_in(app, restored):
        store.enlist(app, reminder)
    scheduler, repairs, now = app.scheduler, Repairs(), app.now()
    # Listed before the table is read: a reminder is stored before its schedule, so a new one never looks orphaned.
    unclaimed = {name for name in scheduler.names() if parts_of(name)[1] == KIND}
    reminders, dangling = store.everything(app)
    for reminder in reminders:
        if reminder.is_spent(now):
            store.remove(app, reminder)
        for firing in firings_of(reminder):
            if firing.at < now - OVERDUE_AFTER:
                app.queue.send(firing.task)
                repairs.queued += 1
            elif firing.name not in unclaimed:
                scheduler.put(*firing)
                repairs.scheduled += 1
            else:
                unclaimed.remove(firing.name)
        # One that is being delivered just now has made its next schedule already.
        if reminder.due and reminder.due <= now and (following := reminder.following(now)):
            unclaimed.discard(firing_of(reminder, following).name)
    for name in unclaimed:
        scheduler.delete(name)
    for entry in dangling:
        store.unlist(app, entry.scope, entry.id)
    repairs.deleted = len(unclaimed)
    return repairs
