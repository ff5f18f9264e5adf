"""The reply function: one batch from the queue, each conversation on a thread of its own."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from kodama.actions import Attempt
from kodama.app import App
from kodama.aws.errors import TableDown
from kodama.conversation.receipts import get_receipt
from kodama.log import log_failure, logger
from kodama.messages.incoming import ANSWER_LATER, Incoming
from kodama.records import NewerFormat
from kodama.runtime import pipeline
from kodama.runtime.apology import give_up
from kodama.runtime.loading import is_talk

_ENOUGH_TO_START = timedelta(seconds=25)


@dataclass(frozen=True)
class Delivered:
    id: str
    handle: str
    body: str
    receives: int


def handle_batch(app: App, event: Mapping[str, Any], context: Any) -> dict[str, list[dict[str, str]]]:
    deadline = app.now() + timedelta(milliseconds=context.get_remaining_time_in_millis())
    groups: dict[str, list[Delivered]] = defaultdict(list)
    for record in event["Records"]:
        about = record["attributes"]
        message = Delivered(
            record["messageId"], record["receiptHandle"], record["body"], int(about["ApproximateReceiveCount"])
        )
        groups[about["MessageGroupId"]].append(message)
    # Powertools' FIFO processor takes groups in turn, so one slow model call would outlast another's reply token.
    attempt = Attempt(deadline, alone=len(groups) == 1)
    working = [app.start(_handle_group, app, messages, attempt) for messages in groups.values()]
    return {"batchItemFailures": [{"itemIdentifier": message.id} for group in working for message in group.result()]}


def _handle_group(app: App, messages: list[Delivered], attempt: Attempt) -> list[Delivered]:
    """Returns the messages that must come back, which keeps their order."""
    last = int(app.host.environ["KODAMA_MAX_RECEIVES"])
    given_up: list[Delivered] = []
    for position, message in enumerate(messages):
        rest, has_time = messages[position:], attempt.deadline - app.now() >= _ENOUGH_TO_START
        if message.receives >= last:
            # SQS counts a receive against every message in a batch, so one that only stood behind a failing one
            # reaches its last delivery untried.
            handled = position and has_time and _try(app, rest, attempt)
            if not handled and _give_up(app, message, attempt):
                given_up += _back_in(app, [message], seconds=0)
        elif position and not has_time:
            return given_up + _back_in(app, rest, seconds=0)
        elif not _try(app, rest, replace(attempt, tries_left=last - 1 - message.receives)):
            return given_up + _back_in(app, rest, seconds=2 * message.receives)
    return given_up


def _try(app: App, messages: list[Delivered], attempt: Attempt) -> bool:
    started = app.now()
    try:
        incoming = Incoming.from_json(messages[0].body)
        if len(messages) > 1 and joins(app, incoming, messages[1].body):
            incoming = replace(incoming, arguments=ANSWER_LATER)
        pipeline.handle(app, incoming, attempt, repeated=messages[0].receives > 1)
    except Exception as error:
        log_failure("not handled", error, queued=messages[0].id, receives=messages[0].receives)
        return False
    took = round((app.now() - started).total_seconds() * 1000)
    logger.info("handled", extra={"event": incoming.id, "kind": incoming.task or incoming.kind, "ms": took})
    return True


def _back_in(app: App, messages: list[Delivered], *, seconds: int) -> list[Delivered]:
    for message in messages:
        try:
            app.queue.retry_in(message.handle, seconds)
        except Exception as error:
            log_failure("retry not hastened", error, queued=message.id)
    return messages


def _give_up(app: App, message: Delivered, attempt: Attempt) -> bool:
    try:
        return give_up(app, Incoming.from_json(message.body), attempt)
    except Exception as error:
        log_failure("no apology", error, queued=message.id)
        return True


_SHORT = 40
_APART = timedelta(seconds=20)


def joins(app: App, first: Incoming, next_body: str) -> bool:
    try:
        second = Incoming.from_json(next_body)
        # A redelivered message has had its answer, and gives no other.
        return is_burst(first, second) and get_receipt(app, second) is None
    except (ValueError, KeyError, TypeError, TableDown, NewerFormat):
        return False


def is_burst(first: Incoming, second: Incoming) -> bool:
    return (
        all(_is_plain(message) for message in (first, second))
        and len(first.text) <= _SHORT
        and first.id != second.id
        and first.account == second.account
        and abs(second.time - first.time) <= _APART
        and (second.place.private or second.addressed)
    )


def _is_plain(message: Incoming) -> bool:
    return bool(message.text) and not message.attachments and is_talk(message)
