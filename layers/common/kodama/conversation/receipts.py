"""A receipt holds an event's answer and effects from before the send until both are done.

It makes every delivery of an event after the first carry on where the last one stopped. A finished receipt
holds no text. While the table is down, receipts and unanswered events wait in S3 instead.
"""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Literal

from pydantic import Field

from kodama.app import App
from kodama.aws.keys import Folder, Key, Shelf
from kodama.aws.table import Guard
from kodama.conversation.friend_book import Meeting
from kodama.conversation.talk import Unconfirmed
from kodama.conversation.transcript import Exchange
from kodama.conversation.turns import Turn
from kodama.ids import digest
from kodama.log import log_failure
from kodama.memory.model import Memory
from kodama.messages.incoming import Incoming, NewerEvent, Place
from kodama.messages.outgoing import Bubble, Outgoing
from kodama.records import Derived, NewerFormat, Record, upgrade

# Longer than SQS keeps a dead letter, so that a redriven one is still recognised.
_KEPT_FOR = timedelta(days=15)


class Step(StrEnum):
    """The things that can be done after a send. The values are stored: they are ids, whatever they look like."""

    ADVANCE_RITUAL = "kodama.rituals.firing:move_on"
    BEGIN_GENTLENESS = "kodama.chat.guarding:begin_gentleness"
    CLOSE_FOLLOW_UPS = "follow_ups.close"
    CLOSE_ERRAND = "errands.close"
    CLOSE_PROPOSAL = "kodama.rituals.rereading:close_proposal"
    CONTINUE_BANTER = "kodama.listening.banter:carry_on"
    COUNT_REFUSAL = "kodama.chat.guarding:count_refusal"
    DISCARD_UNDO = "kodama.chat.commands.memories:discard_undo"
    DROP_DRAFT = "kodama.reminders.drafts:drop_draft"
    DROP_REQUESTS = "requests.drop"
    END_BANTER = "kodama.listening.banter:end"
    END_PHOTOS_WAIT = "photos.end_wait"
    KEEP_PHOTO = "photos.keep"
    NOTE_PHOTOS_OFFERED = "photos.offered"
    FINISH_ERASING = "kodama.archive.commands:finish_erasing"
    LOG_FINDING_TOLD = "kodama.life.speaking:log_telling"
    NOTE_DELIVERY = "kodama.reminders.firing:note_delivery"
    NOTE_FLOOR = "floor.note"
    NOTE_OWNER_TOLD = "kodama.health.telling:note_told"
    OPEN_FOLLOW_UPS = "follow_ups.open"
    PUT_OFF_FOLLOW_UP = "follow_ups.put_off"
    NOTE_VOICE_OFFERED = "voice.offered"
    STOP_LISTENING = "kodama.listening.polling:stop"
    STORE_TOOL_WRITES = "kodama.life.replying:write_later"


_HOLD_WORDS = (Step.OPEN_FOLLOW_UPS, Step.STORE_TOOL_WRITES)


class PendingStep(Record):
    step: str = Field(alias="function")
    arguments: dict[str, str]


class Receipt(Derived):
    stage: Literal["answered", "sent", "done"] = "answered"
    outgoing: Outgoing = Outgoing()
    sending_since: datetime | None = None
    """The mark of the send, stored before it is made: from then on the platform may have the answer."""
    may_push: bool = True
    unasked: bool = False
    """Nobody asked for it, so a late send must still keep to quiet hours."""
    carried: tuple[str, ...] = ()
    """The events whose held text is going out with this."""
    carried_bubbles: int = 0
    """How many of the first bubbles are theirs."""
    borrowed: tuple[str, ...] = ()
    """The sources that only their text has."""
    undelivered: tuple[Bubble, ...] = ()
    unconfirmed: Unconfirmed | None = None
    """Set if the platform may have what is undelivered after all."""
    sent_ids: tuple[str, ...] = ()
    turn: Turn | None = None
    exchange: Exchange | None = None
    memories: tuple[Memory, ...] = ()
    repeated: tuple[str, ...] = ()
    """Earlier memories that this message says again."""
    meetings: tuple[Meeting, ...] = ()
    after_send: tuple[PendingStep, ...] = Field((), alias="deeds")
    forgettings: dict[str, int] = {}
    """The scope's count of forgettings when the answer was last known to stand. Empty if the table was down."""
    withdrawn: bool = False
    """The answer came from something that has been forgotten, and the platform may be showing it all the same."""
    owed: bool = False
    """It was withdrawn before it was known to have arrived, so it must be written again."""
    traceless: bool = False
    """The person has just been erased, so nothing about them may be stored afterwards."""

    @property
    def has_words(self) -> bool:
        """Whether a forgetting could take anything from it."""
        return bool(self.sources or self.turn or self.memories)

    def without_its_answer(self) -> "Receipt":
        if self.stage == "answered":
            return Receipt(sending_since=self.sending_since, withdrawn=True, owed=True)
        steps = tuple(it for it in self.after_send if it.step not in _HOLD_WORDS)
        left = self.but(outgoing=Outgoing(), sources=(), meetings=(), exchange=None, after_send=steps, withdrawn=True)
        return left.but(undelivered=(), unconfirmed=None, carried=(), owed=True) if self.undelivered else left


