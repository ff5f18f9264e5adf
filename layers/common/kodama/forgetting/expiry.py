"""Light privacy. DynamoDB may take days to delete what has expired, so an hourly sweep does it on time."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from kodama.app import App
from kodama.aws.keys import Roster
from kodama.conversation.summaries import SummaryDue
from kodama.conversation.turns import Turn, turn_key
from kodama.log import log_failure
from kodama.memory import store
from kodama.memory.model import Memory
from kodama.messages.incoming import Place
from kodama.records import Record

# Under 23 hours, so that the hourly sweep has removed it within a day.
LIGHT_KEEPS = timedelta(hours=22)
_LAST_CHANCE = timedelta(hours=2)


class Expiring(Record):
    place: Place
    person: str
    due: datetime
    conversation: str = ""
    stamp: int = 0
    memories: tuple[str, ...] = ()


def expire_later(app: App, place: Place, person: str, turn: Turn | None, memories: Sequence[Memory]) -> None:
    passing = [memory for memory in memories if memory.expires]
    if due := (turn and turn.expires) or (passing[0].expires if passing else None):
        entry = Expiring(place=place, person=person, due=due, memories=tuple(memory.id for memory in passing))
        if turn and turn.expires:
            entry = entry.but(conversation=turn.conversation, stamp=turn.stamp)
        app.table.put(Roster.EXPIRING.key(place.scope, str(entry.stamp or passing[0].id)), entry)


def sweep_expired(app: App, summarise: Callable[[SummaryDue], object]) -> None:
    """Summarise the turns that are about to go, and delete those whose time has come."""
    now = app.now()
    entries = dict(app.table.entries(Roster.EXPIRING.partition, Expiring))
    for scope in {entry.place.scope for entry in entries.values() if entry.due <= now}:
        over = {key: entry for key, entry in entries.items() if entry.place.scope == scope and entry.due <= now}
        try:
            app.table.delete_many(turn_key(scope, e.conversation, e.stamp) for e in over.values() if e.stamp)
            store.remove(app, scope, [memory for entry in over.values() for memory in entry.memories])
            app.table.delete_many(over)
        except Exception as error:
            log_failure("not expired", error, scope=scope)
    soon = {e.conversation: e for e in entries.values() if now < e.due <= now + _LAST_CHANCE}
    for conversation, entry in soon.items():
        if conversation == entry.place.conversation:
            summarise(SummaryDue(place=entry.place, person=entry.person, stamp=entry.stamp))
