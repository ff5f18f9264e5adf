"""A scene: all that one character may see when it speaks. What is not in here can't reach its prompt."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import accumulate
from typing import Literal
from zoneinfo import ZoneInfo

from kodama.conversation.friend_book import Page
from kodama.conversation.page_facts import PageFact
from kodama.conversation.summaries import Summary
from kodama.conversation.talk import PAST_SELF
from kodama.conversation.turns import Reply, Turn
from kodama.life.links.model import Link
from kodama.memory.facts import Fact
from kodama.memory.findings import Findings
from kodama.memory.hits import Hit
from kodama.memory.intents import Intent
from kodama.memory.mission import Mission, Voice
from kodama.memory.query import Query
from kodama.memory.view import Indexes
from kodama.messages.channel import Posted
from kodama.people.model import Person
from kodama.personas.model import Persona
from kodama.records import Derived
from kodama.schedules.follow_ups import FollowUp
from kodama.schedules.reminder import Reminder
from kodama.sources import joined
from kodama.texts import Language, say

RECENT = 10
Style = Literal["differently", "shorter", "longer"]
_FOR_AN_ANSWER, _FOR_AN_OVERVIEW = 500, 1000


class Inner(Derived):
    """A companion's inner life, ready for its prompt."""

    standing: str = ""
    """Changes seldom, so it goes in the part of the prompt that providers cache."""
    doing: str = ""
    """What it did lately and wants to know now. That changes by the hour, so it is cached too."""
    current: str = ""
    """What the message brings to mind."""


@dataclass(frozen=True)
class Sight:
    """Where a character may look again, and within which limits."""

    indexes: Indexes
    query: Query


@dataclass(frozen=True)
class Redo:
    """The answers that are to be replaced, and how."""

    replies: tuple[Reply, ...]
    style: Style


@dataclass(frozen=True)
class Friend:
    """Someone in a room, and what they have said about themselves."""

    person: str
    names: tuple[str, ...]
    facts: tuple[PageFact, ...]


@dataclass(frozen=True)
class Picture:
    jpeg: bytes = field(repr=False)
    sent: datetime | None
    """None if it came with the message."""


@dataclass(frozen=True)
class Scene:
    persona: Persona
    language: Language
    now: datetime
    zone: ZoneInfo
    asker: str
    message: str
    heard: Derived = field(default_factory=Derived)
    """The sources of the message and of `channel`."""
    person: str = ""
    in_a_room: bool = False
    message_is_outside: bool = False
    """It holds a photo's description."""
    situation: str = ""
    """A line on what is unusual about this talk: a room, a guest, a day in the past."""
    as_of: date | None = None
    shown_as: str = ""
    """A name for its answers other than its own."""
    gentle: bool = False
    """They showed signs of self-harm a short while ago."""
    company: tuple[Persona, ...] = ()
    turns: tuple[Turn, ...] = ()
    said: tuple[Reply, ...] = ()
    """The others' answers so far in this turn."""
    summary: Summary | None = None
    quoted: Turn | None = None
    quote_is_lost: bool = False
    """The message quotes one that is not kept, or that this character may not see."""
    found: Findings = field(default_factory=Findings)
    sight: Sight | None = None
    portrait: tuple[Fact, ...] = ()
    facts: tuple[Fact, ...] = ()
    """Those that bear on the message, beyond the portrait."""
    pages: dict[str, Page] = field(default_factory=dict)
    friends: tuple[Friend, ...] = ()
    channel: tuple[Posted, ...] = ()
    mission: Mission = field(default_factory=Mission)
    voice: Voice = field(default_factory=Voice)
    categories: tuple[str, ...] = ()
    inner: Inner = field(default_factory=Inner)
    reminders: tuple[Reminder, ...] = ()
    """The person's own, when the message may be about one."""
    follow_ups: tuple[FollowUp, ...] = ()
    to_ask: FollowUp | None = None
    """The one of those that this answer is to ask about."""
    may_pass: Literal["", "company", "uncalled"] = ""
    """Why it needn't answer: others can, or the message may be meant for someone else."""
    redo: Redo | None = None
    links: tuple[Link, ...] = ()
    """Those in the message, read or not."""
    pictures: tuple[Picture, ...] = ()
    """Of the message, the turns and the quote, whose sources cover them."""

    @property
    def hits(self) -> tuple[Hit, ...]:
        return self.found.numbered

    @property
    def max_chars(self) -> int:
        return self.voice.max_chars or self.persona.max_chars

    @property
    def longest(self) -> int:
        """What this one answer may run to. A length that the person set in their mission holds, unless they ask."""
        if self.redo and self.redo.style == "longer":
            return max(2 * self.max_chars, _FOR_AN_OVERVIEW)
        if not self.voice.max_chars and self.found.intent is Intent.TALK and any(link.text for link in self.links):
            return max(self.max_chars, _FOR_AN_ANSWER)
        if self.voice.max_chars or self.found.intent is Intent.TALK:
            return self.max_chars
        return max(self.max_chars, _FOR_AN_ANSWER if self.found.intent is Intent.QUESTION else _FOR_AN_OVERVIEW)

    @property
    def asker_name(self) -> str:
        return self.name(self.pages.get(self.person, Page()).name or self.asker)

    def name(self, name: str) -> str:
        """As a prompt writes it."""
        return " ".join(name.split())[:40] or say(self.language, "prompt.someone")

    @property
    def read(self) -> Derived:
        """The sources of everything in view."""
        return joined(
            (
                self.heard,
                *(turn.cited for turn in self.turns),
                *self.said,
                *([self.summary.cited] if self.summary else []),
                *([self.quoted.cited] if self.quoted else []),
                *(hit.cited for hit in self.hits),
                *(fact.cited for fact in (*self.portrait, *self.facts)),
                *(fact.cited for friend in self.friends for fact in friend.facts),
                *(impression for page in self.pages.values() for impression in page.impressions.values()),
                Derived(journal=self.mission.says_something),
                self.inner,
                *(reminder.cited for reminder in self.reminders),
                *self.follow_ups,
                *(self.redo.replies if self.redo else ()),
            )
        )


def sees_journal(character: str, person: Person) -> bool:
    return character == PAST_SELF or person.journal_shared


def visible_turns(turns: Iterable[Turn], cast: Sequence[str], *, journal: bool) -> list[Turn]:
    """Without the journal unless it is allowed, and without the voices of characters who have left."""
    kept = []
    for turn in turns:
        replies = tuple(reply for reply in turn.replies if reply.speaker in cast and (journal or not reply.journal))
        done = turn.done if turn.done and (journal or not turn.done.journal) else None
        if (journal or not turn.journal) and (turn.text or replies or done):
            kept.append(turn.but(replies=replies, done=done))
    return kept


def window(turns: Sequence[Turn], summary: Summary | None) -> tuple[Turn, ...]:
    """The last ten that the summary covers, and all since. A turn that three answer is as long as two, and counts so.

    So no turn leaves before it is summarised, and the start moves only when the summary does, which keeps the
    prompt's prefix the same from one turn to the next.
    """
    covered = sum(turn.stamp <= summary.covers for turn in turns) if summary else 0
    lines = accumulate(1 + max(1, len(turn.replies)) for turn in reversed(turns[:covered]))
    return tuple(turns[covered - sum(so_far <= 2 * RECENT for so_far in lines) :])


def as_seen_by(page: Page, character: str, *, journal: bool) -> Page:
    own = page.impressions.get(character)
    return page.but(impressions={character: own} if own and (journal or not own.journal) else {})
