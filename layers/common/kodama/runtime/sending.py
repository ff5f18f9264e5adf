"""Sending a receipt's answer: once, and after whatever text is held for the conversation."""

from datetime import datetime
from itertools import takewhile

from kodama.chat.context import ChatContext
from kodama.conversation import receipts
from kodama.conversation.receipts import Receipt
from kodama.conversation.talk import Claim, Held, Unconfirmed
from kodama.log import log_failure
from kodama.messages.channel import ChannelDown, Delivery
from kodama.messages.incoming import Incoming, Kind
from kodama.messages.outgoing import Audio, Outgoing, Picture
from kodama.runtime import held_text
from kodama.runtime.afresh import confirm_standing, may_be_sent
from kodama.runtime.loading import is_talk
from kodama.sources import joined


def with_held_text(ctx: ChatContext, receipt: Receipt) -> Receipt:
    """Put in front of a new answer the held text that can share its request, which on LINE makes it free."""
    if ctx.incoming.is_hidden or not _waits_its_turn(ctx, receipt):
        return receipt
    held = held_text.claimed_by(held_text.claim(ctx), ctx.request)
    riding = takewhile(lambda text: text.unconfirmed is None, reversed(held))
    return _carrying(receipt, tuple(riding)[::-1])


def send(ctx: ChatContext, receipt: Receipt, *, resumed: bool, blind: bool) -> Receipt:
    """Returns the receipt as sent, or unchanged if the answer has to wait. Raises ChannelDown to be tried again.

    `resumed` says that an earlier delivery stored this receipt, and so may have sent it.
    `blind` says that an earlier delivery may have answered, and its record can't be read.
    """
    if not receipt.outgoing.bubbles:
        ctx.channel.dismiss(ctx.incoming)
        return _as_sent(receipt, Delivery())
    if receipt.outgoing.sign_in and ctx.offline:
        return receipt  # A link's token can't be made without the table.
    whole = receipt
    try:
        if _waits_its_turn(ctx, receipt):
            whole = _after_held_text(ctx, receipt)
        audio, pictures = _audio(ctx, receipt, resumed=resumed), _pictures(ctx, receipt)
        # A new receipt has just been stored under its guard, so it is known to stand, unless something came between.
        came_between = ctx.talk.held or receipt.outgoing.speech or receipt.outgoing.photos
        just_checked = not (resumed or ctx.offline or came_between) and ctx.place == ctx.incoming.place
        if not (just_checked or may_be_sent(ctx, whole)):
            return receipt
        outgoing = whole.outgoing.but(
            sources=whole.sources, audio=audio, pictures=pictures, held_bubbles=whole.carried_bubbles
        )
        outgoing = _with_its_link(ctx, outgoing)
        if not blind:
            tried_at = _tried_at(ctx, receipt) if resumed else None
            delivery = ctx.channel.send(ctx.incoming, outgoing, may_push=receipt.may_push, tried_at=tried_at)
            return _as_sent(whole, delivery)
        # A command's ticket may have gone on a notice, but only an answer spends the ticket of talk.
        tried_at = _tried_at(ctx, receipt) if is_talk(ctx.incoming) else None
        unseen = ctx.channel.send_if_unanswered(ctx.incoming, outgoing, tried_at=tried_at)
        return _as_sent(whole, unseen) if unseen else receipt
    except ChannelDown as error:
        # A hidden answer can't be held, since held text goes out where the room sees it.
        if ctx.attempt.tries_left or ctx.incoming.is_hidden:
            raise
        log_failure("platform down; keeping the answer", error, event=ctx.request)
        # Held text waits until something else is sent, which is too long for a reminder.
        return receipt if blind or ctx.incoming.task == "reminder" else _as_unsent(ctx, whole)


def _audio(ctx: ChatContext, receipt: Receipt, *, resumed: bool) -> Audio | None:
    if receipt.outgoing.speech is None:
        return None
    from kodama.features.voice.audio import audio_for

    return audio_for(ctx, receipt.outgoing.speech, receipt, resumed=resumed)


def _pictures(ctx: ChatContext, receipt: Receipt) -> tuple[Picture, ...]:
    if not receipt.outgoing.photos:
        return ()
    from kodama.features.photos.delivery import pictures_for

    return pictures_for(ctx, receipt.outgoing.photos)


def _with_its_link(ctx: ChatContext, outgoing: Outgoing) -> Outgoing:
    if not outgoing.sign_in:
        return outgoing
    from kodama.features.web.delivery import with_link

    return with_link(ctx, outgoing)


