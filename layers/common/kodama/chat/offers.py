"""Requests that are kept for a while: behind a button, which can't hold their words, or against a second delivery."""

import re
from collections.abc import Sequence
from datetime import timedelta

from kodama.actions import Context, after_send
from kodama.aws.keys import Key, Shelf
from kodama.chat.context import ChatContext
from kodama.chat.recording import own_words
from kodama.conversation.receipts import Step
from kodama.ids import digest
from kodama.messages.outgoing import Button
from kodama.records import Derived
from kodama.requests.table import Asked
from kodama.sources import joined
from kodama.texts import Problem

OFFER_ID = re.compile("@(q[a-z2-7]{12})")
_KEPT_FOR = timedelta(hours=1)


class Kept(Derived):
    requests: tuple[Asked, ...]
    message: str
    """The id of the message that asked."""
    used_in: str = ""
    """The event that pressed its button, so that handling that event again still succeeds."""


def offer(ctx: ChatContext, label: str, asked: Asked, *holding: Derived) -> Button:
    """A button that carries out the request. `holding` is whatever it quotes, besides the message."""
    asked = asked.but(tentative=False, unproven=False)
    offer_id = "q" + digest(ctx.request, asked.model_dump(exclude={"sources"}), length=12)
    _keep(ctx, offer_id, [asked], *holding)
    return Button(label=label, command=f"/{asked.command.name} @{offer_id}")


def take_offer(ctx: ChatContext, offer_id: str) -> Kept:
    """Only for the person who asked, and only once."""
    kept = ctx.app.table.update(_key(ctx, offer_id), Kept, lambda it: it and it.but(used_in=it.used_in or ctx.request))
    if kept is None or kept.used_in != ctx.request:
        raise Problem("requests.offer_over")
    return kept


def settled(ctx: ChatContext, requests: Sequence[Asked]) -> Sequence[Asked]:
    """A model may read a message differently the second time. Some of its first reading may be done, so that stands."""
    name = digest(ctx.request)
    if requests and _keep(ctx, name, requests):
        return requests
    earlier = ctx.app.table.get(_key(ctx, name), Kept) if requests or ctx.attempt.repeated else None
    return earlier.requests if earlier else requests


@after_send(Step.DROP_REQUESTS)
def drop_settled(ctx: Context) -> None:
    ctx.app.table.delete(_key(ctx, digest(ctx.request)))


def _keep(ctx: ChatContext, name: str, requests: Sequence[Asked], *holding: Derived) -> bool:
    sources = joined((own_words(ctx), *requests, *holding)).sources
    kept = Kept(requests=tuple(requests), message=ctx.incoming.message_id or ctx.incoming.id, sources=sources)
    return ctx.app.table.create(_key(ctx, name), kept, expires=ctx.app.now() + _KEPT_FOR, guard=ctx.unchanged)


def _key(ctx: Context, name: str) -> Key:
    return Shelf.UNDO.key(ctx.scope, "asked", ctx.person.id, name)
