"""One event from start to finish: answer it, store the answer, send it, record its effects.

Each delivery carries on from the event's receipt. When the table fails, the event waits in S3 with as much of a
receipt as it has, and is finished before the conversation's next event or by the hourly job.
"""

from concurrent.futures import wait
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, replace
from datetime import timedelta

from kodama.actions import Attempt, Response
from kodama.app import App
from kodama.aws.errors import BucketDown, NeedsTheTable, Overtaken, ServiceDown, TableDown
from kodama.aws.queue import DROPS_REPEATS_FOR
from kodama.aws.snapshot import Snapshot
from kodama.aws.table import Guard
from kodama.chat.context import ChatContext
from kodama.commands import OpenTo, find_command
from kodama.conversation import receipts
from kodama.conversation.receipts import DONE, PendingStep, Receipt, Waiting, furthest
from kodama.conversation.talk import cut_history, get_talk
from kodama.log import log_failure
from kodama.memory.forgettings import guard, last_guard
from kodama.messages.channel import ChannelDown
from kodama.messages.incoming import Incoming, Kind
from kodama.messages.outgoing import Outgoing, Speech
from kodama.runtime import afresh, routes, sending, transcript
from kodama.runtime.commit import commit, commit_at_once
from kodama.runtime.loading import acting_place, context_keys, is_spoken_to, is_talk, load_context, load_offline
from kodama.runtime.pairing import pairing_command
from kodama.runtime.visibility import Haste, Visibility

_TICKET_FOR_A_RETRY = timedelta(seconds=35)
# A sweep raises the count once for each of its passes.
_MOST_TIMES_OVERTAKEN = 5


@dataclass
class _Work:
    """How far one event has come."""

    incoming: Incoming
    attempt: Attempt
    receipt: Receipt | None = None
    ctx: ChatContext | None = None
    visibility: Visibility | None = None
    written: Receipt | None = None
    """The receipt that this delivery wrote. Any other may have been sent already."""
    table_unread: bool = False
    """An earlier delivery may have left a receipt in the table, and we haven't been able to look."""
    bucket_unread: bool = False
    """The same, for one waiting in S3."""
    is_the_whole_batch: bool = False
    """Once it is done, this run of the function has nothing else to do."""
    spoke: bool = False
    is_request: bool = False
    """It has turned out to be one, though it looked like talk."""

    @property
    def is_talk(self) -> bool:
        return not self.is_request and is_talk(self.incoming)


def handle(app: App, incoming: Incoming, attempt: Attempt, visibility: Visibility, *, repeated: bool) -> bool:
    """`repeated` says that the queue has delivered it before. Returns whether this delivery said anything to it."""
    seen_before = incoming.kind is Kind.MESSAGE and (repeated or app.now() - incoming.time >= DROPS_REPEATS_FOR)
    again = replace(attempt, repeated=True)
    work = _Work(
        incoming, again if repeated or seen_before else attempt, visibility=visibility, table_unread=seen_before
    )
    work.is_the_whole_batch = attempt.alone and len(visibility.handles) == 1
    listed = app.start(_waiting, app, incoming)
    try:
        ctx, waiting = _open(app, work), listed.result()
        work.bucket_unread = seen_before and waiting is None
        # What arrived while the table was down comes first, and may be this very event.
        for earlier in waiting or ():
            _replay(app, _Work(earlier.incoming, again, earlier.receipt, visibility=visibility))
        _finish(work, _open(app, work) if waiting else ctx)
    except TableDown as error:
        log_failure("table down", error, event=incoming.id)
        work.is_request = isinstance(error, NeedsTheTable)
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
    scope = acting_place(work.incoming).scope
    assumed, snapshot = last_guard(app, scope), Snapshot()
    ahead = app.read_ahead(snapshot, [assumed[0], *receipts.receipt_keys(work.incoming), *context_keys(work.incoming)])
    counted, stored = app.start(guard, ahead, scope), app.start(receipts.get_receipt, ahead, work.incoming)
    try:
        work.ctx = load_context(app, work.incoming, work.attempt, assumed, snapshot)
        if counted.result() != assumed:
            return _open(app, work)
        work.receipt = afresh.standing(work.ctx, stored.result(), work.receipt)
    except TableDown:
        work.receipt, work.table_unread = furthest(stored.result(), work.receipt), False
        raise
    finally:
        counted.exception()
        stored.exception()
    work.table_unread = False
    return work.ctx


