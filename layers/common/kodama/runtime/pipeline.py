"""One event from start to finish: answer it, store the answer, send it, record its effects.

Each delivery carries on from the event's receipt. When the table fails, the event waits in S3 with as much of a
receipt as it has, and is finished before the conversation's next event or by the hourly job.
"""

from concurrent.futures import wait
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta

from kodama.app import App
from kodama.aws.errors import BucketDown, TableDown
from kodama.chat.context import Attempt, Visit
from kodama.conversation import receipts
from kodama.conversation.receipts import DONE, Receipt, Waiting, furthest
from kodama.conversation.talk import get_talk
from kodama.log import log_failure
from kodama.manners.gate import quiet_now
from kodama.memory.forgettings import forgettings
from kodama.messages.channel import ChannelDown
from kodama.messages.incoming import Incoming, Kind
from kodama.messages.outgoing import Outgoing
from kodama.runtime import routes
from kodama.runtime.commit import settle
from kodama.runtime.events import is_hidden, is_spoken_to, is_talk
from kodama.runtime.loading import open_offline, open_visit

_TICKET_FOR_A_RETRY = timedelta(seconds=35)


@dataclass
class _Work:
    """How far one event has come."""

    incoming: Incoming
    attempt: Attempt
    receipt: Receipt | None = None
    visit: Visit | None = None
    forgettings: int = 0


def handle(app: App, incoming: Incoming, attempt: Attempt, *, repeated: bool = False) -> None:
    """`repeated` says that the queue has delivered it before."""
    work = _Work(incoming, attempt)
    waiting = app.start(_waiting, app, incoming)
    try:
        visit = _open(app, work)
        # What arrived while the table was down comes first, and may be this very event.
        for earlier in waiting.result():
            _replay(app, earlier, attempt)
        _finish(work, _open(app, work) if waiting.result() else visit)
    except TableDown as error:
        log_failure("table down", error, event=incoming.id)
        if work.receipt is None and _is_worth_a_retry(app, work, repeated):
            raise
        _without_the_table(app, work)
    finally:
        wait([waiting, *attempt.loose_ends])


def _waiting(app: App, incoming: Incoming) -> list[Waiting]:
    try:
        return [] if incoming.lane else receipts.all_waiting(app, incoming.place)
    except BucketDown:
        return []


def _open(app: App, work: _Work) -> Visit:
    counted = app.start(forgettings, app, work.incoming.place.scope)
    stored = app.start(receipts.get_receipt, app, work.incoming)
    try:
        work.visit = open_visit(app, work.incoming, work.attempt)
    finally:
        counted.exception()
        work.receipt = furthest(stored.result(), work.receipt)
    work.forgettings = counted.result()
    return work.visit


def _finish(work: _Work, visit: Visit) -> bool:
    """False if it is left waiting in S3."""
    app, incoming = visit.app, visit.incoming
    if work.receipt is None:
        work.receipt = _answer(visit)
        if work.receipt is None:
            visit.channel.dismiss(incoming)
            return True
        work.receipt = _as_counted_at_the_start(work.receipt, work)
        work.receipt = receipts.create_receipt(app, incoming, work.receipt)
    elif work.receipt.stage == "answered" and work.receipt.unasked and quiet_now(app, visit.person):
        work.receipt = work.receipt.but(may_push=False)
    if work.receipt.stage == "answered":
        work.receipt = _send(visit, work.receipt)
    if work.receipt.stage == "answered":
        receipts.put_waiting(app, incoming, work.receipt)
        return False
    if work.receipt.stage == "sent":
        receipts.put_receipt(app, incoming, work.receipt)
        settle(visit, work.receipt)
        receipts.put_receipt(app, incoming, DONE)
    return True


def _as_counted_at_the_start(receipt: Receipt, work: _Work) -> Receipt:
    """The turns were read before the memories, so a forgetting since then has overtaken the answer too."""
    scope, read = work.incoming.place.scope, receipt.forgettings
    return receipt.but(forgettings=read | {scope: work.forgettings}) if scope in read else receipt


