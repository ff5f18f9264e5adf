"""The reply function: one batch from the queue, each conversation on a thread of its own."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from kodama.app import App
from kodama.aws.errors import TableDown
from kodama.channels.incoming import Incoming, Kind
from kodama.chat import pipeline, receipts
from kodama.chat.bursts import joins
from kodama.chat.conversing import ANSWER_LATER
from kodama.chat.opening import open_offline, open_visit
from kodama.chat.visit import Attempt
from kodama.commands import find_command
from kodama.log import log_failure, logger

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
    working = [app.start(_handle_group, app, messages, deadline, len(groups) == 1) for messages in groups.values()]
    return {"batchItemFailures": [{"itemIdentifier": message.id} for group in working for message in group.result()]}


def _handle_group(app: App, messages: list[Delivered], deadline: datetime, alone: bool) -> list[Delivered]:
    """Returns the messages that must come back, which keeps their order."""
    last = int(app.host.environ["KODAMA_MAX_RECEIVES"])
    given_up: list[Delivered] = []
    for position, message in enumerate(messages):
        rest = messages[position:]
        if message.receives < last:
            if position and deadline - app.now() < _ENOUGH_TO_START:
                return given_up + _back_in(app, rest, seconds=0)
            if not _try(app, rest, Attempt(deadline, tries_left=last - 1 - message.receives, alone=alone)):
                return given_up + _back_in(app, rest, seconds=2 * message.receives)
        # SQS counts a receive against every message in a batch, so one that only stood behind a failing one
        # reaches its last delivery untried.
        elif position == 0 or deadline - app.now() < _ENOUGH_TO_START or not _try(app, rest, Attempt(deadline)):
            _apologise(app, message, Attempt(deadline))
            given_up += _back_in(app, [message], seconds=0)
    return given_up


def _try(app: App, messages: list[Delivered], attempt: Attempt) -> bool:
    started = app.now()
    try:
        incoming = Incoming.from_json(messages[0].body)
        if len(messages) > 1 and joins(app, incoming, messages[1].body):
            incoming = replace(incoming, arguments=ANSWER_LATER)
        pipeline.handle(app, incoming, attempt)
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


def _apologise(app: App, message: Delivered, attempt: Attempt) -> None:
    """All that the last delivery does, in case it was the work itself that killed the function."""
    try:
        incoming = Incoming.from_json(message.body)
        spoken_to = incoming.place.private or incoming.addressed or find_command(incoming.text)
        if not (incoming.task == "reminder" or (incoming.kind is Kind.MESSAGE and spoken_to)):
            return
        visit = receipt = None
        with suppress(TableDown):
            visit, receipt = open_visit(app, incoming, attempt), receipts.get_receipt(app, incoming)
        if receipt and receipt.stage != "answered":
            return
        visit = visit or open_offline(app, incoming, attempt)
        sorry = visit.tell("chat.sorry_reminder" if incoming.task else "chat.sorry")
        visit.channel.send(replace(incoming, id=f"{incoming.id}-sorry"), sorry, may_push=visit.served)
    except Exception as error:
        log_failure("no apology", error, queued=message.id)
