"""What a ritual may draw on: the person's own words, found through the index and not by reading them all."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import compress

import numpy as np

from kodama.actions import Context
from kodama.aws.errors import BucketDown
from kodama.aws.keys import Shelf
from kodama.chat import screening
from kodama.guard.screen import Verdict
from kodama.memory import photos, recall
from kodama.memory.columns import among
from kodama.memory.evidence import is_evidence, is_principle
from kodama.memory.model import Memory
from kodama.memory.query import Query
from kodama.memory.view import Places, View

_MOST_READ = 500
_LONG_ENOUGH = 120


@dataclass(frozen=True)
class Entries:
    quotable: list[Memory]
    """Oldest first."""
    worrying: list[Memory]
    """They show signs of self-harm, and are never quoted back."""


class Journal:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self.indexes = recall.catch_up(ctx.app, ctx.scopes)
        self._view = view = View(self.indexes, Query("", ctx.app.now(), ctx.zone))
        # What is due to expire must not live on in a review.
        self._own = view.said_by(ctx.person.id) & ~view["described"] & np.isinf(view["expires"])

    def between(self, start: datetime, end: datetime) -> Entries:
        times = self._view["time"]
        places = np.flatnonzero(self._own & (times >= start.timestamp()) & (times < end.timestamp()))
        return self._read(places[np.argsort(times[places])][-_MOST_READ:])

    def photos(self, start: datetime, end: datetime) -> list[Memory]:
        """Those whose picture is kept, oldest first. While the bucket is down there are none."""
        view, app = self._view, self._ctx.app
        places = np.flatnonzero(
            view["described"] & (view["time"] >= start.timestamp()) & (view["time"] < end.timestamp())
        )
        sent = [it for it in self._memories(places[:_MOST_READ]) if screening.judge(self._ctx, it.text) is Verdict.OK]
        with suppress(BucketDown):
            return list(compress(sent, app.each(partial(photos.is_kept, app), sent)))
        return []

    def principles(self, *, before: datetime, besides: Collection[str], limit: int) -> list[Memory]:
        """A random few, counting whatever the person has pinned."""
        view = self._view
        wanted = self._own & (view["principle"] | view["pinned"]) & (view["time"] < before.timestamp())
        places = np.flatnonzero(wanted & ~among(view["key"], besides)).tolist()
        return self._read(np.array(self._ctx.app.host.random.sample(places, min(limit, len(places))), int)).quotable

    def _memories(self, places: Places) -> list[Memory]:
        keys = [Shelf.MEMORY.key(*self._view.address(place)) for place in places]
        return sorted(self._ctx.app.table.get_many(keys, Memory).values(), key=lambda it: (it.time, it.id))

    def _read(self, places: Places) -> Entries:
        judged = [(memory, screening.judge(self._ctx, memory.text)) for memory in self._memories(places)]
        return Entries(
            quotable=[memory for memory, verdict in judged if verdict is Verdict.OK and is_evidence(memory.text)],
            worrying=[memory for memory, verdict in judged if verdict is Verdict.CRISIS],
        )


def most_important(memories: Iterable[Memory], limit: int) -> list[Memory]:
    """Oldest first."""

    def weight(memory: Memory) -> tuple[bool, bool, float, int]:
        return memory.pinned, is_principle(memory.text), memory.weight, min(len(memory.text), _LONG_ENOUGH)

    return sorted(sorted(memories, key=weight, reverse=True)[:limit], key=lambda memory: memory.time)
