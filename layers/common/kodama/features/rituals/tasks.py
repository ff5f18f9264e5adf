"""A ritual that has come due."""

from collections.abc import Sequence
from datetime import datetime

from kodama.chat.context import Visit
from kodama.features.rituals.message import Draft, deliver
from kodama.features.rituals.on_this_day import on_this_day
from kodama.features.rituals.question import daily_question
from kodama.features.rituals.review import review
from kodama.manners import gate, quota
from kodama.messages.outgoing import Bubble, Outgoing
from kodama.schedules.ritual import REVIEWS, Kind, Ritual
from kodama.schedules.ritual_store import arm, change_ritual, get_ritual
from kodama.texts import Problem


def fire(visit: Visit) -> Outgoing | None:
    app, at = visit.app, visit.incoming.time
    ritual = get_ritual(app, visit.scope, visit.incoming.arguments["kind"])
    if ritual is None or not ritual.awaits(at):
        return None
    now = max(at, app.now())
    welcome = not ritual.is_stale(at, now) and gate.is_welcome(visit)
    due = ritual.following(now) if welcome else ritual.second_chance(now)
    arm(app, ritual.but(due=due))  # First, so that a delivery that keeps failing doesn't end the series.
    draft = _unasked(visit, ritual) if welcome else None
    # Asked again, since quiet hours may have begun while the model wrote.
    if draft and not gate.may_speak(visit):
        draft, due = None, ritual.second_chance(now)
        arm(app, ritual.but(due=due))
    visit.afterwards(move_on, due=due.isoformat(), subject=draft.subject if draft else "")
    return _with_a_way_out(visit, ritual.kind, deliver(visit, draft)) if draft else None


def compose(visit: Visit, kind: Kind, shown: Sequence[str]) -> Draft | None:
    """None with nothing to say."""
    if kind in REVIEWS:
        return review(visit, kind)
    return daily_question(visit, shown) if kind == "question" else on_this_day(visit, shown)


def move_on(visit: Visit, due: str, subject: str) -> None:
    def moved(ritual: Ritual) -> Ritual:
        still_due = ritual.awaits(visit.incoming.time)
        return ritual.but(due=datetime.fromisoformat(due)).having_shown(subject) if still_due else ritual

    change_ritual(visit.app, visit.scope, visit.incoming.arguments["kind"], moved)


def _unasked(visit: Visit, ritual: Ritual) -> Draft | None:
    try:
        return compose(visit, ritual.kind, ritual.shown)
    except Problem as problem:
        return Draft(
            visit.say("rituals.could_not", ritual=visit.say(f"rituals.{ritual.kind}"), why=problem.say(visit.language))
        )


def _with_a_way_out(visit: Visit, kind: Kind, outgoing: Outgoing) -> Outgoing:
    warnings = [Bubble(text=line) for line in [quota.warning(visit)] if line]
    settings = visit.button("rituals.change_button", f"/rituals {kind}")
    return outgoing.but(bubbles=(*outgoing.bubbles, *warnings), buttons=(*outgoing.buttons, settings))
