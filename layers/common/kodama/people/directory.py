"""Reading and changing people and rooms. Each change is copied to S3, which answers when the table can't."""

from collections.abc import Callable
from typing import TypeVar

from kodama.app import App
from kodama.aws.keys import Folder, Roster, Shelf
from kodama.ids import person_id
from kodama.messages.incoming import Place
from kodama.people.model import Person, Room, new_room
from kodama.records import Record, upgrade

R = TypeVar("R", bound=Record)


class Listing(Record):
    id: str


def get_person(app: App, person: str) -> Person | None:
    return app.table.get(Shelf.PERSON.key(person), Person)


def get_room(app: App, room: str) -> Room | None:
    return app.table.get(Shelf.ROOM.key(room), Room)


def ids_on(app: App, roster: Roster) -> list[str]:
    """Includes people or rooms with a record of a newer format, which `all_people` and `all_rooms` omit."""
    return [entry.id for entry in app.table.query(roster.partition, Listing)]


def all_people(app: App) -> list[Person]:
    found = app.table.get_many(map(Shelf.PERSON.key, ids_on(app, Roster.PEOPLE)), Person)
    return sorted(found.values(), key=lambda person: (person.since, person.id))


def all_rooms(app: App) -> list[Room]:
    found = app.table.get_many(map(Shelf.ROOM.key, ids_on(app, Roster.ROOMS)), Room)
    return sorted(found.values(), key=lambda room: room.id)


def newcomer(app: App, account: str, locale: str = "") -> Person:
    """Someone with the stack's defaults, not yet stored."""
    settings = app.settings
    japanese = locale.startswith("ja") if locale else settings.timezone == "Asia/Tokyo"
    return Person(
        id=person_id(account) if account else "",
        account=account,
        since=app.now(),
        timezone=settings.timezone,
        language=settings.language or ("ja" if japanese else "en"),
        language_chosen=settings.language is not None,
    )


def meet(app: App, account: str) -> Person:
    """The person with this account, stored if they are new. It gives them no access."""
    return get_person(app, person_id(account)) or save_person(app, newcomer(app, account), lambda person: person)


def enrol(app: App, account: str) -> Person:
    """The person with this account, paired."""
    person = meet(app, account)
    return person if person.paired else change_person(app, person.id, lambda person: person.but(paired=True))


def save_person(app: App, person: Person, change: Callable[[Person], Person]) -> Person:
    """Change what is stored, starting from `person` if nothing is."""
    app.table.put(Roster.PEOPLE.key(person.id), Listing(id=person.id))
    saved = app.table.update(Shelf.PERSON.key(person.id), Person, lambda stored: change(stored or person)) or person
    keep_copy(app, person.id, "person", saved)
    return saved


def change_person(app: App, person: str, change: Callable[[Person], Person]) -> Person:
    saved = app.table.update(Shelf.PERSON.key(person), Person, lambda stored: stored and change(stored))
    if saved is None:
        raise LookupError(person)
    keep_copy(app, person, "person", saved)
    return saved


def prefer(app: App, person: Person, **choices: object) -> Person:
    """Set preferences, on every linked account."""
    for other in person.linked:
        change_person(app, other, lambda stored: stored.but(**choices))
    return save_person(app, person, lambda stored: stored.but(**choices))


def change_room(app: App, place: Place, change: Callable[[Room], Room]) -> Room:
    new = new_room(place)
    app.table.put(Roster.ROOMS.key(new.id), Listing(id=new.id))
    saved = app.table.update(Shelf.ROOM.key(new.id), Room, lambda stored: change(stored or new)) or new
    keep_copy(app, new.id, "room", saved)
    return saved


def admit_room(app: App, place: Place, by: str) -> Room:
    return change_room(app, place, lambda room: room.choosing("access").but(admitted_by=by))


def keep_copy(app: App, owner: str, name: str, record: Record) -> None:
    app.bucket.put(Folder.ACCESS.path(owner, f"{name}.json"), record.model_dump_json().encode())


def read_copy(app: App, owner: str, name: str, kind: type[R]) -> R | None:
    """`name` starts with the name of the original's shelf. Raises NewerFormat."""
    stored = app.bucket.get(Folder.ACCESS.path(owner, f"{name}.json"))
    return kind.model_validate_json(upgrade(name.partition("-")[0], stored.body, stored.format)) if stored else None
