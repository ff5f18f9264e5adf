"""The daily budgets. A call reserves the most that it can cost, and settles for what it did cost."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property, partial
from threading import Lock
from typing import Self

from kodama.app import App
from kodama.aws.keys import STACK
from kodama.aws.table import Hold
from kodama.llm.day_counter import DayCounter, new_hold
from kodama.llm.errors import OverBudget
from kodama.llm.usage import EMBEDDING_TOKENS, SPOKEN_CHARACTERS, TOKENS, today
from kodama.settings import Settings

PERSON_DAILY_TOKENS = 600_000
STACK_DAILY_TOKENS = 2_000_000
PERSON_DAILY_SPEECH = 10_000
STACK_DAILY_SPEECH = 30_000
BACKGROUND_SHARE = 0.7
# For summaries and rituals. They would be missed, and unlike research they can't spend a day's budget by themselves.
UPKEEP_SHARE = 0.9
# Embeddings have a budget of their own, so that an import cannot use up chat's. They cost a fifth as much.
_EMBEDDING_MULTIPLE = 5


@dataclass(frozen=True)
class Allowance:
    """One of today's budgets. What is used is read when first asked for, so a reply that never asks doesn't wait."""

    limit: int
    stack_limit: int
    read_used: Callable[[], Mapping[str, int]] | None = None
    payer: str = STACK

    @classmethod
    def load(cls, app: App, payer: str, budget: str = TOKENS) -> Self:
        read_used = partial(app.shared(Ledger).used_today, payer, budget)
        return cls(_limit(app.settings, payer, budget), _limit(app.settings, STACK, budget), read_used, payer)

    @classmethod
    def unchecked(cls) -> Self:
        """For when the table is known to be down: a meter that is given this doesn't wait for the table again."""
        return cls(PERSON_DAILY_TOKENS, STACK_DAILY_TOKENS)

    @property
    def offline(self) -> bool:
        return self.read_used is None

    @property
    def used(self) -> int:
        return self._used.get(self.payer, 0)

    @property
    def stack_used(self) -> int:
        return self._used.get(STACK, 0)

    @property
    def left(self) -> int:
        return max(0, min(self.limit - self.used, self.stack_limit - self.stack_used))

    @cached_property
    def _used(self) -> Mapping[str, int]:
        return self.read_used() if self.read_used else {}


@dataclass(frozen=True)
class Reservation:
    hold: Hold
    counters: Sequence[DayCounter]

    def settle(self, tokens: int, usage: Mapping[str, int]) -> None:
        """Count `tokens` in place of the hold, and add `usage` to the history. `Ledger.writes` stores both."""
        for counter in self.counters:
            counter.end(self.hold, tokens, usage)


class Ledger:
    """This container's counters."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._lock = Lock()
        self._counters: dict[tuple[str, date], DayCounter] = {}

    def used_today(self, payer: str, budget: str = TOKENS) -> dict[str, int]:
        used = self._ask_each(payer, lambda counter: counter.used(budget))
        return {counter.owner: tokens for counter, tokens in used.items()}

    def reserve(self, payer: str, budget: str, tokens: int, *, share: float, offline: bool) -> Reservation:
        """Hold tokens against the payer's budget and the stack's, or raise OverBudget and hold nothing.

        These are two writes side by side. Transactions would conflict on the stack's counter, which every call uses.
        """
        hold, settings = new_hold(budget, tokens), self._app.settings

        def reserve_on(counter: DayCounter) -> bool:
            limit = int(_limit(settings, counter.owner, budget) * share)
            return counter.reserve_offline(hold, limit) if offline else counter.reserve(hold, limit)

        granted = self._ask_each(payer, reserve_on)
        reservation = Reservation(hold, [counter for counter in granted if granted[counter]])
        if refused := [counter.owner for counter in granted if not granted[counter]]:
            reservation.settle(0, {})
            raise OverBudget("stack" if refused == [STACK] else "payer")
        return reservation

    def writes(self) -> list[Callable[[], None]]:
        """What is waiting to be stored, including anything that an outage left. They may run side by side."""
        with self._lock:
            waiting = [counter for counter in self._counters.values() if counter.has_writes]
        return [write for counter in waiting for write in (counter.write_calls, counter.write_history)]

    def _ask_each(self, payer: str, ask: Callable[[DayCounter], int]) -> dict[DayCounter, int]:
        """The answers of the payer's counter and the stack's, in one round trip."""
        counters = self._todays_counters(payer)
        return dict(zip(counters, self._app.each(ask, counters), strict=True))

    def _todays_counters(self, payer: str) -> list[DayCounter]:
        day = today(self._app)
        with self._lock:
            for key, counter in list(self._counters.items()):
                if counter.day < day - timedelta(days=1) and not counter.has_writes:
                    del self._counters[key]
            owners = dict.fromkeys((payer, STACK))
            return [self._counters.setdefault((owner, day), DayCounter(self._app, owner, day)) for owner in owners]


def _limit(settings: Settings, owner: str, budget: str) -> int:
    if budget == EMBEDDING_TOKENS:
        return _limit(settings, owner, TOKENS) * _EMBEDDING_MULTIPLE
    if budget == SPOKEN_CHARACTERS:
        if owner == STACK:
            return settings.number("KODAMA_STACK_DAILY_SPEECH", STACK_DAILY_SPEECH)
        return settings.number("KODAMA_PERSON_DAILY_SPEECH", PERSON_DAILY_SPEECH)
    if owner == STACK:
        return settings.number("KODAMA_STACK_DAILY_TOKENS", STACK_DAILY_TOKENS)
    return settings.number("KODAMA_PERSON_DAILY_TOKENS", PERSON_DAILY_TOKENS)
