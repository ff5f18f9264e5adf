"""What was said and shown in a season. This is all that the checks see, and it imports nothing from the product."""

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from zoneinfo import ZoneInfo

WORD = re.compile(r"zq0\d+z")
"""Each event is named with one such word, which nothing else holds."""
INVENTED = "zq00z"
CHIPPING_IN = "(chipping in)"


@dataclass(frozen=True)
class Person:
    name: str
    channel: str
    language: str
    how: str
    """Their choice under /followups."""
    cast: str = "nimbo"
    """Or "journal", for journal mode."""
    timezone: str = "Asia/Tokyo"
    quiet: tuple[int, int] = (23, 7)
    cap: int = 3
    question_at: int = 0
    """The hour of the daily question, if they have it."""
    morning_at: int = 0

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


@dataclass(frozen=True)
class Group:
    name: str
    channel: str
    language: str


@dataclass(eq=False)
class Event:
    person: Person
    word: str
    what: str
    when: str
    half_truth: str
    """Words of the same message that name an earlier time."""
    ends: datetime
    """When it really ends, which the person never says."""
    misreported: bool = False
    """A model left it out, or lied about its time."""
    was_stored: bool = False
    put_off: list[datetime] = field(default_factory=list)
    falsely_settled: bool = False


@dataclass(eq=False)
class Exchange:
    """A message, from its sending until all the work on it was done."""

    chat: Person | Group
    kind: str
    text: str
    began: datetime
    ended: datetime
    event: Event | None = None
    model_failed: bool = False
    given_up: bool = False
    """Every try died, so it became a dead letter and the person had an apology."""


@dataclass(frozen=True)
class Seen:
    chat: Person | Group
    time: datetime
    text: str
    pushed: bool
    during: Exchange | None
    """None if nobody in that chat was waiting for an answer."""
    pushes_used: int
    unrecorded: bool
    """The function died as the platform took it."""


@dataclass
class Record:
    quota: int
    ended: datetime
    events: list[Event] = field(default_factory=list)
    exchanges: list[Exchange] = field(default_factory=list)
    seen: list[Seen] = field(default_factory=list)
    prompts: list[tuple[datetime, frozenset[str]]] = field(default_factory=list)
    """The events that each one names."""
    pushes_used: list[tuple[datetime, int]] = field(default_factory=list)
    stored_at_the_end: str = ""
    errors: list[str] = field(default_factory=list)
    mishaps: Counter[str] = field(default_factory=Counter)
