"""Closeness in meaning. Each model has its own range of cosines, so they are read against the scope's own average."""

from dataclasses import dataclass

import numpy as np

from kodama.memory.vectors import Vector
from kodama.memory.view import Mask

# In standard deviations above the average: anything less far says nothing.
_NOISE = 0.5


@dataclass(frozen=True)
class Meaning:
    score: Vector
    """From 0 to 1, the best memory's."""
    closeness: Vector
    """From 0 at the scope's average to 1 for the same meaning; 0 with no vector."""


def match(similarities: Vector, named: Mask, keyword_scores: Vector) -> Meaning:
    """A memory with no vector yet is taken to be as close in meaning as it is in words, so it competes fairly."""
    embedded = ~np.isnan(similarities)
    cosines, by_named = similarities[embedded], named[embedded]
    score, closeness = keyword_scores.copy(), np.zeros_like(keyword_scores)
    if not len(cosines):
        return Meaning(score, closeness)
    # Vectors hold the speaker's name, so naming someone brings all their memories closer. That is counted elsewhere.
    averages = [cosines[group].sum() / (group.sum() + 1) for group in (by_named, ~by_named)]
    average = np.where(by_named, *averages)
    closeness[embedded] = (cosines - average) / (1 - average)
    above = np.maximum(cosines - average - _NOISE * (cosines - average).std(), 0)
    # When only a few memories have vectors, the best of them need not be any good.
    score[embedded] = above / max(above.max(), 0.25 * float(1 - max(averages)))
    return Meaning(score, closeness)
