"""Storing an import a part at a time, and taking it out again. The command and the background job share each step."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime

from kodama.app import App
from kodama.aws.keys import Key, Shelf
from kodama.aws.table import batches
from kodama.features.imports.entries import Entry
from kodama.features.imports.reading import Reading, Source
from kodama.forgetting.memories import forget
from kodama.forgetting.tombstones import tombstone_of
from kodama.memory import index_loader, index_publisher, store
from kodama.memory.forgettings import forgotten_among
from kodama.memory.model import Memory
from kodama.people.model import Person
from kodama.records import Record
from kodama.texts import Problem

_LOOKED_THROUGH_AT_ONCE = 20_000
# When this share goes, it takes less to index the rest anew than to rewrite a large index at every stretch.
_MOST_OF_A_STORE = 0.75


class Import(Record):
    id: str
    name: str
    time: datetime
    me: tuple[str, ...] = ()
    finished: bool = False


def key_of(scope: str, import_id: str) -> Key:
    return Shelf.IMPORT.key(scope, import_id)


def earlier_import(app: App, scope: str, reading: Reading) -> Import | None:
    """Of the very same rows. Whose they are can't be changed by importing them again, so that is refused."""
    earlier = app.table.get(key_of(scope, reading.summary.id), Import)
    if earlier and earlier.me and earlier.me != reading.summary.me and reading.speakers.issuperset(earlier.me):
        raise Problem("importing.other_me", me=", ".join(earlier.me), id=earlier.id)
    return earlier


def conversation_of(app: App, scope: str, source: Source) -> str:
    """That of an earlier import with the same rows, or else one named after the first row."""
    known = store.get_many(app, scope, set(source.sample))
    for conversation, shared in Counter(memory.conversation for memory in known).most_common(1):
        if shared > 1:
            return conversation
    return f"import:{source.earliest and source.earliest.id}"


class Storing:
    """Every step is safe to repeat."""

    def __init__(self, app: App, person: Person, record: Import) -> None:
        self._app, self._person, self._record = app, person, record
        self._key, self._tombstone = key_of(person.id, record.id), tombstone_of(app, person.id)

    def begin(self) -> None:
        """The record is written first, so that even an interrupted import can be undone."""
        self._app.table.put(self._key, self._record.but(finished=False))

    def add(self, conversation: str, entries: Sequence[Entry]) -> int:
        """How many were new."""
        known = _known(self._app, self._person.id, (entry.former_id for entry in entries if entry.former_id))
        # In the order of their ids, each batch falls into one stretch of the local table's file.
        wanted = sorted(entry for entry in entries if entry.former_id not in known)
        added = store.add(self._app, [self._memory(entry, conversation) for entry in wanted])
        self._stop_if_erased(entries)
        return len(added)

    def finish(self, *, has_memories: bool) -> None:
        if has_memories:
            self._app.table.put(self._key, self._record.but(finished=True))
        else:
            self._app.table.delete(self._key)
        self._stop_if_erased(())

    def _stop_if_erased(self, written: Sequence[Entry]) -> None:
        """After each write. An erasure leaves its tombstone first, so what it didn't wipe is removed here."""
        app, scope, before = self._app, self._person.id, self._tombstone
        now = tombstone_of(app, scope)
        if now and (now.stage == "begun" or before is None or now.time > before.time):
            store.remove(app, scope, (entry.id for entry in written))
            app.table.delete(self._key)
            raise Problem("importing.erased_meanwhile")

    def _memory(self, entry: Entry, conversation: str) -> Memory:
        person, is_own = self._person, not entry.speaker or entry.speaker in self._record.me
        return Memory(
            id=entry.id,
            scope=person.id,
            time=entry.time,
            text=entry.text,
            person=person.id if is_own else "",
            speaker=entry.speaker,
            account=person.account if is_own else "",
            conversation=conversation,
            journal=True,
            source_id=entry.source_id,
            import_id=self._record.id,
        )


def count_new(app: App, scope: str, entries: Iterable[Entry]) -> int:
    new = 0
    for batch in batches(entries, 500):
        known = _known(app, scope, (it for entry in batch for it in (entry.id, entry.former_id) if it))
        new += len({entry.id for entry in batch if known.isdisjoint((entry.id, entry.former_id))})
    return new


def _known(app: App, scope: str, ids: Iterable[str]) -> set[str]:
    """Those that are stored, or were and have been forgotten."""
    wanted = set(ids)
    stored = {key.name for key in app.table.get_many((Shelf.MEMORY.key(scope, it) for it in wanted), Record)}
    return stored | forgotten_among(app, scope, wanted - stored)


def take_out_some(app: App, scope: str, import_id: str, after: str) -> tuple[int, str]:
    """One stretch of an undo. Returns how many went, and where to go on from, which is nowhere at the end."""
    memories = app.table.entries(Shelf.MEMORY.of(scope), Memory, after=after, limit=_LOOKED_THROUGH_AT_ONCE)
    page = {memory.id: memory.import_id for _, memory in memories}
    if ids := [memory_id for memory_id, came_with in page.items() if came_with == import_id]:
        # An import's ids are hashes, so its share of one stretch is its share of all that has been imported.
        is_most = len(ids) >= _MOST_OF_A_STORE * _LOOKED_THROUGH_AT_ONCE
        if is_most and index_loader.stored_bytes(app, scope) > index_loader.LARGE_BYTES:
            index_publisher.discard(app, scope)
        forget(app, scope, ids, remember=False)
    if not page:
        app.table.delete(key_of(scope, import_id))
    return len(ids), next(reversed(page), "")
