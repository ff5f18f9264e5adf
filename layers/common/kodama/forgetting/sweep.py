"""A sweep removes everything that was written from some sources, while replies and jobs go on running beside it.

Derived text is only ever written under a guard: its scope's count of forgettings from before its inputs were read.
Each pass raises that count and then looks. So once a pass finds nothing, nothing is left, and whoever read the words
earlier can neither store them nor put them in a prompt. Every step is safe to repeat.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from kodama.app import App
from kodama.aws.errors import Overtaken
from kodama.aws.items import Item, readable
from kodama.aws.keys import Key, Shelf
from kodama.conversation.summaries import start_summaries
from kodama.conversation.talk import cut_history
from kodama.conversation.turns import Removal, Turn, turn_items_since
from kodama.forgetting.exports import discard_exports
from kodama.forgetting.notes import remove_notes
from kodama.forgetting.pruning import Pruning
from kodama.forgetting.unwanted import Unwanted
from kodama.ids import digest
from kodama.memory import readings
from kodama.memory.forgettings import count_forgetting
from kodama.pieces import store as pieces
from kodama.provenance import origins_since
from kodama.records import Record

# These grow with the years, and hold nothing derived but readings. Every other shelf is swept, even a new one.
_PASSED_OVER = {
    *(Shelf.MEMORY, Shelf.LOG, Shelf.FORGOTTEN, Shelf.ORIGIN),
    *(Shelf.HANDLED, Shelf.SENT, Shelf.STOPPED, Shelf.USAGE),
}
_MOST_PASSES = 6
# More than any prompt or summary reads of one conversation. Earlier turns are left to a job.
_LATEST_TURNS = 500
# The job's place is one item, so undoing a large import or unlinking is done here whole.
_MOST_IDS_HANDED_ON = 10_000
EARLIER_TURNS = pieces.Job("earlier turns")
# A message bears the platform's time, and what is written from it bears ours.
CLOCKS_DIFFER = timedelta(minutes=1)
# Longer than SQS keeps a dead letter.
_RETRIED_FOR = timedelta(days=15)


class _Begun(Record):
    """How far back a sweep must look. It is stored meanwhile, since a retry no longer finds what told it so."""

    since: datetime
    heard: datetime | None = None


class HandedOn(Record):
    owners: Sequence[str]
    ids: tuple[str, ...]
    why: Removal
    since: datetime
    heard: datetime | None
    done: int = 0
    """How many of the owners."""
    after: str = ""


class Sweep:
    def __init__(self, app: App, owners: Sequence[str], unwanted: Unwanted) -> None:
        self._app, self._owners, self._unwanted = app, owners, unwanted
        self._ids, self._key = unwanted.ids, _key(owners[0], unwanted.ids)
        self._origins: list[Key] = []
        self._cut: set[str] = set()
        self._summaries_lost = self._earlier_turns_remain = False
        self._note_progress()

    def finish(self, *, handed_on: bool = False) -> None:
        """Raises Overtaken if others keep writing what it has just removed."""
        app = self._app
        # By the time that a job finishes it, an undo may have brought a reminder back.
        sparing = [Shelf.REMINDER] if handed_on else []
        if all(self.make_a_pass(sparing=sparing) for _ in range(_MOST_PASSES)):
            raise Overtaken
        if self._earlier_turns_remain and not handed_on:
            self._hand_on()
        elif self._unwanted.why != "withheld":
            # Nothing cites them any more. After withholding, the words' own side may.
            app.table.delete_many(self._origins)
        app.table.delete(self._key)
        if self._summaries_lost:
            start_summaries(app)

    def make_a_pass(self, *, sparing: Iterable[Shelf] = ()) -> bool:
        """Whether it changed anything."""
        app, owners, since = self._app, self._owners, self._unwanted.since - CLOCKS_DIFFER
        app.each(partial(count_forgetting, app), owners)
        logs = app.each(lambda owner: origins_since(app, owner, since), owners)
        origins = [origin for log in logs for origin in log.values()]
        self._unwanted = self._unwanted.following(origins)
        # Receipts first: one that is finished meanwhile has left its text on the other shelves by then.
        changed = self._prune(self._read([Shelf.RECEIPT], since))
        stored = self._read(set(Shelf) - _PASSED_OVER - {Shelf.RECEIPT, *sparing}, since)
        self._learn_when_heard(item for (_, shelf), items in stored.items() if shelf is Shelf.TURN for item in items)
        self._unwanted = self._unwanted.following(origins)
        reached = [[key for key, origin in log.items() if origin.id in self._unwanted.ids] for log in logs]
        self._origins = [key for keys in reached for key in keys]
        changed |= self._cut_history({owners[0], *(owner for owner, keys in zip(owners, reached, strict=True) if keys)})
        changed |= self._prune(stored)
        for owner, log, keys in zip(owners, logs, reached, strict=True):
            read = {source for key in keys if log[key].leaves_readings for source in log[key].sources}
            changed = readings.clear(app, owner, read, self._unwanted.ids) or changed
            for life in stored[owner, Shelf.LIFE]:
                changed |= remove_notes(app, owner, life, self._unwanted)
        discard_exports(app, owners)
        return changed

    def _read(self, shelves: Iterable[Shelf], since: datetime) -> dict[tuple[str, Shelf], list[Item]]:
        most = _LATEST_TURNS if len(self._ids) <= _MOST_IDS_HANDED_ON else None

        def read(owner: str, shelf: Shelf) -> list[Item]:
            if shelf is not Shelf.TURN:
                return list(self._app.table.items(shelf.of(owner)))
            conversations = list(turn_items_since(self._app, owner, since, most=most))
            if any(len(turns) == most for turns in conversations):
                self._earlier_turns_remain = True
            return [turn for turns in conversations for turn in turns]

        places = [(owner, shelf) for shelf in sorted(shelves) for owner in self._owners]
        return dict(zip(places, self._app.each(lambda place: read(*place), places), strict=True))

    def _prune(self, stored: dict[tuple[str, Shelf], list[Item]]) -> bool:
        pruning = {owner: Pruning(self._app, self._unwanted, owner) for owner in self._owners}
        items = [(owner, shelf, item) for (owner, shelf), items in stored.items() for item in items]
        taken = self._app.each(lambda it: pruning[it[0]].prune(*it[1:]), items)
        shelves = {shelf for (_, shelf, _), was in zip(items, taken, strict=True) if was}
        self._summaries_lost |= Shelf.SUMMARY in shelves
        return bool(shelves)

    def _learn_when_heard(self, turns: Iterable[Item]) -> None:
        if (unwanted := self._unwanted.heard_at(first_heard(self._unwanted, turns))) != self._unwanted:
            self._unwanted = unwanted
            self._note_progress()

    def _cut_history(self, owners: set[str]) -> bool:
        """The platform still shows the words there."""
        uncut = sorted(owners - self._cut)
        self._app.each(partial(cut_history, self._app), uncut)
        self._cut |= owners
        return bool(uncut)

    def _hand_on(self) -> None:
        unwanted, ids = self._unwanted, tuple(sorted(self._ids))
        place = HandedOn(owners=self._owners, ids=ids, why=unwanted.why, since=unwanted.since, heard=unwanted.heard)
        pieces.start(self._app, EARLIER_TURNS, self._owners[0], place, digest(*ids))

    def _note_progress(self) -> None:
        def widest(begun: _Begun | None) -> _Begun:
            if begun:
                since = min(begun.since, self._unwanted.since)
                self._unwanted = replace(self._unwanted.heard_at(begun.heard), since=since)
            return _Begun(since=self._unwanted.since, heard=self._unwanted.heard)

        self._app.table.update(self._key, _Begun, widest, expires=self._app.now() + _RETRIED_FOR)


def first_heard(unwanted: Unwanted, turns: Iterable[Item]) -> datetime | None:
    """The time of the earliest of these turns that names something unwanted."""
    times = (turn.time for _, turn in readable(turns, Turn) if not unwanted.ids.isdisjoint(turn.cited.sources))
    return min(times, default=None)


def is_unfinished(app: App, scope: str, ids: Iterable[str]) -> bool:
    return app.table.get(_key(scope, ids), Record) is not None


def _key(scope: str, ids: Iterable[str]) -> Key:
    return Shelf.LIMIT.key(scope, "sweeping", digest(*sorted(ids)))