def _replay(app: App, waiting: Waiting, attempt: Attempt) -> None:
    work = _Work(waiting.incoming, attempt, waiting.receipt)
    try:
        if not _finish(work, _open(app, work)):
            return
    except TableDown:
        if work.receipt and work.receipt != waiting.receipt:
            receipts.put_waiting(app, work.incoming, work.receipt)
        raise
    except Exception as error:
        if attempt.tries_left:
            raise
        # Left here, it would fail every later message. On the queue it has tries of its own, and a dead letter.
        log_failure("not replayed", error, event=work.incoming.id)
        if work.receipt:
            receipts.put_receipt(app, work.incoming, work.receipt)
        app.queue.send(work.incoming, again=app.now().isoformat())
    with suppress(BucketDown):
        receipts.drop_waiting(app, work.incoming)


def _is_worth_a_retry(app: App, work: _Work, repeated: bool) -> bool:
    """Talk can be answered at once, unless an earlier delivery may have done so. The rest is better a little late."""
    ticket = work.incoming.ticket
    has_time = ticket is None or ticket.expires - app.now() > _TICKET_FOR_A_RETRY
    return work.attempt.tries_left > 0 and (repeated or (has_time and not is_talk(work.incoming)))


def _without_the_table(app: App, work: _Work) -> None:
    incoming, receipt = work.incoming, work.receipt
    if receipt and receipt.stage != "answered":
        if receipt.stage == "sent":
            receipts.put_waiting(app, incoming, receipt)
        return
    visit = work.visit if receipt and work.visit else open_offline(app, incoming, work.attempt)
    if receipt is None and (incoming.lane or not visit.served):
        raise TableDown("a lane's work is not replayed, and a stranger's is not kept")
    waiting = receipts.get_waiting(app, incoming)
    receipt = furthest(waiting.receipt if waiting else None, receipt)
    if receipt is None and not is_talk(incoming):
        if waiting is None:
            _put_off(visit)
        return
    receipt = receipt or _answer(visit) or Receipt()
    if waiting is None:
        receipts.create_waiting(app, incoming, receipt)
    if receipt.stage == "answered":
        receipts.put_waiting(app, incoming, _send(visit, receipt))


def _put_off(visit: Visit) -> None:
    """Keep an event that needs the table, and say so."""
    incoming = visit.incoming
    aside = replace(incoming, id=f"{incoming.id}-wait")
    if is_hidden(incoming):
        # A hidden answer can't be given later, once its ticket is spent.
        visit.channel.send(aside, visit.tell("chat.try_later"), may_push=False)
        return
    receipts.create_waiting(visit.app, replace(incoming, ticket=None), None)
    if is_spoken_to(incoming):
        with suppress(ChannelDown):
            visit.channel.send(aside, visit.tell("chat.put_off"), may_push=False)


def _answer(visit: Visit) -> Receipt | None:
    """None if the event leaves nothing to say or to record."""
    try:
        outgoing = routes.answer(visit) or Outgoing()
    finally:
        wait(visit.aside)  # A loading animation that started after the answer would go on spinning.
    if not outgoing.bubbles:
        return visit.receipt if visit.receipt != Receipt() else None
    free = visit.incoming.kind is not Kind.TASK and not is_hidden(visit.incoming)
    carries = visit.talk.held and free and visit.served and not visit.receipt.traceless
    held = get_talk(visit.app, visit.place).held if carries else ()  # Read again: this may have been `/forget`.
    visit.cite(source for text in held for source in text.sources)
    bubbles = (*(bubble for text in held for bubble in text.bubbles), *outgoing.bubbles)
    return visit.receipt.but(outgoing=outgoing.but(bubbles=bubbles), carried=tuple(text.event for text in held))


def _send(visit: Visit, receipt: Receipt) -> Receipt:
    sent = receipt.but(stage="sent", outgoing=Outgoing())
    if not receipt.outgoing.bubbles:
        visit.channel.dismiss(visit.incoming)
        return sent
    try:
        delivery = visit.channel.send(visit.incoming, receipt.outgoing, may_push=receipt.may_push)
    except ChannelDown as error:
        if visit.attempt.tries_left:
            raise
        log_failure("platform down; keeping the answer", error, event=visit.incoming.id)
        # Held text waits until the person speaks, which is too long for a reminder.
        return receipt if visit.incoming.task == "reminder" else sent.but(undelivered=receipt.outgoing.bubbles)
    return sent.but(undelivered=delivery.undelivered, sent_ids=delivery.sent_ids)
