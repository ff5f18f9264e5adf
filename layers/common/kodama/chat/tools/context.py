"""The desk: what one reply or one step has in front of it, and what it has done so far."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from typing import Literal

from kodama.app import App
from kodama.chat.tools.web_search import Reason
from kodama.chat.tools.writes import Effects
from kodama.clipping import clipped
from kodama.guard.screen import Verdict, screen
from kodama.life import words
from kodama.life.model import LogKind, Thought, Want, joined
from kodama.life.outside import Result, cleaned
from kodama.life.vault.cards import Card
from kodama.life.vault.changes import Change
from kodama.messages.channel import Posted
from kodama.people.model import Person
from kodama.records import Derived
from kodama.texts import say

_FOREIGN_SHARE = 0.25
_REPEATED_SHARE = 0.5


class Setting(Enum):
    PRIVATE = auto()
    ROOM = auto()
    RESEARCH = auto()


class Declined(Exception):
    """The action was not done. The argument names a text that says why."""


@dataclass
class Desk:
    app: App
    setting: Setting
    person: Person
    scopes: tuple[str, ...]
    effects: Effects
    deadline: datetime
    subject: str
    """The person's latest messages, or the want. An action that has nothing to do with it is junk, or planted."""
    typed: str = ""
    """The person's own new words. Nothing else can ask for a note to be changed or deleted."""
    want: Want | None = None
    journal: bool = False
    """Whether the character may see the journal."""
    keeps: bool = True
    unquotable: str = ""
    """Under light privacy, what the person said, which must not be kept word for word."""
    cards: Sequence[Card] = ()
    history: Callable[[], Sequence[Posted]] | None = None

    names: list[str] = field(default_factory=list)
    private: list[str] = field(default_factory=list)
    """Texts in view whose words must not reach a query."""
    read: list[Derived] = field(default_factory=list)
    """Whatever is written comes from all of these,"""
    shown: list[tuple[str, Derived]] = field(default_factory=list)
    """and from those of these that it echoes."""
    outside: str = ""
    """Text in the prompt that a stranger may have worded."""
    replies: str = ""
    """What characters have said in view, which can repeat what they read earlier."""
    exposed: bool = False
    """It has read a stranger's text at length. From then on it can only write its own note."""

    query: str = ""
    results: list[Result] = field(default_factory=list)
    trouble: Reason | Literal["declined", ""] = ""
    declined: set[str] = field(default_factory=set)
    """The names of the actions that were asked for and not done."""
    outcome: Literal["", "complete", "abandon", "rest"] = ""
    to_tell: bool = False

    @property
    def seconds_left(self) -> float:
        return (self.deadline - self.app.now()).total_seconds()

    def say(self, key: str, /, **values: object) -> str:
        return say(self.person.language, key, **values)

    def origin_of(self, text: str) -> Derived:
        echoed = [source for shown, source in self.shown if source.sources and words.echoes(text, shown)]
        journal = any(source.journal for source in (*self.read, *(source for _, source in self.shown)))
        return joined((*self.read, *echoed)).but(journal=journal)

    def fit_to_keep(self, text: str, limit: int) -> str:
        text = words.without_quotes(clipped(cleaned(text[: 2 * limit]), limit), self.unquotable)
        if self.exposed or self.want:
            text = re.sub(r"[\[\]]", "", text)  # An open link can start a want, so no page may add one.
        blocked = self.app.settings.items("KODAMA_BLOCKED_WORDS")
        # A date, a size or a score has no telling word, and is kept if the person has just given it.
        says_something = words.telling(text) or words.has_only_numbers_from(text, self.subject)
        if not says_something or screen(text, extra_words=blocked) is not Verdict.OK:
            raise Declined("unfit")
        return text

    def own_words(self, text: str, limit: int, *, title: str = "") -> str:
        """Text for something lasting: about the matter in hand, and not dictated by a stranger."""
        text = self.fit_to_keep(text, limit)
        used, subject = words.telling(text), words.telling(self.subject)
        if not used:
            return text
        if subject.isdisjoint(used | words.telling(title)):
            raise Declined("beside_the_point")
        foreign, repeated = ((used - subject) & words.telling(other) for other in (self.outside, self.replies))
        if len(foreign) >= _FOREIGN_SHARE * len(used) or len(repeated) > _REPEATED_SHARE * len(used):
            raise Declined("dictated")
        return text

    def log(self, kind: LogKind, text: str, *, topic: str = "") -> None:
        origin, want = self.origin_of(text), self.want
        line = Thought(
            time=self.effects.time,
            kind=kind,
            text=text,
            topic=topic or (want.topic if want else ""),
            outside=bool(want and want.stimulus.outside),
            sources=origin.sources,
            journal=origin.journal,
        )
        self.effects = self.effects.but(thoughts=(*self.effects.thoughts, line))

    def change(
        self, kind: Literal["add", "replace", "delete"], title: str, text: str = "", card: Card | None = None
    ) -> None:
        """Change the note on this card. With none, add to this work's own note."""
        effects, want, origin = self.effects, self.want, self.origin_of(f"{title} {text}")
        event = f"{effects.event}-{len(effects.changes)}"
        change = Change(
            kind=kind,
            scope=card.scope if card else effects.scope,
            event=event,
            time=effects.time.astimezone(self.person.zone),
            title=title,
            path=card.path if card else "",
            id=want.id if want else event,
            section="research" if want or self.exposed else "memory",
            text=text,
            urls=() if card else tuple(result.url for result in self.results),
            stimulus=f"{want.stimulus.kind} {want.stimulus.ref}" if want else "",
            sources=origin.sources,
            journal=origin.journal,
        )
        self.effects = effects.but(changes=(*effects.changes, change))
