"""Importing here and now, as the owner's command does; listing imports, and undoing one."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from pydantic import InstanceOf
from pydantic.json_schema import SkipJsonSchema

from kodama.actions import Caller, Context
from kodama.actions.definition import DESTROYS, READS, WRITES, action
from kodama.aws.keys import Shelf
from kodama.features.imports.choosing import Input
from kodama.features.imports.reading import Reading, Summary, read
from kodama.features.imports.rows import Options
from kodama.features.imports.storing import (
    Import,
    Storing,
    conversation_of,
    count_new,
    earlier_import,
    key_of,
    take_out_some,
)
from kodama.llm.config import ModelConfig
from kodama.llm.prompt import well_formed
from kodama.memory import index_upkeep, readings
from kodama.memory.model import Memory
from kodama.people import directory
from kodama.pieces import store as pieces
from kodama.texts import Problem

Progress = Callable[[int, int], None]
"""Told how many rows are done, and of how many."""


@dataclass(frozen=True)
class Report:
    summary: Summary
    added: int
    """In a dry run, how many would be."""
    dry_run: bool = False
    embedding_later: bool = False
    index_later: bool = False
    """The search index is large, and a background job is to finish it."""


@action("imports.list", READS, Caller.OWNER)
def list_imports(ctx: Context) -> list[tuple[Import, int]]:
    """Oldest first, each with how many of its memories there are now."""
    app, scope = ctx.app, ctx.scope
    imports = sorted(app.table.query(Shelf.IMPORT.of(scope), Import), key=lambda record: record.time)
    memories = app.table.entries(Shelf.MEMORY.of(scope), Memory) if imports else ()
    counts = Counter(memory.import_id for _, memory in memories)
    return [(record, counts[record.id]) for record in imports]


@action("imports.undo", DESTROYS, Caller.OWNER)
def undo_import(ctx: Context, import_id: str) -> int:
    """Remove what one import added, and all that was derived from it. The file can then be imported again."""
    key = key_of(ctx.scope, well_formed(import_id[:64]))
    if not ctx.app.table.get(key, Import):
        raise Problem("importing.no_such_import", id=key.name)
    removed, after = take_out_some(ctx.app, ctx.scope, import_id, "")
    while after:
        more, after = take_out_some(ctx.app, ctx.scope, import_id, after)
        removed += more
    return removed


@action("imports.add", WRITES, Caller.OWNER)
def import_files(
    ctx: Context,
    given: SkipJsonSchema[InstanceOf[Input]],
    options: Options,
    *,
    dry_run: bool = False,
    progress: SkipJsonSchema[Progress | None] = None,
) -> Report:
    """Store a file, a folder or an archive as the person's memories."""
    app, scope = ctx.app, ctx.person.id
    with read(given, options, ctx.person) as reading:
        earlier = earlier_import(app, scope, reading)
        if dry_run:
            return Report(reading.summary, count_new(app, scope, reading.entries()), dry_run=True)
        added = _store(ctx, reading, earlier, progress)
    indexed = index_upkeep.refresh_while_small(app, scope)
    embeds = bool(ModelConfig.of(app.settings).embedding_model)
    embedding_later = index_upkeep.lacks_vectors(app, scope) if indexed else embeds
    pieces.start(app, readings.READ, scope)  # Even with no model here: whatever runs the job may have one.
    return Report(reading.summary, added, embedding_later=embedding_later, index_later=not indexed)


def _store(ctx: Context, reading: Reading, earlier: Import | None, progress: Progress | None) -> int:
    app, summary = ctx.app, reading.summary
    record = earlier or Import(id=summary.id, name=summary.name, time=app.now())
    storing = Storing(app, directory.meet(app, ctx.person.account), record.but(me=summary.me))
    storing.begin()
    added = done = 0
    for source in reading.sources:
        conversation = conversation_of(app, ctx.person.id, source)
        for part in reading.parts(source):
            # Adding what is stored has it indexed again. That heals a crash, and a finished import had none.
            if not record.finished or count_new(app, ctx.person.id, part):
                added += storing.add(conversation, part)
            done += len(part)
            if progress:
                progress(done, summary.rows)
    storing.finish(has_memories=bool(added or earlier))
    return added
