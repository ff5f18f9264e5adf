"""Leases, by which one invocation keeps the others off a piece, a worker's slot or a conversation."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from kodama.app import App
from kodama.aws.keys import Key
from kodama.records import Record

_CLOCK_SKEW = timedelta(minutes=1)


class Lease(Record):
    holder: str
    """The invocation's request id. Lambda's retry has the same one, so it takes over from a run that died."""
    since: datetime
    until: datetime
    """When Lambda stops the invocation, so a lease never runs out under a holder that is still working."""

    def keeps_out(self, holder: str, now: datetime) -> bool:
        # A trial with `kodama run --now` can leave a lease from the future, which must not stop today's work.
        return holder != self.holder and self.since - _CLOCK_SKEW <= now < self.until


def take(app: App, key: Key, lease: Lease) -> bool:
    def taken(held: Lease | None) -> Lease | None:
        return None if held and held.keeps_out(lease.holder, app.now()) else lease

    if app.table.create(key, lease, expires=lease.until):
        return True
    return app.table.update(key, Lease, taken, expires=lease.until) == lease


@contextmanager
def holding(app: App, key: Key, lease: Lease) -> Iterator[bool]:
    """Yields False at once if another invocation has it."""
    held = take(app, key, lease)
    try:
        yield held
    finally:
        if held:
            app.table.delete(key)
