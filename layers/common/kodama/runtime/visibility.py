"""When the queue brings back a conversation's messages, if this function doesn't finish them."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from kodama.app import App
from kodama.log import log_failure

_TO_START_AGAIN = timedelta(seconds=12)
_TO_SEND = timedelta(seconds=3)
_AFTER_THE_DEADLINE = timedelta(seconds=30)
_LONGEST = timedelta(hours=11)


@dataclass
class Haste:
    """An early return of the messages, which is called off when its block ends."""

    may_stand: bool = False
    """Set it if they are all done: a delivery that came early would then find nothing to do."""


@dataclass(frozen=True)
class Visibility:
    app: App
    handles: Sequence[str]
    """All the conversation's messages in the batch: a FIFO queue delivers none of a group while one is hidden."""
    deadline: datetime
    """When the function will be stopped."""

    @contextmanager
    def back_before(self, moment: datetime | None) -> Iterator[Haste]:
        """If the function dies inside this block, the next delivery comes before `moment`, not minutes later."""
        hidden_for = moment - self.app.now() - _TO_START_AGAIN if moment else timedelta()
        if hidden_for < _TO_SEND:
            yield Haste()
            return
        # Not waited for, so that it goes out beside the block's first request and delays no answer.
        shortening, haste = self._start_hiding(hidden_for), Haste()
        try:
            yield haste
        except Exception:
            self._hide_until_stopped(after=shortening)
            raise
        if haste.may_stand:
            wait(shortening)
        else:
            self._hide_until_stopped(after=shortening)

    def hide_for(self, time: timedelta) -> None:
        wait(self._start_hiding(time))

    def _hide_until_stopped(self, after: list[Future[None]]) -> None:
        wait(after)
        self.hide_for(min(self.deadline - self.app.now() + _AFTER_THE_DEADLINE, _LONGEST))

    def _start_hiding(self, time: timedelta) -> list[Future[None]]:
        return [self.app.start(self._hide, handle, int(time.total_seconds())) for handle in self.handles]

    def _hide(self, handle: str, seconds: int) -> None:
        try:
            self.app.queue.retry_in(handle, seconds)
        except Exception as error:
            log_failure("retry not moved", error)
