"""One invocation as a worker: it takes a slot, does pieces for half of its time, and wakes another for the rest."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, TypeVar

from kodama.app import App
from kodama.aws.keys import STACK, Key, Shelf
from kodama.log import log_failure, logger
from kodama.pieces import leases, store
from kodama.pieces.leases import Lease
from kodama.pieces.store import Job, Piece
from kodama.records import Record

R = TypeVar("R", bound=Record)

MOST_TRIES = 20
_TO_FINISH = timedelta(seconds=75)


class JobsFailed(Exception):
    """Raised once all other work has had its turn, so that Lambda counts an error and runs the event again."""


@dataclass(frozen=True)
class Run:
    """One go at one piece."""

    app: App
    piece: Piece
    lease: Lease
    failures: list[Exception] = field(default_factory=list)

    def place(self, kind: type[R]) -> R:
        return kind.model_validate(self.piece.place)

    @property
    def job(self) -> Job:
        return Job(self.piece.job, self.piece.function)

    @property
    def has_time(self) -> bool:
        """Whether to begin anything more. The second half of the invocation is for finishing what has begun."""
        return _has_time(self.app, self.lease)

    @property
    def deadline(self) -> datetime:
        """When a slow call must have been given up."""
        return self.lease.until - _TO_FINISH

    def note_failure(self, error: Exception, **ids: object) -> None:
        log_failure("job failed", error, job=self.piece.job, **ids)
        self.failures.append(error)


Step = Callable[[Run], Record | None]
"""Does a bounded amount of a job, and returns the place to carry on from, or None when there is no more.

It may die at any call and be run again from the same place, so it must be safe to repeat.
"""


def work(app: App, context: Any, function: str, steps: Mapping[Job, Step], begin: Iterable[Job] = ()) -> None:
    """`begin` names the stack's jobs that this event starts. Raises JobsFailed."""
    now = app.now()
    until = now + timedelta(milliseconds=context.get_remaining_time_in_millis())
    worker = _Worker(app, function, steps, Lease(holder=context.aws_request_id, since=now, until=until))
    worker.work([store.new_piece(app, job) for job in begin])
    if worker.failures:
        raise JobsFailed(len(worker.failures))


class _Worker:
    def __init__(self, app: App, function: str, steps: Mapping[Job, Step], lease: Lease) -> None:
        self.failures: list[Exception] = []
        self._app, self._function, self._lease = app, function, lease
        self._steps = {job.name: step for job, step in steps.items()}
        self._failed: set[Key] = set()

    def work(self, new: Sequence[Piece]) -> None:
        slot = next((slot for slot in self._free_slots() if leases.take(self._app, slot, self._lease)), None)
        try:
            for piece in new:
                self._begin(piece, at_once=slot is not None)
            while slot and _has_time(self._app, self._lease) and (claimed := self._claim_next()):
                self._carry_on(claimed)
        finally:
            if slot:
                self._app.table.delete(slot)
        # Looked at after the slot is free, since a worker that was woken meanwhile may have found none and left.
        self._wake_for(self._waiting())

    def _begin(self, piece: Piece, *, at_once: bool) -> None:
        """Most of a small stack's jobs end in their first piece, which is then never stored."""
        if not (at_once and _has_time(self._app, self._lease)):
            store.add(self._app, piece)
            return
        run = Run(self._app, piece, self._lease, self.failures)
        try:
            if place := self._steps[piece.job](run):
                store.add(self._app, store.new_piece(self._app, run.job, place=place))
        except Exception as error:
            run.note_failure(error)

    def _claim_next(self) -> Piece | None:
        waiting = self._waiting()
        while waiting:
            if piece := store.claim(self._app, waiting.pop(0), self._lease):
                self._wake_for(waiting)
                return piece
        return None

    def _carry_on(self, piece: Piece) -> None:
        if piece.tries > MOST_TRIES:
            logger.error("piece given up", extra={"job": piece.job, "owner": piece.owner})
            store.save(self._app, piece, None)
            return
        run = Run(self._app, piece, self._lease, self.failures)
        try:
            place = self._steps[piece.job](run)
        except Exception as error:
            run.note_failure(error, owner=piece.owner)
            self._failed.add(piece.key)
            store.release(self._app, piece)
        else:
            store.save(self._app, piece, place)

    def _waiting(self) -> list[Piece]:
        """A job that this release doesn't know is left for the later one that started it."""
        waiting = store.waiting(self._app, self._function, self._lease.holder)
        return [piece for piece in waiting if piece.job in self._steps and piece.key not in self._failed]

    def _wake_for(self, waiting: Sequence[Piece]) -> None:
        # A piece that has failed wakes nobody, or workers would wake each other for as long as an outage lasts.
        if any(not piece.tries for piece in waiting) and self._free_slots(besides_ours=True):
            store.wake(self._app, self._function)

    def _free_slots(self, *, besides_ours: bool = False) -> list[Key]:
        """Slots cap the workers, since a new account can reserve no concurrency and a second queue costs money."""
        app, holder = self._app, "" if besides_ours else self._lease.holder
        count = int(app.host.environ["KODAMA_JOB_CONCURRENCY"])
        slots = [Shelf.LIMIT.key(STACK, "worker", self._function, str(number)) for number in range(count)]
        held = dict(app.table.entries(Shelf.LIMIT.of(STACK), Lease, prefix=f"worker#{self._function}#"))
        free = [slot for slot in slots if slot not in held or not held[slot].keeps_out(holder, app.now())]
        # A retry takes back the slot that it died in.
        return sorted(free, key=lambda slot: slot not in held)


def _has_time(app: App, lease: Lease) -> bool:
    return app.now() < lease.since + (lease.until - lease.since) / 2
