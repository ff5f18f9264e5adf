"""A file on its way in. Its record says how far it has come; the file and its parts wait in the bucket."""

import gzip
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Literal

from kodama.app import App
from kodama.aws.bucket import Form
from kodama.aws.keys import Folder, Key, Shelf
from kodama.features.imports.entries import Entry
from kodama.features.imports.files import File, on_disk
from kodama.features.imports.reading import Summary
from kodama.features.imports.rows import Options
from kodama.forgetting.uploads import discard_upload
from kodama.records import Derived, Record

MOST_MEGABYTES = 100
"""Of a file from a chat, which the reply function holds in memory."""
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
    on_a_page: bool = False
    """It was begun on the pages, so all that is to be said about it is said there."""
    by_the_owner: bool = False
    """It was begun at the console, which may import for someone who isn't served."""
    is_awaited: bool = False
    """The browser has yet to say that the file is in the bucket."""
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
    page_refusal: dict[str, str] = {}
    """By language, since a page's can be switched."""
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

    @property
    def is_being_worked_on(self) -> bool:
        return self.stage in ("reading", "storing") and not self.is_awaited

    @property
    def is_over(self) -> bool:
        return self.stage in ("refused", "done", "failed")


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

    def remove(self, upload_id: str) -> None:
        discard_upload(self._app, self._scope, upload_id)
        self._app.table.delete(self.key(upload_id))

    def form(self, upload: Upload, *, size: int, seconds: int) -> Form:
        return self._app.bucket.form(self._path(upload, "file"), size=size, seconds=seconds)

    def has_file(self, upload: Upload) -> bool:
        return bool(self._app.bucket.listing(self._path(upload, "file")))

    @contextmanager
    def downloaded(self, upload: Upload) -> Iterator[File | None]:
        """Copied to disk, since it may be half of a function's memory. The copy has no name, so it dies with us."""
        with tempfile.TemporaryFile() as copy:
            yield on_disk(upload.name, copy) if self._app.bucket.download(self._path(upload, "file"), copy) else None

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
