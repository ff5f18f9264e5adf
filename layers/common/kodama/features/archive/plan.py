"""Whose records an export is to read, worked out before it reads any."""

from collections.abc import Iterable

from kodama.app import App
from kodama.aws.keys import STACK, Roster, Shelf
from kodama.features.archive import contents
from kodama.inventory.owners import realms_in
from kodama.people.directory import ids_on
from kodama.people.model import Person, Room
from kodama.records import Record
from kodama.texts import Language, say


class Owner(Record):
    id: str
    title: str
    timezone: str
    shelves: tuple[Shelf, ...]
    """Those that hold anything, as with `rosters`."""
    rosters: tuple[Roster, ...]
    lost: bool
    """The person's or room's own record is of a newer format. Restore would refuse the rest without it."""


class Plan(Record):
    language: Language
    owners: tuple[Owner, ...]
    folders: tuple[str, ...]
    account: str = ""
    """Empty for a whole stack, as is `scopes`."""
    scopes: tuple[str, ...] = ()


def of_stack(app: App, language: Language) -> Plan:
    ids = (STACK, *ids_on(app, Roster.PEOPLE), *realms_in(app, ids_on(app, Roster.ROOMS)))
    folders = tuple(sorted(f"{folder}/" for folder in contents.FOLDERS))
    return Plan(language=language, owners=_owners(app, ids, language), folders=folders)


def of_person(app: App, person: Person, language: Language) -> Plan:
    accounts = app.table.get_many(map(Shelf.PERSON.key, person.scopes), Person).values()
    realms = realms_in(app, (room for account in accounts for room in account.rooms))
    return Plan(
        language=language,
        owners=_owners(app, (*person.scopes, *realms, STACK), language),
        folders=tuple(sorted(folder.path(scope) for folder in contents.FOLDERS for scope in person.scopes)),
        account=person.account,
        scopes=person.scopes,
    )


def _owners(app: App, ids: Iterable[str], language: Language) -> tuple[Owner, ...]:
    ids = sorted(set(ids))
    people = {person.id: person for person in app.table.get_many(map(Shelf.PERSON.key, ids), Person).values()}
    rooms = {room.id: room for room in app.table.get_many(map(Shelf.ROOM.key, ids), Room).values()}
    titles = {person.id: f"{person.name} ({person.account})".lstrip() for person in people.values()}
    titles |= {room.id: say(language, "archive.room", id=room.place.conversation) for room in rooms.values()}
    usual_zone = people[min(people)].timezone if people else "UTC"
    owners = []
    for owner in ids:
        shelves, rosters = _in_use(app, owner)
        has_record = Shelf.PERSON in shelves or Shelf.ROOM in shelves
        if has_record or not owner.startswith(("p", "r")):
            title = titles.get(owner) or say(language, "archive.shared")
            zone = people[owner].timezone if owner in people else usual_zone
            lost = has_record and owner not in titles
            owners.append(Owner(id=owner, title=title, timezone=zone, shelves=shelves, rosters=rosters, lost=lost))
    return tuple(owners)


def _in_use(app: App, owner: str) -> tuple[tuple[Shelf, ...], tuple[Roster, ...]]:
    def holds_any(partition: str, prefix: str = "") -> bool:
        return any(app.table.items(partition, prefix=prefix, limit=1))

    shelves = {shelf: app.start(holds_any, shelf.of(owner)) for shelf in contents.SHELVES}
    rosters = {roster: app.start(holds_any, roster.partition, f"{owner}#") for roster in contents.ROSTERS}
    return (
        tuple(shelf for shelf, found in shelves.items() if found.result()),
        tuple(roster for roster, found in rosters.items() if found.result()),
    )
