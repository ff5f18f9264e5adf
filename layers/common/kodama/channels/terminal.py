"""The terminal and the console. What is said waits in an outbox until one of them collects it."""

from datetime import datetime

from kodama.app import App
from kodama.aws.keys import Shelf
from kodama.channels.channel import Abilities, Blocked, Delivery, Obstacle, Posted, Quota
from kodama.channels.incoming import Attachment, Incoming, Place
from kodama.channels.outgoing import Outgoing
from kodama.records import Record


class Letter(Record):
    event: str
    time: datetime
    outgoing: Outgoing
    """Empty when the event was handled and there is nothing to say."""


class TerminalChannel:
    abilities = Abilities(markdown=True, has_history=False)

    def __init__(self, app: App) -> None:
        self._app = app

    def send(self, incoming: Incoming, outgoing: Outgoing, *, may_push: bool = True) -> Delivery:
        key = Shelf.OUTBOX.key(incoming.place.scope, incoming.id)
        self._app.table.put(key, Letter(event=incoming.id, time=self._app.now(), outgoing=outgoing))
        return Delivery()

    def dismiss(self, incoming: Incoming) -> None:
        if not incoming.task:
            self.send(incoming, Outgoing())

    def show_typing(self, incoming: Incoming) -> None:
        pass

    def name_of(self, incoming: Incoming) -> str:
        return incoming.name

    def download(self, attachment: Attachment, *, max_bytes: int) -> tuple[bytes, str]:
        raise Blocked(Obstacle.UNSUPPORTED)

    def history(self, place: Place, *, limit: int, after: str = "") -> list[Posted]:
        raise Blocked(Obstacle.UNSUPPORTED)

    def quota(self, place: Place) -> Quota | None:
        return None

    def obstacle(self, place: Place) -> Obstacle | None:
        return None

    def is_open(self, place: Place) -> bool:
        return False


def collect(app: App, place: Place) -> list[Letter]:
    """Take what is waiting, oldest first."""
    waiting = dict(app.table.entries(Shelf.OUTBOX.of(place.scope), Letter))
    app.table.delete_many(waiting)
    return sorted(waiting.values(), key=lambda letter: letter.time)
