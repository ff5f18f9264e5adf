"""A job that visits everything on a list. A list longer than a page is split into spans, each a piece of its own."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from typing import Generic, NamedTuple, TypeVar

from kodama.app import App
from kodama.aws.keys import Roster
from kodama.ids import digest, person_id
from kodama.pieces import store
from kodama.pieces.worker import Run
from kodama.records import Record

T = TypeVar("T")
R = TypeVar("R", bound=Record)

# Splitting off only a few at a time keeps the list of pieces short, however long the list to sweep is.
_SPANS_AT_ONCE = 8


class Entry(NamedTuple, Generic[T]):
    name: str
    """The list is in the order of these."""
    group: str
    """A group's entries on one page are visited together."""
    value: T


Reader = Callable[[App, str, int], Iterable[Entry[T]]]
"""Gives up to so many of the entries that follow a name."""


class Span(Record):
    after: str = ""
    last: str = ""
    """Empty for the end of the list."""
    visited: tuple[str, ...] = ()
    """The groups that were visited before a worker's time ran out."""
    then_up_to: str = ""
    """Where a sweep began, if that was in the middle. It goes round to here."""


@dataclass(frozen=True)
class Sweep(Generic[T]):
    """A `Step`. A visit that fails is logged and stops no other; its entries are still there for the next sweep."""

    read: Reader[T]
    visit: Callable[[Run, list[T]], object]
    page: int
    at_once: int = 8
    shuffled: bool = False
    """Go in a new order each time, so that the same people aren't always last when a budget runs out."""

    def __call__(self, run: Run) -> Span | None:
        app, span = run.app, run.place(Span)
        most = self.page * (1 if run.piece.name else _SPANS_AT_ONCE) + 1
        listed = self.read(app, span.after, most)
        entries = list(takewhile(lambda entry: not span.last or entry.name <= span.last, listed))
        if len(entries) <= self.page:
            if visited := self._visit(run, entries, span.visited):
                return span.but(visited=visited)
            return Span(last=span.then_up_to) if span.then_up_to else None
        if self.shuffled and span == Span():
            middle = person_id(str(app.host.random.random()))
            return Span(after=middle, then_up_to=middle)
        for entry in entries[self.page - 1 : -1 : self.page]:
            part = Span(after=span.after, last=entry.name, visited=span.visited)
            store.add(app, store.new_piece(app, run.job, place=part, name=digest(part.after, part.last)))
            span = span.but(after=entry.name)
        return span

    def _visit(self, run: Run, entries: list[Entry[T]], visited: tuple[str, ...]) -> tuple[str, ...]:
        """If time ran out, returns the groups that have been visited."""
        groups: defaultdict[str, list[T]] = defaultdict(list)
        for entry in entries:
            if entry.group not in visited:
                groups[entry.group].append(entry.value)
        order = run.app.host.random.sample(list(groups), len(groups)) if self.shuffled else list(groups)
        waiting = deque(order)

        def lane() -> None:
            for group in _drawn_from(waiting):
                try:
                    self.visit(run, groups[group])
                except Exception as error:
                    run.note_failure(error, group=group)
                if not run.has_time:
                    return

        for running in [run.app.start(lane) for _ in range(min(self.at_once, len(order)))]:
            running.result()
        return (*visited, *order[: -len(waiting)]) if waiting else ()


def on_roster(roster: Roster, kind: type[R]) -> Reader[R]:
    """Grouped by owner."""
    return in_partition(roster.partition, kind)


def in_partition(partition: str, kind: type[R], prefix: str = "") -> Reader[R]:
    """Grouped by the first part of the sort key after the prefix."""

    def read(app: App, after: str, most: int) -> Iterator[Entry[R]]:
        for key, record in app.table.entries(partition, kind, prefix=prefix, after=after, limit=most):
            yield Entry(key.name, key.name.removeprefix(prefix).partition("#")[0], record)

    return read


def _drawn_from(waiting: deque[str]) -> Iterator[str]:
    with suppress(IndexError):
        while True:
            yield waiting.popleft()
