"""What the local stack's tests store and send."""

from datetime import UTC, datetime

from kodama.aws.keys import Shelf
from kodama.messages.incoming import Incoming, Kind, Place
from kodama.records import Record

KEY = Shelf.MEMORY.key("someone", "first")


class Note(Record):
    text: str


def message(text, conversation="local:me", channel="terminal"):
    place = Place(channel, conversation, private=True)
    return Incoming(text, Kind.MESSAGE, place, datetime(2026, 6, 10, tzinfo=UTC), text=text)


def texts_in(event):
    return [Incoming.from_json(record["body"]).text for record in event["Records"]]


def record_replies(stack):
    """Replace the reply function with one that only notes what it was given."""
    seen = []
    stack.handlers["reply"] = lambda event, _context: seen.extend(texts_in(event))
    return seen


def record_jobs(stack):
    seen = []
    for function in ("summarize", "research"):
        stack.handlers[function] = lambda event, context: seen.append((context.function_name, event))
    return seen
