"""A file on its way in. Its record says how far it has come; the file and its parts wait in the bucket."""

import gzip
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Literal

from kodama.app import App
from kodama.aws.keys import Folder, Key, Shelf
from kodama.features.imports.entries import Entry
from kodama.features.imports.reading import Summary
from kodama.features.imports.rows import Options
from kodama.records import Derived, Record

MOST_MEGABYTES = 100
WAITS = timedelta(hours=3)
"""For an answer. The record then expires, and the hourly job removes the files."""
MAY_TAKE = timedelta(days=1)

Stage = Literal["reading", "asking", "ready", "refused", "storing", "done", "failed"]


class Sample(Record):
    time: datetime
    speaker: str
    text: str


class Taste(Record):
    """What can be offered afterwards, to show that it was read. It holds none of the words."""

    on_this_day: tuple[str, ...] = ()
    """The ids of entries from today's date in earlier years."""
    months: tuple[str, ...] = ()
    """As `2025-03`: those of the first and last of the person's own entries, and the busiest between."""


class Upload(Derived):
    id: str
    name: str
    time: datetime
    stage: Stage = "reading"
    round: int = 0
    """How many answers there have been. Each has the file read again."""
    answered_in: str = ""
    """The event that gave the last answer, which may be delivered again."""
    options: Options = Options()
    question: str = ""
    """The option that must be settled next."""
    choices: dict[str, str] = {}
    speakers: tuple[str, ...] = ()
    """Kept after that question, so that a wrong button can be put right."""
    about: str = ""
    """The date that is unclear, or the file that has none."""
    refusal: str = ""
    summary: Summary | None = None
    samples: tuple[Sample, ...] = ()
    taste: Taste = Taste()
    is_repeat: bool = False
    """An import of the very same rows was begun before."""
    parts: int = 0
    parts_done: int = 0
    added: int = 0

    @property
    def is_waiting(self) -> bool:
        return self.stage in ("asking", "ready")


class Part(Record):
    conversation: str
    entries: list[Entry]


class Store:
    """One person's uploads."""

    def __init__(self, app: App, scope: str) -> None:
        self._app, self._scope = app, scope

    def all(self) -> list[Upload]:
        """Oldest first."""
        return sorted(self._app.table.query(Shelf.UPLOAD.of(self._scope), Upload), key=lambda it: it.time)

    def get(self, upload_id: str) -> Upload | None:
        return self._app.table.get(self.key(upload_id), Upload)

    def change(self, upload_id: str, change: Callable[[Upload], Upload], *, lasts: timedelta = WAITS) -> Upload | None:
        expires = self._app.now() + lasts
        return self._app.table.update(self.key(upload_id), Upload, lambda it: it and change(it), expires=expires)

    def key(self, upload_id: str) -> Key:
        return Shelf.UPLOAD.key(self._scope, upload_id)

    def put_file(self, upload: Upload, data: bytes) -> None:
        self._app.bucket.put(self._path(upload, "file"), data)

    def file(self, upload: Upload) -> bytes | None:
        stored = self._app.bucket.get(self._path(upload, "file"))
        return stored.body if stored else None

    def put_part(self, upload: Upload, number: int, part: Part) -> None:
        packed = gzip.compress(part.model_dump_json().encode(), compresslevel=1)
        self._app.bucket.put(self._path(upload, f"{upload.round}-{number}"), packed)

    def part(self, upload: Upload, number: int) -> Part | None:
        stored = self._app.bucket.get(self._path(upload, f"{upload.round}-{number}"))
        return Part.model_validate_json(gzip.decompress(stored.body)) if stored else None

    def _path(self, upload: Upload, name: str) -> str:
        return Folder.UPLOADS.path(self._scope, upload.id, name)
