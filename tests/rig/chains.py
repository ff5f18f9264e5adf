"""The longest chain of AWS round trips, counted from what waits for what, so that it needs no timing."""

from concurrent.futures import Executor, Future
from contextlib import contextmanager


class Chains(Executor):
    """Runs each piece of work at once, while counting as if it ran beside its starter until that waits for it."""

    def __init__(self):
        self.length = 0

    @contextmanager
    def watch(self, call):
        self.length += bool(call.function)
        yield

    def submit(self, work, /, *args, **kwargs):
        future, at_start = _Branch(self), self.length
        try:
            future.set_result(work(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        future.length, self.length = self.length, at_start
        return future


class _Branch(Future):
    def __init__(self, chains):
        self.chains, self.length = chains, 0
        super().__init__()

    def __getattribute__(self, name):
        # `concurrent.futures.wait` calls no method of a future. Like `result` and `exception`, it reads this.
        if name == "_state":
            self.chains.length = max(self.chains.length, self.length)
        return super().__getattribute__(name)
