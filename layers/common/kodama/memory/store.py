"""Writing memories. The table is written first and the log second, so repeating a call heals a crash between them."""

from collections.abc import Callable, Iterable, Sequence

from kodama.app import App
from kodama.aws.keys import Shelf
from kodama.aws.table import Guard, batches
from kodama.aws.transaction import Transaction
from kodama.memory import changes, index_publisher, indexes_due
from kodama.memory.cache import IndexCache
from kodama.memory.changes import IDS_PER_ENTRY, Entry
from kodama.memory.forgettings import forgotten_among
from kodama.memory.model import Memory
from kodama.memory.shelf import everything, get, get_many
from kodama.records import Record

__all__ = ["add", "add_within", "change", "everything", "get", "get_many", "reindex", "remove"]

# For more than this many, conditional writes are too slow, so we check which exist and write the rest in batches.
_MOST_SINGLE_WRITES = 10


def add(app: App, memories: Iterable[Memory]) -> list[Memory]:
    """Store memories of one scope, and return those that were new. Stored and forgotten ids are left as they are."""
    unique: dict[str, Memory] = {}
    for memory in memories:
        unique.setdefault(memory.id, memory)
    if len({memory.scope for memory in unique.values()}) > 1:
        raise ValueError("one call adds to one scope")
    return [new for batch in batches(unique.values(), IDS_PER_ENTRY) for new in _add_batch(app, batch[0].scope, batch)]


def add_within(app: App, transaction: Transaction, memories: Sequence[Memory]) -> None:
    """For a few memories of one scope. The transaction is refused if one is stored already, or has been forgotten.

    So it is if the log has moved on since this container last read it.
    """
    scope, cache = memories[0].scope, app.shared(IndexCache)
    held = cache.get(scope)
    head = Entry(position=held.index.position, token=held.index.token) if held else changes.head(app, scope)
    for memory in memories:
        transaction.require_absent(Shelf.FORGOTTEN.key(scope, memory.id))
        transaction.create(Shelf.MEMORY.key(scope, memory.id), memory, expires=memory.expires)
    entry = changes.append_within(app, transaction, scope, Entry(ids=tuple(it.id for it in memories)), after=head)
    indexes_due.mark_within(app, transaction, scope)
    transaction.when_written(lambda: cache.take_own_write(scope, head, entry, memories))


def change(app: App, scope: str, memory_id: str, change: Callable[[Memory], Memory]) -> Memory | None:
    """Change a memory, but not its expiry, if it exists. A replaced text leaves the index and its old versions."""
    texts_seen: set[str] = set()

    def apply(memory: Memory | None) -> Memory | None:
        if memory is None:
            return None
        texts_seen.add(memory.text)
        return change(memory)

    head = changes.head(app, scope)
    changed = app.table.update(Shelf.MEMORY.key(scope, memory_id), Memory, apply)
    if changed is None:
        return None
    # An edit that is repeated after a crash finds its own text already stored, but must still clear out the old one.
    reworded = texts_seen != {changed.text} or changed.edited is not None
    _log_change(app, scope, head, Entry(ids=(memory_id,), withdraws=reworded), [changed])
    if reworded:
        _purge_index(app, scope, [memory_id])
    return changed


def change_many(
    app: App,
    scope: str,
    ids: Iterable[str],
    change: Callable[[Memory], Memory],
    *,
    guard: Guard | None = None,
    withdraws: bool = False,
) -> None:
    """For a change that leaves the text alone. With `withdraws`, S3 keeps nothing of what it took away."""

    def apply(memory_id: str) -> None:
        app.table.update(Shelf.MEMORY.key(scope, memory_id), Memory, lambda it: it and change(it), guard=guard)

    for batch in batches(ids, IDS_PER_ENTRY):
        head = changes.head(app, scope)
        try:
            app.each(apply, batch)
        finally:
            _log_change(app, scope, head, Entry(ids=tuple(batch), withdraws=withdraws), None)
        if withdraws:
            _purge_index(app, scope, batch)


def remove(app: App, scope: str, ids: Iterable[str]) -> None:
    """Delete memories from the table, the index and its old versions. Safe to repeat after an outage."""
    unwanted = list(dict.fromkeys(ids))
    for batch in batches(unwanted, IDS_PER_ENTRY):
        head = changes.head(app, scope)
        app.table.delete_many(Shelf.MEMORY.key(scope, memory_id) for memory_id in batch)
        _log_change(app, scope, head, Entry(ids=tuple(batch), withdraws=True), [])
    if unwanted:
        _purge_index(app, scope, unwanted)


def reindex(app: App, scope: str) -> None:
    """Have every index of a scope built again, after its items were written directly, as a restore does."""
    changes.append(app, scope, Entry(reset=True), after=changes.head(app, scope))
    indexes_due.mark(app, scope)


def _add_batch(app: App, scope: str, memories: Sequence[Memory]) -> list[Memory]:
    reading_head = app.start(changes.head, app, scope)
    forgotten = forgotten_among(app, scope, [memory.id for memory in memories])
    head = reading_head.result()
    # An earlier try may have written one just as it was forgotten, and died before it could take it back.
    remove(app, scope, [memory.id for memory in get_many(app, scope, forgotten)])
    wanted = [memory for memory in memories if memory.id not in forgotten]
    if not wanted:
        return []
    new = _write_new(app, scope, wanted)
    checking_again = app.start(forgotten_among, app, scope, [memory.id for memory in new])
    marking = app.start(indexes_due.mark, app, scope)
    try:
        entry = Entry(ids=tuple(memory.id for memory in wanted))
        # An import stays out of the cached index, which would otherwise grow with it and be copied at every batch.
        is_for_the_cache = len(new) == len(wanted) and not any(memory.import_id for memory in new)
        _log_change(app, scope, head, entry, new if is_for_the_cache else None)
    finally:
        marking.result()
        forgotten_meanwhile = checking_again.result()
    remove(app, scope, forgotten_meanwhile)
    return [memory for memory in new if memory.id not in forgotten_meanwhile]


def _write_new(app: App, scope: str, memories: Sequence[Memory]) -> list[Memory]:
    if len(memories) <= _MOST_SINGLE_WRITES or any(memory.expires for memory in memories):
        return [m for m in memories if app.table.create(Shelf.MEMORY.key(scope, m.id), m, expires=m.expires)]
    stored = {key.name for key in app.table.get_many((Shelf.MEMORY.key(scope, m.id) for m in memories), Record)}
    new = [memory for memory in memories if memory.id not in stored]
    app.table.put_many((Shelf.MEMORY.key(scope, memory.id), memory) for memory in new)
    return new


def _log_change(app: App, scope: str, head: Entry, entry: Entry, stored: Sequence[Memory] | None) -> None:
    """Log a change. `head` was read before the write; `stored` is what the table now holds under its ids, if known."""
    entry = changes.append(app, scope, entry, after=head)
    # Update the cache only if no other entry came between. Any later write is then read from the log.
    if stored is not None and entry.position == head.position + 1:
        app.shared(IndexCache).take_own_write(scope, head, entry, stored)


def _purge_index(app: App, scope: str, ids: Sequence[str]) -> None:
    # Marked first: if S3 is down now, the hourly job finishes the work.
    indexes_due.mark(app, scope)
    index_publisher.withdraw(app, scope, ids)
