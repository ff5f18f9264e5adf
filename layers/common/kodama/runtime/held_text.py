"""Text that couldn't be delivered. It is kept with its conversation, and goes out before anything later."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from kodama.chat.context import ChatContext
from kodama.conversation.receipts import Receipt
from kodama.conversation.talk import Claim, Held, Talk, Unconfirmed, change_talk, get_talk
from kodama.messages.incoming import Incoming, Kind
from kodama.messages.outgoing import Bubble, Outgoing
from kodama.runtime.afresh import confirm_standing, refill_held
from kodama.sources import joined

_MOST_HELD = 20


def claim(ctx: ChatContext) -> Talk:
    """Claim the held text for this event, unless another has. Returns the conversation's state as it then is."""
    incoming = ctx.incoming
    ours = Claim(event=incoming.id, time=incoming.time, lane=incoming.lane, until=ctx.attempt.deadline)

    def claimed(talk: Talk) -> Talk:
        is_free = talk.claim is None or talk.claim.event == ours.event
        return talk.but(claim=ours) if talk.held and is_free else talk

    # A private command that was typed in a room has loaded the asker's own chat.
    if not (ctx.talk if ctx.place == incoming.place else get_talk(ctx.app, incoming.place)).held:
        return Talk()
    talk = change_talk(ctx.app, incoming.place, claimed)
    is_emptied = talk.claim and talk.claim.event == ours.event and not all(text.bubbles for text in talk.held)
    return refill_held(replace(ctx, talk=talk)) if is_emptied and ctx.place == incoming.place else talk


def claimed_by(talk: Talk, event: str) -> tuple[Held, ...]:
    return tuple(text for text in talk.held if text.bubbles) if talk.claim and talk.claim.event == event else ()


def lift(ctx: ChatContext, abandoned: Claim, delivered: Sequence[str]) -> None:
    """End the claim of an event that failed, and drop the text of the events that it did deliver."""

    def lifted(talk: Talk) -> Talk:
        held = tuple(text for text in talk.held if text.event not in delivered)
        return talk.but(held=held, claim=None) if talk.claim == abandoned else talk

    change_talk(ctx.app, ctx.incoming.place, lifted)


def send_alone(ctx: ChatContext, held: Sequence[Held], *, may_push: bool) -> tuple[Held, ...]:
    """Send held text in requests of its own, and return what the platform refused. Raises ChannelDown."""
    now, left = ctx.app.now(), list(held)
    for tried, group in groupby(held, lambda it: it.unconfirmed or Unconfirmed(event=it.event, time=now, since=now)):
        texts = list(group)
        first_time = texts[0].unconfirmed is None
        if first_time:
            _replace(ctx, texts, [text.but(unconfirmed=tried) for text in texts])
        # Under the first try's id and with its buttons, so that the platform recognises a repeat.
        event = Incoming(tried.event, Kind.TASK, ctx.incoming.place, tried.time)
        bubbles, sources = tuple(it for text in texts for it in text.bubbles), joined(texts).sources
        outgoing = Outgoing(bubbles=bubbles, buttons=texts[-1].buttons, sources=sources)
        confirm_standing(ctx, joined(texts))
        delivery = ctx.channel.send(event, outgoing, may_push=may_push, tried_at=None if first_time else tried.since)
        if delivery.undelivered and not delivery.sent_ids:
            break
        rest = [Held(event=f"{tried.event}-rest", bubbles=delivery.undelivered, sources=sources)]
        _replace(ctx, texts, rest if delivery.undelivered else [])
        left = left[len(texts) :]
        if delivery.undelivered:
            return (*rest, *left)
    return tuple(left)


def hold(ctx: ChatContext, bubbles: tuple[Bubble, ...]) -> None:
    """Have these go out before whatever is sent next."""
    change_talk(ctx.app, ctx.place, lambda talk: after_sending(talk, ctx, Receipt(undelivered=bubbles)))


def failed_again(held: Sequence[Held], receipt: Receipt) -> tuple[set[str], tuple[Bubble, ...]]:
    """The events whose text the receipt carried and couldn't deliver, and the rest of what it couldn't."""
    events, rest = set(), receipt.undelivered
    for text in held:
        if text.event in receipt.carried and rest[: len(text.bubbles)] == text.bubbles:
            events.add(text.event)
            rest = rest[len(text.bubbles) :]
    return events, rest


def after_sending(talk: Talk, ctx: ChatContext, receipt: Receipt) -> Talk:
    """Without the text that this receipt delivered, and with what it couldn't."""
    event, unconfirmed = ctx.request, receipt.unconfirmed
    again, rest = failed_again(talk.held, receipt)
    held = []
    for text in talk.held:
        # Text that failed again keeps its own sources, so that forgetting a later message doesn't take it too.
        if text.event in again:
            held.append(text.but(unconfirmed=unconfirmed or text.unconfirmed))
        elif text.event not in (*receipt.carried, event):
            held.append(text)
    # What only the asker was to see must not ride on a reply to the whole room.
    if (rest or receipt.owed) and (ctx.place.private or not ctx.incoming.is_hidden):
        # Likewise, forgetting an earlier message doesn't take this text, once it holds none of that one's.
        theirs = receipt.borrowed if len(receipt.undelivered) - len(rest) == receipt.carried_bubbles else ()
        buttons, sources = receipt.outgoing.buttons, tuple(it for it in receipt.sources if it not in theirs)
        held.append(Held(event=event, bubbles=rest, buttons=buttons, sources=sources, unconfirmed=unconfirmed))
    others = talk.claim if talk.claim and talk.claim.event != event else None
    return talk.but(held=tuple(held[-_MOST_HELD:]), claim=others if held else None)


def _replace(ctx: ChatContext, old: Sequence[Held], new: Sequence[Held]) -> None:
    """Put `new` where `old` stands, unless that has been forgotten meanwhile."""
    events = {text.event for text in old}

    def replaced(talk: Talk) -> Talk:
        others = [text for text in talk.held if text.event not in events]
        if len(talk.held) - len(others) == len(old):
            at = next(at for at, text in enumerate(talk.held) if text.event in events)
            others[at:at] = new
        return talk.but(held=tuple(others))

    change_talk(ctx.app, ctx.incoming.place, replaced)
