"""Which scopes have an index that needs attention. One mark stands for all of a scope's writes in one hour."""

from datetime import UTC, datetime, timedelta

from kodama.app import App
from kodama.aws.keys import Key, Roster
from kodama.aws.transaction import Transaction
from kodama.records import Record

HOUR = timedelta(hours=1)


class Mark(Record):
    scope: str
    hour: datetime

    @property
    def key(self) -> Key:
        return Roster.INDEXES_DUE.key(self.scope, f"{self.hour:%Y%m%d%H}")


class _Written:
    """The marks that this container has made in the current hour."""

    def __init__(self, app: App) -> None:
        self.hour = app.now()
        self.keys: set[Key] = set()


def mark(app: App, scope: str, *, not_before: datetime | None = None) -> None:
    wanted = Mark(scope=scope, hour=_hour_of(not_before) + HOUR if not_before else _hour_of(app.now()))
    if wanted.key not in (written := _written_this_hour(app)):
        app.table.put(wanted.key, wanted)
        written.add(wanted.key)


def mark_within(app: App, transaction: Transaction, scope: str) -> None:
    wanted = Mark(scope=scope, hour=_hour_of(app.now()))
    if wanted.key not in (written := _written_this_hour(app)):
        transaction.put(wanted.key, wanted)
        transaction.when_written(lambda: written.add(wanted.key))


def clear(app: App, done: list[Mark], *, began: datetime) -> None:
    """Keep marks whose hour is not over, since a container writes each mark only once."""
    app.table.delete_many(one.key for one in done if one.hour + HOUR <= began)


def _written_this_hour(app: App) -> set[Key]:
    written, this_hour = app.shared(_Written), _hour_of(app.now())
    if written.hour != this_hour:
        written.hour, written.keys = this_hour, set()
    return written.keys


def _hour_of(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(minute=0, second=0, microsecond=0)
