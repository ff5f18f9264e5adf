"""Which memories fit a question best."""

from typing import NamedTuple

import numpy as np

from kodama.memory.query import Query
from kodama.memory.terms import terms
from kodama.memory.view import View


class Ranked(NamedTuple):
    place: int
    score: float
    direct: bool


def rank(view: View, query: Query, model: str) -> list[Ranked]:
    if not len(view):
        return []
    scores = np.zeros(len(view))
    for term in set(terms(query.text)):
        places, _ = view.find(term)
        scores[places] += np.log(1 + len(view) / (len(places) + 0.5))
    best = np.argsort(-scores)[: query.limit]
    return [Ranked(int(at), float(scores[at]), bool(view["evidence"][at])) for at in best if scores[at] > 0]
