"""An event's last delivery only tells the person, in case it was the work itself that killed the function."""

from contextlib import suppress
from dataclasses import replace

from kodama.app import App
from kodama.aws.errors import ServiceDown
from kodama.chat.context import Attempt, Visit
from kodama.conversation import receipts
from kodama.conversation.receipts import Receipt
from kodama.conversation.talk import Talk
from kodama.messages.channel import ChannelDown
from kodama.messages.incoming import Incoming
from kodama.records import NewerFormat
from kodama.runtime.commit import hold
from kodama.runtime.events import is_spoken_to
from kodama.runtime.loading import as_heard, open_offline, open_visit


def give_up(app: App, incoming: Incoming, attempt: Attempt) -> bool:
    """False if there is no need: the event turns out to be finished, or to be waiting in S3."""
    receipt = None
    with suppress(ServiceDown):
        receipt = receipts.get_receipt(app, incoming)
    with suppress(ServiceDown):
        if (receipt and receipt.stage == "done") or receipts.get_waiting(app, incoming):
            return False
    if apology := _apology(incoming, receipt):
        visit = _any_visit(app, replace(incoming, id=f"{incoming.id}-sorry"), attempt)
        sorry = visit.tell(apology)
        undelivered = sorry.bubbles
        with suppress(ChannelDown):
            undelivered = visit.channel.send(visit.incoming, sorry, may_push=visit.served).undelivered
        if undelivered and visit.served:
            hold(visit, undelivered)
    return True


def _apology(incoming: Incoming, receipt: Receipt | None) -> str:
    sent = receipt is not None and receipt.stage == "sent"
    if incoming.task == "reminder" and not sent:
        return "chat.sorry_reminder"
    if is_spoken_to(incoming):
        return "delivery.sorry_unsaved" if sent else "chat.sorry"
    return ""


def _any_visit(app: App, incoming: Incoming, attempt: Attempt) -> Visit:
    for opening in (open_visit, open_offline):
        with suppress(ServiceDown, NewerFormat):
            return opening(app, incoming, attempt)
    return Visit(
        app, incoming, attempt, incoming.place, as_heard(app, incoming, None), False, None, Talk(), offline=True
    )
