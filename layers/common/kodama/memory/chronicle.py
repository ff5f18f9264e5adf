"""The chronicle: for each month, the entries that mattered, each by the sentences that say what happened.

A model marks them as it reads in the background, and until it has, their words suggest them. A digest is made of the
person's own sentences, and is put together for each reader, so it can hold nothing that they may not see.
"""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime

import numpy as np

from kodama.app import App
from kodama.memory import evidence, passages, selection
from kodama.memory.columns import columns_of, standing
from kodama.memory.hits import IN_ONE_REQUEST, Hit, fetch
from kodama.memory.intents import only_asks
from kodama.memory.model import Memory
from kodama.memory.passages import Span
from kodama.memory.periods import Period
from kodama.memory.signals import written_in
from kodama.memory.view import View

_CONSIDERED = 2000
_LINE = 130
# Each further entry from one month counts for this much less, so that a busy month doesn't hide the rest of the year.
_CROWDING = 0.15
_IN_A_DIGEST = 5


def chronicle(app: App, view: View, period: Period | None, room: int) -> list[Hit]:
    """The weightiest first."""
    query = view.query
    told = view["evidence"] & ~view["described"]
    told &= view.said_by(query.person) if query.person in view.scopes else True
    places = np.flatnonzero(told & written_in(view, period, query.zone) if period else told)
    weights = standing({name: view[name] for name in ("importance", "pinned", "length")})
    taken: Counter[str] = Counter()
    scores = {}
    for place in places[np.argsort(-weights[places], kind="stable")[:_CONSIDERED]]:
        month = f"{datetime.fromtimestamp(view['time'][place], query.zone):%Y-%m}"
        scores[int(place)] = 1 + float(weights[place]) / (1 + _CROWDING * taken[month])
        taken[month] += 1
    memories = fetch(app, view, sorted(scores, key=lambda place: -scores[place])[:IN_ONE_REQUEST])
    hits = (
        Hit(it, scores[place], True, (_line(it),), (1,)) for place, it in memories.items() if not only_asks(it.text)
    )
    return selection.fitted(selection.folded(hits), room)


def digest_of(candidates: Iterable[Memory]) -> list[Hit]:
    """One month's digest for its own writer, oldest first."""
    own = (it for it in candidates if it.person and not it.described)
    told = [it for it in own if evidence.is_evidence(it.text) and not only_asks(it.text)]
    best = (told[number] for number in np.argsort(-standing(columns_of(told)), kind="stable"))
    hits = selection.folded(Hit(it, passages=(_line(it),)) for it in best)
    return sorted(hits[:_IN_A_DIGEST], key=lambda hit: hit.memory.time)


def _line(memory: Memory) -> Span:
    return passages.around(memory.text, memory.highlight, _LINE * (1 + memory.text.isascii()))
