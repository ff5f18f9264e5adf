"""The pieces that are still to be done: starting one, claiming it, and saving how far it has come."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from kodama.app import App
from kodama.aws.errors import ServiceDown
from kodama.aws.events import request_job
from kodama.aws.keys import STACK, Key, Roster
from kodama.pieces.leases import Lease
from kodama.records import Record

WAKE = "pieces"
"""The job named in an event that asks for nothing but a worker."""
_MOST_LISTED = 2000


@dataclass(frozen=True)
class Job:
    """A kind of long work. `runtime/jobs.py` says which code does a piece of it."""

    name: str
    """Stored in its pieces, so it never changes."""
    function: str = "summarize"


class Piece(Record):
    job: str
    function: str
    owner: str
    """Erasing this person deletes the piece."""
    name: str = ""
    place: dict[str, Any] = {}
    """Where to carry on. It holds ids and positions, never what anyone wrote, so forgetting need not look here."""
    since: datetime
    tries: int = 0
    """How often it has been claimed since it last saved its place."""
    lease: Lease | None = None
    again: dict[str, Any] | None = None
    """The job was started again while under way. It begins from this place once it has finished."""

    @property
    def key(self) -> Key:
        return Roster.PIECES.key(self.owner, self.job, self.name)


def new_piece(app: App, job: Job, owner: str = STACK, place: Record | None = None, name: str = "") -> Piece:
    saved = place.model_dump(mode="json") if place else {}
    return Piece(job=job.name, function=job.function, owner=owner, name=name, place=saved, since=app.now())


def start(app: App, job: Job, owner: str = STACK, place: Record | None = None, name: str = "") -> None:
    """Have a job done soon, outside this invocation. Each owner's job runs once at a time. Raises TableDown."""
    add(app, new_piece(app, job, owner, place, name))
    wake(app, job.function)


def wake(app: App, function: str) -> None:
    """Ask for one more worker. If that is impossible, the function's hourly timer finds the work."""
    if app.host.environ.get("KODAMA_WAKES_ONLY", function) == function:
        with suppress(ServiceDown):
            request_job(app.host, WAKE, function=function)


def add(app: App, piece: Piece) -> None:
    def added(stored: Piece | None) -> Piece:
        if stored is None:
            return piece
        return stored if stored.lease is None and stored.place == piece.place else stored.but(again=piece.place)

    app.table.update(piece.key, Piece, added)


def is_under_way(app: App, job: Job, owner: str, name: str = "") -> bool:
    return app.table.get(new_piece(app, job, owner, name=name).key, Piece) is not None


def waiting(app: App, function: str, holder: str) -> list[Piece]:
    """The pieces that no other worker has, in the order in which to take them."""
    listed, now = app.table.query(Roster.PIECES.partition, Piece, limit=_MOST_LISTED), app.now()
    free = [piece for piece in listed if piece.function == function and _is_free(piece, holder, now)]
    # What a person waits for comes first. Pieces that were split off come before the one that would split off more.
    return sorted(free, key=lambda piece: (piece.owner == STACK, piece.since, not piece.name))


def claim(app: App, piece: Piece, lease: Lease) -> Piece | None:
    """The piece as it is now, or None if another worker has taken or finished it."""

    def claimed(stored: Piece | None) -> Piece | None:
        if stored is None or not _is_free(stored, lease.holder, app.now()):
            return None
        return stored.but(lease=lease, tries=stored.tries + 1)

    found = app.table.update(piece.key, Piece, claimed)
    return found if found and found.lease == lease else None


def release(app: App, piece: Piece) -> None:
    """Give up a claim, and leave the place as it was."""
    app.table.update(piece.key, Piece, lambda it: it.but(lease=None) if it and it.lease == piece.lease else None)


def save(app: App, piece: Piece, place: Record | None) -> None:
    """End a claim. With no place, the work is done. A piece that was erased meanwhile stays so."""
    if place is None and piece.again is None and app.table.delete_unchanged(piece.key, piece):
        return

    def moved(stored: Piece | None) -> Piece | None:
        if stored is None or stored.lease != piece.lease:
            return None
        rested = stored.but(lease=None, tries=0, since=app.now())
        if place is None:
            return rested.but(place=stored.again or {}, again=None)
        return rested.but(place=place.model_dump(mode="json"))

    app.table.update(piece.key, Piece, moved)


def _is_free(piece: Piece, holder: str, now: datetime) -> bool:
    return not (piece.lease and piece.lease.keeps_out(holder, now))