def _waits_its_turn(ctx: ChatContext, receipt: Receipt) -> bool:
    return bool(receipt.outgoing.bubbles) and ctx.served and not ctx.offline and not receipt.traceless


def _after_held_text(ctx: ChatContext, receipt: Receipt) -> Receipt:
    """Send the held text that the receipt doesn't carry. What the platform refuses goes in front of the answer."""
    talk = held_text.claim(ctx)
    other = talk.claim if talk.claim and talk.claim.event != ctx.request else None
    # Lanes run side by side, so an event in another may be sending it right now.
    if other and (other.lane == ctx.incoming.lane or other.until <= ctx.app.now()):
        _finish_the_send_of(ctx, other, talk.held)
        talk = held_text.claim(ctx)
    held = held_text.claimed_by(talk, ctx.request)
    ahead = [text for text in held if text.event not in (*receipt.carried, ctx.request)]
    refused = held_text.send_alone(ctx, ahead, may_push=receipt.may_push)
    return receipt if ctx.incoming.is_hidden else _carrying(receipt, refused)


def _finish_the_send_of(ctx: ChatContext, claim: Claim, held: tuple[Held, ...]) -> None:
    """An event failed while it carried the held text. Its request is repeated as it was, so that it shows only once."""
    failed = Incoming(claim.event, Kind.TASK, ctx.incoming.place, claim.time)
    receipt = receipts.get_receipt(ctx.app, failed) or Receipt()
    if receipt.carried and receipt.stage == "answered":
        confirm_standing(ctx, receipt)
        delivery = ctx.channel.send(failed, receipt.outgoing, may_push=receipt.may_push, tried_at=receipt.sending_since)
        if not delivery.undelivered:
            receipt = _as_sent(receipt, delivery)
        else:
            own = receipt.outgoing.bubbles[receipt.carried_bubbles :]
            receipt = receipt.but(outgoing=receipt.outgoing.but(bubbles=own), carried=(), carried_bubbles=0)
        receipts.put_receipt(ctx.app, failed, receipt, ctx.unchanged)
    elif receipt.carried and receipt.undelivered:
        # That text is about to be sent by us. Recording the failed event later must not hold it again.
        again, own = held_text.failed_again(held, receipt)
        receipt = receipt.but(undelivered=own, carried=tuple(it for it in receipt.carried if it not in again))
        receipts.put_receipt(ctx.app, failed, receipt, ctx.unchanged)
    held_text.lift(ctx, claim, receipt.carried)


def _carrying(receipt: Receipt, held: tuple[Held, ...]) -> Receipt:
    bubbles = tuple(bubble for text in held for bubble in text.bubbles)
    borrowed = (source for source in joined(held).sources if source not in receipt.sources)
    return receipt.but(
        borrowed=(*receipt.borrowed, *borrowed),
        outgoing=receipt.outgoing.but(bubbles=(*bubbles, *receipt.outgoing.bubbles)),
        sources=joined((receipt, *held)).sources,
        carried=(*(text.event for text in held), *receipt.carried),
        carried_bubbles=len(bubbles) + receipt.carried_bubbles,
    )


def _tried_at(ctx: ChatContext, receipt: Receipt) -> datetime | None:
    ticket_is_proof = ctx.channel.proof_expires(ctx.incoming) is not None
    if ticket_is_proof and not ctx.offline and receipts.is_done(ctx.app, receipts.apology_for(ctx.incoming)):
        return None  # A dead letter was redriven at once. Its ticket went on the apology, and proves nothing.
    return receipt.sending_since or ctx.incoming.time


def _as_sent(receipt: Receipt, delivery: Delivery) -> Receipt:
    return receipt.but(stage="sent", outgoing=Outgoing(), undelivered=delivery.undelivered, sent_ids=delivery.sent_ids)


def _as_unsent(ctx: ChatContext, receipt: Receipt) -> Receipt:
    """The platform may have taken the text before it failed. Where it can tell us later, keep the means to ask."""
    unsent = _as_sent(receipt, Delivery(undelivered=receipt.outgoing.bubbles))
    # Asking takes a push, unless the platform's history can be read.
    can_ask = receipt.may_push or ctx.channel.abilities.has_history
    if not can_ask or ctx.channel.proof_expires(ctx.incoming):
        return unsent
    tried = Unconfirmed(event=ctx.request, time=ctx.time, since=receipt.sending_since or ctx.time)
    return unsent.but(unconfirmed=tried, outgoing=receipt.outgoing.but(bubbles=()))
