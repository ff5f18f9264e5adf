"""A ritual that has come due."""

from collections.abc import Sequence
from datetime import datetime

from kodama.actions import Response, after_send, respond
from kodama.chat.context import ChatContext
from kodama.conversation.receipts import Step
from kodama.features.rituals.daily import daily_question, on_this_day
from kodama.features.rituals.morning import morning
from kodama.features.rituals.review import review
from kodama.features.rituals.writing import Draft, deliver
from kodama.manners import gate, quota
from kodama.schedules.ritual import REVIEWS, Kind, Ritual
from kodama.schedules.ritual_store import arm, change_ritual, get_ritual
from kodama.texts import Problem


def fire(ctx: ChatContext) -> Response:
    app, at = ctx.app, ctx.time
    ritual = get_ritual(app, ctx.scope, ctx.incoming.arguments["kind"])
    if ritual is None or not ritual.awaits(at):
        return Response()
    now = max(at, app.now())
    welcome = not ritual.is_stale(at, now) and gate.is_welcome(ctx, ctx.talk)
    due = ritual.following(now) if welcome else ritual.second_chance(now)
    arm(app, ritual.but(due=due))  # First, so that a delivery that keeps failing doesn't end the series.
    if not (welcome and (draft := _unasked(ctx, ritual))):
        return Response() + advance_ritual.later(due=due.isoformat(), subject="")
    # Asked again, since quiet hours may have begun while the model wrote.
    if not (slot := gate.claim_slot(ctx, ctx.talk)):
        arm(app, ritual := ritual.but(due=ritual.second_chance(now)))
        return Response() + advance_ritual.later(due=ritual.due.isoformat(), subject="")
    said = deliver(ctx, draft) + respond(
        quota.warning(ctx), ctx.button("rituals.change_button", f"/rituals {ritual.kind}")
    )
    return said + slot + advance_ritual.later(due=due.isoformat(), subject=draft.subject)


def compose(ctx: ChatContext, kind: Kind, shown: Sequence[str]) -> Draft | None:
    """None with nothing to say."""
    if kind in REVIEWS:
        return review(ctx, kind)
    if kind == "morning":
        return morning(ctx, shown)
    return daily_question(ctx, shown) if kind == "question" else on_this_day(ctx, shown)


@after_send(Step.ADVANCE_RITUAL)
def advance_ritual(ctx: ChatContext, due: str, subject: str) -> None:
    def moved(ritual: Ritual) -> Ritual:
        return ritual.but(due=datetime.fromisoformat(due)).having_shown(subject) if ritual.awaits(ctx.time) else ritual

    change_ritual(ctx.app, ctx.scope, ctx.incoming.arguments["kind"], moved)


def _unasked(ctx: ChatContext, ritual: Ritual) -> Draft | None:
    # Daily messages that waited for LINE's quota would pile up, and all go out with the next month's first push.
    if ritual.kind not in REVIEWS and ctx.talk.held and quota.is_down_to_the_reserve(ctx):
        return None
    try:
        return compose(ctx, ritual.kind, ritual.shown)
    except Problem as problem:
        return Draft(
            ctx.say("rituals.could_not", ritual=ctx.say(f"rituals.{ritual.kind}"), why=problem.say(ctx.language))
        )
