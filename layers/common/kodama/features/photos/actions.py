"""Switching the keeping of photos on and off, finding those that are kept, and deleting them."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta

import numpy as np

from kodama.actions import DESTROYS, READS, WRITES, Context, action, invoke
from kodama.actions.memories import look_up, query_of
from kodama.forgetting.photos import discard_all_photos
from kodama.memory import photos, recall
from kodama.memory.columns import among
from kodama.memory.hits import fetch
from kodama.memory.model import Memory
from kodama.memory.periods import Period
from kodama.memory.view import Mask, View
from kodama.people.directory import prefer
from kodama.people.model import Person

# Words that are said this close to a photo are taken for its caption.
_A_CAPTION_WITHIN = timedelta(seconds=60)
_MOST_MATCHES = 200


@action("photos.switch", WRITES, private=True)
def switch(ctx: Context, on: bool) -> Person:
    """Those that are kept already stay."""
    return prefer(ctx.app, ctx.person, keeps_photos=on, knows_of_kept_photos=True)


@action("photos.count", READS, private=True)
def count(ctx: Context) -> int:
    return len(photos.kept_in(ctx.app, ctx.scopes))


@action("photos.delete_all", DESTROYS, private=True)
def delete_all(ctx: Context) -> None:
    """Their descriptions stay. The time is noted first, so that restoring an older export doesn't bring them back."""
    prefer(ctx.app, ctx.person, photos_deleted=ctx.time)
    discard_all_photos(ctx.app, ctx.scopes)


@action("photos.find", READS, private=True)
def find(ctx: Context, words: str, periods: Sequence[Period], limit: int) -> tuple[list[Memory], int]:
    """The newest kept photos whose description or caption has the words, and how many there are in all.

    Whoever shows some of them must cite those.
    """
    view = View(recall.catch_up(ctx.app, ctx.scopes), query_of(ctx, "", limit))
    if not (len(view) and (kept := photos.kept_in(ctx.app, ctx.scopes))):
        return [], 0
    wanted, times = among(view["key"], kept), view["time"]
    if periods:
        spans = [[datetime.combine(day, time(), ctx.zone).timestamp() for day in period] for period in periods]
        wanted &= np.any([(start <= times) & (times < end) for start, end in spans], axis=0)
    if words:
        found = invoke(look_up, ctx, words)
        # Something only like it is shown if nothing is the very thing.
        for hits in (found.exact[:_MOST_MATCHES], [hit for hit in found.related if hit.direct]):
            if (matching := wanted & _named_by(view, [hit.memory for hit in hits], kept)).any():
                break
        wanted = matching
    places = np.flatnonzero(wanted)
    newest = places[np.argsort(times[places], kind="stable")][-limit:]
    return sorted(fetch(ctx.app, view, newest).values(), key=lambda memory: memory.time), len(places)


def _named_by(view: View, memories: Sequence[Memory], kept: set[str]) -> Mask:
    named = among(view["key"], [memory.id for memory in memories])
    for caption in (memory for memory in memories if memory.id not in kept and not memory.described):
        named |= np.abs(view["time"] - caption.time.timestamp()) <= _A_CAPTION_WITHIN.total_seconds()
    return named
