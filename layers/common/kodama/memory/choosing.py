"""From scores to an answer: the best few, a thread in order, or the days that a question names."""

import numpy as np

from kodama.memory.query import Query
from kodama.memory.question import Question
from kodama.memory.vectors import Vector
from kodama.memory.view import Mask, Places, View

WORTH_SHOWING = 0.08

_DAY = 86400
_SHORT_PERIOD_DAYS = 31
_RECENT_DAYS = 7
_RECENT_DAYS_IF_QUIET, _QUIET = 30, 3
# A subject is named once or twice, and then talked about without its name.
_TURNS_AFTER_THE_LAST_MENTION = 4
_NOTHING: Places = np.zeros(0, np.intp)


def best(scores: Vector, limit: int) -> Places:
    places = np.flatnonzero(scores > WORTH_SHOWING * scores.max())
    if len(places) > limit:
        places = places[scores[places] >= np.partition(scores[places], -limit)[-limit]]
    return places[np.argsort(-scores[places], kind="stable")[:limit]]


def thread(view: View, scores: Vector, fits: Mask, limit: int) -> Places:
    """The talk around the best match, then other talk on its subject; oldest first."""
    anchor = int(np.argmax(scores * fits))
    sitting = np.flatnonzero(view.sitting == view.sitting[anchor])
    on_subject = sitting[fits[sitting]]
    talk = sitting[(sitting >= on_subject[0]) & (sitting <= on_subject[-1] + _TURNS_AFTER_THE_LAST_MENTION)]
    # Where it was left matters most, but its opening says what it was about.
    talk = np.union1d(talk[:1], talk[::-1][: limit - 1])
    elsewhere = scores * (fits & view["evidence"])
    elsewhere[talk] = 0
    places = np.concatenate([talk, best(elsewhere, limit)])[:limit]
    return places[np.argsort(view["time"][places], kind="stable")]


def by_time_alone(view: View, query: Query, question: Question, scores: Vector, in_period: Mask) -> Places:
    """No word fits, but "what have I been up to?" and 「昨日何食べた？」 can still be answered."""
    told = view["evidence"] & (view["time"] < query.now.timestamp() + _DAY)
    # Japanese leaves "I" out, and in a private scope there is nobody else to mean.
    if query.person and (question.personal or (question.recent and query.person in view.scopes)):
        told &= view.said_by(query.person)
    if not told.any():
        return _NOTHING
    short = all((period.end - period.start).days <= _SHORT_PERIOD_DAYS for period in question.periods)
    if question.periods and (short or not question.subject):
        return best(scores * (told & in_period), query.limit)
    if question.subject or not (question.recent or question.thread):
        return _NOTHING
    age = view["time"][told].max() - view["time"]
    if question.thread:
        return np.flatnonzero(view.sitting == view.sitting[np.argmax(told & (age == 0))])[-query.limit :]
    quiet = np.count_nonzero(told & (age < _RECENT_DAYS * _DAY)) < _QUIET
    return best(scores * (told & (age < (_RECENT_DAYS_IF_QUIET if quiet else _RECENT_DAYS) * _DAY)), query.limit)
