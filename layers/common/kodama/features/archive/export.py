"""Gathering an export, and laying it out as files. The same data always gives the same bytes."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import timedelta

from pydantic import BaseModel

from kodama.app import App
from kodama.aws.keys import STACK, Roster, Shelf
from kodama.features.archive import contents
from kodama.features.archive.readable import readable_pages
from kodama.inventory.owners import realms_in, rows_of
from kodama.inventory.rows import Archive, File, Row
from kodama.people.directory import ids_on
from kodama.people.model import Person
from kodama.records import FORMAT
from kodama.texts import Language

MANIFEST, ITEMS, FILES = "manifest.json", "items.jsonl", "files.jsonl"
# What was promised to be kept for only a day must not live on in a backup.
_SHORT_LIVED = timedelta(days=2)
# These hold for hours at most, and tell who showed signs of self-harm or was refused.
_PASSING_TALK = {"gentle", "paused", "expecting"}


class Manifest(BaseModel):
    format: int
    account: str
    items: int
    files: int
    unreadable: tuple[str, ...] = ()


def of_stack(app: App) -> Archive:
    owners = (STACK, *ids_on(app, Roster.PEOPLE), *realms_in(app, ids_on(app, Roster.ROOMS)))
    return _gather(app, owners, (f"{folder}/" for folder in contents.FOLDERS), lambda _row: True)


def of_person(app: App, person: Person) -> Archive:
    accounts = app.table.get_many(map(Shelf.PERSON.key, person.scopes), Person).values()
    realms = realms_in(app, (room for account in accounts for room in account.rooms))
    folders = (folder.path(scope) for folder in contents.FOLDERS for scope in person.scopes)
    owners = (*person.scopes, *realms, STACK)
    return contents.share_of(person, _gather(app, owners, folders, lambda row: contents.is_theirs(row, person.scopes)))


def lay_out(archive: Archive, language: Language) -> dict[str, bytes]:
    """Each file's content by its path. The manifest is last, so that an export that was cut short has none."""
    rows = sorted(archive.rows, key=lambda row: (row.owner, row.key))
    files = sorted(archive.files, key=lambda file: file.path)
    manifest = Manifest(
        format=FORMAT, account=archive.account, items=len(rows), files=len(files), unreadable=archive.unreadable
    )
    texts = {
        **readable_pages(replace(archive, rows=rows, files=files), language),
        ITEMS: "".join(map(_line, rows)),
        FILES: "".join(map(_line, files)),
        MANIFEST: manifest.model_dump_json(indent=2, exclude_defaults=True) + "\n",
    }
    return {path: text.encode() for path, text in texts.items()}


def _gather(app: App, owners: Iterable[str], folders: Iterable[str], is_wanted: Callable[[Row], bool]) -> Archive:
    """Whatever is wanted but has to be left out is named in `unreadable`."""
    soon = (app.now() + _SHORT_LIVED).timestamp()
    stored = (row for owner in dict.fromkeys(owners) for row in rows_of(app, owner, contents.SHELVES, contents.ROSTERS))
    rows, files = [_lasting(row) for row in stored if row.expires is None or row.expires > soon], _files(app, folders)
    # Restore refuses whatever comes without its person or room.
    records = {row.owner: row for row in rows if row.shelf in (Shelf.PERSON, Shelf.ROOM)}
    rows = [row for row in rows if row.owner in records or not row.owner.startswith(("p", "r"))]
    lost = {owner for owner, record in records.items() if not record.is_readable}
    kept = {row.key: row for row in rows if row.is_readable and row.owner not in lost}
    names = ["/".join(row.key) for row in rows if row.key not in kept and is_wanted(row)]
    names += [file.path for file in files if file.owner in lost]
    return Archive(list(kept.values()), [file for file in files if file.owner not in lost], "", tuple(sorted(names)))


def _lasting(row: Row) -> Row:
    if row.shelf is not Shelf.TALK:
        return row
    return row.model_copy(update={"data": {name: part for name, part in row.data.items() if name not in _PASSING_TALK}})


def _files(app: App, prefixes: Iterable[str]) -> list[File]:
    paths = [listed.path for prefix in prefixes for listed in app.bucket.listing(prefix)]
    # S3's own console makes an empty object for each folder.
    reads = {path: app.start(app.bucket.get, path) for path in paths if path.count("/") > 1 and path[-1] != "/"}
    return [File.of(path, stored.body) for path, read in reads.items() if (stored := read.result())]


def _line(entry: Row | File) -> str:
    fields = {name: value for name, value in entry.model_dump(mode="json").items() if value is not None}
    if "counts" in fields:
        fields["counts"] = dict(sorted(fields["counts"].items()))
        del fields["data"]
    # JSON allows these three raw, but many readers of JSON Lines break lines at them.
    line = json.dumps(fields, ensure_ascii=False)
    return re.sub("[\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"