class Waiting(Record):
    event: str
    """The Incoming, as the queue carries it."""
    receipt: Receipt | None = None

    @property
    def incoming(self) -> Incoming:
        return Incoming.from_json(self.event)


DONE = Receipt(stage="done")


def furthest(*receipts: Receipt | None) -> Receipt | None:
    """Of those that have come equally far, the first."""
    stages = ("answered", "sent", "done")
    return max(filter(None, receipts), key=lambda receipt: stages.index(receipt.stage), default=None)


def receipt_keys(incoming: Incoming) -> tuple[Key, Key]:
    """Where it is kept while it is unfinished, and afterwards."""
    return _key(incoming), _done_key(incoming)


def get_receipt(app: App, incoming: Incoming) -> Receipt | None:
    unfinished, done = receipt_keys(incoming)
    found = app.table.get_many((unfinished, done), Receipt, strict=True)
    return DONE if done in found else found.get(unfinished)


def is_done(app: App, incoming: Incoming) -> bool:
    with suppress(NewerFormat):
        receipt = get_receipt(app, incoming)
        return receipt is not None and receipt.stage == "done"
    return False


def apology_for(incoming: Incoming) -> Incoming:
    """An apology has an id of its own, and so a receipt of its own."""
    return replace(incoming, id=f"{incoming.id}-sorry")


def create_receipt(app: App, incoming: Incoming, receipt: Receipt, unchanged: Guard | None = None) -> Receipt:
    """Store the answer, unless another delivery of the event got there first; returns the one that counts."""
    if app.table.create(_key(incoming), receipt, expires=app.now() + _KEPT_FOR, guard=unchanged):
        return receipt
    return get_receipt(app, incoming) or receipt


def put_receipt(app: App, incoming: Incoming, receipt: Receipt, unchanged: Guard | None = None) -> None:
    """Finished ones move to a shelf of their own, so that a sweep reads only the few that hold text."""
    key = _done_key(incoming) if receipt.stage == "done" else _key(incoming)
    app.table.put(key, receipt, expires=app.now() + _KEPT_FOR, guard=unchanged)
    if receipt.stage == "done":
        app.table.delete(_key(incoming))


def get_waiting(app: App, incoming: Incoming) -> Waiting | None:
    return read_waiting(app, _path(incoming))


def read_waiting(app: App, path: str, version: str = "") -> Waiting | None:
    """None also for what a later release left, which goes on waiting for that release."""
    try:
        stored = app.bucket.get(path, version=version)
        waiting = stored and Waiting.model_validate_json(upgrade(Folder.WAITING, stored.body, stored.format))
        return waiting if waiting and waiting.incoming else None
    except (NewerFormat, NewerEvent) as error:
        log_failure("newer format skipped", error, path=path)
        return None


def all_waiting(app: App, place: Place) -> list[Waiting]:
    found = (read_waiting(app, entry.path) for entry in app.bucket.listing(_folder(place)))
    return sorted(filter(None, found), key=lambda waiting: waiting.incoming.time)


def create_waiting(app: App, incoming: Incoming, receipt: Receipt | None) -> None:
    """Raises Conflict if another delivery got there first."""
    app.bucket.swap(_path(incoming), _body(incoming, receipt), etag=None)


def put_waiting(app: App, incoming: Incoming, receipt: Receipt) -> None:
    app.bucket.put(_path(incoming), _body(incoming, receipt))


def drop_waiting(app: App, incoming: Incoming) -> None:
    app.bucket.purge(_path(incoming))


def _body(incoming: Incoming, receipt: Receipt | None) -> bytes:
    # The rest of a burst is left out: by the time of the replay, its turns can be read.
    return Waiting(event=incoming.carrying(()).to_json(), receipt=receipt).model_dump_json().encode()


def _key(incoming: Incoming) -> Key:
    return Shelf.RECEIPT.key(incoming.place.scope, digest(incoming.place.conversation, incoming.id, length=26))


def _done_key(incoming: Incoming) -> Key:
    return Shelf.HANDLED.key(incoming.place.scope, _key(incoming).name)


def _folder(place: Place) -> str:
    return Folder.WAITING.path(place.scope, digest(place.conversation), "")


def _path(incoming: Incoming) -> str:
    return f"{_folder(incoming.place)}{digest(incoming.id, length=26)}.json"
