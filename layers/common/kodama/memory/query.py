"""What to recall, and what may not be recalled."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, tzinfo

from kodama.memory.model import Memory
from kodama.memory.vectors import Vector


@dataclass(frozen=True, eq=False)
class Query:
    text: str
    now: datetime
    zone: tzinfo
    person: str = ""
    """Who "I" is."""
    limit: int = 10
    earlier: str = ""
    """For a follow-up, the message that it follows up."""

    # Privacy rules. An excluded memory affects nothing: it is no neighbour, and doesn't count towards word rarity.
    until: datetime | None = None
    """Only memories from before this moment."""
    since: datetime | None = None
    """Only memories from this moment on."""
    journal: bool = True
    confirmed_categories: Collection[str] | None = None
    """For a guest: only the owner's own words, confirmed to be in one of these categories."""
    exclude: Collection[str] = frozenset()
    silent: Collection[str] = frozenset()
    """People who have asked a room not to keep their words."""
    back_then: bool = False
    """It is asked as of `until`, so whatever was corrected or worked out later is unknown too."""

    # Hints, which change the order of results but never hide one.
    strengths: Mapping[str, float] = field(default_factory=dict)
    """By category; 1 is ordinary."""
    resting: Collection[str] = frozenset()
    """Memories that were just quoted."""
    carried: Collection[str] = frozenset()
    """Memories that the talk is already about. They are found whatever the words."""
    vector: Vector | None = None

    @property
    def with_earlier(self) -> str:
        return f"{self.earlier}\n{self.text}".strip()

    @property
    def today(self) -> date:
        return self.now.astimezone(self.zone).date()

    def admits(self, memory: Memory, owners: Collection[str]) -> bool:
        """Apply the privacy rules to a stored memory. `View` applies the same rules to the index."""
        return (
            (self.until is None or memory.time < self.until)
            and (self.since is None or memory.time >= self.since)
            and (self.journal or not memory.journal)
            and memory.id not in self.exclude
            and memory.person not in self.silent
            and not (self.back_then and self.until and memory.edited and memory.edited >= self.until)
            and (
                self.confirmed_categories is None
                or (
                    memory.person in owners
                    and not memory.described
                    and memory.category_confirmed
                    and memory.category in self.confirmed_categories
                )
            )
        )
