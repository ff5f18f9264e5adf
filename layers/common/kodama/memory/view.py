"""The memories that one query may see, across scopes, in the order in which they were said.

A "place" is a position in the view. Ranking reads only the view, so a hidden memory cannot affect it.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kodama.memory.columns import among
from kodama.memory.index import Index
from kodama.memory.query import Query
from kodama.memory.vectors import Vector

Indexes = Mapping[str, Index]
"""By scope."""
Mask = NDArray[np.bool_]
Places = NDArray[np.intp]

_SITTING_ENDS_AFTER = 3 * 3600


class View:
    def __init__(self, indexes: Indexes, query: Query) -> None:
        self.query, self.scopes = query, list(indexes)
        self._indexes = list(indexes.values())
        self._rows = [index.order[_admitted(index, query, self.scopes).take(index.order)] for index in self._indexes]
        self._starts = np.cumsum([0, *map(len, self._rows)])
        self._columns: dict[str, NDArray[Any]] = {}
        self._found: dict[str, tuple[Places, NDArray[np.uint8]]] = {}

    def __len__(self) -> int:
        return int(self._starts[-1])

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._columns:
            parts = [index.columns[name].take(rows) for index, rows in zip(self._indexes, self._rows, strict=True)]
            self._columns[name] = parts[0] if len(parts) == 1 else np.concatenate(parts)
        return self._columns[name]

    def address(self, place: int) -> tuple[str, str]:
        """The scope and id of the memory at a place."""
        part, row = self._row_at(place)
        return self.scopes[part], self._indexes[part].columns["id"][row].decode()

    def said_by(self, person: str) -> Mask:
        return among(self["person"], selves(person, self.scopes))

    def find(self, term: str) -> tuple[Places, NDArray[np.uint8]]:
        """The places that hold a term, and how often each does."""
        if term not in self._found:
            found = [
                (places, *postings.find(term))
                for index, places in zip(self._indexes, self._places, strict=True)
                for postings in (index.settled, index.recent)
            ]
            places = np.concatenate([places.take(rows) for places, rows, _ in found])
            counts = np.concatenate([counts for _, _, counts in found])
            seen = places >= 0
            self._found[term] = (places, counts) if seen.all() else (places[seen], counts[seen])
        return self._found[term]

    def having(self, terms: Sequence[str]) -> Mask:
        """The memories that hold all of these."""
        held = np.zeros(len(self), np.int16)
        for term in set(terms):
            held[self.find(term)[0]] += 1
        mask: Mask = held == len(set(terms))
        return mask

    @cached_property
    def has_keys(self) -> Mask:
        """A memory's search keys were drawn with others in view, so they count only if those may be seen too."""
        query = self.query
        if query.confirmed_categories is not None:
            return np.zeros(len(self), bool)
        return self["read_up_to"] < (query.until.timestamp() if query.back_then and query.until else np.inf)

    def passage_similarities(self, place: int, model: str, vector: Vector) -> Vector:
        part, row = self._row_at(place)
        vectors = self._indexes[part].vectors
        return vectors.of_row(row) @ vector if vectors.fits(model, len(vector)) else np.zeros(0, np.float32)

    def similarities(self, model: str, vector: Vector) -> tuple[Vector, Mask]:
        """The cosine of each memory's closest passage, and which have one: 0 stands in where there is no vector."""
        # Rows outside the view have place -1, which is the spare one at the end.
        cosines, embedded = np.zeros(len(self) + 1, np.float32), np.zeros(len(self) + 1, bool)
        for index, places in zip(self._indexes, self._places, strict=True):
            if index.vectors.fits(model, len(vector)):
                theirs = places.take(index.vectors.rows)
                close = index.vectors.similarities(vector)
                cosines[theirs], embedded[theirs] = close, True
                if (lost := np.flatnonzero(cosines.take(theirs) < close)).size:  # Another passage was written last.
                    np.maximum.at(cosines, theirs[lost], close[lost])
        return cosines[:-1], embedded[:-1]

    @cached_property
    def opens_sitting(self) -> Mask:
        """Whether each memory is the first of a sitting: a stretch of one conversation with no long silence."""
        opens = np.ones(len(self) + 1, bool)
        opens[1:-1] = (np.diff(self["conversation"]) != 0) | (np.diff(self["time"]) > _SITTING_ENDS_AFTER)
        opens[self._starts] = True
        return opens[:-1]

    @cached_property
    def openers(self) -> Places:
        return np.flatnonzero(self.opens_sitting)

    @cached_property
    def sitting(self) -> Places:
        return np.repeat(np.arange(len(self.openers)), np.diff(self.openers, append=len(self)))

    def _row_at(self, place: int) -> tuple[int, int]:
        """Which index a place is in, and its row there."""
        part = int(np.searchsorted(self._starts, place, side="right")) - 1
        return part, int(self._rows[part][place - self._starts[part]])

    @cached_property
    def _places(self) -> list[Places]:
        """For each index, the place of each of its rows, or -1."""
        result = [np.full(len(index), -1) for index in self._indexes]
        for places, rows, start in zip(result, self._rows, self._starts, strict=False):
            places[rows] = np.arange(start, start + len(rows))
        return result


def selves(person: str, scopes: list[str]) -> list[str]:
    """A private scope has its person's id, so the scopes of linked accounts name all the ids of one person."""
    return scopes if person in scopes else [person]


def _admitted(index: Index, query: Query, owners: list[str]) -> Mask:
    columns = index.columns
    admitted = columns["expires"] > query.now.timestamp()
    if query.until:
        admitted &= columns["time"] < query.until.timestamp()
    if query.since:
        admitted &= columns["time"] >= query.since.timestamp()
    if not query.journal:
        admitted &= ~columns["journal"]
    if query.exclude:
        admitted &= ~among(columns["key"], query.exclude)
    if query.silent:
        admitted &= ~among(columns["person"], query.silent)
    if query.confirmed_categories is not None:
        admitted &= among(columns["person"], owners) & ~columns["described"]
        admitted &= columns["confirmed"] & among(columns["category"], query.confirmed_categories)
    return admitted
