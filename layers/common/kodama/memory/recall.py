"""Finding the memories that bear on a message."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC
from typing import TYPE_CHECKING

import numpy as np

from kodama.app import App
from kodama.aws.keys import Shelf
from kodama.llm.config import ModelConfig
from kodama.llm.errors import ModelError, NoModel
from kodama.log import log_failure
from kodama.memory import evidence, index_loader, index_publisher, keywords, ranking
from kodama.memory.model import Memory
from kodama.memory.postings import term_hash
from kodama.memory.query import Query
from kodama.memory.question import read_question
from kodama.memory.terms import terms
from kodama.memory.vectors import Vector
from kodama.memory.view import Indexes, View

if TYPE_CHECKING:
    from kodama.llm.meter import Meter


_EMBEDDING_SECONDS = 3.0
_SAME_SHARE = 0.75


@dataclass(frozen=True)
class Hit:
    memory: Memory
    score: float
    """Comparable only within one answer."""
    direct: bool
    """The memory itself matches well enough to be quoted as the answer, with no model."""


def catch_up(app: App, scopes: Iterable[str]) -> Indexes:
    """The scopes' current indexes. Raises TableDown.

    One that is still being built lacks older memories, as they all may while S3 is down.
    """
    names = list(dict.fromkeys(scopes))
    others = [app.start(index_loader.current, app, scope) for scope in names[1:]]
    indexes = [index_loader.current(app, scope) for scope in names[:1]] + [other.result() for other in others]
    return dict(zip(names, indexes, strict=True))


def catch_up_fully(app: App, scopes: Iterable[str]) -> Indexes:
    """Waits for an index to be built, so it is for the owner's commands and pages and never for a reply."""
    indexes = catch_up(app, scopes)
    unfinished = [scope for scope, index in indexes.items() if not index.is_whole]
    for scope in unfinished:
        index_publisher.publish_whole(app, scope)
    return catch_up(app, indexes) if unfinished else indexes


def recall(app: App, indexes: Indexes, query: Query) -> list[Memory]:
    """Best first, or oldest first for a thread that is being taken up again. Empty when nothing fits."""
    return [hit.memory for hit in recall_hits(app, indexes, query)]


def recall_hits(app: App, indexes: Indexes, query: Query) -> list[Hit]:
    view, question = View(indexes, query), read_question(query)
    phrases = frozenset() if question.thread or not question.subject else keywords.phrases_of(query.text)
    wider = replace(query, limit=query.limit + keywords.EXTRA_CANDIDATES) if phrases else query
    model = ModelConfig.of(app.settings).embedding_model if query.vector is not None else ""
    ranked = ranking.rank(view, wider, question, model)
    memories = _fetch(app, indexes, query, [view.address(one.place) for one in ranked])
    hits = [
        Hit(memory, one.score * keywords.phrase_bonus(memory.text, phrases), one.direct)
        for one, memory in zip(ranked, memories, strict=True)
        if memory
    ]
    return sorted(hits, key=lambda hit: -hit.score)[: query.limit] if phrases else hits


def latest(app: App, indexes: Indexes, query: Query) -> list[Memory]:
    """The newest memories that the query admits, whatever its text; only `query.person`'s, if that is set."""
    view = View(indexes, query)
    if not len(view):
        return []
    places = np.flatnonzero(view.said_by(query.person)) if query.person else np.arange(len(view))
    newest = places[np.argsort(view["time"][places], kind="stable")[::-1][: query.limit]]
    return [memory for memory in _fetch(app, indexes, query, [view.address(int(at)) for at in newest]) if memory]


def embed_query(meter: "Meter", text: str) -> Vector | None:
    """None if embeddings are off, slow or over budget: keywords then do the work alone."""
    if not text.strip():
        return None
    try:
        vector: Vector = meter.embed([text], timeout=_EMBEDDING_SECONDS)[0]
    except NoModel:
        return None
    except ModelError as error:
        log_failure("query not embedded", error)
        return None
    return vector


def repeats(indexes: Indexes, memory: Memory) -> list[str]:
    """The ids of the same person's earlier memories that say the same thing, in nearly the same words."""
    said = terms(memory.text)
    if not said or not memory.person or memory.described or not evidence.is_evidence(memory.text):
        return []
    view = View(indexes, Query("", memory.time, UTC, exclude={memory.id}))
    if not len(view):
        return []
    shared = np.zeros(len(view))
    for term, count in Counter(said).items():
        places, counts = view.find(term)
        shared[places] += np.minimum(counts, min(count, 255))
    same = (shared >= _SAME_SHARE * np.maximum(view["length"], len(said))) & view.said_by(memory.person)
    same &= view["evidence"] & ~view["described"] & (view["time"] <= memory.time.timestamp())
    same &= view["negative"] == evidence.is_negative(memory.text)
    return [view.address(int(place))[1] for place in np.flatnonzero(same)]


def category_counts(indexes: Indexes) -> dict[str, int]:
    """How many memories each category has, the largest first. Those with none are counted under ""."""
    counts: Counter[str] = Counter()
    for index in indexes.values():
        for name in sorted(index.categories):
            counts[name] += int((index.columns["category"] == term_hash(name)).sum())
    return dict(counts.most_common())


def _fetch(app: App, indexes: Indexes, query: Query, addresses: Sequence[tuple[str, str]]) -> list[Memory | None]:
    """Read the memories from the table. An index can lag, so the privacy rules are checked again."""
    keys = [Shelf.MEMORY.key(*address) for address in addresses]
    found = app.table.get_many(keys, Memory)
    return [memory if memory and query.admits(memory, indexes) else None for memory in map(found.get, keys)]
