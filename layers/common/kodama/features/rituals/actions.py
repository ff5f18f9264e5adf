"""Turning rituals on and off, running one now, and deciding on what a review proposes."""

import re

from kodama.actions import READS, WRITES, Caller, Context, Response, Result, action, after_send, cite
from kodama.aws.keys import Key
from kodama.chat.context import ChatContext
from kodama.conversation.receipts import Step
from kodama.features.rituals.tasks import compose
from kodama.features.rituals.writing import deliver
from kodama.manners.gate import get_manners
from kodama.memory.missions import read_mission, save_mission
from kodama.memory.reviews import Proposal, Review, latest_reviews, review_key
from kodama.schedules import ritual_store as store
from kodama.schedules.ritual import Kind, Ritual, first_after
from kodama.texts import Problem
from kodama.when.recurrence import Rule

_REVIEW_ID = re.compile(r"\d{14}#[a-z]{1,12}")


@action("rituals.running", READS, Caller.PERSON | Caller.MCP, private=True)
def running(ctx: Context) -> dict[Kind, Ritual]:
    return {ritual.kind: ritual for ritual in store.rituals_in(ctx.app, ctx.scopes)}


@action("rituals.turn_on", WRITES, private=True)
def turn_on(ctx: Context, kind: Kind, rule: Rule) -> Ritual | None:
    """None if its time is within quiet hours, where it would never come."""
    if get_manners(ctx.app, ctx.person).is_quiet_at(rule.minutes[0]):
        return None
    ritual = Ritual(
        kind=kind, place=ctx.address, rule=rule, timezone=ctx.zone.key, due=first_after(rule, ctx.zone, ctx.app.now())
    )
    store.turn_on(ctx.app, ctx.person, ritual)
    return ritual


@action("rituals.turn_off", WRITES, private=True)
def turn_off(ctx: Context, kinds: list[Kind]) -> None:
    store.turn_off(ctx.app, ctx.person, kinds)


@action("rituals.run_now", WRITES, Caller.COMMAND, private=True)
def run_now(ctx: ChatContext, kind: Kind) -> Response:
    """What the past self says. It was asked for, so manners don't apply."""
    if kind == "monthly" and not read_mission(ctx.app, ctx.scopes).says_something:
        raise Problem("rituals.no_mission")
    ritual = store.get_ritual(ctx.app, ctx.scope, kind)
    if not (draft := compose(ctx, kind, ritual.shown if ritual else ())):
        raise Problem(f"rituals.nothing_{kind}")
    store.change_ritual(ctx.app, ctx.scope, kind, lambda stored: stored.having_shown(draft.subject))
    return deliver(ctx, draft)


@action("rituals.reviews", READS, Caller.PERSON | Caller.MCP, private=True)
def reviews(ctx: Context, limit: int) -> list[Review]:
    return latest_reviews(ctx.app, ctx.scopes, limit)


@action("rituals.read_review", READS, private=True)
def read_review(ctx: Context, review_id: str) -> Result[Review]:
    _, review = _find(ctx, review_id)
    return Result(review, cite(review.cited))


@action("rituals.decide", WRITES, private=True)
def decide(ctx: Context, review_id: str, accept: bool) -> Result[Proposal]:
    """Accept or decline the edit to the mission that a review proposes."""
    key, review = _find(ctx, review_id)
    if review.proposal is None:
        raise Problem("rituals.already_decided")
    if accept and (edited := review.proposal.applied_to(mission := read_mission(ctx.app, ctx.scopes))) != mission:
        save_mission(ctx.app, ctx.scopes, edited)
    return Result(review.proposal, close_proposal.later(partition=key.partition, name=key.name))


@after_send(Step.CLOSE_PROPOSAL)
def close_proposal(ctx: Context, partition: str, name: str) -> None:
    ctx.app.table.update(Key(partition, name), Review, lambda review: review and review.but(proposal=None))


def _find(ctx: Context, review_id: str) -> tuple[Key, Review]:
    keys = [review_key(scope, review_id) for scope in ctx.scopes] if _REVIEW_ID.fullmatch(review_id) else []
    if not (found := ctx.app.table.get_many(keys, Review)):
        raise Problem("rituals.no_such_review")
    return next(iter(found.items()))
