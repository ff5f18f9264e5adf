"""Closeness in meaning. Each model has its own range of cosines, so they are read against the scope's own average."""

import math
from dataclasses import dataclass

import numpy as np

from kodama.memory.vectors import Vector
from kodama.memory.view import Mask

# Similarities less than this many standard deviations above the average are ignored.
_NOISE = 0.5
_CLEARLY_CLOSE = 0.25


@dataclass(frozen=True)
class Meaning:
    score: Vector
    """From 0 to 1, where the closest memory has 1."""
    closeness: Vector
    """From 0 at the scope's average to 1 for the same meaning; 0 with no vector."""


def match(cosines: Vector, embedded: Mask, named: Mask, keyword_scores: Vector) -> Meaning:
    """A memory with no vector yet is taken to be as close in meaning as it is in words, so it competes fairly."""
    # Vectors include the speaker's name, so named speakers are averaged apart. `signals` rewards the name.
    groups = embedded & named, embedded & ~named
    averages = [float((cosines * group).sum()) / (int(np.count_nonzero(group)) + 1) for group in groups]
    above = cosines.copy()
    for group, average in zip(groups, averages, strict=True):
        above -= group * np.float32(average)
    room = 1 - max(averages)
    deviation = math.sqrt(float(np.square(above).sum()) / max(int(np.count_nonzero(embedded)), 1))
    clear = np.maximum(above - np.float32(_NOISE * deviation), 0)
    # When only a few memories have vectors, the best of them need not be any good.
    score: Vector = clear / np.float32(max(float(clear.max()), _CLEARLY_CLOSE * room)) + ~embedded * keyword_scores
    return Meaning(score, above / np.float32(room))
