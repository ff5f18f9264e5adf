"""As much of a host as the webhook needs. It loads no thread pool, since a cold start counts against its deadline."""

import threading
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

from kodama.clock import Clock, SystemClock

T = TypeVar("T")


@dataclass(eq=False)
class Container:
    """One warm container: its variables, its AWS clients and whatever it has cached."""

    environ: Mapping[str, str]
    client: Callable[[str], Any]
    clock: Clock = field(default_factory=SystemClock)
    _kept: dict[object, Any] = field(default_factory=dict, init=False)
    _keeping: threading.RLock = field(default_factory=threading.RLock, init=False)

    def keep(self, name: object, make: Callable[[], T]) -> T:
        """Make something once and keep it for as long as this container is warm."""
        with self._keeping:
            if name not in self._kept:
                self._kept[name] = make()
            kept: T = self._kept[name]
            return kept


supplied: ContextVar[Container | None] = ContextVar("container", default=None)
"""The local stack's, or None on Lambda."""
