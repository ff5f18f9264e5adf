"""Which memories fit a question, and in what order."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kodama.memory import choosing, keywords, meaning, signals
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

# Below both of the first pair nothing fits; at either of the second, a memory can be quoted as the answer.
FITTING_CLOSENESS = 0.28
DIRECT_COVERAGE, DIRECT_CLOSENESS = 0.3, 0.5


class Ranked(NamedTuple):
    place: int
    score: float
    direct: bool


def rank(view: View, query: Query, question: Question, model: str) -> list[Ranked]:
    """`model` is the one that made `query.vector`."""
    if not len(view) or query.limit < 1:
        return []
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
        places = choosing.by_time_alone(view, query, question, scores, nearness == 1)
        years = [word for word in question.words if re.fullmatch(r"\d{4}", word[0])]
        if years and not len(places) and not question.subject:  # Nothing was written in 1999, but it may be told of.
            return rank(view, query, replace(question, subject=years, periods=[]), model)
        return _ranked(places, scores, quotable & (not question.subject))

    scores = (scores + _from_around(view, own) + FOR_THE_PERIOD_ALONE * nearness) * (1 + IN_THE_PERIOD * nearness)
    scores *= standing
    if len(question.periods) == 1 and nearness.any():  # A date with no year is too vague to rule anything out.
        direct &= nearness > 0
    places = choosing.thread(view, scores, fits, query.limit) if question.thread else choosing.best(scores, query.limit)
    return _ranked(places, scores, direct & quotable)


def _ranked(places: Places, scores: Vector, direct: Mask) -> list[Ranked]:
    return [Ranked(int(place), float(scores[place]), bool(direct[place])) for place in places]


def _answered(view: View, fits: Mask) -> bool:
    """Whether a question that fits was followed by someone else's answer. One's own unanswered question is nothing."""
    replies = ~view.opens_sitting[1:] & (np.diff(view["person"]) != 0)
    return bool((fits[:-1] & replies).any())


def _from_around(view: View, own: Vector) -> Vector:
    gains: Vector = np.maximum.reduceat(own, view.openers).take(view.sitting) * np.float32(FROM_THE_SITTINGS_BEST)
    shares = FROM_THE_TURN_BEFORE + view["asks"] * np.float32(MORE_IF_IT_ASKED)
    gains[1:] += (own * shares)[:-1] * ~view.opens_sitting[1:]
    return gains
