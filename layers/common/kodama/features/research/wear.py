"""How near a topic is to recent notes, and when that makes it worn."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from kodama.life.model import Thought
from kodama.life.vault.cards import Card
from kodama.life.words import telling

# A day over the week, since a note can be written some hours after its topic was chosen.
_RECENT = timedelta(days=8)
_A_FAVOURITE_RETURNS_AFTER = timedelta(days=3)
_NOTES_BEFORE_A_RETURN = 8


@dataclass(frozen=True)
class Wear:
    notes: Sequence[tuple[frozenset[str], timedelta]]
    """The words of each recent research note's topic, and its age."""
    abandoned: frozenset[str] = frozenset()

    @classmethod
    def of(cls, cards: Sequence[Card], log: Sequence[Thought], now: datetime) -> "Wear":
        recent = (card for card in cards if not card.is_memory and now - card.created < _RECENT)
        given_up = (line for line in log if line.kind == "abandoned" and now - line.time < _A_FAVOURITE_RETURNS_AFTER)
        notes = [(telling(card.title), now - card.created) for card in recent]
        return cls(notes, telling(*(line.topic for line in given_up)))

    def is_worn(self, *texts: str) -> bool:
        """A topic may come back once in a week, after a few days and among enough others: two in nine at most."""
        words = telling(*texts)
        near = [age for topic, age in self.notes if not topic.isdisjoint(words)]
        if not words.isdisjoint(self.abandoned) or len(near) > 1:
            return True
        return bool(near) and (near[0] < _A_FAVOURITE_RETURNS_AFTER or len(self.notes) < _NOTES_BEFORE_A_RETURN)
