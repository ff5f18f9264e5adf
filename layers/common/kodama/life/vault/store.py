"""A vault in S3. Its catalogue of cards is derived from the notes, and repaired from a listing."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from pydantic import ValidationError

from kodama.app import App
from kodama.aws.bucket import Listed
from kodama.aws.errors import BucketDown, Conflict
from kodama.aws.keys import Folder
from kodama.aws.table import batches
from kodama.life.vault.cards import Card, as_facet, card_of, interests_of
from kodama.life.vault.note import Note, is_note_path
from kodama.records import Record
from kodama.sources import joined

INTERESTS = "interests.md"
# Obsidian skips a folder whose name starts with a dot.
_CATALOGUE = ".kodama/catalogue.json"
_ATTEMPTS = 5
_READS_AT_ONCE = 16


class _Catalogue(Record):
    cards: tuple[Card, ...] = ()


class Vault:
    def __init__(self, app: App, scope: str, character: str) -> None:
        self.app = app
        self.scope = scope
        self.character = character
        self._root = Folder.VAULTS.path(scope, character, "")

    def cards(self) -> list[Card]:
        """As of the last `refresh`, in one request."""
        return self._catalogue()[0]

    def read(self, path: str) -> tuple[Note, str] | None:
        """The note and its ETag."""
        stored = self.file(path)
        return stored and (Note.parse(stored[0]), stored[1])

    def file(self, path: str) -> tuple[bytes, str] | None:
        stored = self.app.bucket.get(self._root + path)
        return (stored.body, stored.etag) if stored else None

    def listing(self) -> dict[str, Listed]:
        entries = {entry.path.removeprefix(self._root): entry for entry in self.app.bucket.listing(self._root)}
        return {path: entry for path, entry in entries.items() if is_note_path(path) or path == INTERESTS}

    def write(self, path: str, data: bytes, *, etag: str | None) -> str:
        """Write over this ETag, or with None only a new file. Raises Conflict. Call `refresh` afterwards."""
        return self.app.bucket.swap(self._root + path, data, etag=etag)

    def remove(self, paths: Collection[str]) -> None:
        """Purge all versions, since even a delete marker keeps the title. Call `refresh` afterwards."""
        for path in paths:
            self.app.bucket.purge(self._root + path)

    def drop_history(self) -> None:
        self.app.bucket.purge(self._root, keep_current=True)

    def refresh(self) -> list[Card]:
        """Bring the catalogue and the interests in line with the notes, however those were changed."""
        for _ in range(_ATTEMPTS):
            known, etag = self._catalogue()
            listing = self.listing()
            cards = self._cards_for(listing, {card.path: card for card in known})
            if cards == known:
                return cards
            with suppress(Conflict):
                self._write_interests(cards, listing)
                self.write(_CATALOGUE, _Catalogue(cards=tuple(cards)).model_dump_json().encode(), etag=etag)
                self.app.bucket.purge(self._root + _CATALOGUE, keep_current=True)
                return cards
        raise BucketDown("too much contention")

    def _catalogue(self) -> tuple[list[Card], str | None]:
        if not (stored := self.file(_CATALOGUE)):
            return [], None
        try:
            return list(_Catalogue.model_validate_json(stored[0]).cards), stored[1]
        except ValidationError:
            return [], stored[1]

    def _cards_for(self, listing: dict[str, Listed], known: dict[str, Card]) -> list[Card]:
        cards = {path: card for path, card in known.items() if path in listing and listing[path].etag == card.etag}
        stale = [path for path in listing if path not in cards and path != INTERESTS]
        for batch in batches(stale, _READS_AT_ONCE):
            reads = {path: self.app.start(self.read, path) for path in batch}
            for path, read in reads.items():
                if found := read.result():
                    card = card_of(self.scope, self.character, path, found[1], listing[path].modified, found[0])
                    # Keep the earlier sources, so that a note with broken front matter can still be forgotten.
                    origin = joined(filter(None, (card, known.get(path))))
                    cards[path] = card.but(sources=origin.sources, journal=origin.journal)
        return [cards[path] for path in sorted(cards)]

    def _write_interests(self, cards: Sequence[Card], listing: dict[str, Listed]) -> None:
        if interests := interests_of(cards):
            self.app.bucket.put(self._root + INTERESTS, as_facet(interests))
        if INTERESTS in listing:
            self.app.bucket.purge(self._root + INTERESTS, keep_current=bool(interests))
