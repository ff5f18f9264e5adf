"""Light privacy. DynamoDB may take days to delete what has expired, so an hourly sweep does it on time."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from kodama.app import App
from kodama.aws.keys import Key, Roster
from kodama.conversation.page_facts import CAUGHT, fact_key
from kodama.conversation.summaries import SummaryDue
from kodama.conversation.transcript import Exchange, exchange_key
from kodama.conversation.turns import Turn, turn_key
from kodama.memory import store
from kodama.memory.model import Memory
from kodama.messages.incoming import Place
from kodama.pieces.sweeps import Sweep, on_roster
from kodama.pieces.worker import Run
from kodama.records import Record

# Under 23 hours, so that the hourly sweep has removed it within a day.
LIGHT_KEEPS = timedelta(hours=22)
LAST_CHANCE = timedelta(hours=2)


class Expiring(Record):
    place: Place
    person: str
    due: datetime
    conversation: str = ""
    stamp: int = 0
    memories: tuple[str, ...] = ()
    exchanges: tuple[str, ...] = ()
    """The events in the transcript that have this stamp."""

    @property
    def key(self) -> Key:
        return Roster.EXPIRING.key(self.place.scope, str(self.stamp or self.memories[0]))


def expire_later(app: App, place: Place, person: str, turn: Turn | None, memories: Sequence[Memory]) -> None:
    passing = [memory for memory in memories if memory.expires]
    if due := (turn and turn.expires) or (passing[0].expires if passing else None):
        entry = Expiring(place=place, person=person, due=due, memories=tuple(memory.id for memory in passing))
        if turn and turn.expires:
            entry = entry.but(conversation=turn.conversation, stamp=turn.stamp)
        app.table.put(entry.key, entry)


def expire_exchange_later(app: App, place: Place, person: str, exchange: Exchange) -> None:
    """If it has a turn, that has the same stamp and is listed already."""
    entry = Expiring(place=place, person=person, due=exchange.expires, stamp=exchange.stamp)

    def listing(stored: Expiring | None) -> Expiring:
        listed = stored or entry
        return listed.but(exchanges=tuple(dict.fromkeys((*listed.exchanges, exchange.event))))

    app.table.update(entry.key, Expiring, listing)


def sweep_expired(summarise: Callable[[App, SummaryDue], object]) -> Sweep[Expiring]:
    """Summarise the turns that are about to go, and delete those whose time has come."""

    def visit(run: Run, entries: list[Expiring]) -> None:
        app, now = run.app, run.app.now()
        soon = {e.conversation: e for e in entries if now < e.due <= now + LAST_CHANCE}
        for conversation, entry in soon.items():
            if conversation == entry.place.conversation:
                summarise(app, SummaryDue(place=entry.place, person=entry.person, stamp=entry.stamp))
        if over := [entry for entry in entries if entry.due <= now]:
            _expire(app, over[0].place.scope, over)

    return Sweep(on_roster(Roster.EXPIRING, Expiring), visit, page=500, at_once=4)


def _expire(app: App, scope: str, over: Sequence[Expiring]) -> None:
    app.table.delete_many(turn_key(scope, entry.conversation, entry.stamp) for entry in over if entry.stamp)
    app.table.delete_many(exchange_key(scope, entry.stamp, event) for entry in over for event in entry.exchanges)
    in_rooms = (entry for entry in over if not entry.place.private)
    app.table.delete_many(fact_key(it.place, it.person, memory, CAUGHT) for it in in_rooms for memory in it.memories)
    store.remove(app, scope, [memory for entry in over for memory in entry.memories])
    app.table.delete_many(entry.key for entry in over)
