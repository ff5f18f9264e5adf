"""Making the schedules match the table, one scope at a time."""

from collections.abc import Iterable
from dataclasses import dataclass

from kodama.app import App
from kodama.aws.keys import Roster
from kodama.aws.scheduler import OVERDUE_AFTER, schedule_prefix
from kodama.pieces.sweeps import Sweep, on_roster
from kodama.pieces.worker import Run
from kodama.schedules import reminder_store as store
from kodama.schedules.reminder_store import KIND, Listing, firing_of, firings_of


@dataclass
class Repairs:
    scheduled: int = 0
    queued: int = 0
    deleted: int = 0


def restore(app: App, scopes: Iterable[str]) -> None:
    """For reminders that were written straight to the table, and so have no schedule and aren't on the roster."""
    for scope in scopes:
        for reminder in store.kept_in(app, [scope]):
            store.enlist(app, reminder)
        repair(app, scope)


def repair(app: App, scope: str) -> Repairs:
    scheduler, repairs, now = app.scheduler, Repairs(), app.now()
    # Listed before the table is read: a reminder is stored before its schedule, so a new one never looks orphaned.
    unclaimed = set(scheduler.names(schedule_prefix(scope, KIND)))
    for reminder in store.kept_in(app, [scope]):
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
    for name in sorted(unclaimed):
        scheduler.delete(name)
    repairs.deleted = len(unclaimed)
    return repairs


def _visit(run: Run, listed: list[Listing]) -> None:
    repair(run.app, listed[0].scope)
    store.unlist_missing(run.app, listed)


# Few at once, since each lists its schedules and Scheduler's rate limit is shared with the replies.
sweep_reminders = Sweep(on_roster(Roster.REMINDERS, Listing), _visit, page=200, at_once=2)
