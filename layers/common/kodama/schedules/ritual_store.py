"""Rituals in the table, and the one schedule that each has: for its next occurrence."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime

from kodama.app import App
from kodama.aws.keys import Key, Roster, Shelf
from kodama.aws.scheduler import OVERDUE_AFTER, SchedulerDown, schedule_name, schedule_prefix
from kodama.messages import incoming
from kodama.messages.incoming import Incoming
from kodama.people.directory import Listing
from kodama.people.model import Person
from kodama.pieces.sweeps import Sweep, on_roster
from kodama.schedules import stopped
from kodama.schedules.ritual import PERIODS, REVIEWS, Kind, Ritual

KIND = "w"  # The letter for rituals in a schedule's name.


def get_ritual(app: App, scope: str, kind: str) -> Ritual | None:
    return app.table.get(Shelf.RITUAL.key(scope, kind), Ritual)


def rituals_in(app: App, scopes: Iterable[str]) -> list[Ritual]:
    keys = [Shelf.RITUAL.key(scope, kind) for scope in scopes for kind in PERIODS]
    found = app.table.get_many(keys, Ritual)
    return [found[key] for key in keys if key in found]


def turn_on(app: App, person: Person, ritual: Ritual) -> None:
    """Replace any ritual of the same kind, on linked accounts too, so that none is sent twice."""
    replaced = [other for other in rituals_in(app, person.scopes) if other.kind == ritual.kind]
    _enlist(app, person.id)
    app.table.put(_key(ritual), ritual.but(shown=replaced[0].shown if replaced else ()))
    stopped.clear_mark(app, _key(ritual))
    for other in replaced:
        if _key(other) != _key(ritual):
            stopped.stop(app, _key(other))
        _disarm(app, other, unless=ritual)
    arm(app, ritual)


def turn_off(app: App, person: Person, kinds: Iterable[Kind]) -> None:
    unwanted = set(kinds)
    for ritual in rituals_in(app, person.scopes):
        if ritual.kind in unwanted:
            stopped.stop(app, _key(ritual))
            _disarm(app, ritual)


def change_ritual(app: App, scope: str, kind: str, change: Callable[[Ritual], Ritual]) -> Ritual | None:
    return app.table.update(Shelf.RITUAL.key(scope, kind), Ritual, lambda stored: stored and change(stored))


def arm(app: App, ritual: Ritual) -> None:
    """Create the ritual's schedule. If Scheduler is down, the sweep creates it later."""
    with suppress(SchedulerDown):
        app.scheduler.put(_name(ritual), ritual.due, task_of(ritual))


def task_of(ritual: Ritual) -> Incoming:
    due, lane = ritual.due.astimezone(UTC), "review" if ritual.kind in REVIEWS else ""
    arguments = {"kind": ritual.kind}
    return Incoming(_name(ritual), incoming.Kind.TASK, ritual.place, due, task="ritual", arguments=arguments, lane=lane)


def reschedule(app: App, person: Person) -> None:
    """Keep each ritual at its time of day, in the person's zone."""
    for ritual in rituals_in(app, person.scopes):
        if (moved := _moved(app, ritual, person)) and moved != ritual:
            arm(app, moved)
            _disarm(app, ritual, unless=moved)


def restore(app: App, scopes: Iterable[str]) -> None:
    """For rituals that were written straight to the table, and so have no schedule and aren't on the roster."""
    for scope in scopes:
        _enlist(app, scope)
        repair(app, scope)


def repair(app: App, scope: str) -> None:
    """Make a scope's schedules match the table."""
    scheduler, now = app.scheduler, app.now()
    # Listed before the table is read: a ritual is stored before its schedule, so a new one never looks orphaned.
    existing = set(scheduler.names(schedule_prefix(scope, KIND)))
    wanted: set[str] = set()
    for ritual in _current_rituals(app, scope):
        wanted |= _names_in_use(ritual, now)
        if ritual.due < now - OVERDUE_AFTER:
            app.queue.send(task_of(ritual))
        elif _name(ritual) not in existing:
            scheduler.put(_name(ritual), ritual.due, task_of(ritual))
    for name in sorted(existing - wanted):
        scheduler.delete(name)


sweep_rituals = Sweep(
    on_roster(Roster.RITUALS, Listing), lambda run, listed: repair(run.app, listed[0].id), page=100, at_once=2
)


def _current_rituals(app: App, scope: str) -> list[Ritual]:
    key = Shelf.PERSON.key(scope)
    person, rituals = app.table.get_many([key], Person).get(key), rituals_in(app, [scope])
    if not rituals:
        app.table.delete(Roster.RITUALS.key(scope))
        if any(app.table.items(Shelf.RITUAL.of(scope))):  # Turned on this very moment, or of a newer format.
            _enlist(app, scope)
    return list(filter(None, (_moved(app, ritual, person) for ritual in rituals))) if person else rituals


def _moved(app: App, ritual: Ritual, person: Person) -> Ritual | None:
    if ritual.timezone == person.timezone:
        return ritual
    return change_ritual(app, ritual.place.scope, ritual.kind, lambda it: it.moved_to(person.timezone, app.now()))


def _names_in_use(ritual: Ritual, now: datetime) -> set[str]:
    """Its schedule names. A ritual that is being delivered has already made its next schedule."""
    coming = (ritual.following(now), ritual.second_chance(now)) if ritual.due <= now else ()
    return {_name(ritual.but(due=due)) for due in (ritual.due, *coming)}


def _enlist(app: App, scope: str) -> None:
    app.table.put(Roster.RITUALS.key(scope), Listing(id=scope))


def _disarm(app: App, ritual: Ritual, unless: Ritual | None = None) -> None:
    if unless is None or _name(unless) != _name(ritual):
        with suppress(SchedulerDown):
            app.scheduler.delete(_name(ritual))


def _key(ritual: Ritual) -> Key:
    return Shelf.RITUAL.key(ritual.place.scope, ritual.kind)


def _name(ritual: Ritual) -> str:
    return schedule_name(ritual.place.scope, KIND, ritual.kind, ritual.due)