def _finish(work: _Work, ctx: ChatContext) -> bool:
    """False if it is left waiting in S3. When a forgetting overtakes it, it goes on from what is left."""
    for _ in range(_MOST_TIMES_OVERTAKEN):
        with suppress(Overtaken):
            return _carry_on(work, ctx)
        if work.receipt == work.written:
            work.receipt = work.written = None  # It is unsent. If it is stored, it is about to be read.
        work.attempt = replace(work.attempt, repeated=True)
        ctx = _open(ctx.app, work)
    return _carry_on(work, ctx)


def _carry_on(work: _Work, ctx: ChatContext) -> bool:
    app, incoming, earlier = ctx.app, work.incoming, work.receipt
    if earlier and earlier.withdrawn:
        cut_history(app, ctx.scope)
        ctx = replace(ctx, talk=get_talk(app, ctx.place))
    if earlier and not (earlier.owed and earlier.stage == "answered"):
        from kodama.manners.gate import quiet_now  # Imported late: a first delivery has no receipt.

        is_late = earlier.stage == "answered" and earlier.unasked and quiet_now(app, ctx.person)
        work.receipt = earlier.but(may_push=False) if is_late else earlier
    elif (answer := _answer(work, ctx)) or earlier:
        ctx, answer = work.ctx or ctx, answer or Receipt()
        # The platform may have had the answer that was withdrawn, so this one keeps its mark.
        work.receipt = work.written = answer.but(sending_since=earlier.sending_since) if earlier else answer
        work.receipt = work.written = sending.with_held_text(ctx, work.receipt)
    else:
        ctx.channel.dismiss(incoming)
        return True
    is_new = work.receipt is work.written and not earlier
    with _retried_in_time(work, ctx, work.receipt) as haste:
        if work.receipt is work.written and earlier:
            receipts.put_receipt(app, incoming, work.receipt, _guard(ctx, work.receipt))
            work.written = None
        elif work.receipt is work.written:
            work.receipt = receipts.create_receipt(app, incoming, work.receipt, _guard(ctx, work.receipt))
        if work.receipt.stage == "answered":
            work.receipt = _send(work, ctx, work.receipt)
        if work.receipt.stage == "answered":
            receipts.put_waiting(app, incoming, work.receipt)
            return False
        if work.receipt.stage == "sent" and is_new and commit_at_once(ctx, work.receipt):
            work.receipt, haste.may_stand = DONE, work.is_the_whole_batch
        if work.receipt.stage == "sent":
            receipts.put_receipt(app, incoming, work.receipt, _guard(ctx, work.receipt))
    if work.receipt.stage == "sent":
        commit(ctx, work.receipt)
        receipts.put_receipt(app, incoming, DONE)
    return True


def _answer(work: _Work, ctx: ChatContext) -> Receipt | None:
    """The one place where a receipt is made. None if the event leaves nothing to say or to record."""
    response, incoming = routes.answer(ctx), ctx.incoming
    command = find_command(pairing_command(ctx) or incoming.text)
    if command and response.bubbles and not response.sources and (command.open_to is OpenTo.STRANGERS or ctx.talk.held):
        ctx = load_context(ctx.app, incoming, ctx.attempt)  # It may have changed who is served, or what is held.
    response, speech = _aloud(ctx, response)
    receipt = Receipt(
        outgoing=response.outgoing.but(speech=speech) if response.bubbles else Outgoing(),
        sending_since=ctx.app.now() if response.bubbles else None,
        sources=tuple(dict.fromkeys(response.sources)),
        may_push=not response.no_push,
        unasked=response.unasked,
        turn=response.turn,
        exchange=transcript.exchange_of(ctx, response),
        memories=response.memories,
        repeated=response.repeated,
        meetings=response.meetings,
        after_send=tuple(PendingStep(step=it.step.value, arguments=arguments) for it, arguments in response.after_send),
        traceless=response.traceless,
    )
    work.ctx, work.written = ctx, None if receipt == Receipt() else receipt.but(forgettings=afresh.counts(ctx))
    return work.written


