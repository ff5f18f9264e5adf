"""A text-free mark for each reminder, ritual or poll that was stopped, so that a restore doesn't restart it."""

from kodama.app import App
from kodama.aws.keys import Key, Shelf
from kodama.records import Record


def stop(app: App, key: Key) -> None:
    """Delete an item, and leave its mark."""
    app.table.put(mark_of(key), Record())
    app.table.delete(key)


def clear_mark(app: App, key: Key) -> None:
    app.table.delete(mark_of(key))


def mark_of(key: Key) -> Key:
    shelf, _, owner = key.partition.partition("#")
    return Shelf.STOPPED.key(owner, shelf, key.name)
