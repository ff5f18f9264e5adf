"""Hands waiting messages and events to functions, as Lambda's pollers do, sharing them with other processes."""

import json
import sqlite3
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from kodama.clock import Clock
from kodama.log import log_failure
from kodama_cli.local.clients import Answer
from kodama_cli.local.clock import FakeClock
from kodama_cli.local.database import Closed, Database
from kodama_cli.local.lambdas import Killed, Lambdas
from kodama_cli.local.presence import Presence
from kodama_cli.local.services.sqs import Sqs, is_hidden, name_in, ready_messages
from kodama_cli.local.template import REGION, Template

_EVENT_RETRY_SECONDS = 60
# Nobody at a terminal should wait out AWS's visibility timeout. A fake clock still does.
_REAL_RETRY_SECONDS = 2
_SLOWEST_REAL_RETRY_SECONDS = 30
# The process that sent a message has the first claim on it, so that its own model settings answer.
_FIRST_CLAIM_SECONDS = 2


@dataclass(frozen=True)
class Source:
    """An SQS queue if it has an ARN, and otherwise a function's own queue of events."""

    function: str
    queue: str
    arn: str = ""
    batch_size: int = 1
    concurrency: int = 1
    retries: int = 0
    reports_failures: bool = False


def sources_of(template: Template) -> list[Source]:
    sources = []
    for function in template.functions.values():
        for trigger in function.triggers("SQS").values():
            concurrency = int(trigger["ScalingConfig"]["MaximumConcurrency"])
            reports = "ReportBatchItemFailures" in trigger.get("FunctionResponseTypes", ())
            arn = trigger["Queue"]
            sources.append(Source(function.name, name_in(arn), arn, trigger["BatchSize"], concurrency, 0, reports))
        if function.triggers("Schedule") or function.triggers("EventBridgeRule"):
            sources.append(Source(function.name, function.name, retries=function.retries))
    return sources


@dataclass
class Deliveries:
    database: Database
    sqs: Sqs
    lambdas: Lambdas
    presence: Presence
    clock: Clock
    serves: Callable[[str], bool]
    """Whether this process has the keys of a channel."""
    crashes: deque[BaseException]

    def deliver(self, source: Source) -> bool:
        """Run one batch, and say whether there was one."""
        if not self._ready(source):
            return False
        with self.database.transaction():
            seconds = None if source.arn else _EVENT_RETRY_SECONDS
            batch = self.sqs.take(source.queue, self._ready(source), seconds, self.presence.id)
        done: list[Answer] = []
        try:
            done = self._run(source, batch) if batch else []
        except (Exception, Killed) as error:
            self.crashes.append(error)
            log_failure("invocation failed", error, function=source.function)
            if not source.arn:
                done = [
                    event for event in batch if int(event["Attributes"]["ApproximateReceiveCount"]) > source.retries
                ]
        finally:
            with suppress(Closed):
                self._settle(batch, done)
        return True

    def pending(self, sources: Iterable[Source]) -> list[sqlite3.Row]:
        with self.database.transaction(write=False):
            return [row for source in sources for row in self._waiting(source)]

    def awaited(self, sources: Iterable[Source]) -> list[sqlite3.Row]:
        """What is pending, except for other processes' own work."""
        rows = self.pending(sources)
        others = {row["sender"] for row in rows} - {self.presence.id}
        running = set(filter(self.presence.is_running, others))
        return [row for row in rows if row["holder"] == self.presence.id or row["sender"] not in running]

    def next_retry(self, sources: Iterable[Source]) -> float | None:
        """When a hidden message next comes back, unless a function is still at work."""
        rows = self.pending(sources)
        if any(row["holder"] for row in rows):
            return None
        return min((row["visible"] for row in rows if is_hidden(row, self._now())), default=None)

    def _waiting(self, source: Source) -> list[sqlite3.Row]:
        rows = self.sqs.waiting(source.queue)
        if not source.arn:
            return rows
        served = set(filter(self.serves, {_channel(row) for row in rows}))
        return [row for row in rows if _channel(row) in served]

    def _ready(self, source: Source) -> list[sqlite3.Row]:
        rows = self._waiting(source)
        dead = [holder for holder in {row["holder"] for row in rows} if holder and not self.presence.is_running(holder)]
        if dead:
            with self.database.transaction() as sql:
                release = "UPDATE messages SET holder = NULL, visible = ? WHERE holder = ?"
                sql.executemany(release, [(self._now(), holder) for holder in dead])
            rows = self._waiting(source)
        ready = ready_messages(rows, self._now())
        recent = [row for row in ready if row["visible"] + _FIRST_CLAIM_SECONDS > self._now()]
        claimants = set(filter(self.presence.is_running, {row["sender"] for row in recent} - {self.presence.id}))
        # A group goes to the sender of its first message, so two claims can't hold each other up.
        heads = {row["grouping"]: row for row in reversed(ready)}
        claimed = {row["grouping"] for row in recent if row["sender"] in claimants and heads[row["grouping"]] is row}
        return [row for row in ready if row["grouping"] not in claimed][: source.batch_size]

    def _run(self, source: Source, batch: list[Answer]) -> list[Answer]:
        """Returns the messages that are finished with."""
        if not source.arn:
            self.lambdas.invoke(source.function, json.loads(batch[0]["Body"]))
            return batch
        answer = self.lambdas.invoke(
            source.function, {"Records": [to_record(message, source.arn) for message in batch]}
        )
        failures = (answer or {}).get("batchItemFailures", ()) if source.reports_failures else ()
        failed = {failure["itemIdentifier"] for failure in failures}
        return [message for message in batch if message["MessageId"] not in failed]

    def _settle(self, batch: list[Answer], done: list[Answer]) -> None:
        with self.database.transaction() as sql:
            for message in done:
                self.sqs.delete_message(message)
            ids = [message["MessageId"] for message in batch]
            sql.executemany("UPDATE messages SET holder = NULL WHERE id = ?", [[one] for one in ids])
            if not isinstance(self.clock, FakeClock):
                soon, late = self._now() + _REAL_RETRY_SECONDS, self._now() + _SLOWEST_REAL_RETRY_SECONDS
                hurry = "UPDATE messages SET visible = ? WHERE id = ? AND visible > ?"
                sql.executemany(hurry, [(soon, one, late) for one in ids])

    def _now(self) -> float:
        return self.clock.now().timestamp()


def _channel(row: sqlite3.Row) -> str:
    return str(row["grouping"]).partition(":")[0]


def to_record(message: Answer, queue_arn: str) -> dict[str, Any]:
    return {
        "messageId": message["MessageId"],
        "receiptHandle": message["ReceiptHandle"],
        "body": message["Body"],
        "attributes": message["Attributes"],
        "messageAttributes": {},
        "eventSource": "aws:sqs",
        "eventSourceARN": queue_arn,
        "awsRegion": REGION,
    }
