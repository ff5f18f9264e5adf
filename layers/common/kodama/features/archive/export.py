"""An export as a stream of text for each of its files. The same data always gives the same bytes."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from functools import partial
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from kodama.app import App
from kodama.aws import photo_files
from kodama.aws.items import key_of
from kodama.aws.keys import Folder, Roster, Shelf
from kodama.aws.table import batches
from kodama.features.archive import contents, readable
from kodama.features.archive.plan import Owner, Plan
from kodama.features.archive.time_order import Scratch, TimeOrder
from kodama.inventory.rows import File, Row
from kodama.memory.model import Memory
from kodama.records import FORMAT

MANIFEST, ITEMS, FILES, README = "manifest.json", "items.jsonl", "files.jsonl", "README.md"
# What was promised to be kept for only a day must not live on in a backup.
_SHORT_LIVED = timedelta(days=2)
_FILES_AT_ONCE = 16
_MEMORIES_AT_ONCE = 100

Texts = Iterator[tuple[str, str | bytes] | None]
"""A file's path and more text for it (or all of a photo), or None where something was read and left out."""


class Manifest(BaseModel):
    format: int
    account: str
    items: int
    files: int
    unreadable: tuple[str, ...] = ()


class Progress(BaseModel):
    """Whenever `Export.texts` has just yielded, this is all that is needed to carry on from there."""

    section: int = 0
    after: str = ""
    heading: str = ""
    items: dict[str, int] = {}
    """How many each shelf or roster gave."""
    files: int = 0
    unreadable: list[str] = []
    pages: dict[str, list[str]] = {}
    """The readable pages that each owner has."""
    orders: dict[str, TimeOrder] = {}


