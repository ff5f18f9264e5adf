"""Invocations that overlap in an order chosen by the seed: each is a greenlet that gives way at outside calls."""

import runpy
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import count
from random import Random
from typing import Any

from greenlet import getcurrent, greenlet

from kodama_cli.local.stack import Killed, LocalStack

_MOST_AT_ONCE = 3


@dataclass(eq=False)
class Invocation:
    function: str
    began: int
    trigger: Any
    ended: int | None = None
    dead: bool = False
    event: str = ""
    """The event that it is handling now."""
    failed: set[str] = field(default_factory=set)
    """The services that have failed it."""

    def overlaps(self, began: int, ended: int | None) -> bool:
        return (ended is None or self.began < ended) and (self.ended is None or began < self.ended)


current: ContextVar[Invocation | None] = ContextVar("invocation", default=None)


class Inline(Executor):
    """Threads would make a seed unrepeatable."""

    def submit(self, work: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(work(*args, **kwargs))
        except (Exception, Killed) as error:
            future.set_exception(error)
        return future


class Running:
    def __init__(self, stack: LocalStack, random: Random, restlessness: float) -> None:
        """`restlessness` is the chance that an invocation gives way at a call."""
        self.invocations: list[Invocation] = []
        self.tick = partial(next, count(1))
        self.before_returning: Callable[[Invocation], None] = lambda _: None
        self._stack, self._random, self._restlessness = stack, random, restlessness
        self._paused: list[greenlet] = []
        for name, function in stack.template.functions.items():
            stack.handlers[name] = partial(self.invoke, name, _handler(function.source, function.entry))

    def invoke(self, function: str, handler: Callable[..., Any], *arguments: Any) -> Any:
        self.invocations.append(invocation := Invocation(function, self.tick(), arguments and arguments[0]))
        token = current.set(invocation)
        try:
            return handler(*arguments)
        finally:
            current.reset(token)
            self.before_returning(invocation)
            invocation.ended = self.tick()
            if invocation.dead:
                raise Killed

    def give_way(self) -> None:
        if (parent := getcurrent().parent) and self._random.random() < self._restlessness:
            parent.switch()

    def begin(self, work: Callable[[], object]) -> None:
        """Inside another invocation, it runs to its end at once."""
        if current.get():
            work()
        else:
            self._paused.append(greenlet(work))

    def run(self, turns: int = 1_000_000) -> None:
        """Until nothing is ready, or for so many turns. The clock is left alone."""
        for _ in range(turns):
            choice = self._random.randrange(len(self._paused) + (len(self._paused) < _MOST_AT_ONCE))
            taken = self._paused.pop(choice) if choice < len(self._paused) else greenlet(self._stack.step)
            outcome = taken.switch()
            if not taken.dead:
                self._paused.append(taken)
            elif outcome is False and not self._paused:
                return


@cache
def _handler(source: Any, entry: str) -> Callable[..., Any]:
    return runpy.run_path(str(source))[entry]
