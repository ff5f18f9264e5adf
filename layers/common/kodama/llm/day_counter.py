"""The counter that holds one owner to one day's budgets, and what this container has yet to write to it.

It is kept apart from the usage history, under a digest that names nobody, so an erasure can leave it in place.
"""

import secrets
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from threading import Lock

from kodama.app import App
from kodama.aws.errors import TableDown
from kodama.aws.keys import STACK, Key, Shelf
from kodama.aws.table import Hold
from kodama.ids import digest
from kodama.llm.usage import EMBEDDING_TOKENS, KEPT_FOR, TOKENS, usage_key

_COUNTER_KEPT_FOR = timedelta(days=2)
# An outage can leave many, and an expression may be only 4 KB long.
_SETTLED_TOGETHER = 25


def counter_key(owner: str, day: date) -> Key:
    return Shelf.LIMIT.key(STACK, "budget", digest("budget", owner, day))


def new_hold(budget: str, tokens: int) -> Hold:
    return Hold(secrets.token_urlsafe(6), budget, tokens)


@dataclass
class _Call:
    """A model call that the table has not yet been told the end of."""

    hold: Hold
    tokens: int
    """The whole hold until the call ends, and then what it spent."""
    stored: bool
    """Whether the table is known to have the hold."""
    due: bool = False
    """It has ended, and no thread is writing it."""


@dataclass(eq=False)
class DayCounter:
    """Safe to use from several threads. The lock is never held across a request."""

    app: App
    owner: str
    day: date
    _lock: Lock = field(default_factory=Lock, init=False)
    _opened: bool = field(default=False, init=False)
    _last_seen: Mapping[str, int] = field(default_factory=dict, init=False)
    _calls: dict[Hold, _Call] = field(default_factory=dict, init=False)
    _history: Counter[str] = field(default_factory=Counter, init=False)

    def used(self, budget: str) -> int:
        """Tokens spent or reserved, read afresh."""
        self._read()
        with self._lock:
            return self._own_count(budget)

    def reserve(self, hold: Hold, limit: int) -> bool:
        """Take the hold if it fits: by a conditional write, or by this container's count if that can't be made."""
        with suppress(TableDown):
            self._open()
            with self._lock:
                unwritten = sum(call.tokens for call in self._calls_on(hold.counted_in) if not call.stored)
            counts = self.app.table.hold(self._key, hold, limit=limit - unwritten, expires=self._expires)
            with self._lock:
                self._last_seen = counts
                if hold.name in counts:
                    self._calls[hold] = _Call(hold, hold.amount, stored=True)
            return hold.name in counts
        if self.reserve_offline(hold, limit):
            return True
        with self._lock:  # The write may have landed, and must then be given back.
            self._calls[hold] = _Call(hold, 0, stored=False, due=True)
        return False

    def reserve_offline(self, hold: Hold, limit: int) -> bool:
        with self._lock:
            fits = self._own_count(hold.counted_in) + hold.amount <= limit
            if fits:
                self._calls[hold] = _Call(hold, hold.amount, stored=False)
            return fits

    def end(self, hold: Hold, tokens: int, usage: Mapping[str, int]) -> None:
        """Note what a call spent, for `write_calls` and `write_history`."""
        with self._lock:
            self._calls[hold].tokens, self._calls[hold].due = tokens, True
            self._history.update(usage)

    @property
    def has_writes(self) -> bool:
        with self._lock:
            return bool(self._history) or any(call.due for call in self._calls.values())

    def write_calls(self) -> None:
        """Settle the calls that have ended, in one write. Those that meet an outage wait for the next time."""
        while calls := self._take_due():
            try:
                for call in calls:
                    if call.tokens and not call.stored:
                        self._open()
                        self.app.table.hold(self._key, call.hold, expires=self._expires)
                        call.stored = True
                counts = self.app.table.settle(self._key, {call.hold: call.tokens for call in calls})
            except TableDown:
                for call in calls:
                    call.due = True
                raise
            with self._lock:
                self._last_seen = counts or self._last_seen
                for call in calls:
                    del self._calls[call.hold]

    def write_history(self) -> None:
        self._open()  # First, or it would take this history for earlier spending and count it twice.
        with self._lock:
            amounts, self._history = self._history, Counter()
        if not amounts:
            return
        try:
            self.app.table.add(usage_key(self.owner, self.day), amounts, expires=self.app.now() + KEPT_FOR)
        except TableDown:
            with self._lock:
                self._history.update(amounts)
            raise

    def _open(self) -> None:
        """Before the first write, carry over what a release that kept only the history spent today."""
        if self._opened:
            return
        if earlier := self._read():
            self.app.table.create_counter(self._key, earlier, expires=self._expires)
        self._opened = True

    def _read(self) -> dict[str, int]:
        """Refresh the last sight of the counter. Returns the day's spending if only the history has it."""
        reading = self.app.start(self.app.table.counts, usage_key(self.owner, self.day))
        try:
            counts = self.app.table.counts(self._key)
        finally:
            history = reading.result()
        earlier = {} if counts else {name: history[name] for name in (TOKENS, EMBEDDING_TOKENS) if name in history}
        with self._lock:
            self._last_seen = counts or earlier
        return earlier

    def _own_count(self, budget: str) -> int:
        """The counter as last seen, corrected by what this container knows of its own calls."""
        seen = self._last_seen
        return seen.get(budget, 0) + sum(call.tokens - seen.get(call.hold.name, 0) for call in self._calls_on(budget))

    def _calls_on(self, budget: str) -> list[_Call]:
        return [call for call in self._calls.values() if call.hold.counted_in == budget]

    def _take_due(self) -> list[_Call]:
        with self._lock:
            calls = [call for call in self._calls.values() if call.due][:_SETTLED_TOGETHER]
            for call in calls:
                call.due = False
            return calls

    @property
    def _key(self) -> Key:
        return counter_key(self.owner, self.day)

    @property
    def _expires(self) -> datetime:
        return datetime.combine(self.day, time(), UTC) + _COUNTER_KEPT_FOR
