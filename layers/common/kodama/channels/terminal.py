"""The terminal and the console. What is said waits in an outbox until one of them collects it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from kodama.app import App
from kodama.aws.errors import TableDown
from kodama.aws.keys import Shelf
from kodama.messages.channel import Abilities, Channel, Delivery
from kodama.messages.incoming import Incoming, Place
from kodama.messages.outgoing import Bubble, Outgoing
from kodama.records import Record


class Letter(Record):
    event: str
    time: datetime
    outgoing: Outgoing
    """Empty when the event was handled and there is nothing to say."""
    final: bool = True
    """A letter that isn't final is a draft, with the answers so far. The next one for its event replaces it."""
    typing: str = ""
    unasked: bool = False
    collected: bool = False
    """A collected task's letter is kept empty, so that a retry of the task can't deliver it again."""


class TerminalChannel(Channel):
    abilities = Abilities(markdown=True, has_history=False)

    def __init__(self, app: App) -> None:
        self._app = app

    def send(
        self, incoming: Incoming, outgoing: Outgoing, *, may_push: bool = True, tried_at: datetime | None = None
    ) -> Delivery:
        key = Shelf.OUTBOX.key(incoming.place.scope, incoming.id)
        letter = Letter(event=incoming.id, time=self._app.now(), outgoing=outgoing, unasked=bool(incoming.task))
        (self._app.table.create if letter.unasked else self._app.table.put)(key, letter)
        return Delivery()

    def send_if_unanswered(
        self, incoming: Incoming, outgoing: Outgoing, *, tried_at: datetime | None = None
    ) -> Delivery | None:
        # An event has one place in the outbox, so its answer never stands there twice.
        return self.send(incoming, outgoing)

    def dismiss(self, incoming: Incoming) -> None:
        if not incoming.task:
            self.send(incoming, Outgoing())

    def show_progress(self, incoming: Incoming, said: Sequence[Bubble], next_speaker: str) -> None:
        so_far = Outgoing(bubbles=tuple(said))
        draft = Letter(event=incoming.id, time=self._app.now(), outgoing=so_far, final=False, typing=next_speaker)
        with suppress(TableDown):
            self._app.table.put(Shelf.OUTBOX.key(incoming.place.scope, incoming.id, "draft"), draft)


def collect(app: App, place: Place, wanted: Callable[[Letter], bool] = bool) -> list[Letter]:
    """Take what is waiting, oldest first."""
    entries = app.table.entries(Shelf.OUTBOX.of(place.scope), Letter)
    waiting = {key: letter for key, letter in entries if not letter.collected and wanted(letter)}
    app.table.delete_many(key for key, letter in waiting.items() if not letter.unasked)
    for key, letter in waiting.items():
        if letter.unasked:
            app.table.put(key, letter.but(outgoing=Outgoing(), collected=True), expires=app.now() + timedelta(days=1))
    answered = {letter.event for letter in waiting.values() if letter.final}
    letters = (letter for letter in waiting.values() if letter.final or letter.event not in answered)
    return sorted(letters, key=lambda letter: letter.time)
