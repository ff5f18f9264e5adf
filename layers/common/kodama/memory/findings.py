"""What a reply is shown of the record: a few hits for small talk, and for a question whatever its kind needs."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property

from kodama.app import App
from kodama.memory import intents, recall, selection
from kodama.memory.chronicle import chronicle
from kodama.memory.hits import Hit
from kodama.memory.intents import Intent
from kodama.memory.periods import Period
from kodama.memory.query import Query
from kodama.memory.question import Question, read_question
from kodama.memory.survey import Survey, Wanted, survey
from kodama.memory.view import Indexes, View

# Each is a `selection.size`.
FOR_TALK = 3500
FOR_A_QUESTION = 9800
_SHARE_FOR_AN_OVERVIEW = 0.7
HITS_FOR_TALK, _CANDIDATES = 8, 80
_DAYS_READ_WHOLE = 14
_SECOND_READING = 0.6


@dataclass(frozen=True)
class Findings:
    intent: Intent = Intent.TALK
    subject: bool = False
    """The question names one."""
    hits: tuple[Hit, ...] = ()
    """Best first."""
    left_out: int = 0
    """How many more memories match."""
    survey: Survey | None = None
    chronicle: tuple[Hit, ...] = ()

    @cached_property
    def numbered(self) -> tuple[Hit, ...]:
        """Every line, in the order of the numbers by which a model points to them."""
        return (*self.hits, *(match.hit for match in (self.survey.shown if self.survey else ())), *self.chronicle)


def find(app: App, indexes: Indexes, query: Query, *, room: int = FOR_A_QUESTION, eager: bool = True) -> Findings:
    """One round trip. Unless `eager`, a question that doesn't sound as if it were about the past is small talk."""
    view, question = View(indexes, query), read_question(query)
    if question.intent is Intent.TALK or question.thread or not (eager or question.looks_to_the_past):
        hits, _ = _search(app, view, question, query.limit)
        return Findings(hits=tuple(selection.fitted(selection.folded(hits), FOR_TALK, passages_each=1)))
    overview = app.start(_overview, app, view, question, int(room * _SHARE_FOR_AN_OVERVIEW))
    try:
        searched = _search(app, view, question, _CANDIDATES)
    finally:
        found = overview.result()
    shown = {hit.memory.id for hit in found.numbered if hit.is_whole}
    chosen = _chosen(searched, shown, room - selection.size_of(found.numbered))
    # A survey has its own count of what it leaves out.
    return replace(
        found, subject=bool(question.spelt), hits=chosen.hits, left_out=0 if found.numbered else chosen.left_out
    )


def find_more(app: App, view: View, shown: Collection[str], room: int) -> Findings:
    """For the view's query, without the memories that have been shown."""
    return _chosen(recall.search(app, view, read_question(view.query), _CANDIDATES), shown, room)


def find_in(app: App, view: View, period: Period, room: int) -> Findings:
    """Everything of a few days, or the chronicle of a longer time."""
    if period.days > _DAYS_READ_WHOLE:
        return Findings(chronicle=tuple(chronicle(app, view, period, room)))
    question = replace(read_question(replace(view.query, text="")), periods=[period])
    return _chosen(recall.search(app, view, question, _CANDIDATES), (), room)


def _chosen(searched: recall.Found, shown: Collection[str], room: int) -> Findings:
    hits = selection.fitted(selection.folded(hit for hit in searched.hits if hit.memory.id not in shown), room)
    seen = {*shown, *(memory.id for hit in hits for memory in (hit.memory, *hit.alike))}
    left_out = searched.matching - sum(hit.direct and hit.memory.id in seen for hit in searched.hits)
    return Findings(hits=tuple(hits), left_out=left_out)


def _overview(app: App, view: View, question: Question, room: int) -> Findings:
    intent, period, words = question.intent, question.span, tuple(question.spelt)
    if intent is Intent.REVIEW or (intent is Intent.CHANGE and not words):
        today = view.query.today
        period = period or (None if question.lifelong else Period(today - timedelta(365), today + timedelta(1)))
        return Findings(intent, chronicle=tuple(chronicle(app, view, period, room)))
    if not (intent.is_survey and words):
        return Findings(intent)
    choices = tuple((word,) for word in words) if intent is Intent.CHANGE else (words,)
    return Findings(
        intent,
        survey=survey(app, view, Wanted(intent, choices, period, intents.is_about_everyone(question.text)), room),
    )


def _search(app: App, view: View, question: Question, limit: int) -> recall.Found:
    """A follow-up that has a subject of its own may also be a new question, so it is read both ways."""
    if question.alone is None:
        return recall.search(app, view, question, limit)
    readings = (question, question.alone) if question.points_back else (question.alone, question)
    likelier, other = app.each(lambda reading: recall.search(app, view, reading, limit), readings)
    second = (replace(hit, direct=False) for hit in _scaled(other.hits, _SECOND_READING))
    hits = {hit.memory.id: hit for hit in (*second, *_scaled(likelier.hits, 1))}
    return recall.Found(sorted(hits.values(), key=lambda hit: -hit.score)[:limit], likelier.matching)


def _scaled(hits: list[Hit], top: float) -> Iterable[Hit]:
    best = max((hit.score for hit in hits), default=0) or 1
    return (replace(hit, score=hit.score * top / best) for hit in hits)
