"""The note that an account was erased: its hashed id, the time, and how far the erasure has come."""

from datetime import datetime, timedelta
from typing import Literal

from kodama.app import App
from kodama.aws.keys import STACK, Key, Shelf
from kodama.people.model import Person
from kodama.records import Record

Stage = Literal["begun", "erased", "checked"]
# Longer than SQS keeps a dead letter, which is the latest that an old message can arrive.
_KEPT_FOR = timedelta(days=15)
_PREFIX = "erased#"


class Tombstone(Record):
    id: str
    time: datetime
    stage: Stage = "begun"


def tombstone_of(app: App, person: str) -> Tombstone | None:
    return app.table.get(key_of(person), Tombstone)


def tombstones(app: App) -> list[Tombstone]:
    return app.table.query(Shelf.LIMIT.of(STACK), Tombstone, prefix=_PREFIX)


def put_tombstone(app: App, tombstone: Tombstone) -> None:
    expires = None if tombstone.stage == "begun" else tombstone.time + _KEPT_FOR
    app.table.put(key_of(tombstone.id), tombstone, expires=expires)


def predates_erasure(app: App, person: Person, sent: datetime, *, stored: bool) -> bool:
    """Whether an event was on its way when its person was erased, so that handling it would bring text back."""
    if not person.id or (stored and person.since <= sent):
        return False
    tombstone = tombstone_of(app, person.id)
    return tombstone is not None and tombstone.stage != "begun" and sent < tombstone.time


def key_of(person: str) -> Key:
    return Shelf.LIMIT.key(STACK, _PREFIX + person)
