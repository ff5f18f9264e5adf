"""One event from start to finish: answer it, store the answer, send it, record its effects."""

from collections.abc import Callable
from concurrent.futures import wait
from dataclasses import replace

from kodama.app import App
from kodama.aws.errors import BucketDown, TableDown
from kodama.channels.channel import ChannelDown
from kodama.channels.incoming import Incoming, Kind
from kodama.channels.outgoing import Outgoing
from kodama.chat import receipts, routes
from kodama.chat.opening import open_offline, open_visit
from kodama.chat.receipts import DONE, Receipt, Waiting
from kodama.chat.settling import settle
from kodama.chat.visit import Attempt, Visit
from kodama.log import log_failure


def handle(app: App, incoming: Incoming, attempt: Attempt) -> None:
    waiting = app.start(_waiting, app, incoming)
    try:
        if not _run(app, incoming, attempt, unless=waiting.result):
            # What arrived while the table was down comes first, and may be this very event.
            for earlier in waiting.result():
                _run(app, earlier.incoming, attempt, resuming=earlier.receipt)
                receipts.drop_waiting(app, earlier.incoming)
            _run(app, incoming, attempt)
    except TableDown as error:
        log_failure("table down", error, event=incoming.id)
        _run_offline(app, incoming, attempt)
    finally:
        waiting.exception()


def _waiting(app: App, incoming: Incoming) -> list[Waiting]:
    try:
        return [] if incoming.lane else receipts.all_waiting(app, incoming.place)
    except BucketDown:
        return []


def _run(
    app: App,
    incoming: Incoming,
    attempt: Attempt,
    *,
    resuming: Receipt | None = None,
    unless: Callable[[], object] = bool,
) -> bool:
    stored = app.start(receipts.get_receipt, app, incoming)
    visit = open_visit(app, incoming, attempt)
    if unless():
        return False
    receipt = max(filter(None, (stored.result(), resuming)), key=_progress, default=None)
    if receipt is None:
        receipt = _answer(visit)
        if receipt is None:
            visit.channel.dismiss(incoming)
            return True
        try:
            receipt = receipts.create_receipt(app, incoming, receipt)
        except TableDown:
            _send_offline(visit, receipt)
            return True
    _finish(visit, receipt, replayed=resuming is not None)
    return True


def _finish(visit: Visit, receipt: Receipt, *, replayed: bool) -> None:
    if receipt.stage == "done":
        return
    if receipt.stage == "answered":
        receipt = _send(visit, receipt)
    try:
        receipts.put_receipt(visit.app, visit.incoming, receipt)
        settle(visit, receipt)
        receipts.put_receipt(visit.app, visit.incoming, DONE)
    except TableDown:
        receipts.put_waiting(visit.app, visit.incoming, receipt)
        if replayed:
            raise


def _run_offline(app: App, incoming: Incoming, attempt: Attempt) -> None:
    visit = open_offline(app, incoming, attempt)
    if not visit.served:
        raise TableDown("access can't be checked")
    if waiting := receipts.get_waiting(app, incoming):
        if waiting.receipt and waiting.receipt.stage == "answered":
            _send_offline(visit, waiting.receipt)
    elif routes.works_offline(visit):
        _send_offline(visit, _answer(visit) or Receipt())
    elif incoming.lane:
        raise TableDown("a lane's work is not replayed")
    else:
        _put_off(visit)


def _put_off(visit: Visit) -> None:
    """Keep an event that needs the table, and say so."""
    incoming = visit.incoming
    hidden = incoming.ticket is not None and incoming.ticket.ephemeral
    # A hidden answer can't be given later, once its ticket is spent.
    if not hidden:
        receipts.create_waiting(visit.app, incoming, None)
    if incoming.kind is Kind.MESSAGE:
        line = visit.tell("chat.try_later" if hidden else "chat.put_off")
        visit.channel.send(replace(incoming, id=f"{incoming.id}-wait"), line, may_push=False)


def _send_offline(visit: Visit, receipt: Receipt) -> None:
    receipt = receipts.create_waiting(visit.app, visit.incoming, receipt) or receipt
    if receipt.stage == "answered":
        receipts.put_waiting(visit.app, visit.incoming, _send(visit, receipt))


def _answer(visit: Visit) -> Receipt | None:
    """None if the event leaves nothing to say or to record."""
    try:
        outgoing = routes.answer(visit) or Outgoing()
    finally:
        wait(visit.aside)  # A loading animation that started after the answer would go on spinning.
    if not outgoing.bubbles:
        return visit.receipt if visit.receipt != Receipt() else None
    ticket = visit.incoming.ticket
    free = visit.incoming.kind is not Kind.TASK and not (ticket and ticket.ephemeral)
    held = visit.talk.held if free and visit.served and not visit.receipt.traceless else ()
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
        log_failure("platform down; holding the answer", error, event=visit.incoming.id)
        return sent.but(undelivered=receipt.outgoing.bubbles)
    return sent.but(undelivered=delivery.undelivered, sent_ids=delivery.sent_ids)


def _progress(receipt: Receipt) -> int:
    return ("answered", "sent", "done").index(receipt.stage)
