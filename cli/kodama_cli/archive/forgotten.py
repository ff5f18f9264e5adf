"""Leaving out of a restore what has been forgotten, edited, stopped or erased since the export was made.

Only a stack that saw it happen can know: an empty one restores everything, and an erasure is remembered for 15 days.
Commit 6b68567 left no mark when a reminder, ritual or `/listen` was stopped, so what was stopped under it comes back.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime

from kodama.app import App
from kodama.aws.keys import Folder, Key, Shelf
from kodama.aws.photo_files import memory_of
from kodama.conversation.talk import Talk
from kodama.conversation.turns import Turn
from kodama.features.archive.contents import people_in, rooms_in
from kodama.forgetting.tombstones import tombstones
from kodama.forgetting.unwanted import Unwanted
from kodama.inventory.owners import realms_of
from kodama.inventory.rows import Archive, File, Row
from kodama.memory.model import Memory
from kodama.people.model import Person
from kodama.provenance import Origin
from kodama.schedules.stopped import mark_of

# Each of these is rewritten from its last version, so it can hold words without citing their source.
_CUMULATIVE = (Shelf.SUMMARY, Shelf.PAGE, Shelf.LIFE)
# An answer in the transcript may quote without citing, too.
_MAY_NOT_CITE = (*_CUMULATIVE, Shelf.TRANSCRIPT)
_IN_THEIR_WORDS = (Shelf.FACTS, Shelf.PAGE_FACT, Shelf.FOLLOW_UPS)
_WRITTEN_FROM_TALK = (*_MAY_NOT_CITE, *_IN_THEIR_WORDS, Shelf.TURN, Shelf.REVIEW, Shelf.THOUGHT, Shelf.WISH)
_MARKS = (Shelf.FORGOTTEN, Shelf.STOPPED)
_ORIGINALS = (*_MARKS, Shelf.PERSON, Shelf.ROOM, Shelf.MEMORY, Shelf.REMINDER, Shelf.RITUAL, Shelf.USAGE)


def erased_since(app: App, archive: Archive) -> list[Person]:
    erased = {tombstone.id: tombstone.time for tombstone in tombstones(app)}
    return [person for person in people_in(archive) if person.id in erased and person.since <= erased[person.id]]


def without_forgotten(archive: Archive, here: Mapping[Key, Row], erased: set[str]) -> Archive:
    """`here` is what the stack holds for the export's owners."""

    def is_erased(row: Row) -> bool:
        return row.owner in erased or any(row.is_about(who) or f"guest:{who}#" in row.name for who in erased)

    gone = [row for row in archive.on(Shelf.MEMORY) if is_erased(row) or has_changed(row, here)]
    readers = _readers_by_scope(archive)
    unwanted = _unwanted_by_owner(archive, gone, readers)
    swept = {owner for scope in _swept_since(archive, here) for owner in readers.get(scope, (scope,))}

    def stays(row: Row) -> bool:
        if row.shelf is Shelf.FORGOTTEN and Shelf.MEMORY.key(row.owner, row.name) in here:
            return False  # That forgetting was undone, or happened elsewhere.
        if mark_of(row.key) in here:
            return False
        if row.owner in swept and row.shelf in _WRITTEN_FROM_TALK:
            return False
        if row.shelf in _ORIGINALS or row.owner not in unwanted:
            return True
        return row.shelf not in _MAY_NOT_CITE and not _cites(row, unwanted[row.owner])

    gone_keys = {row.key for row in gone}
    rows = [row for row in archive.rows if row.key not in gone_keys and not is_erased(row) and stays(row)]
    changed = swept | unwanted.keys()
    rows = [_unread(row) if row.shelf is Shelf.MEMORY and row.owner in changed else row for row in rows]
    files = [
        f for f in archive.files if f.owner not in erased and not (f.folder is Folder.VAULTS and f.owner in changed)
    ]
    return Archive(rows, _without_deleted_photos(files, rows, here), archive.account)


