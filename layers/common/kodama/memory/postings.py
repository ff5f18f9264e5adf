"""The inverted index: for each hashed term, the rows that hold it and how often."""

from array import array
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from typing import Self

import numpy as np
from numpy.typing import NDArray


@lru_cache(maxsize=1 << 16)
def term_hash(term: str) -> int:
    return text_hash(term)


def text_hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode("utf-8", "replace"), digest_size=8).digest(), "little", signed=True)


@dataclass(frozen=True, eq=False)
class Postings:
    terms: NDArray[np.int64]
    """Sorted. The rows of `terms[i]` are `rows[starts[i]:starts[i + 1]]`."""
    starts: NDArray[np.int64]
    rows: NDArray[np.int32]
    counts: NDArray[np.uint8]

    @classmethod
    def of(cls, documents: Iterable[Iterable[str]], first_row: int = 0) -> Self:
        hashes, counts, sizes = array("q"), array("I"), []
        for document in documents:
            counted = Counter(document)
            hashes.extend(map(term_hash, counted))
            counts.extend(counted.values())
            sizes.append(len(counted))
        rows = np.repeat(np.arange(first_row, first_row + len(sizes), dtype=np.int32), sizes)
        terms, sizes_by_term = np.unique(hashes, return_counts=True)
        order = np.argsort(hashes, kind="stable")
        return cls(terms, _starts(sizes_by_term), rows[order], np.minimum(counts, 255).astype(np.uint8)[order])

    def find(self, term: str) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
        hashed = term_hash(term)
        at = int(np.searchsorted(self.terms, hashed))
        span = slice(*self.starts[at : at + 2]) if at < len(self.terms) and self.terms[at] == hashed else slice(0)
        return self.rows[span], self.counts[span]

    def followed_by(self, later: "Postings") -> "Postings":
        if not len(later.rows) or not len(self.rows):
            return self if len(self.rows) else later
        terms = np.union1d(self.terms, later.terms)
        sizes = np.zeros(len(terms), np.int64)
        sizes[np.searchsorted(terms, self.terms)] += np.diff(self.starts)
        sizes[np.searchsorted(terms, later.terms)] += np.diff(later.starts)
        places = np.repeat(self.starts[np.searchsorted(self.terms, later.terms, side="right")], np.diff(later.starts))
        rows, counts = np.insert(self.rows, places, later.rows), np.insert(self.counts, places, later.counts)
        return Postings(terms, _starts(sizes), rows, counts)

    def keeping(self, kept: NDArray[np.bool_]) -> "Postings":
        """Only the rows that are kept, renumbered. A term that no row holds any more goes too."""
        stays = kept[self.rows]
        lost = np.searchsorted(self.starts, np.flatnonzero(~stays), side="right") - 1
        sizes = np.diff(self.starts) - np.bincount(lost, minlength=len(self.terms))
        renumbered = np.cumsum(kept, dtype=np.int32) - np.int32(1)
        return Postings(
            self.terms[sizes > 0], _starts(sizes[sizes > 0]), renumbered[self.rows[stays]], self.counts[stays]
        )


def _starts(sizes: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.concatenate([np.zeros(1, np.int64), np.cumsum(sizes, dtype=np.int64)])


NO_POSTINGS = Postings.of([])
