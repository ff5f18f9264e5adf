"""What an export holds. Each list names what is left out, so whatever is added to `aws.keys` is exported."""

from collections.abc import Collection, Iterable

from kodama.aws.keys import Folder, Roster, Shelf
from kodama.inventory.rows import Archive, Row
from kodama.people.model import Person, Room

_PASSING = {
    *(Shelf.RECEIPT, Shelf.HANDLED, Shelf.OUTBOX, Shelf.UNDO, Shelf.CODE, Shelf.LIMIT, Shelf.HEALTH),
    *(Shelf.AUDIO, Shelf.UPLOAD, Shelf.DRAFT, Shelf.SIGN_INS),
}
_BOOKKEEPING = {Shelf.LOG, Shelf.FORGETTINGS}
_WORK_TO_DO = {Roster.SUMMARIES_DUE, Roster.EXPIRING, Roster.INDEXES_DUE, Roster.LATE_NOTES, Roster.PIECES}
_REBUILT = {Roster.PEOPLE, Roster.ROOMS, Roster.REMINDERS, Roster.RITUALS, Roster.LISTENING}
# These hold for hours at most, and tell who showed signs of self-harm or was refused.
_PASSING_TALK = {"gentle", "paused", "expecting", "visit", "photos"}

SHELVES = tuple(shelf for shelf in Shelf if shelf not in _PASSING | _BOOKKEEPING)
ROSTERS = tuple(roster for roster in Roster if roster not in _WORK_TO_DO | _REBUILT)
_PASSING_FOLDERS = {
    *(Folder.INDEXES, Folder.EXPORTS, Folder.ACCESS, Folder.WAITING),
    *(Folder.UPLOADS, Folder.AUDIO, Folder.PICTURES),
}
FOLDERS = tuple(folder for folder in Folder if folder not in _PASSING_FOLDERS)


def people_in(archive: Archive) -> list[Person]:
    return [Person.model_validate(row.data) for row in archive.on(Shelf.PERSON)]


def rooms_in(archive: Archive) -> list[Room]:
    return [Room.model_validate(row.data) for row in archive.on(Shelf.ROOM)]


def share_of(person: Person, archive: Archive) -> Archive:
    """Their private scopes whole, and of each room only what is theirs."""
    own = person.scopes
    rows = [row for row in archive.rows if is_theirs(row, own)]
    theirs = Archive(rows)
    rooms = {row.owner for row in rows} | {room for one in people_in(theirs) for room in one.rooms}
    rows += [_as_seen_by(own, row) for row in archive.on(Shelf.ROOM) if row.owner in rooms]
    return Archive(rows, [file for file in archive.files if file.owner in own], person.account)


def as_exported(row: Row, own: Collection[str]) -> Row | None:
    """None if it is left out. `own` are the scopes of the person whose export it is, or empty for a stack's."""
    if own and row.shelf is Shelf.ROOM and row.is_readable:
        return _as_seen_by(own, row)
    if own and not is_theirs(row, own):
        return None
    if row.shelf is Shelf.TALK:
        return row.model_copy(update={"data": {name: it for name, it in row.data.items() if name not in _PASSING_TALK}})
    if row.shelf is Shelf.TURN and row.data.get("photos"):  # On Discord, anyone can open a photo by its address.
        return row.model_copy(update={"data": row.data | {"photos": []}})
    return row


def is_theirs(row: Row, own: Collection[str]) -> bool:
    # A turn in a room holds replies, which may quote the others. The person's own words are among the memories.
    shared = not row.owner.startswith("p") and row.shelf not in (None, Shelf.TURN, Shelf.ROOM)
    return row.owner in own or (shared and any(row.is_about(person) for person in own))


def _as_seen_by(own: Iterable[str], row: Row) -> Row:
    room = Room.model_validate(row.data)
    bare = Room(id=room.id, place=room.place, opted_out=tuple(who for who in room.opted_out if who in own))
    return row.model_copy(update={"data": bare.model_dump(mode="json")})
