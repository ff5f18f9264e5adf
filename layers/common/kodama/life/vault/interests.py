"""Lasting interests: what the research notes keep coming back to.

They are worked out from the notes each time, so they go when their notes do. The persona itself is never written.
"""

from collections.abc import Sequence
from datetime import timedelta

from kodama.life.model import joined
from kodama.life.vault.cards import Card, newest_first
from kodama.life.vault.names import folded
from kodama.life.words import is_short_phrase
from kodama.personas import front_matter
from kodama.records import Derived

_NOTES = 3
_SPAN = timedelta(days=7)
_REMEMBERED_NOTES = 200
_MOST = 6


class Interest(Derived):
    word: str
    notes: int


def interests_of(cards: Sequence[Card]) -> list[Interest]:
    groups: dict[str, tuple[str, list[Card]]] = {}
    for card in newest_first(card for card in cards if not card.is_memory)[:_REMEMBERED_NOTES]:
        for key, word in {folded(word): word for word in (card.title, *card.links)}.items():
            groups.setdefault(key, (word, []))[1].append(card)
    lasting = [
        # One note is enough to cite: the word would be known from it alone, and stands only while others have it.
        Interest(word=word, notes=len(notes), sources=notes[0].sources, journal=joined(notes).journal)
        for word, notes in groups.values()
        if len(notes) >= _NOTES and notes[0].updated - notes[-1].created >= _SPAN and is_short_phrase(word)
    ]
    return sorted(lasting, key=lambda interest: -interest.notes)[:_MOST]


def as_facet(interests: Sequence[Interest]) -> bytes:
    """In a persona facet's format, so an owner who likes what it has become can copy it there."""
    lines = "\n".join(f"- [[{interest.word}]] ({interest.notes})" for interest in interests)
    return front_matter.write({"keys": [interest.word for interest in interests]}, lines)
