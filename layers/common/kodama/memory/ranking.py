"""Which memories fit a question, and in what order."""

import re
from dataclasses import replace
from datetime import datetime, time
from typing import NamedTuple

import numpy as np

from kodama.memory import keywords, meaning, signals
from kodama.memory.query import Query
from kodama.memory.question import Question
from kodama.memory.vectors import Vector
from kodama.memory.view import Mask, Places, View

MEANING = 0.55
FROM_THE_TURN_BEFORE = 0.1
MORE_IF_IT_ASKED = 0.1
FROM_THE_SITTINGS_BEST = 0.2
IN_THE_PERIOD = 2.0
FOR_THE_PERIOD_ALONE = 0.1

# A memory fits if it shares a word or is this close in meaning. At either DIRECT level it can be quoted.
FITTING_CLOSENESS = 0.28
DIRECT_COVERAGE, DIRECT_CLOSENESS = 0.3, 0.5
WORTH_SHOWING = 0.04
_DAY = 86400
_SHORT_PERIOD_DAYS = 31
_MOST_WRITTEN_AFTER = 15
_RECENT_DAYS = 7
_RECENT_DAYS_IF_QUIET, _QUIET = 30, 3
# A thread includes these turns too, since people keep talking about a subject without naming it.
_TURNS_AFTER_THE_LAST_MENTION = 4
_NOTHING: Places = np.zeros(0, np.intp)


class Ranked(NamedTuple):
    place: int
    score: float
    direct: bool


class Ranking(NamedTuple):
    best: list[Ranked]
    matching: int
    """How many memories match directly, in `best` or not."""


def rank(view: View, query: Query, question: Question, model: str) -> Ranking:
    """`model` is the one that made `query.vector`."""
    if not len(view) or query.limit < 1:
        return Ranking([], 0)
    words = keywords.match(view, question)
    standing = signals.standing(view, query, question, words.named)
    nearness = signals.nearness(view, question.periods, query.zone)
    quotable = view["evidence"] & ~view["described"]

    scale = max(float(words.in_context.max()), 1e-9)
    own, scores = words.own / scale, words.in_context / scale
    fits, direct = words.coverage > 0, words.coverage >= DIRECT_COVERAGE
    if question.only_about_values:
        scores, fits, direct = scores + view["principle"], fits | view["principle"], direct | view["principle"]
    if query.vector is not None and question.subject:
        sense = meaning.match(*view.similarities(model, query.vector), words.named, own)
        own, scores = own + MEANING * sense.score, scores + MEANING * sense.score
        fits |= sense.closeness >= FITTING_CLOSENESS
        direct |= sense.closeness >= DIRECT_CLOSENESS
    if not (fits & view["evidence"]).any() and not _answered(view, fits):
        scores = standing * (1 + own)
        places = _by_time_alone(view, query, question, scores, nearness == 1)
        years = [word for word in question.words if re.fullmatch(r"\d{4}", word[0])]
        if (
            years and not len(places) and not question.subject
        ):  # No memory dates from that year, but one may mention it.
            return rank(view, query, replace(question, subject=years, periods=[]), model)
        direct = quotable & (nearness == 1) & (not question.subject)
        direct[places] = quotable[places] & (not question.subject)
        return _ranked(places, scores, direct)

    for_the_period = FOR_THE_PERIOD_ALONE * is_short(question) * nearness
    scores = (scores + _context_bonus(view, own) + for_the_period) * (1 + IN_THE_PERIOD * nearness)
    scores *= standing
    if len(question.periods) == 1 and nearness.any():  # A date with no year is too vague to rule anything out.
        direct &= nearness > 0
    places = _thread(view, scores, fits, query.limit) if question.thread else _top(scores, query.limit)
    return _ranked(places, scores, direct & quotable)


def is_short(question: Question) -> bool:
    return all(period.days <= _SHORT_PERIOD_DAYS for period in question.periods)


