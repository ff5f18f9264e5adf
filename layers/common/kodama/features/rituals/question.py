"""The daily journal question."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from random import Random

from pydantic import BaseModel

from kodama.chat.context import ChatContext
from kodama.chat.recording import is_journal
from kodama.features.rituals.entries import Journal, most_telling
from kodama.features.rituals.message import Draft
from kodama.features.rituals.writing import ask, fit_to_send, numbered
from kodama.memory import recall
from kodama.memory.categories import label
from kodama.texts import Language, catalogue

_LATELY = timedelta(days=7)
_ENTRIES = 6


class Question(BaseModel):
    reply: str
    used: list[int] = []


def daily_question(ctx: ChatContext, shown: Sequence[str]) -> Draft:
    journal, now = Journal(ctx), ctx.app.now()
    lately = journal.between(now - _LATELY, now)
    # With a companion in the cast, a plain answer would go to them and not into the journal.
    buttons = () if is_journal(ctx) else (ctx.button("rituals.answer_button", "/rituals answer"),)
    if lately.worrying:
        subject, question = pick_question("hard_days", shown, ctx.language)
        return Draft(question, subject=subject, buttons=buttons)
    counts = recall.category_counts(journal.indexes)
    category = pick_category(ctx.person.categories, counts, shown, ctx.app.host.random)
    subject, question = pick_question(category, shown, ctx.language)
    entries = most_telling((entry for entry in lately.quotable if entry.category in (category, "")), _ENTRIES)
    if entries:
        material = f"{ctx.say('rituals.prompt_question', question=question)}\n\n{numbered(ctx, entries)}"
        answer = ask(ctx, "ritual_question", material, Question, strong=False, max_tokens=200)
        if answer and (line := fit_to_send(ctx, answer.reply, (entry.text for entry in entries))):
            used = tuple(entry.id for number, entry in enumerate(entries, 1) if number in answer.used)
            return Draft(line, tuple(entry.id for entry in entries), used, subject, buttons)
    return Draft(question, subject=subject, buttons=buttons)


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
