"""What is said about errands, for `/research` and for the same requests in words."""

from collections.abc import Sequence

from kodama.actions import Context, Effects, Response, cite, invoke, respond
from kodama.chat import focus
from kodama.chat.context import ChatContext
from kodama.chat.keywords import keyword
from kodama.chat.recording import is_journal, keep_turn, own_memory_id
from kodama.clipping import clipped
from kodama.features.research.errands import actions
from kodama.life.errands import Errand
from kodama.life.words import content_words
from kodama.manners import quota
from kodama.messages.outgoing import Button
from kodama.records import Derived
from kodama.texts import Problem


def start(ctx: ChatContext, topic: str, origin: Derived | None = None) -> Response:
    started = invoke(actions.start, ctx, topic, origin)
    errand = started.value
    text = ctx.say(
        "errands.started_held" if quota.is_down_to_the_reserve(ctx) else "errands.started", topic=errand.topic
    )
    return respond(text, ctx.button("errands.cancel_button", _cancelling(errand))) + started.effects


def as_a_request(ctx: ChatContext, topic: str) -> Effects:
    """A command leaves no turn of itself. With one, "forget that" finds the errand, as it does after words."""
    return keep_turn(ctx, text=topic, memories=(own_memory_id(ctx),), request=True, journal=is_journal(ctx))


def listing(ctx: Context, errands: Sequence[Errand]) -> Response:
    if not errands:
        return ctx.tell("errands.none")
    lines = (ctx.say("errands.line", number=it.number, topic=it.topic, state=_state(ctx, it)) for it in errands)
    buttons = (_numbered_button(ctx, it) for it in errands)
    return respond("\n".join((ctx.say("errands.heading"), *lines)), *buttons) + cite(*errands)


def cancel(ctx: Context, which: str) -> Response:
    errands = invoke(actions.under_way, ctx)
    if which.startswith("@"):
        return _cancel(ctx, [which[1:]])
    if not errands:
        raise Problem("errands.none")
    meant = _meant(errands, which)
    if len(meant) == 1 or keyword(which) == "all":
        return _cancel(ctx, [errand.id for errand in meant])
    return ctx.tell("errands.which" if meant else "errands.no_such", which=clipped(which, 40)) + listing(ctx, errands)


def _meant(errands: Sequence[Errand], which: str) -> Sequence[Errand]:
    if keyword(which) == "all" or focus.means_that(which):
        return errands
    if number := focus.number_in(which):
        return [errand for errand in errands if errand.number == number]
    if position := focus.position_in(which):
        return errands[position - 1 : position]
    shared = [len(content_words(which) & content_words(errand.topic)) for errand in errands]
    return [errand for errand, count in zip(errands, shared, strict=True) if count == max(shared) > 0]


def _cancel(ctx: Context, ids: list[str]) -> Response:
    cancelled = invoke(actions.cancel, ctx, ids)
    return (
        respond("\n".join(ctx.say("errands.cancelled", topic=it.topic) for it in cancelled.value)) + cancelled.effects
    )


def _state(ctx: Context, errand: Errand) -> str:
    state = errand.stage if errand.stage in ("planning", "searching") else "writing"
    return ctx.say(f"errands.state_{state}", done=errand.searched, searches=len(errand.queries))


def _numbered_button(ctx: Context, errand: Errand) -> Button:
    return ctx.button("errands.cancel_number_button", _cancelling(errand), number=errand.number)


def _cancelling(errand: Errand) -> str:
    return f"/research cancel @{errand.id}"
