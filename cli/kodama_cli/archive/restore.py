"""Restoring an export. It only adds: what the stack already has stays as it is, so a restore can be repeated.

Every line is checked before anything is written. A newer format is refused, in the export or among the same people's
items on the stack. Indexes and schedules are rebuilt, and the hourly job makes the embeddings again.
"""

import mimetypes
from dataclasses import dataclass

from kodama.app import App
from kodama.aws.keys import Folder, Shelf
from kodama.conversation.page_facts import PageFact, tidy
from kodama.conversation.talk import choose
from kodama.features.archive import contents
from kodama.features.health.tasks import owners
from kodama.features.listening import tasks
from kodama.features.reminders import sweep as reminders
from kodama.forgetting.tombstones import key_of
from kodama.ids import person_id
from kodama.inventory.owners import rows_of
from kodama.inventory.rows import Archive, File, Row
from kodama.life import errands
from kodama.life.vault.store import Vault
from kodama.memory import index_publisher, store
from kodama.messages.incoming import Place
from kodama.people.directory import all_people, change_room, save_person
from kodama.people.model import Person, Room
from kodama.people.servers import change_server, get_server
from kodama.records import check_format
from kodama.schedules import ritual_store
from kodama.texts import Problem
from kodama_cli.archive.forgotten import erased_since, has_changed, without_forgotten
from kodama_cli.archive.reassign import reassign


@dataclass(frozen=True)
class Report:
    items: int
    files: int
    present: int
    left_out: int
    erased: tuple[str, ...]
    """The accounts that were left out because they have been erased since."""
    moved_from: str


def restore(app: App, archive: Archive, account: str = "") -> Report:
    account, source = account or archive.account, None
    if account:
        source = _subject(archive, account)
        archive = contents.share_of(source, archive)
        archive = archive if source.account == account else reassign(archive, source, account)
    erased = [] if account else erased_since(app, archive)
    here = {
        row.key: row for owner in _owners(archive) for row in rows_of(app, owner, contents.SHELVES, contents.ROSTERS)
    }
    for row in here.values():
        check_format(row.format)  # A newer record could hide something forgotten, so refuse.
    wanted, now = without_forgotten(archive, here, {person.id for person in erased}), app.now().timestamp()
    live = {key for key, row in here.items() if row.expires is None or row.expires > now}
    rows = [row for row in wanted.rows if row.key not in live and (row.expires is None or row.expires > now)]
    folders = {file.folder.path(file.owner) for file in wanted.files}
    paths = {listed.path for folder in folders for listed in app.bucket.listing(folder)}
    files = [file for file in wanted.files if file.path not in paths]

    # People and rooms first, so that whatever an interrupted restore has written can be found and erased.
    _add_people(app, contents.people_in(wanted))
    for room in contents.rooms_in(wanted):
        _add_room(app, room, is_new=Shelf.ROOM.key(room.id) not in here)
    app.table.put_items(row.to_item() for row in rows if row.shelf not in (Shelf.PERSON, Shelf.ROOM))
    for writing in [app.start(_put_file, app, file) for file in files]:
        writing.result()
    _rebuild(app, wanted)
    present = live - {row.key for row in archive.on(Shelf.MEMORY) if has_changed(row, here)}
    return Report(
        items=len(rows),
        files=len(files),
        present=sum(row.key in present for row in archive.rows) + len(wanted.files) - len(files),
        left_out=len({row.key for row in archive.rows} - {row.key for row in wanted.rows} - present),
        erased=tuple(person.account for person in erased),
        moved_from=source.account if source and source.account != account else "",
    )


def _subject(archive: Archive, account: str) -> Person:
    """The person with this account, or else the only one that the export can be about."""
    people = {person.id: person for person in contents.people_in(archive)}
    only = next(iter(people.values())) if len(people) == 1 else people.get(person_id(archive.account))
    if subject := people.get(person_id(account), only):
        return subject
    raise Problem("archive.not_in_export", who=account, accounts=", ".join(p.account for p in people.values()) or "-")


def _owners(archive: Archive) -> set[str]:
    return {row.owner for row in archive.rows}


def _add_people(app: App, people: list[Person]) -> None:
    here = {person.id: person for person in all_people(app)}
    coming = {person.id: person for person in people}
    has_owner = any(owner.id not in coming for owner in owners(app))
    for person in people:
        # A link shares private memories, so keep it only if the other account also lists it.
        linked = tuple(o for o in person.linked if (other := here.get(o, coming.get(o))) and person.id in other.linked)
        _add_person(app, person.but(linked=linked, owner=person.owner and not has_owner))
        if person.id not in here:
            app.table.delete(key_of(person.id))


def _add_person(app: App, person: Person) -> None:
    def merged(stored: Person) -> Person:
        # Erasure finds what they said by their rooms, and their memories may be in categories of their own.
        rooms, categories = (*stored.rooms, *person.rooms), (*stored.categories, *person.categories)
        return stored.but(rooms=tuple(dict.fromkeys(rooms)), categories=tuple(dict.fromkeys(categories)))

    save_person(app, person, merged)


def _add_room(app: App, room: Room, *, is_new: bool) -> None:
    change_room(app, room.place, lambda stored: room if is_new else stored)


def _put_file(app: App, file: File) -> None:
    app.bucket.put(file.path, file.body, content_type=mimetypes.guess_type(file.name)[0] or "application/octet-stream")


def _rebuild(app: App, archive: Archive) -> None:
    """Everything that is derived from what was written: copies in S3, indexes and schedules."""
    rooms = {room.id: room.place for room in contents.rooms_in(archive)}
    for place in {place.server: place for place in rooms.values() if get_server(app, place)}.values():
        change_server(app, place, lambda server: server)
    facts = (PageFact.model_validate(row.data) for row in archive.on(Shelf.PAGE_FACT))
    for place, person in {(fact.said_in, fact.person) for fact in facts}:
        tidy(app, place, person)  # They may have cleared their page, or opted out, since the export.
    for talk in archive.on(Shelf.TALK):
        place = rooms.get(talk.owner) or _private_place(talk)
        if place.scope == talk.owner and place.conversation == talk.name:
            choose(app, place)
    for scope in {row.owner for row in archive.on(Shelf.MEMORY)}:
        store.reindex(app, scope)
        index_publisher.publish_whole(app, scope)
    reminders.restore(app, {row.owner for row in archive.on(Shelf.REMINDER)})
    ritual_store.restore(app, {row.owner for row in archive.on(Shelf.RITUAL)})
    tasks.restore(app, {row.owner for row in archive.on(Shelf.LISTENING)})
    errands.restore(app, {row.owner for row in archive.on(Shelf.ERRAND)})
    for scope, character in {(f.owner, f.name.partition("/")[0]) for f in archive.files if f.folder is Folder.VAULTS}:
        Vault(app, scope, character).refresh()


def _private_place(talk: Row) -> Place:
    channel, _, who = talk.name.partition(":")
    return Place(channel, who, private=True)
