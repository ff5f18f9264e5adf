"""Takes messages from the SQLite queues, which other processes on the same folder also poll."""

import sqlite3
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from kodama.clock import Clock
from kodama_cli.local.clients import Answer
from kodama_cli.local.clock import FakeClock
from kodama_cli.local.database import Database
from kodama_cli.local.deliveries import EVENT_RETRY_SECONDS, Source
from kodama_cli.local.processes import Processes
from kodama_cli.local.services.sqs import Sqs, is_hidden, ready_messages

# On a real clock a failed message comes back quickly, so that nobody waits out AWS's visibility timeout.
_REAL_RETRY_SECONDS = 2
_SLOWEST_REAL_RETRY_SECONDS = 30
# The process that sent a message has the first claim on it, so that its own model settings answer.
_FIRST_CLAIM_SECONDS = 2


@dataclass
class SqlitePoller:
    database: Database
    sqs: Sqs
    processes: Processes
    clock: Clock
    serves: Callable[[str], bool]
    """Whether this process has the keys of a channel."""

    def receive(self, source: Source) -> list[Answer] | None:
        if not self._ready(source):
            return None
        with self.database.transaction():
            seconds = None if source.arn else EVENT_RETRY_SECONDS
            return self.sqs.take(source.queue, self._ready(source), source.batch_size, seconds, self.processes.id)

    def finish(self, source: Source, batch: list[Answer], done: list[Answer]) -> None:
        with self.database.transaction() as sql:
            for message in done:
                self.sqs.delete_message(message)
            ids = [message["MessageId"] for message in batch]
            sql.executemany("UPDATE messages SET holder = NULL WHERE id = ?", [[one] for one in ids])
            if not isinstance(self.clock, FakeClock):
                soon, late = self._now() + _REAL_RETRY_SECONDS, self._now() + _SLOWEST_REAL_RETRY_SECONDS
                hurry = "UPDATE messages SET visible = ? WHERE id = ? AND visible > ?"
                sql.executemany(hurry, [(soon, one, late) for one in ids])

    def pending(self, sources: Iterable[Source], *, own: bool = False) -> int:
        """With `own`, what another running process has sent counts only once this one has taken it."""
        rows = self._pending(sources)
        others = set(filter(self.processes.is_running, {row["sender"] for row in rows if own} - {self.processes.id}))
        return sum(row["holder"] == self.processes.id or row["sender"] not in others for row in rows)

    def next_retry(self, sources: Iterable[Source]) -> float | None:
        rows = self._pending(sources)
        if any(row["holder"] for row in rows):
            return None
        return min((row["visible"] for row in rows if is_hidden(row, self._now())), default=None)

    def bodies(self, queue: str) -> list[str]:
        return self.sqs.bodies(queue)

    def _pending(self, sources: Iterable[Source]) -> list[sqlite3.Row]:
        with self.database.transaction(write=False):
            return [row for source in sources for row in self._waiting(source)]

    def _waiting(self, source: Source) -> list[sqlite3.Row]:
        rows = self.sqs.waiting(source.queue)
        if not source.arn:
            return rows
        served = set(filter(self.serves, {_channel(row) for row in rows}))
        return [row for row in rows if _channel(row) in served]

    def _ready(self, source: Source) -> list[sqlite3.Row]:
        rows = self._waiting(source)
        dead = [one for one in {row["holder"] for row in rows} if one and not self.processes.is_running(one)]
        if dead:
            with self.database.transaction() as sql:
                release = "UPDATE messages SET holder = NULL, visible = ? WHERE holder = ?"
                sql.executemany(release, [(self._now(), holder) for holder in dead])
            rows = self._waiting(source)
        ready = ready_messages(rows, self._now())
        recent = [row for row in ready if row["visible"] + _FIRST_CLAIM_SECONDS > self._now()]
        claimants = set(filter(self.processes.is_running, {row["sender"] for row in recent} - {self.processes.id}))
        # A group goes to the sender of its first message, so two claims can't hold each other up.
        heads = {row["grouping"]: row for row in reversed(ready)}
        claimed = {row["grouping"] for row in recent if row["sender"] in claimants and heads[row["grouping"]] is row}
        return [row for row in ready if row["grouping"] not in claimed]

    def _now(self) -> float:
        return self.clock.now().timestamp()


def _channel(row: sqlite3.Row) -> str:
    return str(row["grouping"]).partition(":")[0]
