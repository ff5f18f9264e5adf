"""Finding everything that an owner has, by walking the tables in `aws.keys`."""

from collections.abc import Iterable
from concurrent.futures import wait
from datetime import UTC, datetime

from kodama.app import App
from kodama.aws.keys import Roster, Shelf
from kodama.aws.table import Table, batches
from kodama.clock import SystemClock
from kodama.ids import server_id
from kodama.inventory.rows import Row
from kodama.people.model import Room

_BATCH = 1000


class _BeforeAnythingExpired(SystemClock):
    def now(self) -> datetime:
        return datetime.fromtimestamp(0, UTC)


def rows_of(app: App, owner: str, shelves: Iterable[Shelf] = Shelf, rosters: Iterable[Roster] = Roster) -> list[Row]:
    """Includes expired items: DynamoDB may keep them for days, and erasure must remove them."""
    table = Table(app.host.client("dynamodb"), app.host.environ["KODAMA_TABLE"], _BeforeAnythingExpired())

    def read(partition: str, prefix: str = "") -> list[Row]:
        return [Row.of(item) for item in table.items(partition, prefix=prefix)]

    reads = [app.start(read, shelf.of(owner)) for shelf in shelves]
    reads += [app.start(read, roster.partition, f"{owner}#") for roster in rosters]
    wait(reads)
    return [row for read_rows in reads for row in read_rows.result()]


def delete_rows(app: App, rows: Iterable[Row]) -> None:
    """Delete in parallel, since years of a journal would outlast one invocation at 25 items a request."""
    app.each(app.table.delete_many, batches([row.key for row in rows], _BATCH))


def realms_in(app: App, rooms: Iterable[str]) -> list[str]:
    """These rooms and their servers. A room whose record is of a newer format doesn't say which server it is in."""
    keys = {room: Shelf.ROOM.key(room) for room in rooms}
    found = app.table.get_many(keys.values(), Room)
    return [realm for room, key in keys.items() for realm in (realms_of(found[key]) if key in found else (room,))]


def realms_of(room: Room) -> tuple[str, ...]:
    """The room, and the server whose open channels share a friend book."""
    place = room.place
    return (room.id, server_id(place.channel, place.server)) if place.server else (room.id,)
