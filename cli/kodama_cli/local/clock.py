"""A clock that moves only when told to."""

import threading
from datetime import UTC, datetime, timedelta


class FakeClock:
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
