"""A Discord server's choices, which hold in its open channels until a channel makes its own."""

from collections.abc import Callable

from kodama.app import App
from kodama.aws.keys import Key, Shelf
from kodama.ids import server_id
from kodama.messages.incoming import Place
from kodama.people.directory import keep_copy, read_copy
from kodama.people.model import Room, Server


def server_key(place: Place) -> Key:
    return _key(_id_of(place))


def get_server(app: App, place: Place) -> Server | None:
    return app.table.get(server_key(place), Server) if place.server else None


def copied_server(app: App, place: Place) -> Server | None:
    """For when the table is down."""
    return read_copy(app, _id_of(place), "server", Server) if place.server else None


def change_server(app: App, place: Place, change: Callable[[Server], Server]) -> Server:
    """Store the place's room first: export and erasure find a server through its rooms."""
    new = Server(id=_id_of(place))
    saved = app.table.update(_key(new.id), Server, lambda stored: change(stored or new)) or new
    keep_copy(app, new.id, "server", saved)
    return saved


def following(room: Room, server: Server | None) -> Room:
    """The room as it stands, given the server that it follows. Never store this: the channel may be closed later."""
    if server and "access" in room.inherits:
        room = room.but(admitted_by=server.admitted_by)
    return with_privacy_of(server, room)


def with_privacy_of(server: Server | None, room: Room) -> Room:
    return room.but(privacy=server.privacy) if server and server.privacy and "privacy" in room.inherits else room


def _id_of(place: Place) -> str:
    return server_id(place.channel, place.server)


def _key(server: str) -> Key:
    return Shelf.SERVER.key(server)
