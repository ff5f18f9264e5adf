"""Adding a terminal event to the transcript: with no secret in it, and with all that would let it be forgotten."""

from contextlib import suppress
from datetime import timedelta

from kodama.actions import Response
from kodama.aws.errors import Overtaken
from kodama.aws.table import Guard
from kodama.channels.terminal import drop_drafts
from kodama.chat.context import ChatContext
from kodama.chat.recording import own_words
from kodama.commands import find_command
from kodama.conversation.receipts import Receipt
from kodama.conversation.transcript import MASK, Exchange, exchange_key, stamp_of, without_its_code
from kodama.forgetting.expiry import expire_exchange_later
from kodama.messages.incoming import FROM_A_PAGE
from kodama.people.model import Privacy
from kodama.runtime.afresh import was_overtaken
from kodama.runtime.pairing import pairing_command
from kodama.sources import UNTRACED, joined, quoting

KEPT_FOR = timedelta(days=30)
# These never quote a memory without citing it. Any other answer that cites nothing goes at the next forgetting.
_QUOTE_NOTHING = (
    *("help", "settings", "language", "timezone", "usage", "voice", "mode", "quiet", "mute", "cast", "privacy"),
    *("pair", "admit", "link", "invite", "web", "export", "erase", "forget", "reminders", "listen", "join"),
)


def exchange_of(ctx: ChatContext, response: Response) -> Exchange | None:
    if ctx.place.channel != "terminal" or not response.bubbles or ctx.privacy is Privacy.OFF:
        return None
    if ctx.incoming.task and response.secrets:
        return None  # An export's link is all that its message has to say.
    turn, now = response.turn, ctx.app.now()

    def masked(text: str) -> str:
        for secret in response.secrets:
            text = text.replace(secret, MASK)
        return text

    return Exchange(
        event=ctx.request,
        stamp=turn.stamp if turn and turn.event == ctx.request else max(stamp_of(now), ctx.talk.last_stamp + 1),
        time=ctx.time,
        expires=ctx.expiry or now + KEPT_FOR,
        message=without_its_code(pairing_command(ctx) or ctx.incoming.text),
        bubbles=tuple(bubble.but(text=masked(bubble.text), avatar_url="") for bubble in response.bubbles),
        buttons=tuple(button for button in response.buttons if masked(button.command) == button.command),
        used={reply.speaker: reply.used for reply in (turn.replies if turn else ()) if reply.used},
        masked=bool(response.secrets),
        sources=_sources(ctx, response),
    )


def keep(ctx: ChatContext, receipt: Receipt) -> None:
    """Raises Overtaken if one of its sources may have been forgotten meanwhile."""
    exchange = receipt.exchange
    if exchange and (receipt.has_words or UNTRACED not in exchange.sources or exchange.masked):
        # As for the receipt: `/forget` and `/edit` raise the count themselves, and their answers quote nothing.
        _store(ctx, exchange, ctx.unchanged if receipt.has_words else None)
    elif exchange:
        exchange = _store_unless_overtaken(ctx, exchange)
    # A sweep may have passed the outbox just before a withdrawn answer reached it.
    close(ctx, and_the_answer=receipt.withdrawn or (exchange is not None and not exchange.masked))


def _store_unless_overtaken(ctx: ChatContext, exchange: Exchange) -> Exchange | None:
    """Nothing tells what it quotes. A receipt that is resumed may have been waiting where no sweep could see it."""
    if ctx.attempt.repeated and was_overtaken(ctx, ctx.talk):
        return None
    with suppress(Overtaken):
        _store(ctx, exchange, ctx.unchanged)
        return exchange
    return None


def _store(ctx: ChatContext, exchange: Exchange, unchanged: Guard | None) -> None:
    if ctx.privacy is Privacy.LIGHT:
        expire_exchange_later(ctx.app, ctx.place, ctx.person.id, exchange)
    key = exchange_key(ctx.scope, exchange.stamp, exchange.event)
    ctx.app.table.put(key, exchange, expires=exchange.expires, guard=unchanged)


def close(ctx: ChatContext, *, and_the_answer: bool = False) -> None:
    """A page's answer stays in the outbox only if the transcript lacks some of it."""
    if ctx.place.channel == "terminal" and ctx.request.startswith(FROM_A_PAGE):
        drop_drafts(ctx.app, ctx.incoming, and_the_answer=and_the_answer)


def _sources(ctx: ChatContext, response: Response) -> tuple[str, ...]:
    turn, command = response.turn, find_command(ctx.incoming.text)
    cited = [quoting(response.sources), *(it.cited for it in response.shown)]
    if turn and turn.conversation != ctx.place.conversation:
        is_traced = False  # A guest's question, which goes when the sharing ends.
    else:
        is_talk = turn is not None and not turn.request
        is_traced = is_talk or any(it.sources for it in cited) or bool(command and command.name in _QUOTE_NOTHING)
    own = [own_words(ctx), quoting(memory.id for memory in response.memories), *([turn.cited] if turn else [])]
    return (*joined((*own, *cited)).sources, *([] if is_traced else [UNTRACED]))
