"""A small thread-safe cache whose entries expire."""

import threading
from collections.abc import Callable, Hashable
from datetime import datetime, timedelta
from typing import Generic, TypeVar

from kodama.clock import Clock

T = TypeVar("T")
_MAX_ENTRIES = 1000


class Recent(Generic[T]):
    def __init__(self, clock: Clock, life: timedelta) -> None:
        self._clock = clock
        self._life = life
        self._entries: dict[Hashable, tuple[datetime, T]] = {}
        self._changing = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        """The remembered value, or else a new one. If making it fails, nothing is remembered."""
        entry = self._entries.get(key)
        if entry and self._clock.now() < entry[0]:
            return entry[1]
        value = make()
        with self._changing:
            self._entries.pop(key, None)
            self._entries[key] = (self._clock.now() + self._life, value)
            if len(self._entries) > _MAX_ENTRIES:
                del self._entries[next(iter(self._entries))]
        return value

    def values(self) -> list[T]:
        with self._changing:
            return [value for _, value in self._entries.values()]

    def forget(self, key: Hashable) -> None:
        with self._changing:
            self._entries.pop(key, None)
