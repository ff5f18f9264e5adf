"""Putting any number of memories in order of time, with few in memory at once. The table orders them by id.

This is a merge sort: the times and ids are set aside in sorted runs, which are then read back a block at a time.
"""

import heapq
import json
from collections.abc import Iterator
from typing import NamedTuple, Protocol

from pydantic import BaseModel

RUN_LENGTH = 20_000
_BLOCK_BYTES = 16 << 10


class Scratch(Protocol):
    """Somewhere to set runs aside. They hold no text."""

    def put(self, name: str, body: bytes) -> None: ...
    def read(self, name: str, start: int, length: int) -> bytes: ...


class InMemory(dict[str, bytes]):
    """For an export that is written in one go."""

    put = dict.__setitem__

    def read(self, name: str, start: int, length: int) -> bytes:
        return self[name][start : start + length]


class Next(NamedTuple):
    time: float
    id: str
    run: int
    end: int


class TimeOrder(BaseModel):
    """It can be saved and taken up again at any point."""

    name: str
    unsorted: list[tuple[float, str]] = []
    sizes: list[int] = []
    """Each run's, in bytes, as `taken` is."""
    taken: list[int] = []

    def add(self, scratch: Scratch, time: float, memory: str) -> None:
        self.unsorted.append((time, memory))
        if len(self.unsorted) >= RUN_LENGTH:
            self.end_run(scratch)

    def end_run(self, scratch: Scratch) -> None:
        if self.unsorted:
            body = "".join(json.dumps(entry) + "\n" for entry in sorted(self.unsorted)).encode()
            scratch.put(f"{self.name}-{len(self.sizes)}", body)
            self.unsorted, self.sizes, self.taken = [], [*self.sizes, len(body)], [*self.taken, 0]

    def remaining(self, scratch: Scratch) -> Iterator[Next]:
        """Oldest first. An entry comes again after a resumption, unless it has been passed to `take`."""
        return heapq.merge(*(self._read(scratch, run, start) for run, start in enumerate(self.taken)))

    def take(self, entry: Next) -> None:
        self.taken[entry.run] = entry.end

    def _read(self, scratch: Scratch, run: int, position: int) -> Iterator[Next]:
        while position < self.sizes[run]:
            *lines, _cut_short = scratch.read(f"{self.name}-{run}", position, _BLOCK_BYTES).split(b"\n")
            for line in lines:
                position += len(line) + 1
                time, memory = json.loads(line)
                yield Next(time, memory, run, position)