class Export:
    def __init__(self, app: App, plan: Plan, progress: Progress, scratch: Scratch) -> None:
        self._app, self._plan, self._progress, self._scratch = app, plan, progress, scratch
        self._soon = (app.now() + _SHORT_LIVED).timestamp()

    def texts(self) -> Texts:
        """One file after another. The manifest is last, so that an export that was cut short has none."""
        for section in list(self._sections())[self._progress.section :]:
            yield from section()
            self._progress.section, self._progress.after = self._progress.section + 1, ""

    def _sections(self) -> Iterator[Callable[[], Texts]]:
        yield partial(self._whole, ITEMS, str)
        for owner in self._plan.owners:
            places: list[Shelf | Roster] = [*owner.shelves, *owner.rosters]
            for where in sorted(places, key=lambda where: where.key(owner.id).partition):
                yield partial(self._items, owner, where)
        yield partial(self._whole, FILES, str)
        yield from (partial(self._files, folder) for folder in self._plan.folders)
        for owner in (owner for owner in self._plan.owners if not owner.lost):
            yield partial(self._memories_page, owner)
            for page, shelf, write in readable.FROM_SHELVES:
                yield from [partial(self._shelf_page, owner, page, shelf, write)] if shelf in owner.shelves else ()
            for page, folder in readable.FROM_FOLDERS if Shelf.PERSON in owner.shelves else ():
                yield partial(self._folder_page, owner, page, folder)
        # A plan from before photos were kept doesn't name their folder, and its sections must keep their numbers.
        yield from (partial(self._photos, it) for it in self._plan.folders if it.startswith(f"{Folder.PHOTOS}/"))
        yield partial(self._whole, README, self._readme)
        yield partial(self._whole, MANIFEST, self._manifest)

    def _whole(self, path: str, text: Callable[[], str]) -> Texts:
        if not self._progress.after:
            self._progress.after = path
            yield path, text()

    def _items(self, owner: Owner, where: Shelf | Roster) -> Texts:
        progress = self._progress
        for row in self._rows(owner, where):
            if row is None:
                yield None
            elif owner.lost or not row.is_readable:
                progress.unreadable.append("/".join(row.key))
                yield None
            else:
                progress.items[where.value] = progress.items.get(where.value, 0) + 1
                if where is Shelf.MEMORY:
                    self._note_time(row)
                yield ITEMS, _line(row)
        if where is Shelf.MEMORY and owner.id in progress.orders:
            progress.orders[owner.id].end_run(self._scratch)

    def _note_time(self, memory: Row) -> None:
        orders = self._progress.orders
        if memory.owner not in orders:
            orders[memory.owner] = TimeOrder(name=memory.owner)
        orders[memory.owner].add(self._scratch, datetime.fromisoformat(memory.data["time"]).timestamp(), memory.name)

    def _files(self, folder: str) -> Texts:
        lost = {owner.id for owner in self._plan.owners if owner.lost}
        for file in self._files_in(folder):
            if file.owner in lost:
                self._progress.unreadable.append(file.path)
                yield None
            else:
                self._progress.files += 1
                yield FILES, _line(file)

    def _memories_page(self, owner: Owner) -> Texts:
        if (order := self._progress.orders.get(owner.id)) is None:
            return
        for batch in batches(order.remaining(self._scratch), _MEMORIES_AT_ONCE):
            keys = [Shelf.MEMORY.key(owner.id, entry.id) for entry in batch]
            found = self._app.table.get_many(keys, Memory)
            for entry, key in zip(batch, keys, strict=True):
                order.take(entry)
                blocks = readable.memory(self._reader(owner), found[key]) if key in found else ()
                yield self._on_page(owner, "memories", blocks)

    def _shelf_page(self, owner: Owner, page: str, shelf: Shelf, write: readable.Writer) -> Texts:
        for row in self._rows(owner, shelf):
            yield self._on_page(owner, page, write(self._reader(owner), row.data) if row and row.is_readable else ())

    def _folder_page(self, owner: Owner, page: str, folder: Folder) -> Texts:
        for file in self._files_in(folder.path(owner.id)):
            yield self._on_page(owner, page, readable.file(file))

    def _photos(self, folder: str) -> Texts:
        """Once more, as files that any phone can open."""
        owners = {owner.id: owner for owner in self._plan.owners if not owner.lost}
        for file in self._files_in(folder):
            key = Shelf.MEMORY.key(file.owner, photo_files.memory_of(file.path))
            memory = self._app.table.get_many([key], Memory).get(key) if file.owner in owners else None
            yield (readable.photo_path(self._reader(owners[file.owner]), memory), file.body) if memory else None

    def _on_page(self, owner: Owner, page: str, blocks: Iterable[str]) -> tuple[str, str] | None:
        """A page gets its title with its first block. A heading that is already in force is not repeated."""
        progress, text = self._progress, ""
        for block in blocks:
            if page not in progress.pages.setdefault(owner.id, []):
                progress.pages[owner.id].append(page)
                progress.heading, text = "", readable.title(self._plan.language, page, owner.title)
            if block != progress.heading:
                text += f"\n{block}\n"
            if readable.is_heading(block):
                progress.heading = block
        return (readable.path_of(owner.id, page), text) if text else None

    def _readme(self) -> str:
        pages = [(owner.id, owner.title, self._progress.pages.get(owner.id, [])) for owner in self._plan.owners]
        return readable.readme(self._plan.language, pages, sorted(self._progress.unreadable))

    def _manifest(self) -> str:
        progress = self._progress
        manifest = Manifest(
            format=FORMAT,
            account=self._plan.account,
            items=sum(progress.items.values()),
            files=progress.files,
            unreadable=tuple(sorted(progress.unreadable)),
        )
        return manifest.model_dump_json(indent=2, exclude_defaults=True) + "\n"

    def _rows(self, owner: Owner, where: Shelf | Roster) -> Iterator[Row | None]:
        """None for each row that doesn't belong in this export, so that a long run of them can be paused too."""
        scopes = self._plan.scopes
        if scopes and owner.id not in scopes and where is Shelf.TURN:
            return
        partition, prefix = (where.of(owner.id), "") if isinstance(where, Shelf) else (where.partition, f"{owner.id}#")
        for item in self._app.table.items(partition, prefix=prefix, after=self._progress.after):
            self._progress.after, row = key_of(item).name, Row.of(item)
            is_lasting = row.expires is None or row.expires > self._soon
            yield contents.as_exported(row, scopes) if is_lasting else None

    def _files_in(self, prefix: str) -> Iterator[File]:
        bucket, progress = self._app.bucket, self._progress
        while paths := bucket.paths(prefix, after=progress.after, most=_FILES_AT_ONCE):
            # S3's own console makes an empty object for each folder.
            reads = {
                path: self._app.start(bucket.get, path) for path in paths if path.count("/") > 1 and path[-1] != "/"
            }
            for path in paths:
                progress.after = path
                if path in reads and (stored := reads[path].result()):
                    yield File.of(path, stored.body)
            if len(paths) < _FILES_AT_ONCE:
                return

    def _reader(self, owner: Owner) -> readable.Reader:
        return readable.Reader(ZoneInfo(owner.timezone), self._plan.language)


def as_bytes(part: str | bytes) -> bytes:
    return part.encode() if isinstance(part, str) else part


def _line(entry: Row | File) -> str:
    fields = {name: value for name, value in entry.model_dump(mode="json").items() if value is not None}
    if "counts" in fields:
        fields["counts"] = dict(sorted(fields["counts"].items()))
        del fields["data"]
    # JSON allows these three raw, but many readers of JSON Lines break lines at them.
    line = json.dumps(fields, ensure_ascii=False)
    return re.sub("[\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"
