"""Reading memories from the table, which is the record that every index is derived from."""

from collections.abc import Iterable

from kodama.app import App
from kodama.aws.keys import Shelf
from kodama.memory.model import Memory


def get(app: App, scope: str, memory_id: str) -> Memory | None:
    return app.table.get(Shelf.MEMORY.key(scope, memory_id), Memory)


def get_many(app: App, scope: str, ids: Iterable[str]) -> list[Memory]:
    """Those that exist, in the order asked for."""
    keys = dict.fromkeys(Shelf.MEMORY.key(scope, memory_id) for memory_id in ids)
    found = app.table.get_many(keys, Memory)
    return [found[key] for key in keys if key in found]


def everything(app: App, scope: str) -> list[Memory]:
    """Oldest first. This reads the whole scope, so it has no place on the path of a reply."""
    return sorted(app.table.query(Shelf.MEMORY.of(scope), Memory), key=lambda memory: (memory.time, memory.id))
