"""One event from start to finish: answer it, store the answer, send it, record its effects.

Each delivery carries on from the event's receipt. When the table fails, the event waits in S3 with as much of a
receipt as it has, and is finished before the conversation's next event or by the hourly job.
"""

from concurrent.futures import wait
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, replace
from datetime import timedelta

from kodama.actions import Attempt
from kodama.app import App
from kodama.aws.errors import BucketDown, TableDown
from kodama.aws.queue import DROPS_REPEATS_FOR
from kodama.chat.context import ChatContext
from kodama.commands import OpenTo, find_command
from kodama.conversation import receipts
from kodama.conversation.receipts import DONE, PendingStep, Receipt, Waiting, furthest
from kodama.log import log_failure
from kodama.manners.gate import quiet_now
from kodama.memory.forgettings import forgettings
from kodama.messages.channel import ChannelDown
from kodama.messages.incoming import Incoming, Kind
from kodama.messages.outgoing import Outgoing
from kodama.runtime import routes, sending
from kodama.runtime.commit import commit
from kodama.runtime.loading import is_spoken_to, is_talk, load_context, load_offline
from kodama.runtime.visibility import Visibility

_TICKET_FOR_A_RETRY = timedelta(seconds=35)


@dataclass
class _Work:
    """How far one event has come."""

    incoming: Incoming
    attempt: Attempt
    receipt: Receipt | None = None
    ctx: ChatContext | None = None
    forgettings: int = 0
    visibility: Visibility | None = None
    written: Receipt | None = None
    """The receipt that this delivery wrote. Any other may have been sent already."""
    table_unread: bool = False
    """An earlier delivery may have left a receipt in the table, and we haven't been able to look."""
    bucket_unread: bool = False
    """The same, for one waiting in S3."""
    spoke: bool = False


def handle(app: App, incoming: Incoming, attempt: Attempt, visibility: Visibility, *, repeated: bool) -> bool:
    """`repeated` says that the queue has delivered it before. Returns whether this delivery said anything to it."""
    seen_before = incoming.kind is Kind.MESSAGE and (repeated or app.now() - incoming.time >= DROPS_REPEATS_FOR)
    work = _Work(incoming, attempt, visibility=visibility, table_unread=seen_before)
    listed = app.start(_waiting, app, incoming)
    try:
        ctx, waiting = _open(app, work), listed.result()
        work.bucket_unread = seen_before and waiting is None
        # What arrived while the table was down comes first, and may be this very event.
        for earlier in waiting or ():
            _replay(app, _Work(earlier.incoming, attempt, earlier.receipt, visibility=visibility))
        _finish(work, _open(app, work) if waiting else ctx)
    except TableDown as error:
        log_failure("table down", error, event=incoming.id)
        if work.receipt is None and _is_worth_a_retry(app, work, repeated):
            raise
        _without_the_table(app, work)
    finally:
        wait([listed, *attempt.background])
    return work.spoke


def _waiting(app: App, incoming: Incoming) -> list[Waiting] | None:
    try:
        return [] if incoming.lane else receipts.all_waiting(app, incoming.place)
    except BucketDown:
        return None


def _open(app: App, work: _Work) -> ChatContext:
    counted = app.start(forgettings, app, work.incoming.place.scope)
    stored = app.start(receipts.get_receipt, app, work.incoming)
    try:
        work.ctx = load_context(app, work.incoming, work.attempt)
    finally:
        counted.exception()
        work.receipt, work.table_unread = furthest(stored.result(), work.receipt), False
    work.forgettings = counted.result()
    return work.ctx


def _finish(work: _Work, ctx: ChatContext) -> bool:
    """False if it is left waiting in S3."""
    app, incoming = ctx.app, ctx.incoming
    if work.receipt is None:
        work.receipt = _answer(work, ctx)
        ctx = work.ctx or ctx
        if work.receipt is None:
            ctx.channel.dismiss(incoming)
            return True
        work.receipt = work.written = sending.with_held_text(ctx, work.receipt)
    elif work.receipt.stage == "answered" and work.receipt.unasked and quiet_now(app, ctx.person):
        work.receipt = work.receipt.but(may_push=False)
    with _retried_in_time(work, ctx, work.receipt):
        if work.receipt is work.written:
            work.receipt = receipts.create_receipt(app, incoming, work.receipt)
        if work.receipt.stage == "answered":
            work.receipt = _send(work, ctx, work.receipt)
        if work.receipt.stage == "answered":
            receipts.put_waiting(app, incoming, work.receipt)
            return False
        if work.receipt.stage == "sent":
            receipts.put_receipt(app, incoming, work.receipt)
    if work.receipt.stage == "sent":
        commit(ctx, work.receipt)
        receipts.put_receipt(app, incoming, DONE)
    return True


