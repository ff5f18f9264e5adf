"""Reminders in the table, and their schedules. The sweep repairs any schedule that differs from the table."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from typing import NamedTuple

from kodama.app import App
from kodama.aws.keys import Key, Roster, Shelf
from kodama.aws.scheduler import SchedulerDown, schedule_name
from kodama.ids import digest
from kodama.messages.incoming import Incoming, Kind
from kodama.people.model import Person
from kodama.records import Record
from kodama.schedules import stopped
from kodama.schedules.reminder import Reminder

# Reminder ids start with this, which tells them from the drafts on the same shelf.
_PREFIX = "r"
KIND = "r"  # The letter for reminders in a schedule's name.


class Listing(Record):
    scope: str
    id: str


class Firing(NamedTuple):
    name: str
    at: datetime
    task: Incoming


def new_id(conversation: str, event: str) -> str:
    return _PREFIX + digest(conversation, event, length=10)


def is_reminder(key: Key) -> bool:
    return key.name.startswith(_PREFIX)


def get(app: App, scope: str, reminder: str) -> Reminder | None:
    return app.table.get(_key(scope, reminder), Reminder)


def kept_in(app: App, scopes: Iterable[str]) -> list[Reminder]:
    """Includes finished reminders that can still be snoozed."""
    return [found for scope in scopes for found in app.table.query(Shelf.REMINDER.of(scope), Reminder, prefix=_PREFIX)]


def set_by(app: App, person: Person) -> list[Reminder]:
    """Everything that they set, in private and in rooms."""
    return [found for found in kept_in(app, (*person.scopes, *person.rooms)) if found.person in person.scopes]


def everything(app: App) -> tuple[list[Reminder], list[Listing]]:
    """Every reminder on the roster, and the roster's entries that have none."""
    listed = {_key(entry.scope, entry.id): entry for entry in app.table.query(Roster.REMINDERS.partition, Listing)}
    found = app.table.get_many(listed, Reminder)
    stored = found.keys() | app.table.get_many(listed.keys() - found.keys(), Record)  # Some may be of a newer format.
    return list(found.values()), [entry for key, entry in listed.items() if key not in stored]


def free_number(reminders: Iterable[Reminder]) -> int:
    taken = {reminder.number for reminder in reminders if reminder.next}
    return next(number for number in count(1) if number not in taken)


def add(app: App, reminder: Reminder) -> None:
    """Returns only once its schedule exists. Raises SchedulerDown."""
    scope = reminder.place.scope
    app.table.create(_key(scope, reminder.id), reminder)
    stopped.clear_mark(app, _key(scope, reminder.id))
    enlist(app, reminder)
    arm(app, reminder)


def enlist(app: App, reminder: Reminder) -> None:
    scope = reminder.place.scope
    app.table.put(Roster.REMINDERS.key(scope, reminder.id), Listing(scope=scope, id=reminder.id))


def change(app: App, reminder: Reminder, to: Callable[[Reminder], Reminder]) -> Reminder | None:
    """None if it is gone. Raises SchedulerDown, after the change is stored."""
    changed = app.table.update(_key(reminder.place.scope, reminder.id), Reminder, lambda stored: stored and to(stored))
    if changed:
        arm(app, changed)
    with suppress(SchedulerDown):
        _disarm(app, reminder, changed)
    return changed


def remove(app: App, reminder: Reminder) -> None:
    stopped.stop(app, _key(reminder.place.scope, reminder.id))
    unlist(app, reminder.place.scope, reminder.id)
    # A leftover schedule is harmless: it finds no reminder and sends nothing.
    with suppress(SchedulerDown):
        _disarm(app, reminder, None)


def unlist(app: App, scope: str, reminder: str) -> None:
    app.table.delete(Roster.REMINDERS.key(scope, reminder))


def unlist_missing(app: App, listed: Sequence[Listing]) -> None:
    """Take off the roster the entries that have no reminder, in any format."""
    stored = app.table.get_many((_key(entry.scope, entry.id) for entry in listed), Record)
    for entry in listed:
        if _key(entry.scope, entry.id) not in stored:
            unlist(app, entry.scope, entry.id)


def move_to_zone(app: App, person: Person) -> list[Reminder]:
    """Have their reminders follow `person.timezone`, and return the repeating ones."""
    now, repeating = app.now(), []
    for reminder in set_by(app, person):
        with suppress(SchedulerDown):
            change(app, reminder, lambda stored: stored.moved_to(person.zone, now))
        if reminder.rule and reminder.due:
            repeating.append(reminder)
    return repeating


def firing_of(reminder: Reminder, at: datetime, *, snooze: bool = False) -> Firing:
    """A firing holds only ids. The words are read when it fires, so a cancelled reminder sends nothing."""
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


def _disarm(app: App, before: Reminder | None, after: Reminder | None) -> None:
    wanted = {firing.name for firing in firings_of(after)}
    for firing in firings_of(before):
        if firing.name not in wanted:
            app.scheduler.delete(firing.name)


def _key(scope: str, reminder: str) -> Key:
    return Shelf.REMINDER.key(scope, reminder)
