"""One event from start to finish: answer it, store the answer, send it, record its effects.

Each delivery carries on from the event's receipt. When the table fails, the event waits in S3 with as much of a
receipt as it has, and is finished before the conversation's next event or by the hourly job.
"""

from concurrent.futures import wait
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta

from kodama.actions import Attempt
from kodama.app import App
from kodama.aws.errors import BucketDown, TableDown
from kodama.chat.context import ChatContext
from kodama.commands import OpenTo, find_command
from kodama.conversation import receipts
from kodama.conversation.receipts import DONE, PendingStep, Receipt, Waiting, furthest
from kodama.conversation.talk import Held, get_talk
from kodama.log import log_failure
from kodama.manners.gate import quiet_now
from kodama.memory.forgettings import forgettings
from kodama.messages.channel import ChannelDown
from kodama.messages.incoming import Incoming, Kind
from kodama.messages.outgoing import Outgoing
from kodama.runtime import routes
from kodama.runtime.commit import commit
from kodama.runtime.loading import is_spoken_to, is_talk, load_context, load_offline

_TICKET_FOR_A_RETRY = timedelta(seconds=35)


@dataclass
class _Work:
    """How far one event has come."""

    incoming: Incoming
    attempt: Attempt
    receipt: Receipt | None = None
    ctx: ChatContext | None = None
    forgettings: int = 0


def handle(app: App, incoming: Incoming, attempt: Attempt, *, repeated: bool = False) -> None:
    """`repeated` says that the queue has delivered it before."""
    work = _Work(incoming, attempt)
    waiting = app.start(_waiting, app, incoming)
    try:
        ctx = _open(app, work)
        # What arrived while the table was down comes first, and may be this very event.
        for earlier in waiting.result():
            _replay(app, earlier, attempt)
        _finish(work, _open(app, work) if waiting.result() else ctx)
    except TableDown as error:
        log_failure("table down", error, event=incoming.id)
        if work.receipt is None and _is_worth_a_retry(app, work, repeated):
            raise
        _without_the_table(app, work)
    finally:
        wait([waiting, *attempt.background])


def _waiting(app: App, incoming: Incoming) -> list[Waiting]:
    try:
        return [] if incoming.lane else receipts.all_waiting(app, incoming.place)
    except BucketDown:
        return []


def _open(app: App, work: _Work) -> ChatContext:
    counted = app.start(forgettings, app, work.incoming.place.scope)
    stored = app.start(receipts.get_receipt, app, work.incoming)
    try:
        work.ctx = load_context(app, work.incoming, work.attempt)
    finally:
        counted.exception()
        work.receipt = furthest(stored.result(), work.receipt)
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
        work.receipt = _as_counted_at_the_start(work.receipt, work)
        work.receipt = receipts.create_receipt(app, incoming, work.receipt)
    elif work.receipt.stage == "answered" and work.receipt.unasked and quiet_now(app, ctx.person):
        work.receipt = work.receipt.but(may_push=False)
    if work.receipt.stage == "answered":
        work.receipt = _send(ctx, work.receipt)
    if work.receipt.stage == "answered":
        receipts.put_waiting(app, incoming, work.receipt)
        return False
    if work.receipt.stage == "sent":
        receipts.put_receipt(app, incoming, work.receipt)
        commit(ctx, work.receipt)
        receipts.put_receipt(app, incoming, DONE)
    return True


def _as_counted_at_the_start(receipt: Receipt, work: _Work) -> Receipt:
    """Use the count from when the turns were loaded, so that commit detects a concurrent /forget."""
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
    ctx = work.ctx if receipt and work.ctx else load_offline(app, incoming, work.attempt)
    if receipt is None and (incoming.lane or not ctx.served):
        raise TableDown("a lane's work is not replayed, and a stranger's is not kept")
    waiting = receipts.get_waiting(app, incoming)
    receipt = furthest(waiting.receipt if waiting else None, receipt)
    if receipt is None and not is_talk(incoming):
        if waiting is None:
            _put_off(ctx)
        return
    receipt = receipt or _answer(work, ctx) or Receipt()
    if waiting is None:
        receipts.create_waiting(app, incoming, receipt)
    if receipt.stage == "answered":
        receipts.put_waiting(app, incoming, _send(ctx, receipt))


def _put_off(ctx: ChatContext) -> None:
    """Keep an event that needs the table, and say so."""
    incoming = ctx.incoming
    aside = replace(incoming, id=f"{incoming.id}-wait")
    if incoming.is_hidden:
        # A hidden answer can't be given later, once its ticket is spent.
        ctx.channel.send(aside, ctx.tell("chat.try_later").outgoing, may_push=False)
        return
    receipts.create_waiting(ctx.app, replace(incoming, ticket=None), None)
    if is_spoken_to(incoming):
        with suppress(ChannelDown):
            ctx.channel.send(aside, ctx.tell("chat.put_off").outgoing, may_push=False)


def _answer(work: _Work, ctx: ChatContext) -> Receipt | None:
    """None if the event leaves nothing to say or to record."""
    response, incoming = routes.answer(ctx), ctx.incoming
    if (command := find_command(incoming.text)) and command.open_to is OpenTo.STRANGERS and response.bubbles:
        ctx = load_context(ctx.app, incoming, ctx.attempt)  # Who is served may just have changed.
    work.ctx, held = ctx, tuple[Held, ...]()
    free = response.bubbles and incoming.kind is not Kind.TASK and not incoming.is_hidden
    if ctx.talk.held and free and ctx.served and not response.traceless:
        held = get_talk(ctx.app, ctx.place).held  # Read again: this may have been `/forget`.
    bubbles = (*(bubble for text in held for bubble in text.bubbles), *response.bubbles)
    receipt = Receipt(
        outgoing=response.outgoing.but(bubbles=bubbles) if bubbles else Outgoing(),
        sources=tuple(dict.fromkeys((*response.sources, *(source for text in held for source in text.sources)))),
        carried=tuple(text.event for text in held),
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
    return None if receipt == Receipt() else receipt


def _send(ctx: ChatContext, receipt: Receipt) -> Receipt:
    sent = receipt.but(stage="sent", outgoing=Outgoing())
    if not receipt.outgoing.bubbles:
        ctx.channel.dismiss(ctx.incoming)
        return sent
    try:
        delivery = ctx.channel.send(ctx.incoming, receipt.outgoing, may_push=receipt.may_push)
    except ChannelDown as error:
        if ctx.attempt.tries_left:
            raise
        log_failure("platform down; keeping the answer", error, event=ctx.request)
        # Held text waits until the person speaks, which is too long for a reminder.
        return receipt if ctx.incoming.task == "reminder" else sent.but(undelivered=receipt.outgoing.bubbles)
    return sent.but(undelivered=delivery.undelivered, sent_ids=delivery.sent_ids)