def _answer(work: _Work, ctx: ChatContext) -> Receipt | None:
    """The one place where a receipt is made. None if the event leaves nothing to say or to record."""
    response, incoming = routes.answer(ctx), ctx.incoming
    if (command := find_command(incoming.text)) and command.open_to is OpenTo.STRANGERS and response.bubbles:
        ctx = load_context(ctx.app, incoming, ctx.attempt)  # Who is served may just have changed.
    receipt = Receipt(
        outgoing=response.outgoing if response.bubbles else Outgoing(),
        sending_since=ctx.app.now() if response.bubbles else None,
        sources=tuple(dict.fromkeys(response.sources)),
        may_push=not response.no_push,
        unasked=response.unasked,
        turn=response.turn,
        memories=response.memories,
        repeated=response.repeated,
        meetings=response.meetings,
        after_send=tuple(PendingStep(step=it.step.value, arguments=arguments) for it, arguments in response.after_send),
        forgettings=dict(response.forgettings),
        traceless=response.traceless,
    )
    work.ctx, work.written = ctx, None if receipt == Receipt() else _as_counted_at_the_start(receipt, work)
    return work.written


def _as_counted_at_the_start(receipt: Receipt, work: _Work) -> Receipt:
    """Use the count from when the turns were loaded, so that commit detects a concurrent /forget."""
    scope, read = work.incoming.place.scope, receipt.forgettings
    return receipt.but(forgettings=read | {scope: work.forgettings}) if scope in read else receipt


def _send(work: _Work, ctx: ChatContext, receipt: Receipt) -> Receipt:
    blind = work.table_unread or work.bucket_unread
    sent = sending.send(ctx, receipt, resumed=receipt != work.written, blind=blind)
    work.spoke = bool(receipt.outgoing.bubbles) and sent.stage == "sent"
    if sent.stage == "answered" and work.bucket_unread:
        raise BucketDown("an answer to this event may be waiting in S3")
    return sent


def _retried_in_time(work: _Work, ctx: ChatContext, receipt: Receipt) -> AbstractContextManager[None]:
    """Should we die between a send and its record, the next delivery must come while the platform can tell it so."""
    if work.visibility and work.attempt.tries_left and receipt.outgoing.bubbles:
        return work.visibility.back_before(ctx.channel.proof_expires(work.incoming))
    return nullcontext()


def _replay(app: App, work: _Work) -> None:
    stored = work.receipt
    try:
        if not _finish(work, _open(app, work)):
            return
    except TableDown:
        if work.receipt and work.receipt != stored:
            receipts.put_waiting(app, work.incoming, work.receipt)
        raise
    except Exception as error:
        if work.attempt.tries_left:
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
    ctx = replace(work.ctx, offline=True) if receipt and work.ctx else load_offline(app, incoming, work.attempt)
    if receipt is None and (incoming.lane or not ctx.served):
        raise TableDown("a lane's work is not replayed, and a stranger's is not kept")
    waiting, work.bucket_unread = receipts.get_waiting(app, incoming), False
    receipt = furthest(waiting.receipt if waiting else None, receipt)
    # Without its ticket, nothing would tell us that a message which came again has had its answer.
    has_ticket = incoming.ticket is not None and app.now() < incoming.ticket.expires
    if receipt is None and (waiting or not is_talk(incoming) or (work.table_unread and not has_ticket)):
        if waiting is None:
            _put_off(ctx)
        return
    receipt = receipt or _answer(work, ctx) or Receipt()
    with _retried_in_time(work, ctx, receipt):
        if waiting is None:
            receipts.create_waiting(app, incoming, receipt)
        if receipt.stage == "answered":
            receipts.put_waiting(app, incoming, _send(work, ctx, receipt))


def _put_off(ctx: ChatContext) -> None:
    """Keep an event that needs the table, and say so unless it has had an answer."""
    incoming = ctx.incoming
    aside = replace(incoming, id=f"{incoming.id}-wait")
    if incoming.is_hidden:
        # A hidden answer can't be given later, once its ticket is spent.
        if not ctx.channel.send_if_unanswered(aside, ctx.tell("chat.try_later").outgoing):
            raise TableDown("a hidden command is not kept")
        return
    receipts.create_waiting(ctx.app, replace(incoming, ticket=None), None)
    if is_spoken_to(incoming):
        with suppress(ChannelDown):
            ctx.channel.send_if_unanswered(aside, ctx.tell("chat.put_off").outgoing)
