"""What the index knows of each memory besides its terms: numbers, flags and hashes, one array a field."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kodama.memory import evidence
from kodama.memory.model import Memory
from kodama.memory.postings import term_hash, text_hash
from kodama.memory.terms import terms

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
    "length": ("<f4", lambda memory: len(terms(memory.text))),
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
}
NAMES = tuple(_FIELDS)


def columns_of(memories: Sequence[Memory]) -> Columns:
    return {name: np.array([read(memory) for memory in memories], kind) for name, (kind, read) in _FIELDS.items()}


def wording(memory: Memory) -> int:
    """Changes whenever a memory's terms or its vector would."""
    return text_hash(f"{memory.speaker}\n{memory.text}")


def among(column: NDArray[np.int64], values: Iterable[str]) -> NDArray[np.bool_]:
    """Which rows of a hashed column hold one of these strings."""
    hashes = [text_hash(value) for value in values]
    return column == hashes[0] if len(hashes) == 1 else np.isin(column, np.array(hashes, np.int64))
