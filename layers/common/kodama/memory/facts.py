"""Dated facts about a person. Each is a span of their own words, so a model can choose one but not invent one."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from kodama.app import App
from kodama.aws.keys import Shelf
from kodama.memory.terms import normalise, terms
from kodama.records import Derived, Record
from kodama.sources import quoting

# All of a person's facts are one item, which a reply reads in one request. Dropped facts remain as memories.
_MOST_FACTS = 200
LONGEST = 200


class Fact(Derived):
    text: str
    time: datetime
    closed: datetime | None = None
    """When a later fact replaced it."""
    closed_by: str = ""
    closed_in_journal: bool = False

    @property
    def cited(self) -> Derived:
        return quoting(self.sources, journal=self.journal or self.closed_in_journal)


class FactBook(Record):
    facts: tuple[Fact, ...] = ()
    covers: dict[str, int] = {}
    """For each conversation, the stamp of the last turn that was read."""

    def learning(self, fact: Fact, replaced: Iterable[Fact]) -> "FactBook":
        outdated = [old for old in replaced if not old.closed and old.time <= fact.time]
        closing = {"closed": fact.time, "closed_by": fact.sources[0], "closed_in_journal": fact.journal}
        if any(_says_the_same(old, fact) for old in self.facts):
            return self
        facts = [*(old.but(**closing) if old in outdated else old for old in self.facts), fact]
        if len(facts) > _MOST_FACTS:
            facts.remove(min(facts, key=lambda old: (old.closed is None, old.time)))
        return self.but(facts=tuple(facts))

    def without(self, forgotten: frozenset[str]) -> "FactBook":
        kept = (fact for fact in self.facts if forgotten.isdisjoint(fact.sources))
        return self.but(facts=tuple(_reopened(fact) if fact.closed_by in forgotten else fact for fact in kept))


def read_facts(app: App, scopes: Sequence[str], person: Sequence[str]) -> list[Fact]:
    keys = [Shelf.FACTS.key(scope, who) for scope in scopes for who in person]
    return [fact for book in app.table.get_many(keys, FactBook).values() for fact in book.facts]


def outside_the_journal(facts: Iterable[Fact]) -> list[Fact]:
    return [_reopened(fact) if fact.closed_in_journal else fact for fact in facts if not fact.journal]


def bearing_on(facts: Sequence[Fact], text: str, *, limit: int) -> list[Fact]:
    """The facts that share words with the text, then the newest ones, sorted oldest first.

    A closed fact comes only with the one that replaced it, so it can't be taken for the present.
    """
    wanted = set(terms(text))
    shared = {fact.text: len(wanted.intersection(terms(fact.text))) for fact in facts}
    ranked = sorted(facts, key=lambda fact: (shared[fact.text], fact.time), reverse=True)
    chosen = [fact for fact in ranked if not fact.closed or shared[fact.text]][:limit]
    for fact in chosen:  # The list grows during the loop, to follow a chain of replacements.
        chosen += [later for later in facts if fact.closed_by in later.sources and later not in chosen]
    return sorted(chosen, key=lambda fact: fact.time)[-2 * limit :]


def _reopened(fact: Fact) -> Fact:
    return fact.but(closed=None, closed_by="", closed_in_journal=False)


def _says_the_same(old: Fact, new: Fact) -> bool:
    if normalise(old.text) != normalise(new.text):
        return False
    return old.sources == new.sources or (not old.closed and (new.journal or not old.journal))