def _aloud(ctx: ChatContext, response: Response) -> tuple[Response, Speech | None]:
    """The answer to a voice message is also spoken, or else says once that it could be."""
    if not ctx.incoming.has_voice:
        return response, None
    from kodama.features.voice import script

    return response + script.offer(ctx, response), script.speech_for(ctx, response)


def _guard(ctx: ChatContext, receipt: Receipt) -> Guard | None:
    return ctx.unchanged if receipt.has_words else None


def _send(work: _Work, ctx: ChatContext, receipt: Receipt) -> Receipt:
    blind = work.table_unread or work.bucket_unread
    sent = sending.send(ctx, receipt, resumed=receipt != work.written, blind=blind)
    work.spoke = bool(receipt.outgoing.bubbles) and sent.stage == "sent"
    if sent.stage == "answered" and work.bucket_unread:
        raise BucketDown("an answer to this event may be waiting in S3")
    return sent


def _retried_in_time(work: _Work, ctx: ChatContext, receipt: Receipt) -> AbstractContextManager[Haste]:
    """Should we die between a send and its record, the next delivery must come while the platform can tell it so."""
    if work.visibility and work.attempt.tries_left and receipt.outgoing.bubbles:
        return work.visibility.back_before(ctx.channel.proof_expires(work.incoming))
    return nullcontext(Haste())


def _replay(app: App, work: _Work, *, is_last_chance: bool = False) -> None:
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
        if isinstance(error, ServiceDown) and not is_last_chance:  # One passing error shouldn't cost it its place.
            _replay(app, work, is_last_chance=True)
            return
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
    return work.attempt.tries_left > 0 and (repeated or (has_time and not work.is_talk))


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
    in_doubt = (work.table_unread and not has_ticket) or afresh.was_overtaken(ctx, ctx.talk)
    if receipt is None and (waiting or in_doubt or not work.is_talk):
        if waiting is None:
            _put_off(ctx)
        return
    try:
        receipt = receipt or _answer(work, ctx) or Receipt()
    except NeedsTheTable:
        _put_off(ctx)
        return
    with _retried_in_time(work, ctx, receipt):
        if waiting is None:
            receipts.create_waiting(app, incoming, receipt)
        if receipt.stage == "answered" and not receipt.owed:
            receipts.put_waiting(app, incoming, _send(work, ctx, receipt))


def _put_off(ctx: ChatContext) -> None:
    """Keep an event that needs the table, and say so unless it has had an answer."""
    incoming = ctx.incoming
    aside = replace(incoming, id=f"{incoming.id}-wait")
    if afresh.was_overtaken(ctx, ctx.talk):  # Discord's answer quotes the message, which may be what was forgotten.
        aside = replace(aside, text="", attachments=())
    if incoming.is_hidden:
        # A hidden answer can't be given later, once its ticket is spent.
        if not ctx.channel.send_if_unanswered(aside, ctx.tell("chat.try_later").outgoing):
            raise TableDown("a hidden command is not kept")
        return
    receipts.create_waiting(ctx.app, replace(incoming, ticket=None), None)
    if is_spoken_to(incoming):
        with suppress(ChannelDown):
            ctx.channel.send_if_unanswered(aside, ctx.tell("chat.put_off").outgoing)
