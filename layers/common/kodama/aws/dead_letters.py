"""Messages that failed every delivery. They hold what people wrote, for up to 14 days."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from kodama.aws.errors import ServiceDown, outages_as
from kodama.host import Host
from kodama.ids import digest, person_id
from kodama.messages.incoming import VERSION, Incoming

_HIDDEN_SECONDS = 120


@dataclass(frozen=True)
class DeadLetter:
    id: str
    sent: datetime
    group: str
    body: str = field(repr=False)
    handle: str = field(repr=False)

    @cached_property
    def incoming(self) -> Incoming | None:
        """None if the body cannot be parsed."""
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            return Incoming.from_json(self.body)
        return None

    @property
    def newer_from(self) -> str | None:
        """If a later release queued it, the account that it came from."""
        with suppress(ValueError, KeyError, TypeError):
            if (fields := json.loads(self.body))["version"] > VERSION:
                return str(fields.get("account", ""))
        return None

    def is_from(self, person: str) -> bool:
        if self.incoming is None:
            return person == person_id(self.newer_from or "")
        return person in (person_id(self.incoming.account), self.incoming.place.scope)


def count(host: Host) -> int:
    names = ["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"]
    counts = _call(host, "get_queue_attributes", AttributeNames=names)["Attributes"]
    return sum(int(counts.get(name, 0)) for name in names)


def look(host: Host) -> list[DeadLetter]:
    """A FIFO queue shows only the first ten of each conversation."""
    return _scan(host, lambda _letter: False)[1]


def discard(
    host: Host, chosen: Callable[[DeadLetter], bool], *, has_time: Callable[[], bool] = lambda: True
) -> list[DeadLetter]:
    return _scan(host, chosen, has_time)[0]


def redrive(host: Host, chosen: Callable[[DeadLetter], bool]) -> list[DeadLetter]:
    def sent_again(letter: DeadLetter) -> bool:
        if not chosen(letter):
            return False
        _call(
            host,
            "send_message",
            QueueUrl=host.environ["KODAMA_QUEUE_URL"],
            MessageBody=letter.body,
            MessageGroupId=letter.group,
            # Use a new id: SQS silently drops an id that it saw in the last five minutes.
            MessageDeduplicationId=digest("redrive", letter.id, length=32),
        )
        return True

    return _scan(host, sent_again)[0]


def _scan(
    host: Host, take: Callable[[DeadLetter], bool], has_time: Callable[[], bool] = lambda: True
) -> tuple[list[DeadLetter], list[DeadLetter]]:
    """The letters that `take` accepted, which are deleted, and the rest, which stay on the queue."""
    taken: list[DeadLetter] = []
    seen: dict[str, DeadLetter] = {}
    # Stop at the initial count, since a redriven letter can fail again and return during the loop.
    total = count(host)
    try:
        while len(taken) + len(seen) < total and has_time() and (batch := _receive(host)):
            seen.update((letter.id, letter) for letter in batch)
            for letter in batch:
                if take(letter):
                    _call(host, "delete_message", ReceiptHandle=letter.handle)
                    taken.append(seen.pop(letter.id))
    finally:
        for letter in seen.values():
            _call(host, "change_message_visibility", ReceiptHandle=letter.handle, VisibilityTimeout=0)
    return taken, list(seen.values())


def _receive(host: Host) -> list[DeadLetter]:
    # Without a wait, SQS may answer that there is nothing when there is.
    options = {"MaxNumberOfMessages": 10, "VisibilityTimeout": _HIDDEN_SECONDS, "WaitTimeSeconds": 1}
    answer = _call(host, "receive_message", MessageSystemAttributeNames=["All"], **options)
    return [
        DeadLetter(
            id=message["MessageId"],
            sent=datetime.fromtimestamp(int(message["Attributes"]["SentTimestamp"]) // 1000, UTC),
            group=message["Attributes"]["MessageGroupId"],
            body=message["Body"],
            handle=message["ReceiptHandle"],
        )
        for message in answer.get("Messages", ())
    ]


def _call(host: Host, operation: str, **request: Any) -> Any:
    with outages_as(ServiceDown):
        method = getattr(host.client("sqs"), operation)
        return method(**{"QueueUrl": host.environ["KODAMA_DEAD_LETTER_URL"], **request})
