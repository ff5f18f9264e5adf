"""A fake clock on which invocations overlap: each is a greenlet, and time passes only when all of them are waiting."""

import heapq
from concurrent.futures import Executor, Future
from datetime import timedelta
from itertools import count

from greenlet import getcurrent, greenlet

from kodama_cli.local.clock import FakeClock


class Timeline(FakeClock, Executor):
    """A sweep's lanes overlap too. Other work that would run on threads runs in turn, so its waits are added up."""

    def __init__(self, start):
        super().__init__(start)
        self._hub, self._asleep, self._order = getcurrent(), [], count()

    def sleep(self, seconds):
        if getcurrent() is not self._hub:
            self._wake(getcurrent(), seconds)
            self._hub.switch()

    def spawn(self, work):
        """Run it until it first waits. Returns its result if it never does."""
        return greenlet(work, self._hub).switch()

    def run_for(self, seconds):
        end = self.now() + timedelta(seconds=seconds)
        while self._asleep and self._asleep[0][0] <= end:
            moment, _, task = heapq.heappop(self._asleep)
            self.set(moment)
            task.switch()
        self.set(end)

    def submit(self, work, /, *args, **kwargs):
        future = _Awaited(self)

        def run():
            try:
                future.set_result(work(*args, **kwargs))
            except Exception as error:
                future.set_exception(error)

        if getattr(work, "__name__", "") == "lane":
            self._wake(greenlet(run, self._hub), 0)
        else:
            run()
        return future

    def wait_for(self, future):
        if not future.done():
            waiting = getcurrent()
            future.add_done_callback(lambda _: self._wake(waiting, 0))
            self._hub.switch()

    def _wake(self, task, seconds):
        heapq.heappush(self._asleep, (self.now() + timedelta(seconds=seconds), next(self._order), task))


class _Awaited(Future):
    def __init__(self, timeline):
        super().__init__()
        self._timeline = timeline

    def result(self, timeout=None):
        self._timeline.wait_for(self)
        return super().result(timeout)
