"""Adding what was read to a person's memories, listing their imports, and undoing one."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from pydantic import InstanceOf
from pydantic.json_schema import SkipJsonSchema

from kodama.actions import Caller, Context
from kodama.actions.definition import DESTROYS, READS, WRITES, action
from kodama.app import App
from kodama.aws.keys import Shelf
from kodama.aws.table import batches
from kodama.features.imports.entries import Entry, entries_of, has_words, own_names
from kodama.features.imports.rows import Options, Source
from kodama.forgetting.memories import forget
from kodama.forgetting.tombstones import tombstone_of
from kodama.ids import digest
from kodama.llm.prompt import well_formed
from kodama.memory import index_upkeep, readings, store
from kodama.memory.model import Memory
from kodama.people import directory
from kodama.people.model import Person
from kodama.pieces import store as pieces
from kodama.records import Record
from kodama.texts import Problem

Progress = Callable[[int, int], None]
"""Told how many rows are done, and of how many."""

_BATCH = 500
_SAMPLE = 100


class Import(Record):
    id: str
    name: str
    time: datetime
    me: tuple[str, ...] = ()
    finished: bool = False


@dataclass(frozen=True)
class Report:
    id: str
    name: str
    format: str
    rows: int
    own: int
    added: int
    """In a dry run, how many would be."""
    skipped: int
    """Stickers, photos and empty rows."""
    first: datetime
    last: datetime
    dry_run: bool
    embedding_later: bool = False


@action("imports.list", READS, Caller.OWNER)
def list_imports(ctx: Context) -> list[tuple[Import, int]]:
    """Oldest first, each with how many of its memories there are now."""
    app, scope = ctx.app, ctx.scope
    imports = sorted(app.table.query(Shelf.IMPORT.of(scope), Import), key=lambda record: record.time)
    counts = Counter(memory.import_id for memory in store.everything(app, scope)) if imports else Counter()
    return [(record, counts[record.id]) for record in imports]


@action("imports.undo", DESTROYS, Caller.OWNER)
def undo_import(ctx: Context, import_id: str) -> int:
    """Remove what one import added, and all that was derived from it. The file can then be imported again."""
    app, scope = ctx.app, ctx.scope
    key = Shelf.IMPORT.key(scope, well_formed(import_id[:64]))
    if not app.table.get(key, Import):
        raise Problem("importing.no_such_import", id=key.name)
    ids = [memory.id for memory in store.everything(app, scope) if memory.import_id == import_id]
    forget(app, scope, ids, remember=False)
    app.table.delete(key)
    return len(ids)


@action("imports.add", WRITES, Caller.OWNER)
def import_sources(
    ctx: Context,
    name: str,
    sources: SkipJsonSchema[InstanceOf[list[Source]]],
    options: Options,
    *,
    dry_run: bool = False,
    progress: SkipJsonSchema[Progress | None] = None,
) -> Report:
    """Store what `sources.py` read as the person's memories. `name` is the file's or the folder's."""
    app, person = ctx.app, ctx.person
    name, own = well_formed(name)[:200], own_names(sources, options.me)
    chats = [entries for source in sources if (entries := entries_of(source, own, person.id, person.zone, options))]
    entries = [entry for chat in chats for entry in chat]
    if not entries:
        raise Problem("importing.nothing_found", file=name)
    # The same rows give the same id, so running an interrupted import again carries on with it.
    import_id = digest([entry.id for entry in entries], length=8)
    record = Import(id=import_id, name=name, time=app.now(), me=tuple(sorted(well_formed(n[:200]) for n in own if n)))
    earlier = app.table.get(Shelf.IMPORT.key(person.id, import_id), Import)
    speakers = {entry.speaker for entry in entries}
    if earlier and earlier.me != record.me and earlier.me and speakers.issuperset(earlier.me):
        raise Problem("importing.other_me", me=", ".join(earlier.me), id=import_id)
    if dry_run:
        added, embedded = _count_new(app, person.id, entries), True
    else:
        added = _store(
            app, directory.meet(app, person.account), earlier or record, chats, progress, resuming=bool(earlier)
        )
        embedded = index_upkeep.refresh(app, person.id)
        pieces.start(app, readings.READ, person.id)  # Even with no model here: whatever runs the job may have one.
    return Report(
        id=import_id,
        name=name,
        format="+".join(dict.fromkeys(source.format for source in sources if source.rows)),
        rows=len(entries),
        own=sum(entry.own for entry in entries),
        added=added,
        skipped=sum(not has_words(row.text) for source in sources for row in source.rows),
        first=min(entry.time for entry in entries).replace(microsecond=0),
        last=max(entry.time for entry in entries).replace(microsecond=0),
        dry_run=dry_run,
        embedding_later=not embedded,
    )


def _store(
    app: App, person: Person, record: Import, chats: list[list[Entry]], progress: Progress | None, *, resuming: bool
) -> int:
    key = Shelf.IMPORT.key(person.id, record.id)
    tombstone = tombstone_of(app, person.id)

    def stop_if_erased(written: Sequence[Entry]) -> None:
        """After each write. An erasure leaves its tombstone first, so what it didn't wipe is removed here."""
        now = tombstone_of(app, person.id)
        if now and (now.stage == "begun" or tombstone is None or now.time > tombstone.time):
            store.remove(app, person.id, (entry.id for entry in written))
            app.table.delete(key)
            raise Problem("importing.erased_meanwhile")

    # Written first, so that even an interrupted import can be undone.
    app.table.put(key, record.but(finished=False))
    added, done, total = 0, 0, sum(map(len, chats))
    for chat in chats:
        conversation = _conversation(app, person.id, chat)
        for batch in batches(chat, _BATCH):
            added += len(store.add(app, [_memory(entry, person, conversation, record.id) for entry in batch]))
            stop_if_erased(batch)
            done += len(batch)
            if progress:
                progress(done, total)
    if added or resuming:
        app.table.put(key, record.but(finished=True))
    else:
        app.table.delete(key)
    stop_if_erased(())
    return added


def _conversation(app: App, scope: str, chat: Sequence[Entry]) -> str:
    """The conversation id: that of an earlier import with the same rows, or else one from the first row."""
    sample = chat[: _SAMPLE // 2], chat[:: len(chat) // (_SAMPLE // 2) + 1]
    known = store.get_many(app, scope, (entry.id for entries in sample for entry in entries))
    for conversation, shared in Counter(memory.conversation for memory in known).most_common(1):
        if shared > 1:
            return conversation
    return "import:" + min(chat, key=lambda entry: entry.time).id


def _memory(entry: Entry, person: Person, conversation: str, import_id: str) -> Memory:
    return Memory(
        id=entry.id,
        scope=person.id,
        time=entry.time,
        text=entry.text,
        person=person.id if entry.own else "",
        speaker=entry.speaker,
        account=person.account if entry.own else "",
        conversation=conversation,
        journal=True,
        source_id=entry.source_id,
        import_id=import_id,
    )


def _count_new(app: App, scope: str, entries: Sequence[Entry]) -> int:
    new = {entry.id for entry in entries}
    for batch in batches(entries, _BATCH):
        keys = (shelf.key(scope, entry.id) for entry in batch for shelf in (Shelf.MEMORY, Shelf.FORGOTTEN))
        new -= {key.name for key in app.table.get_many(keys, Record)}
    return len(new)
