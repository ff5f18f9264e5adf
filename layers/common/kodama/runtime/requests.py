"""Carrying out requests in words. Code decides here what is done, what waits for a button, and what is said of it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from kodama.actions import Effects, Response, cite, respond
from kodama.actions.definition import NeedsAButton
from kodama.actions.undo import PART
from kodama.aws.errors import NeedsTheTable, TableDown
from kodama.chat.attention import is_the_partner
from kodama.chat.context import ChatContext
from kodama.chat.offers import drop_settled, offer, settled, take_offer
from kodama.clipping import clipped
from kodama.conversation.turns import Turn
from kodama.requests.phrases import read_requests
from kodama.requests.table import Asked, NotARequest
from kodama.runtime import registry, thread
from kodama.runtime.loading import with_changes
from kodama.runtime.refusals import check_allowed, explain
from kodama.runtime.undoing import undo_the_last
from kodama.texts import Problem

_OF_A_REMINDER = ("move", "reword", "snooze", "skip", "done", "cancel")


@dataclass(frozen=True)
class Outcome:
    asked: Asked
    response: Response

    @property
    def found_nothing(self) -> bool:
        """Whether it was to change a reminder and didn't, as when talk is taken for a request."""
        return self.asked.do in _OF_A_REMINDER and not self.response.undo and not self.response.expecting


def read_by_code(ctx: ChatContext, text: str) -> list[Outcome]:
    """Nothing, unless the whole message is requests that need no model."""
    requests = read_requests(text)
    if ctx.uncalled and not all(_is_surely_for_us(ctx, asked) for asked in requests):
        return []
    if not ctx.place.private and any(asked.do.startswith("errand") for asked in requests):
        return []  # A room has no errands, so a character answers, with a search if it has one.
    if requests and not (requests[0].tentative and (ctx.offline or not ctx.person.id)):
        with suppress(NotARequest):
            return carry_out(ctx, requests)
    return []


def _is_surely_for_us(ctx: ChatContext, asked: Asked) -> bool:
    """With no name in it, a request must plainly follow on from what we have just said to this person."""
    follows_on = asked.do in ("mute", "catch_up") or (asked.tentative and asked.do in _OF_A_REMINDER)
    return follows_on and (is_the_partner(ctx) or not ctx.talk.floor.partner)


def read_by_a_model(ctx: ChatContext, proposed: Sequence[Asked]) -> list[Outcome]:
    with _waiting_for_the_table():
        requests = proposed if ctx.offline else settled(ctx, proposed)
    outcomes = carry_out(ctx, requests)
    return [*(replace(it, response=it.response + drop_settled.later()) for it in outcomes[:1]), *outcomes[1:]]


def pressed(ctx: ChatContext, offer_id: str) -> Response:
    """The press is the person's own word, so nothing in it is in doubt any more."""
    kept = take_offer(ctx, offer_id)
    # What comes of it is still to go when the message that asked is taken back.
    asking = replace(ctx, incoming=replace(ctx.incoming, message_id=kept.message))
    return answer(asking, [_outcome(asking, asked) for asked in kept.requests], said="")


def carry_out(ctx: ChatContext, requests: Sequence[Asked]) -> list[Outcome]:
    """In the order in which they were asked. Raises NotARequest if the first is tentative and doesn't fit."""
    if requests and ctx.offline:
        raise NeedsTheTable
    outcomes = []
    for position, asked in enumerate(requests):
        with _waiting_for_the_table():
            # A time must be read in the zone that the request before it has just set.
            now = with_changes(ctx) if position or ctx.as_of else ctx
            request = f"{ctx.request}{PART}{position}" if position else ctx.request
            outcomes.append(_outcome(replace(now, request=request, in_words=True, outside_text=asked.unproven), asked))
    return outcomes


def answer(ctx: ChatContext, outcomes: Sequence[Outcome], *, said: str, talk: Turn | None = None) -> Response:
    """What is said of them all, with one button to take them back, and their turn."""
    responses = _with_one_question(ctx, outcomes)
    several, whole = len(responses) > 1, Response()
    labels = [button.label for response in responses if not response.undo for button in response.buttons]
    if len(set(labels)) < len(labels):
        responses = [_numbered(response, number) for number, response in enumerate(responses, 1)]
    if any(outcome.asked.do == "language" for outcome in outcomes):
        ctx = with_changes(ctx)
    for response in responses:
        # Of two confirmations, nobody could tell which a Cancel button belongs to.
        whole += replace(response, buttons=()) if several and response.undo else response
    if whole.undo and (several or outcomes[0].asked.do != "remind"):  # A new reminder has Cancel for that.
        whole = Response(buttons=(ctx.button("memories.undo_button", f"/undo {whole.undo}"),)) + whole
    answers = [(outcome.asked.command, response) for outcome, response in zip(outcomes, responses, strict=True)]
    return whole + thread.of_a_request(ctx, answers, said=said, talk=talk)


def _numbered(response: Response, number: int) -> Response:
    """So that two buttons with one label can be told apart."""
    first, *rest = response.bubbles
    buttons = tuple(button.but(label=f"({number}) {button.label}") for button in response.buttons)
    return replace(response, bubbles=(first.but(text=f"({number}) {first.text}"), *rest), buttons=buttons)


def _outcome(ctx: ChatContext, asked: Asked) -> Outcome:
    speaks_uncalled = ctx.talk.joins_in or ctx.talk.floor.is_open(ctx.time)
    if asked.do == "mute" and not ctx.place.private and (speaks_uncalled or not asked.when):
        asked = asked.but(do="join", text="off", when="")  # In a room, to be quiet is to wait to be called.
    try:
        check_allowed(ctx, asked.command)
        response = _handler(asked)(ctx, asked)
    except NeedsAButton:
        return Outcome(asked, _shall_i(ctx, asked))
    except NotARequest:
        if PART not in ctx.request:
            raise
        return Outcome(asked, ctx.tell("requests.left_undone", said=clipped(asked.said, 60)))
    except Problem as problem:
        return Outcome(asked, explain(ctx, problem))
    if response.expecting and ctx.outside_text:
        return Outcome(asked, _shall_i(ctx, asked))  # The question would take their next message for its answer.
    return Outcome(asked, replace(response, undo="") if response.expecting else response)


@contextmanager
def _waiting_for_the_table() -> Iterator[None]:
    try:
        yield
    except TableDown as error:
        raise NeedsTheTable from error


def _handler(asked: Asked) -> Callable[[ChatContext, Asked], Response]:
    return undo_the_last if asked.do == "undo" else registry.request(asked)


def _shall_i(ctx: ChatContext, asked: Asked) -> Response:
    label = ctx.say(f"requests.{asked.do}")
    details = " / ".join(clipped(words, 200) for words in (asked.which, asked.when, asked.text) if words)
    question = ctx.say("requests.shall_i", what=f"{label}: {details}" if details else label)
    return respond(question, offer(ctx, label, asked)) + cite(asked)


def _with_one_question(ctx: ChatContext, outcomes: Sequence[Outcome]) -> list[Response]:
    """Only the last question can be waiting for an answer, so an earlier one is withdrawn."""
    asking = [outcome for outcome in outcomes if outcome.response.expecting]
    return [
        ctx.tell("requests.left_open", said=clipped(it.asked.text or it.asked.said, 60))
        + Effects(after_send=it.response.after_send)
        if any(it is earlier for earlier in asking[:-1])
        else it.response
        for it in outcomes
    ]
