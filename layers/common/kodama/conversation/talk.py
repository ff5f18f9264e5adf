"""The standing state of one conversation."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Literal

from kodama.app import App
from kodama.aws.keys import Key, Shelf
from kodama.aws.table import Guard
from kodama.conversation.floor import Floor
from kodama.ids import digest
from kodama.messages.incoming import PhotoSet, Place
from kodama.messages.outgoing import Bubble, Button
from kodama.people.directory import keep_copy, read_copy
from kodama.people.model import Privacy
from kodama.records import Derived, NewerFormat, Record

PAST_SELF = "echo"
HISTORY_READ = 30
"""How many of the platform's own messages a reply sees."""
_A_VISIT_ENDS_AFTER = timedelta(minutes=30)


class Unconfirmed(Record):
    """A send that the platform may have taken without saying so."""

    event: str
    time: datetime
    """The event's own."""
    since: datetime


class Held(Derived):
    """Text that couldn't be delivered. It goes out before anything later."""

    event: str
    bubbles: tuple[Bubble, ...]
    """Empty if it came from something that has been forgotten. It is then written again before it is sent."""
    unconfirmed: Unconfirmed | None = None
    """If set, that send is repeated as it was, so that the platform can recognise it."""
    buttons: tuple[Button, ...] = ()


class Claim(Record):
    """The one event that may send the held text. It is stored before the send, and lifted when that is recorded."""

    event: str
    time: datetime
    """The event's own."""
    lane: str
    until: datetime
    """When its function must have stopped."""


class Expectation(Record):
    """A question of ours that is waiting for this person's answer."""

    command: str
    until: datetime
    event: str


class Visit(Record):
    """The self of an earlier day answers, until the person leaves or the talk goes quiet."""

    day: date
    since: datetime


class Setting(Record):
    """Who a message was sent to, and how much of it was to be kept."""

    cast: tuple[str, ...]
    mode: Literal["reply", "journal"]
    privacy: Privacy


class WaitingPhoto(Record):
    """It waits a few seconds for the rest of its set, or its caption. Nothing has been downloaded yet."""

    message: str
    ref: str
    time: datetime
    """The message's own."""
    since: datetime
    set: PhotoSet | None = None
    setting: Setting


class Talk(Record):
    cast: tuple[str, ...] = (PAST_SELF,)
    cast_at: datetime | None = None
    """When the cast was last chosen."""
    mode: Literal["reply", "journal"] = "reply"
    visit: Visit | None = None
    away: bool = False
    """We were blocked or removed, so nothing is sent."""
    heard_at: datetime | None = None
    """When a person last said anything to us here."""
    heard_event: str = ""
    """The id of that message, for “undo that”."""
    held: tuple[Held, ...] = ()
    claim: Claim | None = None
    photos: tuple[WaitingPhoto, ...] = ()
    expecting: dict[str, Expectation] = {}
    paused: dict[str, datetime] = {}
    """Until when each person's talk is paused, after repeated refusals."""
    gentle: dict[str, datetime] = {}
    """Until when each person is answered gently, after signs of self-harm."""
    history_after: datetime | None = None
    """The platform's own history is read only from here on, since what was forgotten is still in it."""
    posted: tuple[tuple[str, ...], ...] = ()
    """The sources of each of our latest answers in that history."""
    joins_in: bool = False
    """The room lets a character speak without being called."""
    floor: Floor = Floor()
    last_stamp: int = 0
    progress: int = 0
    """Counts towards the next summary; see `turns.progress_of`."""

    def visiting(self, now: datetime) -> date | None:
        if self.visit is None:
            return None
        last_word = max(self.visit.since, self.heard_at or self.visit.since)
        return self.visit.day if now - last_word < _A_VISIT_ENDS_AFTER else None


def talk_key(place: Place) -> Key:
    return Shelf.TALK.key(place.scope, place.conversation)


def get_talk(app: App, place: Place) -> Talk:
    with suppress(NewerFormat):
        return app.table.get(talk_key(place), Talk) or Talk()
    # Nothing says when something was last forgotten, so none of the platform's history may be read.
    return copied_talk(app, place).but(history_after=app.now())


def change_talk(app: App, place: Place, change: Callable[[Talk], Talk], *, guard: Guard | None = None) -> Talk:
    try:
        return app.table.update(talk_key(place), Talk, lambda talk: change(talk or Talk()), guard=guard) or Talk()
    except NewerFormat:
        if (unsaved := change(get_talk(app, place))).held:
            raise  # The undelivered text stays in its receipt, and the event in the dead letters.
        return unsaved


def choose(app: App, place: Place, **choices: object) -> Talk:
    """Set the cast or the mode, which must also hold while the table is down."""
    choices |= {"cast_at": app.now()} if "cast" in choices else {}
    talk = change_talk(app, place, lambda talk: talk.but(**choices, visit=None))
    _copy(app, talk_key(place), place.scope, talk)
    return talk


def await_answer(app: App, place: Place, person: str, asked: Expectation) -> None:
    change_talk(app, place, lambda talk: talk.but(expecting=talk.expecting | {person: asked}))


def cut_history(app: App, scope: str) -> None:
    for key, _ in app.table.entries(Shelf.TALK.of(scope), Talk):
        if talk := app.table.update(key, Talk, lambda talk: talk and talk.but(history_after=app.now(), posted=())):
            _copy(app, key, scope, talk)


def copied_talk(app: App, place: Place) -> Talk:
    with suppress(NewerFormat):
        return read_copy(app, place.scope, _copy_name(place.conversation), Talk) or Talk()
    return Talk(history_after=app.now())


def _copy(app: App, key: Key, scope: str, talk: Talk) -> None:
    keep_copy(app, scope, _copy_name(key.name), Talk(cast=talk.cast, mode=talk.mode, history_after=talk.history_after))


def _copy_name(conversation: str) -> str:
    return f"talk-{digest(conversation)}"
