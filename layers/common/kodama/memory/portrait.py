"""The portrait: who a person is now, as the facts that still hold, by topic. Every line is their own words."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta

from kodama.memory.facts import TOPICS, Fact
from kodama.memory.selection import size

_DATE_AND_LABEL = 24
_A_PLAN_LASTS = timedelta(days=365)


def still_holds(fact: Fact, now: datetime) -> bool:
    return not fact.closed and (fact.topic != "plans" or now - fact.time < _A_PLAN_LASTS)


def portrait(facts: Iterable[Fact], now: datetime, room: int) -> list[Fact]:
    """By topic, then person, then date. Every topic gets its newest line before any gets a second."""
    standing = [fact for fact in facts if still_holds(fact, now)]
    mentions, taken = Counter(fact.about for fact in standing), Counter[tuple[str, str]]()
    # Those who come up most stand for "people" first, and each further person waits one more round.
    names = [name for name, _ in mentions.most_common() if name]
    rounds = {}
    for fact in sorted(standing, key=lambda fact: fact.time, reverse=True):
        rounds[fact.id] = taken[fact.topic, fact.about] + (names.index(fact.about) / 2 if fact.about else 0)
        taken[fact.topic, fact.about] += 1
    chosen = []
    for fact in sorted(standing, key=lambda fact: rounds[fact.id]):
        if (cost := size(fact.text + fact.about) + _DATE_AND_LABEL) <= room:
            room -= cost
            chosen.append(fact)
    return sorted(chosen, key=lambda fact: (TOPICS.index(fact.topic), fact.about, fact.time))
