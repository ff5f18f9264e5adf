import pytest

from kodama.messages.incoming import Incoming


@pytest.fixture
def queued(stack):
    """Takes what the webhook has put in the queue."""

    def take():
        found = []

        def handler(event, context):
            found.extend(Incoming.from_json(record["body"]) for record in event["Records"])
            return {"batchItemFailures": []}

        stack.handlers["reply"] = handler
        stack.drain()
        return found

    return take
