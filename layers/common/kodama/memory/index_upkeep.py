"""Background upkeep of indexes: publish what has changed, and embed what has no vector yet."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial

import numpy as np

from kodama.app import App
from kodama.aws.errors import ServiceDown
from kodama.llm.config import ModelConfig
from kodama.llm.errors import ModelError, ModelRejected
from kodama.llm.meter import Meter
from kodama.log import log_failure
from kodama.memory import changes, index_publisher, indexes_due, shelf
from kodama.memory.index import Index
from kodama.memory.model import Memory
from kodama.memory.vectors import Vector

_BATCH = 100
_BATCH_SECONDS = 60.0
# Vectors are published this often, so a function that dies loses little of what was paid for.
_ROUND = 5000
_DUE_TIME = timedelta(minutes=2)


def refresh(app: App, scope: str, *, deadline: datetime | None = None) -> bool:
    """Say whether everything was done. If a model error, the budget or the deadline left work, it stays due."""
    index = index_publisher.publish(app, scope)
    model = ModelConfig.of(app.settings).embedding_model
    while model and (lacking := index.lacking_vectors(model)[:_ROUND]):
        with Meter(app, scope, "embedding", background=True) as meter:
            batches = list(_embedded(app, meter, scope, lacking, deadline))
        if count := sum(len(memories) for memories, _ in batches):
            index = index_publisher.publish(app, scope, partial(_add_vectors, model, batches))
            changes.append(app, scope, changes.Entry(embedded=count), after=changes.head(app, scope))
        if count < len(lacking):
            indexes_due.mark(app, scope)
            break
    if np.isfinite(expires := index.columns["expires"].min(initial=np.inf)):
        indexes_due.mark(app, scope, not_before=datetime.fromtimestamp(expires, UTC))
    return not (model and index.lacking_vectors(model))


def refresh_due(app: App, *, deadline: datetime | None = None) -> None:
    """Refresh the scopes that were written to, the longest waiting first. One that fails does not stop the rest."""
    deadline = deadline or app.now() + _DUE_TIME
    for scope, marks in indexes_due.marks(app).items():
        began = app.now()
        if began >= deadline:
            return
        try:
            # `refresh` marks unfinished work again, which moves that scope to the back of the queue.
            refresh(app, scope, deadline=deadline)
            indexes_due.clear(app, marks, began=began)
        except ServiceDown as error:
            log_failure("index not refreshed", error, scope=scope)


def _embedded(
    app: App, meter: Meter, scope: str, ids: list[str], deadline: datetime | None
) -> Iterator[tuple[list[Memory], Vector]]:
    for start in range(0, len(ids), _BATCH):
        if deadline and app.now() >= deadline:
            return
        try:
            yield from _embed(app, meter, shelf.get_many(app, scope, ids[start : start + _BATCH]), deadline)
        except ModelError as error:
            log_failure("memories not embedded", error, scope=scope)
            return


def _embed(
    app: App, meter: Meter, memories: list[Memory], deadline: datetime | None, *, characters: int | None = None
) -> Iterator[tuple[list[Memory], Vector]]:
    seconds = min(_BATCH_SECONDS, (deadline - app.now()).total_seconds()) if deadline else _BATCH_SECONDS
    try:
        if memories:
            yield memories, meter.embed([_passage(memory)[:characters] for memory in memories], timeout=seconds)
    except ModelRejected as error:
        # A small model refuses a whole batch for one long text, which would block every older memory for good.
        if error.reason != "request" or characters:
            raise
        yield from _embed(app, meter, memories, deadline, characters=200)


def _passage(memory: Memory) -> str:
    return f"{memory.speaker}: {memory.text}" if memory.speaker else memory.text


def _add_vectors(model: str, batches: list[tuple[list[Memory], Vector]], index: Index) -> Index:
    # An endpoint can change its size of vector between two batches; only the latest size is of use.
    alike = [batch for batch in batches if batch[1].shape[1] == batches[-1][1].shape[1]]
    memories = [memory for some, _ in alike for memory in some]
    return index.embedding(model, memories, np.concatenate([vectors for _, vectors in alike]))
