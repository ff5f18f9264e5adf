"""Leaving out of a restore what has been forgotten, edited or erased since the export was made."""

from collections import defaultdict
from collections.abc import Mapping

from kodama.app import App
from kodama.archive.contents import people_in, rooms_in
from kodama.archive.rows import Archive, Row
from kodama.archive.tombstones import tombstones
from kodama.archive.walking import realms_of
from kodama.aws.keys import Folder, Key, Shelf
from kodama.memory.forgetting import Doomed
from kodama.memory.model import Memory
from kodama.people.model import Person

# Written from the ones before, so they can carry words on without naming their source.
_CUMULATIVE = (Shelf.SUMMARY, Shelf.PAGE, Shelf.LIFE)
_THE_RECORD = (Shelf.PERSON, Shelf.ROOM, Shelf.MEMORY, Shelf.FORGOTTEN, Shelf.REMINDER, Shelf.RITUAL, Shelf.USAGE)


def erased_since(app: App, archive: Archive) -> list[Person]:
    erased = {tombstone.id: tombstone.time for tombstone in tombstones(app)}
    return [person for person in people_in(archive) if person.id in erased and person.since <= erased[person.id]]


def sifted(archive: Archive, here: Mapping[Key, Row], erased: set[str]) -> Archive:
    """`here` is what the stack holds for the export's owners."""

    def is_erased(row: Row) -> bool:
        return row.owner in erased or any(row.is_about(who) or f"guest:{who}#" in row.name for who in erased)

    gone = [row for row in archive.on(Shelf.MEMORY) if is_erased(row) or _has_changed(row, here)]
    doomed = _reached_by(gone, archive)

    def stays(row: Row) -> bool:
        if row.shelf is Shelf.FORGOTTEN and Shelf.MEMORY.key(row.owner, row.name) in here:
            return False  # That forgetting was undone, or happened elsewhere.
        if row.shelf in _THE_RECORD or row.owner not in doomed:
            return True
        strings = _strings(row.data)
        return row.shelf not in _CUMULATIVE and not doomed[row.owner].touches(strings, *strings)

    unwanted = {row.key for row in gone}
    rows = [row for row in archive.rows if row.key not in unwanted and not is_erased(row) and stays(row)]
    files = [
        f for f in archive.files if f.owner not in erased and not (f.folder is Folder.VAULTS and f.owner in doomed)
    ]
    return Archive(rows, files, archive.account)


def _has_changed(memory: Row, here: Mapping[Key, Row]) -> bool:
    if stored := here.get(memory.key):
        return bool(stored.data["text"] != memory.data["text"])
    return Shelf.FORGOTTEN.key(memory.owner, memory.name) in here


def _reached_by(gone: list[Row], archive: Archive) -> dict[str, Doomed]:
    """For each owner, the memories that are gone and that something of theirs may have been written from."""
    reach = {person.id: (*person.scopes, *person.guests) for person in people_in(archive)}
    reach |= {room.id: realms_of(room) for room in rooms_in(archive)}
    reached: dict[str, list[Memory]] = defaultdict(list)
    for row in gone:
        for owner in reach.get(row.owner, (row.owner,)):
            reached[owner].append(Memory.model_validate(row.data))
    return {owner: Doomed.of((memory.id for memory in memories), memories) for owner, memories in reached.items()}


def _strings(value: object) -> list[str]:
    if isinstance(value, dict | list):
        return [found for part in (value.values() if isinstance(value, dict) else value) for found in _strings(part)]
    return [value] if isinstance(value, str) else []
