"""Hands waiting messages and events to functions, as Lambda does."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

from kodama_cli.local.clients import Answer
from kodama_cli.local.services.sqs import name_in
from kodama_cli.local.template import Template

EVENT_RETRY_SECONDS = 60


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


class Poller(Protocol):
    """Lambda's side of the queues."""

    def receive(self, source: Source) -> list[Answer] | None:
        """None if nothing was ready. The batch is empty if all that was ready went to the dead-letter queue."""

    def finish(self, source: Source, batch: list[Answer], done: list[Answer]) -> None:
        """Delete the messages that are done. The others come back later."""

    def next_retry(self, sources: Iterable[Source]) -> float | None:
        """When a hidden message next comes back, or None while a function is still running."""

    def pending(self, sources: Iterable[Source], *, own: bool = False) -> int: ...
    def bodies(self, queue: str) -> list[str]: ...


def sources_of(template: Template) -> list[Source]:
    sources = []
    for function in template.functions.values():
        for trigger in function.triggers("SQS").values():
            concurrency = int(trigger["ScalingConfig"]["MaximumConcurrency"])
            reports = "ReportBatchItemFailures" in trigger.get("FunctionResponseTypes", ())
            arn = trigger["Queue"]
            sources.append(Source(function.name, name_in(arn), arn, trigger["BatchSize"], concurrency, 0, reports))
        if function.triggers("Schedule") or function.triggers("EventBridgeRule"):
            workers = int(function.variables["KODAMA_JOB_CONCURRENCY"])
            sources.append(Source(function.name, function.name, concurrency=workers, retries=function.retries))
    return sources


def run_batch(invoke: Callable[..., Any], source: Source, batch: list[Answer]) -> list[Answer]:
    """Returns the messages that the function handled."""
    if not source.arn:
        # Lambda's retry of an event has the same request id.
        invoke(source.function, json.loads(batch[0]["Body"]), batch[0]["MessageId"])
        return batch
    answer = invoke(source.function, {"Records": [to_record(message, source.arn) for message in batch]})
    failures = (answer or {}).get("batchItemFailures", ()) if source.reports_failures else ()
    failed = {failure["itemIdentifier"] for failure in failures}
    return [message for message in batch if message["MessageId"] not in failed]


def out_of_retries(source: Source, batch: list[Answer]) -> list[Answer]:
    """Lambda drops an event that keeps failing. An SQS message is left to its queue's redrive policy."""
    return [] if source.arn else [e for e in batch if int(e["Attributes"]["ApproximateReceiveCount"]) > source.retries]


def to_record(message: Answer, queue_arn: str) -> dict[str, Any]:
    return {
        "messageId": message["MessageId"],
        "receiptHandle": message["ReceiptHandle"],
        "body": message["Body"],
        "attributes": message["Attributes"],
        "messageAttributes": {},
        "eventSource": "aws:sqs",
        "eventSourceARN": queue_arn,
        "awsRegion": queue_arn.split(":")[3],
    }
