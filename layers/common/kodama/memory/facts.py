"""Dated facts about a person. Each is a span of their own words, so a model can choose one but not invent one."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal, get_args

from kodama.app import App
from kodama.aws.keys import Shelf
from kodama.ids import digest
from kodama.memory.terms import normalise, terms
from kodama.records import Derived, Record
from kodama.sources import quoting

# All of a person's facts are one item, which a reply reads in one request. Dropped facts remain as memories.
MOST_FACTS = 200
LONGEST = 200
Topic = Literal["home", "work", "people", "health", "tastes", "plans", "other"]
TOPICS: tuple[Topic, ...] = get_args(Topic)


class Fact(Derived):
    text: str
    time: datetime
    closed: datetime | None = None
    """When a later fact replaced it."""
    closed_by: str = ""
    closed_by_line: str = ""
    """Which of that memory's facts it was."""
    closed_in_journal: bool = False
    topic: Topic = "other"
    about: str = ""
    """Another person's name, as the same memory writes it."""
    edited: datetime | None = None
    """When its memory was corrected to say this."""
    struck: bool = False
    """The person said that it is wrong. It is kept only so that it isn't drawn again."""

    @property
    def id(self) -> str:
        return digest(*self.sources, self.text, length=8)

    @property
    def with_its_name(self) -> str:
        return self.text if self.about in self.text else f"{self.about}: {self.text}"

    @property
    def cited(self) -> Derived:
        return quoting(self.sources, journal=self.journal or self.closed_in_journal)

    def without(self, forgotten: frozenset[str]) -> "Fact | None":
        """It goes with its source, and holds again if what closed it goes."""
        if not forgotten.isdisjoint(self.sources):
            return None
        return _reopened(self) if self.closed_by in forgotten else self


class FactBook(Record):
    facts: tuple[Fact, ...] = ()
    covers: dict[str, int] = {}
    """For each conversation, the stamp of the last turn that was read."""

    def learning(self, fact: Fact, at_odds: Sequence[Fact]) -> "FactBook":
        """Of two facts that are at odds, the later closes the earlier, in whichever order they were read."""
        if any(_says_the_same(old, fact) for old in self.facts):
            return self
        outdated = [old for old in at_odds if not old.closed and old.time <= fact.time]
        if later := [other for other in at_odds if other.time > fact.time]:
            fact = _closed(fact, by=min(later, key=lambda other: other.time))
        facts = [*(_closed(old, by=fact) if old in outdated else old for old in self.facts), fact]
        if len(facts) > MOST_FACTS:
            topics = Counter(old.topic for old in facts)
            facts.remove(min(facts, key=lambda old: (old.struck, old.closed is None, -topics[old.topic], old.time)))
        return self.but(facts=tuple(facts))

    def striking(self, fact_id: str) -> "FactBook":
        """Whatever it had closed holds again."""
        if (wrong := next((fact for fact in self.facts if fact.id == fact_id), None)) is None:
            return self
        closed = [it for it in self.facts if it.closed_by in wrong.sources and it.closed_by_line in ("", wrong.id)]
        rest = (_reopened(it) if it in closed else it for it in self.facts if it is not wrong)
        return self.but(facts=(*rest, wrong.but(struck=True)))

    def without(self, forgotten: frozenset[str]) -> "FactBook":
        return self.but(facts=tuple(filter(None, (fact.without(forgotten) for fact in self.facts))))


def read_facts(app: App, scopes: Sequence[str], person: Sequence[str]) -> list[Fact]:
    keys = [Shelf.FACTS.key(scope, who) for scope in scopes for who in person]
    return [fact for book in app.table.get_many(keys, FactBook).values() for fact in book.facts if not fact.struck]


def known_before(facts: Iterable[Fact], moment: datetime) -> list[Fact]:
    known = (fact for fact in facts if max(fact.time, fact.edited or fact.time) < moment)
    return [_reopened(fact) if fact.closed and fact.closed >= moment else fact for fact in known]


def outside_the_journal(facts: Iterable[Fact]) -> list[Fact]:
    return [_reopened(fact) if fact.closed_in_journal else fact for fact in facts if not fact.journal]


def bearing_on(facts: Sequence[Fact], text: str, *, limit: int, or_newest: bool = True) -> list[Fact]:
    """The facts that share words with the text, then the newest ones, sorted oldest first.

    A closed fact comes only with the one that replaced it, so it can't be taken for the present.
    """
    wanted = set(terms(text))
    shared = {fact.text: len(wanted.intersection(terms(f"{fact.about} {fact.text}"))) for fact in facts}
    ranked = sorted(facts, key=lambda fact: (shared[fact.text], fact.time), reverse=True)
    chosen = [fact for fact in ranked if (or_newest and not fact.closed) or shared[fact.text]][:limit]
    for fact in chosen:  # The list grows during the loop, to follow a chain of replacements.
        chosen += [later for later in facts if fact.closed_by in later.sources and later not in chosen]
    return sorted(chosen, key=lambda fact: fact.time)[-2 * limit :]


def _closed(fact: Fact, *, by: Fact) -> Fact:
    return fact.but(closed=by.time, closed_by=by.sources[0], closed_by_line=by.id, closed_in_journal=by.journal)


def _reopened(fact: Fact) -> Fact:
    return fact.but(closed=None, closed_by="", closed_by_line="", closed_in_journal=False)


def _says_the_same(old: Fact, new: Fact) -> bool:
    before, now = normalise(old.text), normalise(new.text)
    if old.sources == new.sources:
        return before in now or now in before
    return before == now and not (old.closed or old.struck) and (new.journal or not old.journal)