def written_just_after(view: View, question: Question) -> Places:
    """Memories that look back from shortly after the period, the nearest first. Only their text says to which day."""
    if not (question.periods and is_short(question)):
        return _NOTHING
    after = np.zeros(len(view), np.float32)
    for _, end in question.periods:
        since = view["time"] - datetime.combine(end, time(), view.query.zone).timestamp()
        near = np.flatnonzero((since >= 0) & (since < signals.DAYS_AFTER * _DAY))
        after[near] = 2 - since[near] / (signals.DAYS_AFTER * _DAY)
    return _top(after * (view["looks_back"] & view["evidence"]), _MOST_WRITTEN_AFTER) if after.any() else _NOTHING


def _ranked(places: Places, scores: Vector, direct: Mask) -> Ranking:
    best = [Ranked(int(place), float(scores[place]), bool(direct[place])) for place in places]
    return Ranking(best, int(np.count_nonzero(direct)))


def _answered(view: View, fits: Mask) -> bool:
    """Whether a question that fits was followed by someone else's answer. One's own unanswered question is nothing."""
    replies = ~view.opens_sitting[1:] & (np.diff(view["person"]) != 0)
    return bool((fits[:-1] & replies).any())


def _context_bonus(view: View, own: Vector) -> Vector:
    gains: Vector = np.maximum.reduceat(own, view.openers).take(view.sitting) * np.float32(FROM_THE_SITTINGS_BEST)
    shares = FROM_THE_TURN_BEFORE + view["asks"] * np.float32(MORE_IF_IT_ASKED)
    gains[1:] += (own * shares)[:-1] * ~view.opens_sitting[1:]
    return gains


def _top(scores: Vector, limit: int) -> Places:
    places = np.flatnonzero(scores > WORTH_SHOWING * scores.max())
    if len(places) > limit:
        places = places[scores[places] >= np.partition(scores[places], -limit)[-limit]]
    return places[np.argsort(-scores[places], kind="stable")[:limit]]


def _thread(view: View, scores: Vector, fits: Mask, limit: int) -> Places:
    """The talk around the best match, then other talk on its subject; oldest first."""
    anchor = int(np.argmax(scores * fits))
    sitting = np.flatnonzero(view.sitting == view.sitting[anchor])
    on_subject = sitting[fits[sitting]]
    talk = sitting[(sitting >= on_subject[0]) & (sitting <= on_subject[-1] + _TURNS_AFTER_THE_LAST_MENTION)]
    # Keep the end of the talk, which matters most, and its first turn, which names the subject.
    talk = np.union1d(talk[:1], talk[::-1][: limit - 1])
    elsewhere = scores * (fits & view["evidence"])
    elsewhere[talk] = 0
    places = np.concatenate([talk, _top(elsewhere, limit)])[:limit]
    return places[np.argsort(view["time"][places], kind="stable")]


def _by_time_alone(view: View, query: Query, question: Question, scores: Vector, in_period: Mask) -> Places:
    """No word fits, but "what have I been up to?" and 「昨日何食べた？」 can still be answered."""
    told = view["evidence"] & (view["time"] < query.now.timestamp() + _DAY)
    # Japanese leaves "I" out, and in a private scope there is nobody else to mean.
    if query.person and (question.personal or (question.recent and query.person in view.scopes)):
        told &= view.said_by(query.person)
    if not told.any():
        return _NOTHING
    if question.periods and (is_short(question) or not question.subject):
        return _top(scores * (told & in_period), query.limit)
    if question.subject or not (question.recent or question.thread):
        return _NOTHING
    age = view["time"][told].max() - view["time"]
    if question.thread:
        return np.flatnonzero(view.sitting == view.sitting[np.argmax(told & (age == 0))])[-query.limit :]
    quiet = np.count_nonzero(told & (age < _RECENT_DAYS * _DAY)) < _QUIET
    return _top(scores * (told & (age < (_RECENT_DAYS_IF_QUIET if quiet else _RECENT_DAYS) * _DAY)), query.limit)
