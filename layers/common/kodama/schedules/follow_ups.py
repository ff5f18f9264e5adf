"""Things that a person said were coming up, kept so that a character can ask how they went."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta, tzinfo

from kodama.app import App
from kodama.aws.keys import Shelf
from kodama.aws.scheduler import SchedulerDown, schedule_name
from kodama.aws.table import Guard
from kodama.messages.incoming import Incoming, Kind, Place
from kodama.records import Derived, Record

MOST_OPEN = 8
LAPSES_AFTER = timedelta(days=7)
_LETTER = "f"


class FollowUp(Derived):
    id: str
    character: str
    """Who was told."""
    words: str
    """The person's own."""
    time: datetime
    """When they said so."""
    starts: datetime | None = None
    over: datetime
    put_off: tuple[datetime, ...] = ()
    """The end of each wait that a character chose, because the moment was wrong."""

    @property
    def due(self) -> datetime:
        return max((self.over, *self.put_off))

    def day(self, zone: tzinfo) -> date:
        """A late night is over in the small hours of the next."""
        return (self.starts or self.over - timedelta(hours=7)).astimezone(zone).date()

    def has_begun(self, now: datetime) -> bool:
        return now >= (self.starts or self.over)


class Book(Record):
    """One item for a scope, so that a reply reads them all in one request."""

    open: tuple[FollowUp, ...] = ()


def open_in(app: App, scopes: Iterable[str]) -> list[FollowUp]:
    """The soonest first."""
    books = app.table.get_many(map(Shelf.FOLLOW_UPS.key, scopes), Book).values()
    return _current((it for book in books for it in book.open), app.now())


def add(app: App, scope: str, new: Sequence[FollowUp], unchanged: Guard | None) -> None:
    ids = {it.id for it in new}
    _change(app, scope, lambda kept: [*(it for it in kept if it.id not in ids), *new], unchanged)


def close(app: App, scopes: Iterable[str], ids: Collection[str]) -> None:
    for scope in scopes:
        _change(app, scope, lambda kept: [it for it in kept if it.id not in ids])


def put_off(app: App, scopes: Iterable[str], follow_up: str, until: datetime) -> None:
    def later(it: FollowUp) -> FollowUp:
        return it.but(put_off=tuple(sorted({*it.put_off, until}))) if it.id == follow_up else it

    for scope in scopes:
        _change(app, scope, lambda kept: map(later, kept))


def arm(app: App, place: Place, follow_up: str, at: datetime) -> None:
    """Have the character write first. If the schedule is lost, it asks in the next conversation instead."""
    name = schedule_name(place.scope, _LETTER, follow_up, at)
    with suppress(SchedulerDown):
        app.scheduler.put(name, at, Incoming(name, Kind.TASK, place, at, task="follow_up", arguments={"id": follow_up}))


def _change(
    app: App, scope: str, change: Callable[[Sequence[FollowUp]], Iterable[FollowUp]], unchanged: Guard | None = None
) -> None:
    def changed(book: Book | None) -> Book | None:
        kept = _current(change(book.open if book else ()), app.now())[:MOST_OPEN]
        return (book or Book()).but(open=tuple(kept)) if book or kept else None

    app.table.update(Shelf.FOLLOW_UPS.key(scope), Book, changed, guard=unchanged)


def _current(follow_ups: Iterable[FollowUp], now: datetime) -> list[FollowUp]:
    return sorted((it for it in follow_ups if now < it.over + LAPSES_AFTER), key=lambda it: it.over)
