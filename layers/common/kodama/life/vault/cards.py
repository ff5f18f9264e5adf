"""Cards, which summarise notes so that a reply reads one file; searching them; and the interests that they show."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from math import log

from kodama.clipping import clipped
from kodama.ids import digest
from kodama.life import words
from kodama.life.vault.note import Note, folded, stem
from kodama.life.words import is_short_phrase
from kodama.personas import front_matter
from kodama.records import Derived
from kodama.sources import joined

_MEMORY_CHARS = 600
_GIST_CHARS = 320
_MOST_WORDS = 60
_MOST_LINKS = 20
_ENOUGH_IN_THE_BODY = 2
_NOTES_FOR_AN_INTEREST = 3
_INTEREST_SPAN = timedelta(days=7)
_NOTES_SCANNED = 200
_MOST_INTERESTS = 6


class Card(Derived):
    scope: str
    character: str
    path: str
    etag: str
    id: str = ""
    title: str
    created: datetime
    updated: datetime
    gist: str
    links: tuple[str, ...] = ()
    heading_words: str = ""
    body_words: str = ""
    by_owner: bool = False

    @property
    def handle(self) -> str:
        """A short name for the note, which fits in a button."""
        return digest(self.scope, self.character, self.path, length=10)

    @property
    def is_memory(self) -> bool:
        return self.path.startswith("memory/")

    @property
    def names(self) -> frozenset[str]:
        """The names by which a [[link]] can refer to this note."""
        return frozenset(map(folded, (self.title, stem(self.path), self.path.removesuffix(".md"))))


class Interest(Derived):
    word: str
    notes: int


def card_of(scope: str, character: str, path: str, etag: str, modified: datetime, note: Note) -> Card:
    title = clipped(note.text("title") or stem(path), 80)
    links = note.links[:_MOST_LINKS]
    return Card(
        scope=scope,
        character=character,
        path=path,
        etag=etag,
        id=note.text("id"),
        title=title,
        created=note.time("created") or modified,
        updated=note.time("updated") or modified,
        gist=clipped(note.prose, _MEMORY_CHARS if path.startswith("memory/") else _GIST_CHARS),
        links=links,
        heading_words=" ".join(words.in_order("\n".join((title, *links)))),
        body_words=" ".join(words.in_order(note.prose[:4000])[:_MOST_WORDS]),
        by_owner=not note.text("id"),
        sources=note.texts("memories"),
        journal=bool(note.settings.get("journal")),
    )


def newest_first(cards: Iterable[Card]) -> list[Card]:
    return sorted(cards, key=lambda card: (card.updated, card.path), reverse=True)


def named(cards: Sequence[Card], title: str) -> Card | None:
    wanted = folded(title.strip("[]\"'「」 ").removesuffix(".md"))
    return next((card for card in newest_first(cards) if wanted in card.names), None)


def matching(cards: Sequence[Card], text: str, *, limit: int, loosely: bool = False) -> list[Card]:
    """The notes that bear on a text, best first, and then those one link away from them."""
    wanted = words.content_words(text)
    shared = [(wanted.intersection(c.heading_words.split()), wanted.intersection(c.body_words.split())) for c in cards]
    spread = Counter(word for heading, body in shared for word in heading | body)
    scored = [
        (sum(log(1 + len(cards) / spread[word]) * (3 if word in heading else 1) for word in heading | body), card)
        for card, (heading, body) in zip(cards, shared, strict=True)
        if heading or len(body) >= (1 if loosely else _ENOUGH_IN_THE_BODY)
    ]
    best = [card for _, card in sorted(scored, key=lambda pair: (pair[0], pair[1].updated), reverse=True)]
    first = best[: max(1, limit - 1)]
    found = {(card.scope, card.character, card.path): card for card in (*first, *linked(cards, first), *best)}
    return list(found.values())[:limit]


def linked(cards: Sequence[Card], start: Sequence[Card]) -> list[Card]:
    """Notes that these link to, that link to these, or that link to the same word."""
    near = {name for card in start for name in (*card.names, *map(folded, card.links))}
    others = (card for card in cards if near and card not in start)
    return newest_first(card for card in others if not near.isdisjoint((*card.names, *map(folded, card.links))))


def open_links(cards: Sequence[Card]) -> list[tuple[str, Card]]:
    """Each link that has no note yet, with the newest note that holds it."""
    seen = {name for card in cards for name in card.names}
    found = []
    for card in newest_first(cards):
        found += [(link, card) for link in card.links if folded(link) not in seen]
        seen.update(map(folded, card.links))
    return found


def interests_of(cards: Sequence[Card]) -> list[Interest]:
    groups: dict[str, tuple[str, list[Card]]] = {}
    for card in newest_first(card for card in cards if not card.is_memory)[:_NOTES_SCANNED]:
        for key, word in {folded(word): word for word in (card.title, *card.links)}.items():
            groups.setdefault(key, (word, []))[1].append(card)
    lasting = [
        # Cite only the newest note: it alone reveals the word, and the interest lapses without the others.
        Interest(word=word, notes=len(notes), sources=notes[0].sources, journal=joined(notes).journal)
        for word, notes in groups.values()
        if len(notes) >= _NOTES_FOR_AN_INTEREST
        and notes[0].updated - notes[-1].created >= _INTEREST_SPAN
        and is_short_phrase(word)
    ]
    return sorted(lasting, key=lambda interest: -interest.notes)[:_MOST_INTERESTS]


def as_facet(interests: Sequence[Interest]) -> bytes:
    """In a persona facet's format, so an owner who likes what it has become can copy it there."""
    lines = "\n".join(f"- [[{interest.word}]] ({interest.notes})" for interest in interests)
    return front_matter.write({"keys": [interest.word for interest in interests]}, lines)
