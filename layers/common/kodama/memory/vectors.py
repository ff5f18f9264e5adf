"""One model's embeddings as int8: a quarter of the size of floats, with nearly the same ranking."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]

# Widened to floats a block at a time, so that the copy never leaves the processor's cache.
_BLOCK = 256


@dataclass(frozen=True, eq=False)
class Vectors:
    model: str
    rows: NDArray[np.int32]
    """The index row that each vector belongs to. A long memory has one for each passage, in order."""
    values: NDArray[np.int8]
    scales: Vector

    def fits(self, model: str, dimensions: int) -> bool:
        return (self.model, self.values.shape[1]) == (model, dimensions)

    def adding(self, model: str, rows: NDArray[np.int32], vectors: Vector) -> "Vectors":
        """Vectors of another model or size replace all that were here."""
        scales = np.maximum(np.abs(vectors).max(axis=1), 1e-9) / np.float32(127)
        values = np.rint(vectors / scales[:, None]).astype(np.int8)
        if not self.fits(model, vectors.shape[1]):
            return Vectors(model, rows, values, scales)
        kept = ~np.isin(self.rows, rows)
        return Vectors(
            model,
            np.concatenate([self.rows[kept], rows]),
            np.concatenate([self.values[kept], values]),
            np.concatenate([self.scales[kept], scales]),
        )

    def keeping(self, kept: NDArray[np.bool_]) -> "Vectors":
        stays = kept[self.rows]
        renumbered = np.cumsum(kept, dtype=np.int32) - np.int32(1)
        return Vectors(self.model, renumbered[self.rows[stays]], self.values[stays], self.scales[stays])

    def of_row(self, row: int) -> Vector:
        its = self.rows == row
        vectors: Vector = self.values[its] * self.scales[its, None]
        return vectors

    def similarities(self, vector: Vector) -> Vector:
        products = np.empty(len(self.values), np.float32)
        for start in range(0, len(products), _BLOCK):
            block = slice(start, start + _BLOCK)
            np.dot(self.values[block].astype(np.float32), vector, out=products[block])
        return products * self.scales


NO_VECTORS = Vectors("", np.zeros(0, np.int32), np.zeros((0, 0), np.int8), np.zeros(0, np.float32))
