"""The FIFO queue that everything to be said goes through. The webhook uses this, so it imports no SDK."""

from datetime import timedelta
from typing import Any

from kodama.ids import digest
from kodama.messages.incoming import Incoming

DROPS_REPEATS_FOR = timedelta(minutes=5)
"""An older event may be a copy of one that has been handled."""


class Queue:
    def __init__(self, client: Any, url: str) -> None:
        self._client = client
        self._url = url

    def send(self, incoming: Incoming, *, again: str = "") -> None:
        """SQS drops a repeat within five minutes, unless `again` tells it apart."""
        self._client.send_message(
            QueueUrl=self._url,
            MessageBody=incoming.to_json(),
            MessageGroupId=group_of(incoming),
            MessageDeduplicationId=digest(incoming.place.conversation, incoming.id + again, length=32),
        )

    def retry_in(self, receipt_handle: str, seconds: int) -> None:
        """Say when a message is to come back unless it is finished. Until then its conversation is frozen."""
        self._client.change_message_visibility(
            QueueUrl=self._url, ReceiptHandle=receipt_handle, VisibilityTimeout=seconds
        )


def group_of(incoming: Incoming) -> str:
    """One group a conversation, and one more for each lane. Hashed, since SQS takes only short ASCII ids."""
    return f"{incoming.place.channel}:{digest(incoming.place.conversation, incoming.lane)}"
