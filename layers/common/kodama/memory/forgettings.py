"""Each scope's count of forgettings. Derived text is written only while it is unchanged, so what went can't return."""

from collections.abc import Iterable

from kodama.app import App
from kodama.aws.items import key_of
from kodama.aws.keys import Shelf
from kodama.aws.table import Guard
from kodama.records import Record

_KEYS_A_REQUEST = 100


def forgettings(app: App, scope: str) -> int:
    return app.table.counts(Shelf.FORGETTINGS.key(scope)).get("count", 0)


def count_forgetting(app: App, scope: str) -> None:
    app.table.add(Shelf.FORGETTINGS.key(scope), {"count": 1})


def guard(app: App, scope: str) -> Guard:
    """Call this before reading the inputs of a write, and pass the result to `Table.update`."""
    if (count := forgettings(app, scope)) or scope in app.shared(_last_seen):
        app.shared(_last_seen)[scope] = count
    return Shelf.FORGETTINGS.key(scope), "count", count


def last_guard(app: App, scope: str) -> Guard:
    """As this container last saw it. If `guard` agrees, it has stood all along, so it may be read beside the inputs."""
    return Shelf.FORGETTINGS.key(scope), "count", app.shared(_last_seen).get(scope, 0)


def _last_seen(_: App) -> dict[str, int]:
    return {}


def forgotten_among(app: App, scope: str, ids: Iterable[str]) -> set[str]:
    wanted = dict.fromkeys(ids)
    if len(wanted) > _KEYS_A_REQUEST:
        # Most people have forgotten little, and then it is quicker and cheaper to read it all than to ask id by id.
        listed = [key_of(item).name for item in app.table.items(Shelf.FORGOTTEN.of(scope), limit=len(wanted))]
        if len(listed) < len(wanted):
            return wanted.keys() & listed
    return {key.name for key in app.table.get_many((Shelf.FORGOTTEN.key(scope, it) for it in wanted), Record)}
