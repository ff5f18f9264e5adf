"""A review's sections, for the monthly mission check and the weekly review, by the model or else by code."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from kodama.chat.context import ChatContext
from kodama.clipping import quoted, shortened
from kodama.features.rituals.entries import most_important
from kodama.features.rituals.writing import ask, dated_quote, fit_to_send
from kodama.memory.categories import guess_category, label
from kodama.memory.model import Memory
from kodama.memory.reviews import Proposal, Tenet
from kodama.memory.terms import normalise, terms

_TENETS_IN_PROMPT = 40
_TENETS_SHOWN = 6
_QUOTES = 3
_PROMISE = re.compile(
    r"\bi(?:['’]ll| will|(?:['’]m| am) going to| promised?| plan to| intend to|(?:['’]ve| have)? decided to)\b"
    r"|\bfrom now on\b|つもり(?!だった|でした)|ことにし[たま]|ことにする|[とてに]決めた"
    r"|約束し|こそは|(?:明日|来週|来月|これ)から"
)
_POINTS = 3
_QUOTES_A_POINT = 2
Concern = Annotated[
    Literal["none", "self_harm"], Field(description="none, unless an entry shows a wish to die or to self-harm")
]


class Point(BaseModel):
    text: str = Field(description="one sentence, with no quotation")
    entries: list[int] = Field(description="numbers of the entries that show it, the clearest first")


class Page:
    def __init__(self, ctx: ChatContext, entries: Sequence[Memory]) -> None:
        self.ctx = ctx
        self.entries = entries
        self.sections: list[str] = []
        self.thoughts: list[str] = []
        self.quoted: list[str] = []
        self.proposal: Proposal | None = None
        self.worried = False

    def evidence(self, numbers: Iterable[int]) -> list[Memory]:
        return [self.entries[number - 1] for number in dict.fromkeys(numbers) if 1 <= number <= len(self.entries)]

    def add(self, heading: str, lines: Iterable[str]) -> None:
        if body := "\n".join(lines):
            self.sections.append(f"{self.ctx.say(f'rituals.heading_{heading}')}\n{body}")

    def add_points(self, heading: str, points: Iterable[Point], also_written: Sequence[str] = ()) -> None:
        """A point that no entry bears out is dropped."""
        originals = [*(entry.text for entry in self.entries), *also_written]
        checked = ((fit_to_send(self.ctx, point.text, originals), self.evidence(point.entries)) for point in points)
        kept = [(text, evidence) for text, evidence in checked if text and evidence][:_POINTS]
        self.add(heading, [line for text, evidence in kept for line in (self.bullet(text), *self.quotes(evidence))])
        if kept:
            self.thoughts.append(" ".join((self.ctx.say(f"rituals.heading_{heading}"), *(text for text, _ in kept))))

    def bullet(self, text: str) -> str:
        return self.ctx.say("rituals.bullet", text=text)

    def quotes(self, memories: Sequence[Memory], limit: int = _QUOTES_A_POINT) -> list[str]:
        """Those not yet on the page, or else the first again, so that no point stands without one."""
        chosen = [memory for memory in memories if memory.id not in self.quoted][:limit] or memories[:1]
        self.quoted += [memory.id for memory in chosen if memory.id not in self.quoted]
        return [dated_quote(self.ctx, memory) for memory in chosen]


class Month(BaseModel):
    agrees: list[Point] = []
    drifts: list[Point] = []
    new_line: str = Field("", description="a proposed line for the mission, or empty")
    replaces: int = Field(0, description="the number after M of the line that it replaces, or 0 to add a value")
    because: list[int] = Field([], description="numbers of the entries that call for the new line")
    concern: Concern = "none"


def write_month(page: Page, tenets: Sequence[Tenet]) -> None:
    ctx, tenets = page.ctx, tenets[:_TENETS_IN_PROMPT]
    lines = (f"M{n} {ctx.say(f'rituals.part_{it.part}')}: {quoted(it.text)}" for n, it in enumerate(tenets, 1))
    mission = "\n".join((f"## {ctx.say('rituals.part_mission')}", *lines))
    if month := ask(ctx, "ritual_monthly", page.entries, Month, before=mission, strong=True):
        stated = [tenet.text for tenet in tenets]
        page.worried = month.concern != "none"
        page.add_points("agrees", month.agrees, stated)
        page.add_points("drifts", month.drifts, stated)
        _propose(page, month, tenets)
    if not page.sections:
        _side_by_side(page, tenets)


def _propose(page: Page, month: Month, tenets: Sequence[Tenet]) -> None:
    stated, evidence = [tenet.text for tenet in tenets], page.evidence(month.because)
    new = fit_to_send(page.ctx, month.new_line, [*stated, *(entry.text for entry in page.entries)])
    if not (new and evidence and 0 <= month.replaces <= len(tenets)) or new in stated:
        return
    part, old = tenets[month.replaces - 1] if month.replaces else Tenet("values", "")
    page.proposal = Proposal(part=part, old=old, new=new)
    change = page.ctx.say("rituals.propose_change" if old else "rituals.propose_addition", old=old, new=new)
    page.add("proposal", (change, *page.quotes(evidence), page.ctx.say("rituals.only_if_accepted")))


def _side_by_side(page: Page, tenets: Sequence[Tenet]) -> None:
    """Code can't tell agreement from drift, so it sets each line beside the entry closest in wording."""
    written = [set(terms(entry.text)) for entry in page.entries]
    lines = []
    for tenet in tenets[:_TENETS_SHOWN]:
        wanted = set(terms(tenet.text))
        shared, newest = max((len(wanted & words), place) for place, words in enumerate(written))
        lines.append(page.bullet(shortened(tenet.text, 100)))
        lines += page.quotes([page.entries[newest]]) if shared else [page.ctx.say("rituals.nothing_on_it")]
    page.add("side_by_side", (*lines, page.ctx.say("rituals.judge_for_yourself")))


class Week(BaseModel):
    happened: list[Point] = []
    themes: list[Point] = []
    promises: list[Point] = []
    concern: Concern = "none"


def write_week(page: Page) -> None:
    if week := ask(page.ctx, "ritual_weekly", page.entries, Week, strong=True):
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
    page.add("happened", page.quotes(most_important(events, _QUOTES), _QUOTES))
    page.add("themes", map(page.bullet, counted))
    page.add("promises", page.quotes(most_important(promises, _QUOTES), _QUOTES))
