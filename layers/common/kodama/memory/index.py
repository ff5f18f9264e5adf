"""One scope's search index. It is never changed in place, so threads share it freely."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kodama.memory.columns import Columns, among, as_columns, columns_of, row_of, search_keys, wording
from kodama.memory.model import Memory
from kodama.memory.postings import NO_POSTINGS, Postings, term_hash, text_hash
from kodama.memory.terms import index_terms, key_terms, speaker_terms
from kodama.memory.vectors import NO_VECTORS, Vector, Vectors

_MOST_RECENT_POSTINGS = 50_000


@dataclass(frozen=True, eq=False)
class Index:
    position: int = 0
    token: str = ""
    """With `position`, the last log entry that this index reflects."""
    columns: Columns = field(default_factory=lambda: columns_of([]))
    order: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    """The rows, conversation by conversation, each oldest first."""
    categories: frozenset[str] = frozenset()
    settled: Postings = NO_POSTINGS
    recent: Postings = NO_POSTINGS
    """Kept apart so that adding one memory does not copy the postings of all the others."""
    vectors: Vectors = NO_VECTORS
    unread_after: str | None = None
    """While it is being built: memories whose ids sort after this one may be missing from it."""
    outdated_after: str | None = None
    """It came from an older release. It can be searched, but rows whose ids sort after this one lack some columns."""
    zones: tuple[str, ...] = ()
    """The time zones that its file has an outline for."""

    @property
    def is_whole(self) -> bool:
        return self.unread_after is None

    @property
    def read_on_after(self) -> str | None:
        """Where in the table its next page begins, if it needs one."""
        return self.outdated_after if self.is_whole else self.unread_after

    def __len__(self) -> int:
        return len(self.columns["key"])

    @cached_property
    def size(self) -> int:
        parts = (vars(self), self.columns, vars(self.settled), vars(self.recent), vars(self.vectors))
        return sum(array.nbytes for part in parts for array in part.values() if isinstance(array, np.ndarray))

    def at(self, position: int, token: str) -> "Index":
        return replace(self, position=position, token=token)

    def updated(self, ids: Collection[str], stored: Sequence[Memory]) -> "Index":
        """The index after a change: `stored` are the current memories for `ids`, and the other ids are deleted."""
        if not ids:
            return self
        stale = among(self.columns["key"], ids)
        if not stale.any():
            return self._appending(stored)
        same_text = self._rows_of(stored)
        keys = {memory.id: search_keys(memory) for memory in stored}
        unchanged = {id_: row for id_, row in same_text.items() if self.columns["search_keys"][row] == keys[id_]}
        stale[list(unchanged.values())] = False
        restated = self._with_columns_updated(
            {unchanged[memory.id]: memory for memory in stored if memory.id in unchanged}
        )
        index = restated._keeping(~stale)._appending([memory for memory in stored if memory.id not in unchanged])
        return index if same_text == unchanged else index.with_vectors_of(self)

    def with_page(self, memories: Sequence[Memory], last: str | None) -> "Index":
        """Add the memories that follow `read_on_after` in the table, up to the id `last` or with None to the end."""
        ids = self.columns["id"]
        covered = (ids > (self.read_on_after or "").encode()) & (last is None or ids <= last.encode())
        reread = [*(raw.decode() for raw in ids[covered]), *(memory.id for memory in memories)]
        index = self.updated(reread, memories)
        return replace(index, outdated_after=last) if self.is_whole else replace(index, unread_after=last)

    def unexpired(self, now: datetime) -> "Index":
        return self._keeping(self.columns["expires"] > now.timestamp())

    def embedding(self, model: str, memories: Sequence[Memory], vectors: Vector) -> "Index":
        """Add the vectors of those memories that still have the text that was embedded.

        A long memory is listed once for each of its passages, in order.
        """
        rows = self._rows_of(memories)
        if not rows:
            return self
        which = [number for number, memory in enumerate(memories) if memory.id in rows]
        places = np.array([rows[memories[number].id] for number in which], np.int32)
        return replace(self, vectors=self.vectors.adding(model, places, vectors[which]))

    def with_vectors_of(self, other: "Index") -> "Index":
        """Copy the vectors of unchanged memories from an older index, so that they are not embedded again."""
        theirs = (other.columns["key"] ^ other.columns["wording"])[other.vectors.rows]
        ours, old = self.columns["key"] ^ self.columns["wording"], other.vectors
        kept, order = np.isin(theirs, ours), np.argsort(ours)
        mine = order[np.searchsorted(ours, theirs[kept], sorter=order)]
        return replace(self, vectors=Vectors(old.model, mine.astype(np.int32), old.values[kept], old.scales[kept]))

    def lacking_vectors(self, model: str) -> list[str]:
        """The ids that `model` has yet to embed, newest first."""
        made = np.bincount(self.vectors.rows, minlength=len(self)) * (self.vectors.model == model)
        rows = np.flatnonzero(made < np.maximum(self.columns["passages"], 1))
        return [raw.decode() for raw in self.columns["id"][rows[np.argsort(-self.columns["time"][rows])]]]

    def _rows_of(self, memories: Sequence[Memory]) -> dict[str, int]:
        """The row of each of these memories that is indexed with the same text."""
        rows = np.flatnonzero(among(self.columns["key"], (memory.id for memory in memories)))
        row_by_key = dict(zip(self.columns["key"][rows].tolist(), rows.tolist(), strict=True))
        found = ((memory, row_by_key.get(text_hash(memory.id))) for memory in memories)
        return {m.id: row for m, row in found if row is not None and self.columns["wording"][row] == wording(m)}

    def _with_columns_updated(self, memories: Mapping[int, Memory]) -> "Index":
        if not memories:
            return self
        columns = {name: column.copy() for name, column in self.columns.items()}
        for name, values in columns_of(list(memories.values())).items():
            columns[name][list(memories)] = values
        categories = _in_use(self.categories | {memory.category for memory in memories.values()}, columns)
        return replace(self, columns=columns, order=_order_of(columns), categories=categories)

    def _keeping(self, kept: NDArray[np.bool_]) -> "Index":
        if kept.all():
            return self
        columns = {name: column[kept] for name, column in self.columns.items()}
        return replace(
            self,
            columns=columns,
            order=_order_of(columns),
            categories=_in_use(self.categories, columns),
            settled=self.settled.keeping(kept),
            recent=self.recent.keeping(kept),
            vectors=self.vectors.keeping(kept),
        )

    def _appending(self, memories: Sequence[Memory]) -> "Index":
        if not memories:
            return self
        rows: list[list[object]] = []

        def documents() -> Iterator[list[str]]:
            # Both come from one pass, so that each text is split into words only once.
            for memory in memories:
                rows.append(row_of(memory))
                yield [*index_terms(memory.text), *speaker_terms(memory.speaker), *key_terms(memory.keys)]

        settled, recent = self.settled, self.recent.followed_by(Postings.of(documents(), first_row=len(self)))
        added = as_columns(rows)
        columns = {name: np.concatenate([column, added[name]]) for name, column in self.columns.items()}
        if len(recent.rows) > _MOST_RECENT_POSTINGS:
            settled, recent = settled.followed_by(recent), NO_POSTINGS
        return replace(
            self,
            columns=columns,
            order=_order_of(columns),
            categories=self.categories | {memory.category for memory in memories},
            settled=settled,
            recent=recent,
        )


def index_of(memories: Sequence[Memory]) -> Index:
    return Index().updated([memory.id for memory in memories], memories)


def _order_of(columns: Columns) -> NDArray[np.int64]:
    return np.lexsort((columns["time"], columns["conversation"]))


def _in_use(categories: frozenset[str], columns: Columns) -> frozenset[str]:
    return frozenset(name for name in categories if (columns["category"] == term_hash(name)).any())
