"""The indexes that a warm container keeps."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from kodama.app import App
from kodama.memory.changes import Entry
from kodama.memory.index import Index
from kodama.memory.model import Memory

MOST_BYTES = 192 << 20
MOST_SCOPES = 512


@dataclass(frozen=True, eq=False)
class Held:
    """A cached index, and how it compares with the copy in S3."""

    index: Index
    loaded: datetime
    etag: str | None = None
    """The ETag of the object in S3 when this index was loaded or published."""
    published_keys: NDArray[np.int64] | None = None
    """The memories that were in that object, if it could be read."""
    unpublished: bool = True
    vectors_missed: int = 0
    """How many vectors have been published since this index was loaded."""
    partial: bool = False
    """Memories were skipped to save time or because S3 was down, so the copy in S3 is a better start than this."""
    searched: datetime | None = None
    """When it was last handed out for a search."""

    @classmethod
    def as_in_s3(cls, index: Index, etag: str, now: datetime) -> "Held":
        return cls(index, now, etag, index.columns["key"], unpublished=False)


class IndexCache:
    """Threads may overwrite each other's entries. That is safe: an older index catches up when it is used."""

    def __init__(self, _app: App) -> None:
        self._held: OrderedDict[str, Held] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, scope: str) -> Held | None:
        with self._lock:
            return self._held.get(scope)

    def put(self, scope: str, held: Held) -> None:
        with self._lock:
            self._held[scope] = held
            self._held.move_to_end(scope)
            size = sum(one.index.size for one in self._held.values())
            while len(self._held) > MOST_SCOPES or (size > MOST_BYTES and len(self._held) > 1):
                size -= self._held.popitem(last=False)[1].index.size

    def take_own_write(self, scope: str, previous: Entry, entry: Entry, stored: Sequence[Memory]) -> None:
        held = self.get(scope)
        if held and (held.index.position, held.index.token) == (previous.position, previous.token):
            index = held.index.updated(entry.ids, stored).at(entry.position, entry.token)
            self.put(scope, replace(held, index=index, unpublished=True))
