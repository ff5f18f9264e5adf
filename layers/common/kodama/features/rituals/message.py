"""What a ritual has to say, before manners have had the last word."""

from dataclasses import dataclass

from kodama.actions.context import Context
from kodama.actions.result import Response
from kodama.aws.keys import Key
from kodama.chat import screening
from kodama.chat.context import ChatContext
from kodama.chat.names import name_of
from kodama.chat.recording import keep_turn
from kodama.chat.speaking import bubble_of
from kodama.conversation.talk import PAST_SELF
from kodama.conversation.turns import Reply
from kodama.memory.reviews import Review, review_key
from kodama.messages.outgoing import Button


@dataclass(frozen=True)
class Draft:
    text: str
    sources: tuple[str, ...] = ()
    quoted: tuple[str, ...] = ()
    subject: str = ""
    """The id of the question or memory, so that it can rest."""
    buttons: tuple[Button, ...] = ()
    review: Review | None = None
    guard: tuple[Key, str, int] | None = None
    """The count of forgettings from before the review's entries were read."""


def draft_of(ctx: Context, review: Review, guard: tuple[Key, str, int] | None = None) -> Draft:
    decisions = [ctx.button(f"rituals.{it}_button", f"/rituals {it} {review.id}") for it in ("accept", "decline")]
    buttons = tuple(decisions) if review.proposal else ()
    return Draft(review.text, review.sources, review.quoted, buttons=buttons, review=review, guard=guard)


def deliver(ctx: ChatContext, draft: Draft) -> Response:
    """Keep it as the past self's turn, and a new review in the log. Raises Conflict if an entry was just forgotten."""
    review = draft.review
    if review and draft.guard:
        ctx.app.table.update(review_key(ctx.scope, review.id), Review, lambda _: review, guard=draft.guard)
    name = name_of(ctx, PAST_SELF)
    reply = Reply(speaker=PAST_SELF, name=name, text=draft.text, sources=draft.sources, used=draft.quoted, journal=True)
    said = Response(bubbles=(bubble_of(ctx, reply),), buttons=draft.buttons) + keep_turn(ctx, reply)
    return said + screening.care(ctx) if review and review.gentle else said
