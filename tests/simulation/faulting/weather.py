"""Which outside calls fail, and how."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from random import Random

from kodama.clock import Clock


class Fault(StrEnum):
    ERROR = "error"
    THROTTLE = "throttle"
    TIMEOUT = "timeout"
    """The call takes effect, and its answer is lost."""
    DEATH = "death"
    """The call takes effect, and the function dies."""


@dataclass(frozen=True)
class Call:
    service: str
    name: str
    writes: bool


class Weather:
    """No faults. It lists the calls, and counts the faults that subclasses choose."""

    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.injected: Counter[tuple[str, Fault]] = Counter()
        self.calm = True
        self.rival: Callable[[], object] = lambda: None

    def fault(self, call: Call, clock: Clock) -> Fault | None:
        if self.calm:
            return None
        self.calls.append(call)
        if fault := self._choose(call, clock.now()):
            self.injected[call.service, fault] += 1
        return fault

    def _choose(self, call: Call, now: datetime) -> Fault | None:
        return None


class OneFault(Weather):
    def __init__(self, position: int, fault: Fault) -> None:
        super().__init__()
        self._position, self._fault = position, fault

    def _choose(self, call: Call, now: datetime) -> Fault | None:
        return self._fault if len(self.calls) - 1 == self._position else None


class Overtaking(Weather):
    """Something else happens, from start to finish, just before one call. That call may then fail."""

    def __init__(self, position: int, fault: Fault | None) -> None:
        super().__init__()
        self._position, self._fault = position, fault

    def _choose(self, call: Call, now: datetime) -> Fault | None:
        if len(self.calls) - 1 != self._position:
            return None
        self.calm = True
        self.rival()
        return self._fault


class Storm(Weather):
    """Faults at random. One may go on, for that kind of call or for its whole service."""

    def __init__(self, random: Random) -> None:
        super().__init__()
        self._random = random
        self._rate = random.choice((0.003, 0.006, 0.012))
        self._lasting: dict[Call | str, tuple[Fault, datetime]] = {}

    def _choose(self, call: Call, now: datetime) -> Fault | None:
        for what in (call, call.service):
            if what in self._lasting and now < self._lasting[what][1]:
                return self._lasting[what][0]
        # Reads of the table are most of the calls, and would take most of the faults.
        weight = {"dynamodb": 2 if call.writes else 0.5, "s3": 2, "ssm": 3}.get(call.service, 10)
        if self._random.random() >= self._rate * weight:
            return None
        fault = self._random.choice(list(Fault))
        if self._random.random() < 0.3:
            what = call if fault is Fault.DEATH else self._random.choice((call, call.service))
            self._lasting[what] = fault, now + timedelta(seconds=self._random.choice((2, 30, 300, 2400)))
        return fault
