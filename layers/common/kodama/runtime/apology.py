"""An event's last delivery only tells the person, in case it was the work itself that killed the function."""

from contextlib import suppress
from dataclasses import replace

from kodama.actions import Attempt
from kodama.app import App
from kodama.aws.errors import ServiceDown
from kodama.chat.context import ChatContext
from kodama.conversation import receipts
from kodama.conversation.receipts import Receipt
from kodama.messages.channel import ChannelDown
from kodama.messages.incoming import Incoming
from kodama.records import NewerFormat
from kodama.runtime.commit import hold
from kodama.runtime.loading import bare_context, is_spoken_to, load_context, load_offline


def give_up(app: App, incoming: Incoming, attempt: Attempt) -> bool:
    """False if there is no need: the event turns out to be finished, or to be waiting in S3."""
    receipt = None
    with suppress(ServiceDown):
        receipt = receipts.get_receipt(app, incoming)
    with suppress(ServiceDown):
        if (receipt and receipt.stage == "done") or receipts.get_waiting(app, incoming):
            return False
    if apology := _apology(incoming, receipt):
        ctx = _any_context(app, replace(incoming, id=f"{incoming.id}-sorry"), attempt)
        sorry = ctx.tell(apology).outgoing
        undelivered = sorry.bubbles
        with suppress(ChannelDown):
            undelivered = ctx.channel.send(ctx.incoming, sorry, may_push=ctx.served).undelivered
        if undelivered and ctx.served:
            hold(ctx, undelivered)
    return True


def _apology(incoming: Incoming, receipt: Receipt | None) -> str:
    sent = receipt is not None and receipt.stage == "sent"
    if incoming.task == "reminder" and not sent:
        return "chat.sorry_reminder"
    if is_spoken_to(incoming):
        return "delivery.sorry_unsaved" if sent else "chat.sorry"
    return ""


def _any_context(app: App, incoming: Incoming, attempt: Attempt) -> ChatContext:
    for load in (load_context, load_offline):
        with suppress(ServiceDown, NewerFormat):
            return load(app, incoming, attempt)
    return bare_context(app, incoming, attempt, None)
