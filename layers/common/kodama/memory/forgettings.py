"""Counts each scope's /forget calls. A job writes only if the count is unchanged, so forgotten text can't return."""

from kodama.app import App
from kodama.aws.keys import Key, Shelf


def forgettings(app: App, scope: str) -> int:
    return app.table.counts(Shelf.FORGETTINGS.key(scope)).get("count", 0)


def count_forgetting(app: App, scope: str) -> None:
    app.table.add(Shelf.FORGETTINGS.key(scope), {"count": 1})


def guard(app: App, scope: str) -> tuple[Key, str, int]:
    """Call this before reading the inputs of a write, and pass the result to `Table.update`."""
    return Shelf.FORGETTINGS.key(scope), "count", forgettings(app, scope)
