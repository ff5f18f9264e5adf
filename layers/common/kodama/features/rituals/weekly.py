"""The weekly review: what happened, themes, and what was promised."""

import re
from collections import Counter

from pydantic import BaseModel

from kodama.features.rituals.entries import most_telling
from kodama.features.rituals.page import Concern, Page, Point
from kodama.features.rituals.writing import ask, numbered
from kodama.memory.categories import guess_category, label
from kodama.memory.terms import normalise

_QUOTES = 3
_PROMISE = re.compile(
    r"\bi(?:['’]ll| will|(?:['’]m| am) going to| promised?| plan to| intend to|(?:['’]ve| have)? decided to)\b"
    r"|\bfrom now on\b|つもり(?!だった|でした)|ことにし[たま]|ことにする|[とてに]決めた"
    r"|約束し|こそは|(?:明日|来週|来月|これ)から"
)


class Week(BaseModel):
    happened: list[Point] = []
    themes: list[Point] = []
    promises: list[Point] = []
    concern: Concern = "none"


def write_week(page: Page) -> None:
    if week := ask(page.ctx, "ritual_weekly", numbered(page.ctx, page.entries), Week, strong=True, max_tokens=1500):
        page.worried = week.concern != "none"
        page.add_points("happened", week.happened)
        page.add_points("themes", week.themes)
        page.add_points("promises", week.promises)
    if not page.sections:
        _in_their_own_words(page)


def _in_their_own_words(page: Page) -> None:
    ctx = page.ctx
    promises = [entry for entry in page.entries if _PROMISE.search(normalise(entry.text))]
    events = [entry for entry in page.entries if entry not in promises]
    filed = Counter(entry.category or guess_category(entry.text, ctx.person.categories) for entry in page.entries)
    themes = [
        (category, count) for category, count in filed.most_common() if count > 1 and category not in ("", "other")
    ]
    counted = (ctx.say("rituals.theme", category=label(name, ctx.language), count=count) for name, count in themes)
    page.add("happened", page.quotes(most_telling(events, _QUOTES), _QUOTES))
    page.add("themes", map(page.bullet, counted))
    page.add("promises", page.quotes(most_telling(promises, _QUOTES), _QUOTES))
