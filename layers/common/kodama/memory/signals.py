"""What counts for or against a memory besides its words. Each is a factor around 1, so none can hide a memory."""

from datetime import datetime, time, tzinfo

import numpy as np

from kodama.memory.columns import among
from kodama.memory.periods import Period
from kodama.memory.query import Query
from kodama.memory.question import Question
from kodama.memory.vectors import Vector
from kodama.memory.view import Mask, View

_DAY = 86400

NAMED_SPEAKER = 2.0
OWN_IF_ASKED_OF_ONESELF = 1.6
OWN_OTHERWISE = 1.1
PINNED = 1.3
PRINCIPLE = 1.1
PRINCIPLE_IF_ASKED_FOR = 1.5
ABOUT_ONESELF = 1.1
DATED_IF_ASKED_WHEN = 1.4
OPENS_A_SITTING = 1.1
NOT_EVIDENCE = 0.3
RESTING = 0.6
LENGTH_POWER = 0.15
# Length stops helping at this many terms, since a long text already has more chances to match.
FULL_LENGTH = 30
FRESH = 0.05
FRESH_DAYS = 180
FRESH_IF_ASKED_FOR = 1.0
FRESH_IF_ASKED_OF_NOW = 0.6
FRESH_DAYS_IF_ASKED_FOR = 14
JUST_BEFORE, DAYS_BEFORE = 0.5, 7
JUST_AFTER, DAYS_AFTER = 0.7, 14


def standing(view: View, query: Query, question: Question, named: Mask) -> Vector:
    factors = ((np.minimum(view["length"], FULL_LENGTH) + 1) / FULL_LENGTH) ** LENGTH_POWER
    factors *= np.sqrt(view["weight"].clip(0.25, 4))
    factors *= _freshness(view, question)
    own = OWN_IF_ASKED_OF_ONESELF if question.personal else 1 if named.any() else OWN_OTHERWISE
    flags = [
        (named, NAMED_SPEAKER),
        (view["pinned"], PINNED),
        (view["principle"], PRINCIPLE_IF_ASKED_FOR if question.seeks_guidance else PRINCIPLE),
        (view["personal"], ABOUT_ONESELF),
        (view["dated"], DATED_IF_ASKED_WHEN if question.asks_when else 1),
        (view.opens_sitting, OPENS_A_SITTING),
        (~view["evidence"], NOT_EVIDENCE),
    ]
    if query.person:
        flags.append((view.said_by(query.person), own))
    if query.resting:
        flags.append((among(view["key"], query.resting), RESTING))
    for category, strength in query.strengths.items():
        flags.append((among(view["category"], [category]), min(max(strength, 0.25), 4) ** 0.5))
    for flag, factor in flags:
        if factor != 1 and flag.any():
            factors += factors * (flag * np.float32(factor - 1))
    result: Vector = factors
    return result


def _freshness(view: View, question: Question) -> Vector:
    """Age is counted from the newest memory, so "lately" still means something after a long silence."""
    asked_for = question.recent or question.thread
    gain, days = (FRESH_IF_ASKED_FOR, FRESH_DAYS_IF_ASKED_FOR) if asked_for else (FRESH, FRESH_DAYS)
    gain = max(gain, FRESH_IF_ASKED_OF_NOW * question.present)
    age = (view["time"].max() - view["time"]).astype(np.float32)
    result: Vector = 1 + gain * days * _DAY / (days * _DAY + age)
    return result


def written_in(view: View, period: Period, zone: tzinfo) -> Mask:
    start, end = (datetime.combine(day, time(), zone).timestamp() for day in period)
    within: Mask = (view["time"] >= start) & (view["time"] < end)
    return within


def nearness(view: View, periods: list[Period], zone: tzinfo) -> Vector:
    """1 inside a period, fading outside it: slowly afterwards, since people tell of a thing some days later."""
    result, times = np.zeros(len(view), np.float32), view["time"]
    for period in periods:
        start, end = (datetime.combine(day, time(), zone).timestamp() for day in period)
        near = np.flatnonzero((times > start - DAYS_BEFORE * _DAY) & (times < end + DAYS_AFTER * _DAY))
        edges = [start - DAYS_BEFORE * _DAY, start - 1e-3, start, end - 1e-3, end, end + DAYS_AFTER * _DAY]
        result[near] = np.maximum(result[near], np.interp(times[near], edges, [0, JUST_BEFORE, 1, 1, JUST_AFTER, 0]))
    return result
