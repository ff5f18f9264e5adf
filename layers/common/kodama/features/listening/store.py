"""The conversations that are polled. Each has one next poll, so its chain of schedules can't fork."""

from collections.abc import Callable
from datetime import datetime

from kodama.app import App
from kodama.aws.keys import Key, Roster, Shelf
from kodama.aws.scheduler import schedule_name, schedule_prefix
from kodama.messages.incoming import Incoming, Kind, Place
from kodama.records import Record
from kodama.schedules import stopped
from kodama.texts import Language

_LETTER = "l"
_TASK = "listen"


class Listening(Record):
    place: Place
    language: Language
    """Of whoever switched it on, for saying why it stopped."""
    after: str
    """The last message that has been read."""
    due: datetime
    """The next poll. A task for any other time is a repeat or a leftover."""
    spoke_at: datetime | None = None
    refusals: int = 0
    """Polls in a row that the platform refused."""


class Listing(Record):
    place: Place


def get_listening(app: App, place: Place) -> Listening | None:
    return app.table.get(_key(place), Listening)


def change_listening(app: App, place: Place, change: Callable[[Listening], Listening]) -> Listening | None:
    """None if it has been switched off, which no change undoes."""
    return app.table.update(_key(place), Listening, lambda stored: stored and change(stored))


def start(app: App, listening: Listening) -> None:
    app.table.put(_key(listening.place), listening)
    stopped.clear_mark(app, _key(listening.place))
    enlist(app, listening.place)
    arm(app, listening)


def stop(app: App, place: Place) -> None:
    stopped.stop(app, _key(place))
    app.table.delete(_roster_key(place))
    app.scheduler.delete_all(schedule_prefix(place.scope, _LETTER))


def enlist(app: App, place: Place) -> None:
    app.table.put(_roster_key(place), Listing(place=place))


def listed(app: App) -> list[Place]:
    return [entry.place for entry in app.table.query(Roster.LISTENING.partition, Listing)]


def kept_in(app: App, scope: str) -> list[Listening]:
    return app.table.query(Shelf.LISTENING.of(scope), Listening)


def arm(app: App, listening: Listening) -> None:
    poll = next_poll(listening)
    app.scheduler.put(poll.id, listening.due, poll)


def next_poll(listening: Listening) -> Incoming:
    name = schedule_name(listening.place.scope, _LETTER, "poll", listening.due)
    return Incoming(name, Kind.TASK, listening.place, listening.due, task=_TASK, lane=_TASK)


def _key(place: Place) -> Key:
    return Shelf.LISTENING.key(place.scope, place.conversation)


def _roster_key(place: Place) -> Key:
    return Roster.LISTENING.key(place.scope, place.conversation)
