"""Whose characters may have read a scope's words."""

from collections.abc import Iterable
from contextlib import suppress

from kodama.app import App
from kodama.aws.keys import Shelf
from kodama.inventory.owners import realms_in, realms_of
from kodama.people.directory import all_rooms, get_person
from kodama.people.model import Person
from kodama.records import NewerFormat


def reach_of(app: App, scope: str) -> tuple[str, ...]:
    """The scope first. Then a person's linked accounts and guests, or a channel's server and its other channels."""
    with suppress(NewerFormat):
        if person := get_person(app, scope):
            return tuple(dict.fromkeys((*person.scopes, *guests_of(app, person.scopes))))
    _, *server = realms_in(app, [scope])
    siblings = (room.id for room in all_rooms(app) if server[0] in realms_of(room)) if server else ()
    return tuple(dict.fromkeys((scope, *server, *siblings)))


def guests_of(app: App, accounts: Iterable[str]) -> tuple[str, ...]:
    """A guest of one account is answered from the accounts that are linked to it too."""
    people = app.table.get_many(map(Shelf.PERSON.key, accounts), Person).values()
    return tuple(dict.fromkeys(guest for person in people for guest in person.guests))
