"""Short messages that are waiting together get one answer, to the last of them."""

from datetime import timedelta

from kodama.app import App
from kodama.aws.errors import TableDown
from kodama.conversation.receipts import get_receipt
from kodama.messages.incoming import Incoming
from kodama.records import NewerFormat
from kodama.runtime.events import is_talk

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
