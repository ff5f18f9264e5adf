"""Which scopes have an index that needs attention. One mark stands for all of a scope's writes in one hour."""

from datetime import UTC, datetime, timedelta

from kodama.app import App
from kodama.aws.keys import Key, Roster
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
    this_hour = _hour_of(app.now())
    wanted = Mark(scope=scope, hour=_hour_of(not_before) + HOUR if not_before else this_hour)
    written = app.shared(_Written)
    if written.hour != this_hour:
        written.hour, written.keys = this_hour, set()
    if wanted.key not in written.keys:
        app.table.put(wanted.key, wanted)
        written.keys.add(wanted.key)


def clear(app: App, done: list[Mark], *, began: datetime) -> None:
    """Keep marks whose hour is not over, since a container writes each mark only once."""
    app.table.delete_many(one.key for one in done if one.hour + HOUR <= began)


def _hour_of(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(minute=0, second=0, microsecond=0)
