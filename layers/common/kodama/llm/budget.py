"""The daily token budgets, and each container's count of what has been spent."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from threading import Lock
from typing import Self

from kodama.app import App
from kodama.aws.errors import TableDown
from kodama.aws.keys import STACK, Key
from kodama.llm.errors import OverBudget
from kodama.llm.usage import EMBEDDING_TOKENS, KEPT_FOR, TOKENS, today, usage_key
from kodama.log import log_failure
from kodama.settings import Settings

PERSON_DAILY_TOKENS = 600_000
STACK_DAILY_TOKENS = 2_000_000
BACKGROUND_SHARE = 0.7
# Embeddings have a budget of their own, so that an import cannot use up chat's. They cost a fifth as much.
_MULTIPLE = {TOKENS: 1, EMBEDDING_TOKENS: 5}


@dataclass(frozen=True)
class Allowance:
    """Today's tokens."""

    used: int
    limit: int
    stack_used: int
    stack_limit: int
    day: date | None = None
    """None if the table could not be read."""

    @classmethod
    def load(cls, app: App, payer: str) -> Self:
        ledger, day, settings = app.shared(Ledger), today(app), app.settings
        stack = app.start(ledger.read, usage_key(STACK, day))
        try:
            used = ledger.read(usage_key(payer, day))
        finally:
            stack_used = stack.result()
        return cls(used, _limit(settings, payer), stack_used, _limit(settings, STACK), day)

    @classmethod
    def unchecked(cls) -> Self:
        """For when the table is down. The ledger still enforces the budgets from its last read."""
        return cls(0, PERSON_DAILY_TOKENS, 0, STACK_DAILY_TOKENS)

    @property
    def left(self) -> int:
        return max(0, min(self.limit - self.used, self.stack_limit - self.stack_used))


class Ledger:
    def __init__(self, app: App) -> None:
        self._app = app
        self._lock = Lock()
        self._spent: defaultdict[Key, Counter[str]] = defaultdict(Counter)
        self._in_flight: Counter[tuple[Key, str]] = Counter()
        self._unwritten: defaultdict[Key, Counter[str]] = defaultdict(Counter)

    def read(self, key: Key) -> int:
        return self._learn(key, self._app.table.counts(key))

    @contextmanager
    def reserving(self, payer: str, day: date, budget: str, tokens: int, share: float) -> Iterator[None]:
        """Reserve tokens for one call, so that concurrent calls cannot overspend a budget together."""
        settings = self._app.settings
        keys = {owner: usage_key(owner, day) for owner in (payer, STACK)}
        held = Counter({(key, budget): tokens for key in keys.values()})
        with self._lock:
            for owner, key in keys.items():
                limit = _limit(settings, owner) * _MULTIPLE[budget] * share
                if self._spent[key][budget] + self._in_flight[key, budget] + tokens > limit:
                    raise OverBudget("stack" if owner == STACK else "payer")
            self._in_flight += held
        try:
            yield
        finally:
            with self._lock:
                self._in_flight -= held

    def charge(self, payer: str, day: date, amounts: Mapping[str, int]) -> list[Key]:
        """Returns every counter that is waiting to be written, including any that an outage left over."""
        with self._lock:
            for key in {usage_key(payer, day), usage_key(STACK, day)}:
                self._spent[key].update({budget: amounts.get(budget, 0) for budget in _MULTIPLE})
                self._unwritten[key].update(amounts)
            for key in [key for key in self._spent if key.name < (day - timedelta(1)).isoformat()]:
                del self._spent[key]
            return list(self._unwritten)

    def write(self, key: Key) -> None:
        with self._lock:
            amounts = self._unwritten.pop(key, None)
        if not amounts:
            return
        try:
            self._learn(key, self._app.table.add(key, amounts, expires=self._app.now() + KEPT_FOR))
        except TableDown as error:
            # The write may have landed. Counting it twice keeps the budget hard; dropping it would not.
            log_failure("usage not recorded yet", error)
            with self._lock:
                self._unwritten[key].update(amounts)

    def _learn(self, key: Key, stored: Mapping[str, int]) -> int:
        with self._lock:
            unwritten = self._unwritten.get(key, Counter())
            self._spent[key] |= Counter({budget: stored.get(budget, 0) + unwritten[budget] for budget in _MULTIPLE})
            return self._spent[key][TOKENS]


def _limit(settings: Settings, owner: str) -> int:
    if owner == STACK:
        return settings.number("KODAMA_STACK_DAILY_TOKENS", STACK_DAILY_TOKENS)
    return settings.number("KODAMA_PERSON_DAILY_TOKENS", PERSON_DAILY_TOKENS)
