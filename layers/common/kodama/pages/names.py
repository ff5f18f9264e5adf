"""What a page calls a room, a server or a person. It is never a raw id, and never costs a call to a platform."""

from functools import cached_property

from flask import g

from kodama.aws.keys import Shelf
from kodama.messages.incoming import Place
from kodama.pages.requests import viewer
from kodama.people.directory import all_people, all_rooms
from kodama.people.model import Person, Room

_PLATFORMS = {"line": "LINE", "discord": "Discord"}
_MOST_NAMED = 3


class Known:
    """The rooms and people that this viewer may be told of, read at most once a request."""

    @cached_property
    def rooms(self) -> list[Room]:
        app = viewer().app
        if viewer().is_owner:
            return all_rooms(app)
        theirs = [Shelf.ROOM.key(room) for account in self.own_accounts for room in account.rooms]
        return sorted(app.table.get_many(dict.fromkeys(theirs), Room).values(), key=lambda room: room.id)

    @cached_property
    def people(self) -> list[Person]:
        return all_people(viewer().app) if viewer().is_owner else []

    @cached_property
    def own_accounts(self) -> list[Person]:
        person = viewer().person
        return [person, *viewer().app.table.get_many(map(Shelf.PERSON.key, person.linked), Person).values()]


def known() -> Known:
    found: Known = g.setdefault("known", Known())
    return found


def place_name(place: Place) -> str:
    """The room's own name if one was stored, and otherwise a description."""
    if place.private:
        platform = _PLATFORMS.get(place.channel)
        return viewer().say("place_private", platform=platform) if platform else viewer().say("place_here")
    room = next((room for room in known().rooms if room.id == place.scope), None)
    if not (room and room.name):
        return _described(place)
    if not place.server:
        return room.name
    server = _stored_server_name(place)
    return viewer().say("place_in_server", room=room.name, server=server) if server else f"#{room.name}"


def server_name(place: Place) -> str:
    """For what a server's open channels share."""
    servers = [room.place.server for room in known().rooms if room.place.server]
    return _stored_server_name(place) or _numbered(viewer().say("place_server"), place.server, servers)


def person_name(person: Person) -> str:
    if name := _own_name(person):
        return name
    channel = person.home.channel
    nameless = [it.id for it in known().people if not it.name and it.home.channel == channel]
    return _numbered(viewer().say("person_nameless", platform=platform_of(person)), person.id, nameless)


def platform_of(person: Person) -> str:
    return _PLATFORMS.get(person.home.channel) or viewer().say("platform_local")


def _own_name(person: Person) -> str:
    return person.name or (person.shown_name if person.home.channel == "terminal" else "")


def _stored_server_name(place: Place) -> str:
    return next((it.server_name for it in known().rooms if it.place.server == place.server and it.server_name), "")


def _described(place: Place) -> str:
    """Only the owner is told who is in it: anyone else may have left before the others came."""
    kind = viewer().say("place_channel" if place.server else "place_group", platform=_PLATFORMS.get(place.channel, ""))
    alike = [it.id for it in known().rooms if it.place.channel == place.channel and not it.name]
    room = _numbered(kind.strip(), place.scope, alike)
    if not (names := [it.name for it in known().people if it.name and place.scope in it.rooms]):
        return room
    text = "place_with_more" if len(names) > _MOST_NAMED else "place_with"
    return viewer().say(text, room=room, names=viewer().say("comma").join(names[:_MOST_NAMED]))


def _numbered(kind: str, which: str, alike: list[str]) -> str:
    distinct = list(dict.fromkeys(alike))
    return f"{kind} {distinct.index(which) + 1}" if which in distinct and len(distinct) > 1 else kind
