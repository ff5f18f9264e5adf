"""FIFO queues, on the injected clock. A receipt handle is a message's id and how often it has been received."""

import hashlib
import re
import sqlite3
from collections.abc import Mapping
from itertools import takewhile
from typing import Any

from kodama.clock import Clock
from kodama_cli.local.clients import Answer, Request, ServiceError, require_supported
from kodama_cli.local.database import Database

DEDUPLICATION_SECONDS = 300
_MAX_BYTES = 1024 * 1024
_ID = re.compile(r"[!-~]{1,128}")
_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Sqs:
    def __init__(self, database: Database, clock: Clock, process: str, queues: Mapping[str, Mapping[str, Any]]) -> None:
        self._database = database
        self._clock = clock
        self._process = process
        self._queues = queues

    def send_message(self, request: Request) -> Answer:
        require_supported(request, "QueueUrl", "MessageBody", "MessageGroupId", "MessageDeduplicationId")
        queue, body = self._queue(request), request["MessageBody"]
        deduplication = check_message(request, self._queues[queue])
        with self._database.transaction() as sql:
            sql.execute("DELETE FROM sent WHERE at <= ?", [self._now() - DEDUPLICATION_SECONDS])
            earlier = "SELECT message FROM sent WHERE queue = ? AND deduplication = ?"
            if found := sql.execute(earlier, [queue, deduplication]).fetchone():
                return {"MessageId": str(found[0])}
            message = self.add(queue, request["MessageGroupId"], body)
            sql.execute("INSERT INTO sent VALUES (?, ?, ?, ?)", [queue, deduplication, message, self._now()])
        return {"MessageId": str(message)}

    def receive_message(self, request: Request) -> Answer:
        queue = self._queue(request)
        with self._database.transaction():
            ready = ready_messages(self.waiting(queue), self._now())
            messages = self.take(queue, ready, request.get("MaxNumberOfMessages", 1), request.get("VisibilityTimeout"))
        return {"Messages": messages} if messages else {}

    def delete_message(self, request: Request) -> Answer:
        with self._database.transaction() as sql:
            sql.execute("DELETE FROM messages WHERE id = ? AND receives = ?", _receipt(request))
        return {}

    def change_message_visibility(self, request: Request) -> Answer:
        with self._database.transaction() as sql:
            change = "UPDATE messages SET visible = ? WHERE id = ? AND receives = ?"
            if not (
                0 <= request["VisibilityTimeout"] <= 43200
                and sql.execute(change, [self._now() + request["VisibilityTimeout"], *_receipt(request)]).rowcount
            ):
                raise ServiceError("InvalidParameterValue", "The timeout is out of range, or the receipt has expired")
        return {}

    def get_queue_attributes(self, request: Request) -> Answer:
        waiting = self.waiting(self._queue(request))
        hidden = sum(is_hidden(row, self._now()) for row in waiting)
        counts = {"ApproximateNumberOfMessages": len(waiting) - hidden, "ApproximateNumberOfMessagesNotVisible": hidden}
        return {"Attributes": {name: str(count) for name, count in counts.items()}}

    def add(self, queue: str, group: str, body: str) -> int | None:
        with self._database.transaction() as sql:
            return sql.execute(
                "INSERT INTO messages (queue, grouping, sent, visible, sender, body) VALUES (?, ?, ?, ?, ?, ?)",
                [queue, group, self._now(), self._now(), self._process, body],
            ).lastrowid

    def waiting(self, queue: str) -> list[sqlite3.Row]:
        """Everything in a queue, in order, without the bodies."""
        with self._database.transaction(write=False) as sql:
            columns = "id, queue, grouping, sent, visible, receives, sender, holder"
            return sql.execute(f"SELECT {columns} FROM messages WHERE queue = ? ORDER BY id", [queue]).fetchall()

    def bodies(self, queue: str) -> list[str]:
        with self._database.transaction(write=False) as sql:
            return [row[0] for row in sql.execute("SELECT body FROM messages WHERE queue = ? ORDER BY id", [queue])]

    def take(
        self, queue: str, rows: list[sqlite3.Row], most: int, seconds: float | None, holder: str | None = None
    ) -> list[Answer]:
        """Receive up to `most` of these messages. One that has been received too often becomes a dead letter."""
        properties = self._queues.get(queue, {})
        redrive = properties.get("RedrivePolicy")
        until = self._now() + (properties.get("VisibilityTimeout", 30) if seconds is None else seconds)
        taken: list[Answer] = []
        with self._database.transaction() as sql:
            for row in takewhile(lambda _: len(taken) < most, rows):
                if redrive and row["receives"] >= redrive["maxReceiveCount"]:
                    move = "UPDATE messages SET queue = ?, holder = NULL WHERE id = ?"
                    sql.execute(move, [name_in(redrive["deadLetterTargetArn"]), row["id"]])
                    continue
                hide = "UPDATE messages SET receives = receives + 1, visible = ?, holder = ? WHERE id = ?"
                sql.execute(hide, [until, holder, row["id"]])
                taken.append(_message(sql.execute("SELECT * FROM messages WHERE id = ?", [row["id"]]).fetchone()))
        return taken

    def _queue(self, request: Request) -> str:
        if (name := name_in(request["QueueUrl"])) not in self._queues:
            raise ServiceError("AWS.SimpleQueueService.NonExistentQueue")
        return name

    def _now(self) -> float:
        return self._clock.now().timestamp()


def check_message(request: Request, queue_properties: Mapping[str, Any]) -> str:
    """Raise for a message that a FIFO queue would refuse. Returns its deduplication id."""
    body, group = request["MessageBody"], request.get("MessageGroupId", "")
    if _ILLEGAL.search(body):
        raise ServiceError("InvalidMessageContents")
    by_content = queue_properties.get("ContentBasedDeduplication") and hashlib.sha256(body.encode()).hexdigest()
    deduplication: str = request.get("MessageDeduplicationId", by_content or "")
    if not (_ID.fullmatch(group) and _ID.fullmatch(deduplication) and 0 < len(body.encode()) <= _MAX_BYTES):
        raise ServiceError("InvalidParameterValue", "An id is missing or illegal, or the body is empty or too long")
    return deduplication


def name_in(url_or_arn: str) -> str:
    return re.split("[/:]", url_or_arn)[-1]


def is_hidden(row: sqlite3.Row, now: float) -> bool:
    # A local model can take longer than the visibility timeout, so what a running function holds stays hidden.
    return bool(row["holder"] or (row["receives"] and row["visible"] > now))


def ready_messages(waiting: list[sqlite3.Row], now: float) -> list[sqlite3.Row]:
    """No message of a group is delivered while one of its messages is in flight."""
    blocked = {row["grouping"] for row in waiting if is_hidden(row, now)}
    return [row for row in waiting if row["grouping"] not in blocked]


def _message(row: sqlite3.Row) -> Answer:
    attributes = {
        "ApproximateReceiveCount": str(row["receives"]),
        "SentTimestamp": str(int(row["sent"] * 1000)),
        "SequenceNumber": str(row["id"]),
        "MessageGroupId": row["grouping"],
    }
    receipt = f"{row['id']}-{row['receives']}"
    return {"MessageId": str(row["id"]), "ReceiptHandle": receipt, "Body": row["body"], "Attributes": attributes}


def _receipt(request: Request) -> list[str]:
    if not re.fullmatch(r"\d+-\d+", request["ReceiptHandle"]):
        raise ServiceError("ReceiptHandleIsInvalid")
    return list(request["ReceiptHandle"].split("-"))
