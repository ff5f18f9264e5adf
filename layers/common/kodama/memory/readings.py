"""Which of a person's memories a model has yet to read, and keeping or clearing what it made of them.

A reading lives on its memory, where the index finds it. No sweep reads that shelf whole, so the origin of the call
names the memories that it marked, and a sweep that reaches the origin clears them.
"""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from kodama.app import App
from kodama.aws.table import Guard
from kodama.llm.config import ModelConfig
from kodama.memory import indexes_due, store
from kodama.memory.columns import among
from kodama.memory.index import Index
from kodama.memory.model import Memory, Reading
from kodama.pieces import store as pieces

READ = pieces.Job("reading")
# A call for every few messages would cost more in instructions than in messages.
_WORTH_A_CALL = 20
_LONGEST_WAIT = timedelta(hours=6)


def unread(index: Index, person: str) -> list[str]:
    """The ids, newest first."""
    rows = _unread_rows(index, person)
    return [raw.decode() for raw in index.columns["id"][rows[np.argsort(-index.columns["time"][rows], kind="stable")]]]


def ask_for_reading(app: App, scope: str, index: Index) -> None:
    """Start the job if enough has gathered, or has waited long enough. In a room's scope nothing is ever unread."""
    rows = _unread_rows(index, scope)
    if not len(rows) or not ModelConfig.of(app.settings).has_chat:
        return
    due = datetime.fromtimestamp(max(0, index.columns["time"][rows].min()), UTC) + _LONGEST_WAIT
    if len(rows) < _WORTH_A_CALL and due > app.now():
        indexes_due.mark(app, scope, not_before=due)
    elif not pieces.is_under_way(app, READ, scope):
        pieces.start(app, READ, scope)


def keep(app: App, scope: str, readings: Mapping[str, Reading], unchanged: Guard) -> None:
    """By memory id. Raises Overtaken if anything was forgotten or corrected since they were read."""
    store.change_many(app, scope, readings, lambda memory: memory.but(reading=readings[memory.id]), guard=unchanged)


def clear(app: App, scope: str, sources: Collection[str], origins: Collection[str]) -> bool:
    """Take from these memories the readings that came from one of the origins, and say whether there were any."""

    def is_reached(memory: Memory) -> bool:
        return memory.reading is not None and any(source in origins for source in memory.reading.sources)

    ids = [memory.id for memory in store.get_many(app, scope, sources) if is_reached(memory)]
    store.change_many(app, scope, ids, lambda memory: memory.but(reading=None), withdraws=True)
    return bool(ids)


def _unread_rows(index: Index, person: str) -> NDArray[np.intp]:
    """Their own statements. What is kept for only a day is left alone."""
    columns = index.columns
    wanted = among(columns["person"], [person]) & columns["evidence"] & ~columns["described"]
    return np.flatnonzero(wanted & (columns["read_up_to"] == 0) & np.isinf(columns["expires"]))
