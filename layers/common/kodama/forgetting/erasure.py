"""Erasing a person. A tombstone is written first and their record goes last, so any run can finish another's work.

A hash of the account remains, with no text: in the tombstone for 15 days, in the day's budget for two, in the receipt
of the `/erase` until the second wipe, in a running sweep's place, and in a room's lists of who opted out and of what
was forgotten. A page in a server's friend book remains if its rooms' records were of a newer format at the time.
"""

from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta

from kodama.app import App
from kodama.aws import dead_letters
from kodama.aws.keys import STACK, Folder, Roster, Shelf
from kodama.aws.scheduler import schedule_prefix
from kodama.forgetting import tombstones
from kodama.forgetting.rooms import erase_from_room, has_spoken_in
from kodama.forgetting.tombstones import Tombstone
from kodama.forgetting.withholding import withhold_all
from kodama.inventory.owners import delete_rows, rows_of
from kodama.memory.forgettings import count_forgetting
from kodama.messages.incoming import Place
from kodama.people import sign_ins
from kodama.people.directory import all_people, all_rooms, change_person, change_room, get_person, ids_on
from kodama.people.model import Person
from kodama.people.servers import change_server, get_server
from kodama.pieces.sweeps import Sweep, in_partition
from kodama.pieces.worker import Run
from kodama.records import NewerFormat

# What the pipeline needs to handle the confirmation again, if this run is cut short.
_LAST = (Shelf.TALK, Shelf.PERSON)
# No function runs for longer, so by then nothing that read the person's data is still writing.
_QUIET_AFTER = timedelta(minutes=15)
_SOMEONE_WHO_LEFT = "erased"


def begin(app: App, people: Iterable[str]) -> None:
    """Erase everything except who they are."""
    people = tuple(people)
    for person in people:
        tombstones.put_tombstone(app, Tombstone(id=person, time=app.now()))
        # Jobs that are running write only while this count stands. It stays until the second wipe.
        count_forgetting(app, person)
    sign_ins.end_all(app, people)
    _leave_people(app, people)
    for person in people:
        _leave_rooms(app, person)
        _leave_stack(app, person)
        _wipe(app, person, sparing=(*_LAST, Shelf.FORGETTINGS))
        count_forgetting(app, person)


def finish(app: App, people: Iterable[str]) -> None:
    for person in people:
        tombstone = tombstones.tombstone_of(app, person)
        if tombstone and tombstone.stage == "begun":
            app.bucket.purge(Folder.ACCESS.path(person))
            delete_rows(app, rows_of(app, person, _LAST, [Roster.PEOPLE]))
            tombstones.put_tombstone(app, tombstone.but(stage="erased"))


def _finish_or_check(run: Run, found: list[Tombstone]) -> None:
    """Finish an erasure that was cut short, or clear what jobs that were running then have written since."""
    app, [tombstone] = run.app, found
    person = tombstone.id
    if tombstone.stage == "checked" or app.now() - tombstone.time < _QUIET_AFTER:
        return
    if tombstone.stage == "begun":
        begin(app, [person])
        finish(app, [person])
        return
    # Someone who has come back keeps what they have said since, as does someone whom a later release stored.
    with suppress(NewerFormat):
        stored = get_person(app, person)
        if stored is None or stored.since < tombstone.time:
            _leave_rooms(app, person)
            _leave_stack(app, person)
            _wipe(app, person)
    tombstones.put_tombstone(app, tombstone.but(stage="checked"))


sweep_erasures = Sweep(
    in_partition(Shelf.LIMIT.of(STACK), Tombstone, tombstones.key_of("").name), _finish_or_check, page=100, at_once=1
)


def _wipe(app: App, person: str, *, sparing: tuple[Shelf, ...] = ()) -> None:
    keeps_identity = Shelf.PERSON in sparing
    rosters = [roster for roster in Roster if not (keeps_identity and roster is Roster.PEOPLE)]
    delete_rows(app, rows_of(app, person, [shelf for shelf in Shelf if shelf not in sparing], rosters))
    # After the table: the sweeps make schedules from it, and a publisher looks at its log before it leaves an index.
    app.scheduler.delete_all(schedule_prefix(person))
    for folder in Folder:
        if folder not in (Folder.PERSONAS, Folder.PROMPTS) and not (keeps_identity and folder is Folder.ACCESS):
            app.bucket.purge(folder.path(person))


def _leave_people(app: App, leaving: tuple[str, ...]) -> None:
    """Their past self's answers are in their guests' chats, and their ids are on others' lists."""

    def without_them(other: Person) -> Person:
        return other.but(
            guests={guest: categories for guest, categories in other.guests.items() if guest not in leaving},
            hosts=tuple(host for host in other.hosts if host not in leaving),
            linked=tuple(linked for linked in other.linked if linked not in leaving),
        )

    others = [other for other in all_people(app) if other.id not in leaving]
    # Anyone whose record is of a newer format may be a guest.
    strangers = {other.id for other in others if set(leaving).isdisjoint(other.hosts)}
    guests = sorted(set(ids_on(app, Roster.PEOPLE)) - strangers - set(leaving))
    withhold_all(app, leaving, from_=guests)
    for guest in guests:
        turns = rows_of(app, guest, [Shelf.TURN], ())
        delete_rows(app, [turn for turn in turns if any(person in turn.name for person in leaving)])
    for other in others:
        if without_them(other) != other:
            change_person(app, other.id, without_them)
            app.bucket.purge(Folder.ACCESS.path(other.id), keep_current=True)


def _leave_rooms(app: App, person: str) -> None:
    """A room's note that they opted out stays: without it, what they say there next would be kept."""
    # Searched as text, which finds a room's id in a record of any format.
    record = "".join(row.json_data for row in rows_of(app, person, [Shelf.PERSON], ()))
    for scope in ids_on(app, Roster.ROOMS):
        if scope in record or has_spoken_in(app, person, scope):
            erase_from_room(app, person, scope)
    for room in all_rooms(app):
        _leave_server(app, person, room.place)
        if room.admitted_by == person:
            change_room(app, room.place, lambda room: room.but(admitted_by=_SOMEONE_WHO_LEFT))
            app.bucket.purge(Folder.ACCESS.path(room.id), keep_current=True)


def _leave_server(app: App, person: str, place: Place) -> None:
    with suppress(NewerFormat):
        if (server := get_server(app, place)) and server.admitted_by == person:
            change_server(app, place, lambda server: server.but(admitted_by=_SOMEONE_WHO_LEFT))
            app.bucket.purge(Folder.ACCESS.path(server.id), keep_current=True)


def _leave_stack(app: App, person: str) -> None:
    rows = (row for row in rows_of(app, STACK) if row.key != tombstones.key_of(person))
    delete_rows(app, [row for row in rows if row.is_about(person) or row.data.get("issuer") == person])
    dead_letters.discard(app.host, lambda letter: letter.is_from(person))
