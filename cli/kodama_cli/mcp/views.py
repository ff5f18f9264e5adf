"""What an assistant is shown of each kind of value. Fields are named one by one, so no stored record leaks whole."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from kodama.actions import Context
from kodama.actions.memories import LookedUp
from kodama.clipping import clipped
from kodama.conversation.friend_book import Page
from kodama.life.errands import Errand
from kodama.life.vault.cards import Card
from kodama.llm.budget import Allowance
from kodama.llm.usage import DayUsage
from kodama.manners.rules import Manners
from kodama.manners.wording import clock_text
from kodama.memory.facts import Fact
from kodama.memory.hits import Hit
from kodama.memory.mission import LISTS, Mission
from kodama.memory.model import FROM_AN_ASSISTANT, Memory
from kodama.memory.reviews import Review
from kodama.schedules.follow_ups import FollowUp
from kodama.schedules.reminder import Reminder
from kodama.schedules.ritual import Kind, Ritual
from kodama.when.wording import rule_text

Row = dict[str, Any]

# In characters.
_PASSAGE, _PAGE, _REMINDER, _REVIEW = 600, 8000, 200, 4000


def memory(ctx: Context, said: Memory, passage: str = "") -> Row:
    text = clipped(passage or said.text, _PASSAGE)
    return _memory_heading(ctx, said) | {"text": text} | _if_set(partial=text != said.text)


def memories(ctx: Context, hits: list[Hit]) -> Row:
    return {"memories": [memory(ctx, hit.memory, hit.best) for hit in hits]}


def matches(ctx: Context, value: tuple[LookedUp, list[Hit]]) -> Row:
    found, shown = value
    return {"count": len(found.exact)} | _if_set(unchecked=found.unchecked) | memories(ctx, shown)


def memory_page(ctx: Context, value: tuple[Memory, int]) -> Row:
    said, start = value
    return _memory_heading(ctx, said) | _page(said.text, start)


def reminder(ctx: Context, it: Reminder) -> Row:
    row = {"id": it.id, "text": clipped(it.words, _REMINDER), "next": it.next and _time(ctx, it.next)}
    return row | _if_set(repeats=it.rule and rule_text(it.rule, ctx.language))


def reminders(ctx: Context, coming: list[Reminder]) -> Row:
    return {"now": _time(ctx, ctx.time), "reminders": [reminder(ctx, it) for it in coming]}


def finished(ctx: Context, left: Reminder | None) -> Row:
    return {"done": True} | (reminder(ctx, left) if left else {})


def mission(_: Context, it: Mission) -> Row:
    return {"mission": it.mission, **{part: list(getattr(it, part)) for part in LISTS}, "policies": it.policies}


def profile(ctx: Context, value: tuple[Page, list[Fact]]) -> Row:
    page, facts = value
    portrait = [
        {"topic": it.topic, "time": _time(ctx, it.time), "text": it.text} | _if_set(about=it.about) for it in facts
    ]
    return {
        "name": page.name or ctx.person.name,
        "about": page.profile,
        "language": ctx.language,
        "timezone": ctx.person.timezone,
        "categories": list(ctx.person.categories),
        "portrait": portrait,
    }


def rituals(ctx: Context, running: Mapping[Kind, Ritual]) -> Row:
    rows = [
        {"kind": kind, "repeats": rule_text(it.rule, ctx.language), "next": _time(ctx, it.due)}
        for kind, it in running.items()
    ]
    return {"rituals": rows}


def follow_ups(ctx: Context, known: list[FollowUp]) -> Row:
    return {"follow_ups": [{"words": it.words, "over": _time(ctx, it.over), "asked_by": it.character} for it in known]}


def reviews(ctx: Context, latest: list[Review]) -> Row:
    rows = [
        {"kind": it.kind, "time": _time(ctx, it.time), "source": "model", "text": clipped(it.text, _REVIEW)}
        for it in latest
    ]
    return {"reviews": rows}


def notes(ctx: Context, cards: list[Card]) -> Row:
    return {"notes": [_note_heading(ctx, card) | {"gist": card.gist} for card in cards]}


def note_page(ctx: Context, value: tuple[Card, str, int]) -> Row:
    card, body, start = value
    return _note_heading(ctx, card) | _page(body, start)


def errands(ctx: Context, under_way: list[Errand]) -> Row:
    return {"errands": [{"topic": it.topic, "asked": _time(ctx, it.time), "stage": it.stage} for it in under_way]}


def quiet(ctx: Context, manners: Manners) -> Row:
    hours = {"from": clock_text(manners.quiet_from), "until": clock_text(manners.quiet_until)}
    muted_until = manners.muted_until if manners.is_muted(ctx.time) else None
    return {
        "quiet_hours": hours if manners.has_quiet_hours else None,
        "muted_until": muted_until and _time(ctx, muted_until),
        "messages_a_day": manners.daily_cap,
    }


def usage(_: Context, value: tuple[Allowance, list[DayUsage]]) -> Row:
    allowance, history = value

    def day(it: DayUsage) -> Row:
        cost = it.total.cost
        row: Row = {"day": it.day.isoformat(), "tokens": it.tokens, "dollars": None if cost is None else cost / 1e6}
        in_part = {"known_dollars": it.total.micro_dollars / 1e6, "unpriced_calls": it.total.unpriced_calls}
        return row | in_part if cost is None else row

    return {"daily_tokens": allowance.limit, "tokens_left_today": allowance.left, "days": list(map(day, history))}


def _memory_heading(ctx: Context, said: Memory) -> Row:
    source = _source_of(ctx, said)
    return {"id": said.id, "time": _time(ctx, said.time), "source": source} | _if_set(
        speaker=source == "someone_else" and said.speaker, category=said.category, pinned=said.pinned
    )


def _source_of(ctx: Context, said: Memory) -> str:
    if said.described:
        return "model"
    if said.conversation == FROM_AN_ASSISTANT:
        return "assistant"
    if said.person not in ctx.person.scopes:
        return "someone_else"
    return "imported" if said.import_id else "own"


def _note_heading(ctx: Context, card: Card) -> Row:
    return {
        "id": card.handle,
        "time": _time(ctx, card.updated),
        "source": "imported" if card.by_owner else "model",
        "character": card.character,
        "title": card.title,
    }


def _page(text: str, start: int) -> Row:
    end = start + _PAGE
    return {"text": text[start:end]} | _if_set(next_start=end < len(text) and end)


def _time(ctx: Context, moment: datetime) -> str:
    return moment.astimezone(ctx.zone).isoformat(timespec="seconds")


def _if_set(**fields: object) -> Row:
    return {name: value for name, value in fields.items() if value}
