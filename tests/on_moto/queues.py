"""Lambda's poller for moto's queues, and the two FIFO rules that moto doesn't keep."""

from moto.sqs.models import sqs_backends

from kodama_cli.local.deliveries import EVENT_RETRY_SECONDS
from kodama_cli.local.services.sqs import DEDUPLICATION_SECONDS, check_message, name_in
from tests.on_moto.clients import client_of


class MotoQueues:
    """Messages are sent, received and deleted through boto3. Counting them looks into moto, since SQS has no peek."""

    def __init__(self, template, clock, lock):
        self._template = template
        self._clock = clock
        self._lock = lock
        self._properties = template.resources("AWS::SQS::Queue")
        self._queues = sqs_backends[template.account][template.region].queues
        self._sent = {}
        self._running = 0

    def send_message(self, request):
        """moto forgets a deduplication id when its message is deleted. SQS remembers it for five minutes."""
        queue, now = name_in(request["QueueUrl"]), self._clock.now().timestamp()
        key = queue, check_message(request, self._properties.get(queue, {}))
        if key not in self._sent or now - self._sent[key][0] >= DEDUPLICATION_SECONDS:
            self._sent[key] = now, client_of("sqs").send_message(**request)
        return self._sent[key][1]

    def receive_message(self, request):
        # When two messages of a group time out together, moto would deliver the second one first.
        pending = self._queues[name_in(request["QueueUrl"])].pending_messages
        pending -= {message for message in pending if message.visible}
        # A long poll would never end on a clock that stands still.
        return client_of("sqs").receive_message(**{**request, "WaitTimeSeconds": 0})

    def receive(self, source):
        with self._lock():
            queue = self._queue(source)
            blocked = {message.group_id for message in queue._messages if not message.visible} - {None}
            if all(message.group_id in blocked for message in queue.messages):
                return None
            request = {"QueueUrl": queue.name, "MaxNumberOfMessages": source.batch_size}
            request |= {} if source.arn else {"VisibilityTimeout": EVENT_RETRY_SECONDS}
            batch = self.receive_message(request | {"MessageSystemAttributeNames": ["All"]}).get("Messages", [])
            self._running += 1
            return batch

    def finish(self, source, batch, done):
        with self._lock():
            self._running -= 1
            for message in done:
                client_of("sqs").delete_message(
                    QueueUrl=self._queue(source).name, ReceiptHandle=message["ReceiptHandle"]
                )

    def next_retry(self, sources):
        with self._lock():
            hidden = [one.visible_at for source in sources for one in self._queue(source)._messages if not one.visible]
            return min(hidden) / 1000 if hidden and not self._running else None

    def pending(self, sources, *, own=False):
        with self._lock():
            return sum(len(self._queue(source)._messages) for source in sources)

    def bodies(self, queue):
        with self._lock():
            return [message.body for message in self._queues[queue]._messages]

    def _queue(self, source):
        return self._queues[self._template.queue_of(source)]
