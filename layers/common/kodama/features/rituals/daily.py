"""The two daily rituals: a journal question, and an entry from the same date or a principle once stated."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from random import Random
from typing import NamedTuple

from dateutil.relativedelta import relativedelta
from pydantic import BaseModel

from kodama.actions import Context
from kodama.chat import screening
from kodama.chat.context import ChatContext
from kodama.chat.following_up import answer_buttons, unprompted
from kodama.chat.noticing import closing, read_open
from kodama.conversation.talk import PAST_SELF
from kodama.features.rituals.entries import Journal, most_important
from kodama.features.rituals.writing import Draft, ask, dated_quote, fit_to_send
from kodama.manners.quota import is_down_to_the_reserve
from kodama.memory import recall
from kodama.memory.categories import label
from kodama.memory.model import Memory
from kodama.messages.incoming import Kind
from kodama.messages.outgoing import Button, KeptPhoto
from kodama.texts import Language, catalogue
from kodama.when.recurrence import DAY_MINUTES, moment_of

_LATELY = timedelta(days=7)
_ENTRIES = 6
_YEARS_BACK = 60
_MONTHS_BACK = (6, 1)
_SETTLED_AFTER = timedelta(days=14)
_QUOTE_CHARS = 500
_PHOTOS = 3


class Question(BaseModel):
    reply: str
    used: list[int] = []


class _Day(NamedTuple):
    months: int
    """How long ago it was."""
    entry: Memory | None
    photos: list[Memory]


def daily_question(ctx: ChatContext, shown: Sequence[str]) -> Draft:
    journal, now = Journal(ctx), ctx.app.now()
    lately = journal.between(now - _LATELY, now)
    buttons = answer_buttons(ctx)
    if lately.worrying:
        subject, question = pick_question("hard_days", shown, ctx.language)
        return Draft(question, subject=subject, buttons=buttons)
    if draft := _about_an_open_thread(ctx, shown, buttons):
        return draft
    counts = recall.category_counts(journal.indexes)
    category = pick_category(ctx.person.categories, counts, shown, ctx.app.host.random)
    subject, question = pick_question(category, shown, ctx.language)
    entries = most_important((entry for entry in lately.quotable if entry.category in (category, "")), _ENTRIES)
    if entries:
        task = ctx.say("rituals.prompt_question", question=question)
        answer = ask(ctx, "ritual_question", entries, Question, before=task)
        if answer and (line := fit_to_send(ctx, answer.reply, (entry.text for entry in entries))):
            used = tuple(entry.id for number, entry in enumerate(entries, 1) if number in answer.used)
            return Draft(line, tuple(entry.id for entry in entries), used, subject, buttons)
    return Draft(question, subject=subject, buttons=buttons)


def _about_an_open_thread(ctx: ChatContext, shown: Sequence[str], buttons: tuple[Button, ...]) -> Draft | None:
    """How something went, or else how they feel about what is nearly here."""
    known, now = read_open(ctx), ctx.app.now()
    # A question that is held for their next message might ask about the very thing that the message tells.
    if not known or screening.needs_gentleness(ctx) or (ctx.incoming.kind is Kind.TASK and is_down_to_the_reserve(ctx)):
        return None
    if due := next((it for it in known if it.due <= now), None):
        is_there = due.character in ctx.talk.cast and ctx.talk.mode == "reply"
        reply = unprompted(ctx, due, due.character if is_there else PAST_SELF)
        return Draft(reply.text, buttons=() if is_there else buttons, reply=reply, effects=closing(due.id))
    tomorrow = now.astimezone(ctx.zone).date() + timedelta(days=1)
    if soon := next((it for it in known if it.day(ctx.zone) == tomorrow and it.id not in shown), None):
        question = ctx.say("follow_ups.how_do_you_feel", words=soon.words)
        return Draft(question, sources=soon.sources, subject=soon.id, buttons=buttons)
    return None


def pick_category(categories: Sequence[str], counts: Mapping[str, int], shown: Sequence[str], random: Random) -> str:
    """The fewer its memories the likelier, but never the same as last time."""
    last = shown[-1].rpartition("#")[0] if shown else ""
    choices = [category for category in categories if category != last] or [last or "other"]
    return random.choices(choices, [(1 + counts.get(category, 0)) ** -0.5 for category in choices])[0]


def pick_question(category: str, shown: Sequence[str], language: Language) -> tuple[str, str]:
    """The id and text of the category's question that has rested longest."""
    texts = catalogue(language, "rituals")
    bank = texts.get(f"questions_{category}", texts["own_category_questions"]).strip().splitlines()
    questions = {f"{category}#{number}": question for number, question in enumerate(bank)}
    subject = min(questions, key=lambda it: shown.index(it) if it in shown else -1)
    return subject, questions[subject].format(category=label(category, language))


def on_this_day(ctx: ChatContext, shown: Sequence[str]) -> Draft | None:
    journal = Journal(ctx)
    if anniversaries := _same_date(ctx, journal, range(12, 12 * _YEARS_BACK, 12)):
        day = ctx.app.host.random.choice(anniversaries)
        return _recalling(ctx, day, "a_year_ago" if day.months == 12 else "years_ago", count=day.months // 12)
    if principles := journal.principles(before=ctx.app.now() - _SETTLED_AFTER, besides=shown, limit=5):
        return _quoting(ctx, principles[0], "principle")
    for day in _same_date(ctx, journal, _MONTHS_BACK):
        if day.entry and day.entry.id not in shown:
            return _recalling(ctx, day, "a_month_ago" if day.months == 1 else "half_a_year_ago")
    return None


def _same_date(ctx: Context, journal: Journal, months_back: Iterable[int]) -> list[_Day]:
    zone = ctx.zone
    today, found = ctx.app.now().astimezone(zone).date(), list[_Day]()
    for months in months_back:
        day = today - relativedelta(months=months)
        if day.day == today.day:
            span = moment_of(day, 0, zone), moment_of(day, DAY_MINUTES, zone)
            entries, photos = journal.between(*span), journal.photos(*span)
            # The anniversary of a very bad day is nothing to spring on someone.
            if (entries.quotable or photos) and not entries.worrying:
                found.append(_Day(months, next(iter(most_important(entries.quotable, 1)), None), photos))
    return found


def _recalling(ctx: Context, day: _Day, key: str, **values: object) -> Draft:
    """The day's entry, with the photos that were sent nearest to it."""
    first = day.entry or day.photos[0]
    if day.entry:
        draft = _quoting(ctx, day.entry, key, **values)
    else:
        draft = Draft(ctx.say(f"rituals.photo_{key}", day=ctx.day(first.time), **values), subject=first.id)
    nearest = sorted(day.photos, key=lambda photo: abs(photo.time - first.time))[:_PHOTOS]
    photos = tuple(KeptPhoto(scope=it.scope, memory=it.id) for it in day.photos if it in nearest)
    ids = tuple(photo.memory for photo in photos)
    return replace(draft, sources=(*draft.sources, *ids), quoted=(*draft.quoted, *ids), photos=photos)


def _quoting(ctx: Context, memory: Memory, key: str, **values: object) -> Draft:
    text = ctx.say(f"rituals.{key}", quote=dated_quote(ctx, memory, _QUOTE_CHARS), **values)
    return Draft(text, sources=(memory.id,), quoted=(memory.id,), subject=memory.id)