def _without_deleted_photos(files: list[File], rows: list[Row], here: Mapping[Key, Row]) -> list[File]:
    """A photo goes with its memory, or when its person deletes all that they have kept."""
    memories = {row.key: row for row in (*rows, *here.values()) if row.shelf is Shelf.MEMORY}
    people = [Person.model_validate(row.data) for row in here.values() if row.shelf is Shelf.PERSON]

    def stays(photo: File) -> bool:
        if (memory := memories.get(Shelf.MEMORY.key(photo.owner, memory_of(photo.path)))) is None:
            return False
        sent = Memory.model_validate(memory.data).time
        return not any(photo.owner in it.scopes and it.photos_deleted and sent <= it.photos_deleted for it in people)

    return [file for file in files if file.folder is not Folder.PHOTOS or stays(file)]


def has_changed(memory: Row, here: Mapping[Key, Row]) -> bool:
    if stored := here.get(memory.key):
        return bool(stored.data["text"] != memory.data["text"])
    return Shelf.FORGOTTEN.key(memory.owner, memory.name) in here


def _unread(memory: Row) -> Row:
    """Its search keys may have been drawn beside something that is gone. They are drawn again."""
    return memory.model_copy(update={"data": memory.data | {"reading": None}}) if memory.data.get("reading") else memory


def _swept_since(archive: Archive, here: Mapping[Key, Row]) -> set[str]:
    """The scopes with a /forget since the export. Light privacy exports no words, so only times can be compared."""
    then, now = _last_sweeps(archive.rows), _last_sweeps(here.values())
    # Skip people who signed up separately on this stack: what they forgot here is not in the export.
    afresh = {
        person.id
        for person in people_in(archive)
        if (stored := here.get(Shelf.PERSON.key(person.id)))
        and Person.model_validate(stored.data).since != person.since
    }
    return {scope for scope, time in now.items() if scope not in then or time > then[scope]} - afresh


def _last_sweeps(rows: Iterable[Row]) -> dict[str, datetime]:
    cuts = ((Talk.model_validate(row.data).history_after, row.owner) for row in rows if row.shelf is Shelf.TALK)
    return {scope: time for time, scope in sorted((time, scope) for time, scope in cuts if time)}


def _readers_by_scope(archive: Archive) -> dict[str, tuple[str, ...]]:
    guests = {person.id: person.guests for person in people_in(archive)}
    people = {
        person.id: (*person.scopes, *(guest for scope in person.scopes for guest in guests.get(scope, ())))
        for person in people_in(archive)
    }
    realms = {room.id: realms_of(room) for room in rooms_in(archive)}
    return people | {
        room: tuple({realm for other in realms.values() if other[-1] == own[-1] for realm in other})
        for room, own in realms.items()
    }


def _unwanted_by_owner(
    archive: Archive, gone: list[Row], readers: Mapping[str, tuple[str, ...]]
) -> dict[str, Unwanted]:
    """For each owner, the memories that are gone and that something of theirs may have been written from."""
    reached: dict[str, list[Memory]] = defaultdict(list)
    for row in gone:
        for owner in readers.get(row.owner, (row.owner,)):
            reached[owner].append(Memory.model_validate(row.data))
    origins = [Origin.model_validate(row.data) for row in archive.on(Shelf.ORIGIN)]
    return {
        owner: Unwanted(frozenset(memory.id for memory in memories), "forgotten")
        .heard_at(*(memory.time for memory in memories))
        .following(origins)
        for owner, memories in reached.items()
    }


def _cites(row: Row, unwanted: Unwanted) -> bool:
    turn = Turn.model_validate(row.data) if row.shelf is Shelf.TURN else None
    return unwanted.touches(turn.cited.sources, turn.time) if turn else not unwanted.ids.isdisjoint(_strings(row.data))


def _strings(value: object) -> list[str]:
    if isinstance(value, dict | list):
        return [found for part in (value.values() if isinstance(value, dict) else value) for found in _strings(part)]
    return [value] if isinstance(value, str) else []
