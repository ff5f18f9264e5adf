"""Validates each line of an export, which may have been edited or come from anyone."""

import re
from collections.abc import Iterator
from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import BaseModel, TypeAdapter

from kodama.aws.keys import STACK, Folder, Key, Shelf
from kodama.conversation.friend_book import Page
from kodama.conversation.page_facts import PageFact
from kodama.conversation.summaries import Summary
from kodama.conversation.talk import Talk
from kodama.conversation.turns import Turn
from kodama.features.archive import contents
from kodama.features.listening.store import Listening
from kodama.ids import person_id
from kodama.inventory.rows import File, Row
from kodama.life.errands import Errand
from kodama.life.model import Life, Thought, Wish
from kodama.manners.rules import Manners
from kodama.memory.facts import FactBook
from kodama.memory.model import Memory
from kodama.messages.incoming import Place
from kodama.people.model import Person, Room, Server
from kodama.provenance import Origin
from kodama.records import Record
from kodama.runtime.wiring import CHANNELS
from kodama.schedules.follow_ups import Book
from kodama.schedules.reminder import Reminder
from kodama.schedules.ritual import Ritual
from kodama.texts import LANGUAGES, Problem

_OWNER = re.compile(rf"[prs][a-z2-7]{{16}}|{STACK}")
_ACCOUNT = re.compile(r"(line|discord|local):.+")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f]")
_KEY_BYTES = 1024
_ITEM_BYTES = 400 * 1024 - 2 * _KEY_BYTES
_PLACE = TypeAdapter(Place)
_KINDS: dict[Shelf | None, type[Record]] = {
    Shelf.PERSON: Person,
    Shelf.ROOM: Room,
    Shelf.SERVER: Server,
    Shelf.TALK: Talk,
    Shelf.TURN: Turn,
    Shelf.MEMORY: Memory,
    Shelf.ORIGIN: Origin,
    Shelf.SUMMARY: Summary,
    Shelf.FACTS: FactBook,
    Shelf.PAGE: Page,
    Shelf.PAGE_FACT: PageFact,
    Shelf.REMINDER: Reminder,
    Shelf.RITUAL: Ritual,
    Shelf.FOLLOW_UPS: Book,
    Shelf.MANNERS: Manners,
    Shelf.LISTENING: Listening,
    Shelf.LIFE: Life,
    Shelf.THOUGHT: Thought,
    Shelf.ERRAND: Errand,
    Shelf.WISH: Wish,
}


def check_row(row: Row) -> Key:
    on_a_shelf = row.shelf in contents.SHELVES and row.roster is None and row.name
    on_a_roster = row.roster in contents.ROSTERS and row.shelf is None
    if not (on_a_shelf or on_a_roster) or not _OWNER.fullmatch(row.owner) or len(row.key.name.encode()) > _KEY_BYTES:
        raise Problem("archive.misplaced")
    if len(row.json_data.encode()) > _ITEM_BYTES:
        raise Problem("archive.too_large")
    if (row.counts is not None) != (row.shelf is Shelf.USAGE) and (row.shelf is Shelf.USAGE or row.shelf in _KINDS):
        raise Problem("archive.bad_field", field="counts")
    _check_numbers(row)
    record = _KINDS.get(row.shelf, Record).model_validate(row.data)
    if any(moment.tzinfo is None or not 1 < moment.year < 9999 for moment in _moments(record)):
        raise Problem("archive.bad_field", field="time")
    if "timezone" in row.data:
        _check_zone(row.data["timezone"])
    if not _is_in_its_place(row, record):
        raise Problem("archive.mismatched")
    return row.key


def check_file(file: File) -> str:
    owners = {Folder.PERSONAS: r"[^/]+", Folder.PROMPTS: "|".join(LANGUAGES)}.get(file.folder, _OWNER)
    if (
        file.folder not in contents.FOLDERS
        or not re.fullmatch(owners, file.owner)
        or {"", ".", ".."} & set(file.path.split("/"))
        or _UNPRINTABLE.search(file.path)
        or len(file.path.encode()) > _KEY_BYTES
    ):
        raise Problem("archive.misplaced")
    if (file.text is None) == (file.base64 is None):
        raise Problem("archive.bad_field", field="text")
    try:
        _ = file.body
    except ValueError:
        raise Problem("archive.bad_field", field="base64") from None
    return file.path


def check_owners(rows: list[Row]) -> None:
    """Export and erasure start from people and rooms, and would never find what belongs to neither."""
    listed = {row.owner for row in rows if row.shelf in (Shelf.PERSON, Shelf.ROOM)}
    if missing := {row.owner for row in rows if row.owner.startswith(("p", "r"))} - listed:
        raise Problem("archive.no_owner", owner=min(missing))


def _check_numbers(row: Row) -> None:
    counts = row.counts or {}
    if counts.keys() & {"", "pk", "sk", "v", "rev", "data", "expires"} or any(abs(n) > 1e30 for n in counts.values()):
        raise Problem("archive.bad_field", field="counts")
    if not 0 <= (row.expires or 0) < 1e11:
        raise Problem("archive.bad_field", field="expires")


def _check_zone(name: str) -> None:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError, TypeError):
        raise Problem("archive.bad_field", field="timezone") from None


def _is_in_its_place(row: Row, record: Record) -> bool:
    if row.data.get("place") is not None and row.owner != STACK:
        place = _PLACE.validate_python(row.data["place"])
        if place.scope != row.owner or place.channel not in CHANNELS:
            return False
    match record:
        case Person(id=who, account=account):
            return bool(_ACCOUNT.fullmatch(account)) and (who, person_id(account), row.name) == (row.owner, who, "-")
        case Room(id=room):
            return (room, row.name) == (row.owner, "-") and not record.place.private
        case Server(id=server):
            return (server, row.name) == (row.owner, "-")
        case PageFact():
            return record.key == row.key
        case Memory() | Errand():
            return (record.scope, record.id) == (row.owner, row.name)
        case Reminder():
            return record.id == row.name and bool(re.fullmatch(r"[a-z0-9]{1,16}", record.id))
    return True


def _moments(value: object) -> Iterator[datetime]:
    if isinstance(value, datetime):
        yield value
    elif isinstance(value, BaseModel | dict | tuple):
        parts = vars(value).values() if isinstance(value, BaseModel) else value
        for part in parts.values() if isinstance(parts, dict) else parts:
            yield from _moments(part)
