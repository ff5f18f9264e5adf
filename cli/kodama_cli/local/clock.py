"""Clocks that show another time than the computer's."""

import threading
from datetime import UTC, datetime, timedelta

from kodama.clock import SystemClock


class ShiftedClock(SystemClock):
    """Runs at the ordinary pace, from another moment."""

    def __init__(self, start: datetime) -> None:
        self._shift = start - super().now()

    def now(self) -> datetime:
        return super().now() + self._shift


class FakeClock:
    """Moves only when told to."""

    def __init__(self, start: datetime) -> None:
        self._moving = threading.Lock()
        self.set(start)

    def now(self) -> datetime:
        return self._now

    def sleep(self, seconds: float) -> None:
        self.advance(timedelta(seconds=seconds))

    def advance(self, by: timedelta) -> None:
        with self._moving:
            self._now += by

    def set(self, moment: datetime) -> None:
        if moment.tzinfo is None:
            raise ValueError("the time needs a zone")
        with self._moving:
            self._now: datetime = moment.astimezone(UTC)
