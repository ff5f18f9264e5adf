"""Writing a review: which entries it covers, and when care comes before candour."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from kodama.actions import Context
from kodama.chat.context import ChatContext
from kodama.features.rituals.entries import Journal, most_important
from kodama.features.rituals.review_sections import Page, write_month, write_week
from kodama.features.rituals.writing import Draft, draft_of
from kodama.guard.screen import Verdict, from_moderation
from kodama.llm.meter import Meter
from kodama.memory.missions import read_mission
from kodama.memory.model import Memory
from kodama.memory.reviews import Review, latest_reviews, review_id, review_key, tenets_of
from kodama.messages.incoming import Kind as Event
from kodama.schedules.ritual import Kind

_COVERS = {"weekly": timedelta(days=7), "monthly": timedelta(days=31)}
_HELD_UP_FOR = timedelta(days=4)
_ENTRIES = 60
_MODERATION_SECONDS = 5


def review(ctx: ChatContext, kind: Kind) -> Draft | None:
    """None with nothing to review. Raises Problem if the mission file is broken."""
    app, end = ctx.app, ctx.time
    if written := app.table.get(review_key(ctx.scope, review_id(kind, end)), Review):
        return draft_of(ctx, written)
    tenets = tenets_of(read_mission(app, ctx.scopes)) if kind == "monthly" else []
    if kind == "monthly" and not tenets:
        return None
    start = _start(ctx, kind, end)
    entries = Journal(ctx).between(start, end)
    if not (entries.quotable or entries.worrying):
        return None
    page = Page(ctx, most_important(entries.quotable, _ENTRIES))
    if entries.worrying or _is_flagged(ctx, page.entries):
        page.worried = True
    elif tenets:
        write_month(page, tenets)
    else:
        write_week(page)
    sources = tuple(entry.id for entry in entries.worrying or page.entries)
    blank = Review(kind=kind, time=end, text="", sources=sources, journal=True)
    return draft_of(ctx, _filled(blank, page, start), is_new=True)


def _start(ctx: ChatContext, kind: Kind, end: datetime) -> datetime:
    """A scheduled review takes up where the last one left off. One that was asked for covers the whole period."""
    usual = end - _COVERS[kind]
    if ctx.incoming.kind is not Event.TASK:
        return usual
    earlier = (it.time for it in latest_reviews(ctx.app, ctx.scopes, 12) if it.kind == kind and it.time < end)
    last = next(earlier, usual)
    return last if last > usual - _HELD_UP_FOR else usual


def _is_flagged(ctx: Context, entries: Sequence[Memory]) -> bool:
    with Meter(ctx.app, ctx.payer, "ritual") as meter:
        flagged = meter.moderate("\n".join(entry.text[:400] for entry in entries), timeout=_MODERATION_SECONDS)
    return from_moderation(flagged) is Verdict.CRISIS


def _filled(blank: Review, page: Page, start: datetime) -> Review:
    ctx = page.ctx
    if page.worried:
        thought = ctx.say("rituals.gentle_thought")
        return blank.but(text=ctx.say(f"rituals.gentle_{blank.kind}"), thought=thought, gentle=True)
    first, last = (ctx.day(moment) for moment in (start, blank.time))
    title = ctx.say(f"rituals.title_{blank.kind}", first=first, last=last)
    text, thought = "\n\n".join((title, *page.sections)), " ".join(page.thoughts)
    return blank.but(text=text, thought=thought, quoted=tuple(page.quoted), proposal=page.proposal)
