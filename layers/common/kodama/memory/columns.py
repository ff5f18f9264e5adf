"""What the index knows of each memory besides its terms: numbers, flags and hashes, one array a field."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kodama.memory import evidence, passages
from kodama.memory.happenings import looks_back
from kodama.memory.model import Memory
from kodama.memory.postings import term_hash, text_hash
from kodama.memory.terms import indexed

Columns = dict[str, NDArray[Any]]

_FIELDS: dict[str, tuple[str, Callable[[Memory], object]]] = {
    "id": ("S", lambda memory: memory.id.encode()),
    "key": ("<i8", lambda memory: text_hash(memory.id)),
    "wording": ("<i8", lambda memory: wording(memory)),
    "time": ("<f8", lambda memory: memory.time.timestamp()),
    "expires": ("<f8", lambda memory: memory.expires.timestamp() if memory.expires else math.inf),
    "person": ("<i8", lambda memory: term_hash(memory.person)),
    "conversation": ("<i8", lambda memory: term_hash(memory.conversation)),
    "category": ("<i8", lambda memory: term_hash(memory.category)),
    "length": ("<f4", lambda memory: indexed(memory.text).length),
    "weight": ("<f4", lambda memory: memory.weight),
    "pinned": ("?", lambda memory: memory.pinned),
    "journal": ("?", lambda memory: memory.journal),
    "confirmed": ("?", lambda memory: memory.category_confirmed),
    "described": ("?", lambda memory: memory.described),
    "evidence": ("?", lambda memory: evidence.is_evidence(memory.text)),
    "asks": ("?", lambda memory: evidence.asks(memory.text)),
    "principle": ("?", lambda memory: evidence.is_principle(memory.text)),
    "personal": ("?", lambda memory: evidence.is_personal(memory.text)),
    "negative": ("?", lambda memory: evidence.is_negative(memory.text)),
    "dated": ("?", lambda memory: evidence.tells_when(memory.text)),
    # An older release's index lacks these. They are 0 until it has been read again, so 0 must mean "nothing known".
    "looks_back": ("?", lambda memory: looks_back(memory.text)),
    "passages": ("<u2", lambda memory: len(passages.split(memory.text))),
    "search_keys": ("<i8", lambda memory: search_keys(memory)),
    "read_up_to": ("<f8", lambda memory: memory.reading.up_to.timestamp() if memory.reading else 0),
    "importance": ("<u1", lambda memory: memory.importance),
}
NAMES = tuple(_FIELDS)
_FULL_LENGTH = 60


def columns_of(memories: Sequence[Memory]) -> Columns:
    return as_columns([row_of(memory) for memory in memories])


def row_of(memory: Memory) -> list[object]:
    return [read(memory) for _, read in _FIELDS.values()]


def as_columns(rows: Sequence[Sequence[object]]) -> Columns:
    return {name: np.array([row[n] for row in rows], kind) for n, (name, (kind, _)) in enumerate(_FIELDS.items())}


def filled_in(columns: Columns) -> Columns:
    rows = len(columns["key"])
    return {name: columns[name] if name in columns else np.zeros(rows, kind) for name, (kind, _) in _FIELDS.items()}


def standing(columns: Columns) -> NDArray[np.float64]:
    """How strong a claim each memory has to a place in the chronicle."""
    fullness = np.minimum(columns["length"] / _FULL_LENGTH, 1)
    weights: NDArray[np.float64] = columns["importance"] + columns["pinned"] + fullness / 2
    return weights


def search_keys(memory: Memory) -> int:
    return text_hash("\n".join(memory.keys)) if memory.keys else 0


def wording(memory: Memory) -> int:
    """Changes whenever a memory's terms or its vector would."""
    return text_hash(f"{memory.speaker}\n{memory.text}")


def among(column: NDArray[np.int64], values: Iterable[str]) -> NDArray[np.bool_]:
    """Which rows of a hashed column hold one of these strings."""
    hashes = [text_hash(value) for value in values]
    return column == hashes[0] if len(hashes) == 1 else np.isin(column, np.array(hashes, np.int64))
