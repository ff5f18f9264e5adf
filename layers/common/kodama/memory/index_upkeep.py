"""Background upkeep of indexes: publish what has changed, build what is missing, and embed what has no vector."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import accumulate, groupby

import numpy as np

from kodama.app import App
from kodama.aws.keys import Roster
from kodama.llm.budget import BACKGROUND_SHARE
from kodama.llm.config import ModelConfig
from kodama.llm.errors import ModelError, ModelRejected
from kodama.llm.meter import Meter
from kodama.log import log_failure
from kodama.memory import changes, index_loader, index_publisher, indexes_due, passages, readings, shelf
from kodama.memory.index import Index
from kodama.memory.index_loader import BUILD
from kodama.memory.indexes_due import Mark
from kodama.memory.model import Memory
from kodama.memory.vectors import Vector
from kodama.pieces import store as pieces
from kodama.pieces.sweeps import Sweep, on_roster
from kodama.pieces.worker import Run
from kodama.records import Record

_BATCH = 100
_PASSAGES_AT_ONCE = 200
_BATCH_SECONDS = 60.0
# Vectors are published this often, so a function that dies loses little of what was paid for.
_ROUND = 2000


def refresh(app: App, scope: str, *, deadline: datetime | None = None) -> bool:
    """Do every piece here and now, as the command line does, and say whether nothing is left."""
    while _advance(app, scope, deadline):
        pass
    return not lacks_vectors(app, scope)


def refresh_while_small(app: App, scope: str) -> bool:
    """Like `refresh`, but hands a large index on to the background. True if it stayed small."""
    while index_loader.stored_bytes(app, scope) <= index_loader.LARGE_BYTES:
        if not _advance(app, scope, None):
            return True
    pieces.start(app, BUILD, scope)
    return False


def lacks_vectors(app: App, scope: str) -> bool:
    model = ModelConfig.of(app.settings).embedding_model
    return bool(model and index_loader.current(app, scope).lacking_vectors(model))


def keep_up(run: Run, scope: str) -> None:
    """For a job that visits many scopes: do one piece, and leave any more to a job of the scope's own."""
    app = run.app
    if not pieces.is_under_way(app, BUILD, scope) and _advance(app, scope, run.deadline):
        pieces.start(app, BUILD, scope)


def build(run: Run) -> Record | None:
    """The place is saved in the index itself, where a forgetting reaches whatever has been built so far."""
    return Record() if _advance(run.app, run.piece.owner, run.deadline) else None


def _visit(run: Run, marks: list[Mark]) -> None:
    began = run.app.now()
    if due := [mark for mark in marks if mark.hour <= began]:
        keep_up(run, due[0].scope)
        indexes_due.clear(run.app, due, began=began)


# Only four at once, since each holds an index in memory.
sweep_indexes = Sweep(on_roster(Roster.INDEXES_DUE, Mark), _visit, page=200, at_once=4, shuffled=True)


def _advance(app: App, scope: str, deadline: datetime | None) -> bool:
    """Say whether to go straight on. What a model error, the budget or the deadline left is marked due instead."""
    index, more = index_publisher.publish_piece(app, scope)
    if more:
        return True
    model = ModelConfig.of(app.settings).embedding_model
    if model and (lacking := index.lacking_vectors(model)):
        with Meter(app, scope, "embedding", share=BACKGROUND_SHARE) as meter:
            batches = list(_embedded(app, meter, scope, lacking[:_ROUND], deadline))
        if count := len({memory.id for memories, _ in batches for memory in memories}):
            index = index_publisher.publish(app, scope, partial(_add_vectors, model, batches))
            changes.append(app, scope, changes.Entry(embedded=count), after=changes.head(app, scope))
        if count < len(lacking[:_ROUND]):
            indexes_due.mark(app, scope)
        else:
            # A vector that the index refused would only be paid for again and again.
            more = 0 < len(index.lacking_vectors(model)) < len(lacking)
    readings.ask_for_reading(app, scope, index)
    if np.isfinite(expires := index.columns["expires"].min(initial=np.inf)):
        indexes_due.mark(app, scope, not_before=datetime.fromtimestamp(expires, UTC))
    return more


def _embedded(
    app: App, meter: Meter, scope: str, ids: list[str], deadline: datetime | None
) -> Iterator[tuple[list[Memory], Vector]]:
    for start in range(0, len(ids), _BATCH):
        if deadline and app.now() >= deadline:
            return
        try:
            for memories in _in_lots(shelf.get_many(app, scope, ids[start : start + _BATCH])):
                yield from _embed(app, meter, memories, deadline)
        except ModelError as error:
            log_failure("memories not embedded", error, scope=scope)
            return


def _embed(
    app: App, meter: Meter, memories: list[Memory], deadline: datetime | None, *, characters: int | None = None
) -> Iterator[tuple[list[Memory], Vector]]:
    seconds = min(_BATCH_SECONDS, (deadline - app.now()).total_seconds()) if deadline else _BATCH_SECONDS
    try:
        each = [(memory, text[:characters]) for memory in memories for text in _passages(memory)]
        yield [memory for memory, _ in each], meter.embed([text for _, text in each], timeout=seconds)
    except ModelRejected as error:
        # A small model refuses a whole batch for one long text, which would block every older memory for good.
        if error.reason != "request" or characters:
            raise
        yield from _embed(app, meter, memories, deadline, characters=200)


def _in_lots(memories: list[Memory]) -> Iterator[list[Memory]]:
    """A hundred long entries at once could cost more than a day's budget, and so never be done."""
    totals = accumulate(len(passages.split(memory.text)) for memory in memories)
    for _, lot in groupby(zip(totals, memories, strict=True), key=lambda it: it[0] // _PASSAGES_AT_ONCE):
        yield [memory for _, memory in lot]


def _passages(memory: Memory) -> list[str]:
    speaker = f"{memory.speaker}: " if memory.speaker else ""
    return [speaker + passage.of(memory.text) for passage in passages.split(memory.text)]


def _add_vectors(model: str, batches: list[tuple[list[Memory], Vector]], index: Index) -> Index:
    # An endpoint can change its size of vector between two batches; only the latest size is of use.
    alike = [batch for batch in batches if batch[1].shape[1] == batches[-1][1].shape[1]]
    memories = [memory for some, _ in alike for memory in some]
    return index.embedding(model, memories, np.concatenate([vectors for _, vectors in alike]))
