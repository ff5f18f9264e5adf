"""Finding the memories that bear on a message."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import UTC
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from kodama.app import App
from kodama.llm.config import ModelConfig
from kodama.llm.errors import ModelError, NoModel
from kodama.log import log_failure
from kodama.memory import evidence, index_loader, index_publisher, passages, ranking
from kodama.memory.columns import among
from kodama.memory.hits import Hit, fetch
from kodama.memory.model import Memory
from kodama.memory.passage_scores import PassageReader
from kodama.memory.postings import term_hash
from kodama.memory.query import Query
from kodama.memory.question import Question, read_question
from kodama.memory.ranking import Ranked
from kodama.memory.terms import terms
from kodama.memory.vectors import Vector
from kodama.memory.view import Indexes, View

if TYPE_CHECKING:
    from kodama.llm.meter import Meter


_EMBEDDING_SECONDS = 3.0
_SAME_SHARE = 0.75
_READ_OF_LONG_ENTRIES = 50_000
# Shares of the best score, for memories that are found by something other than their words.
_FIRST, _TOLD_LATER, _CARRIED = 1.01, 0.5, 0.4


class Found(NamedTuple):
    hits: list[Hit]
    matching: int
    """How many memories match directly, among the hits or not."""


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
    return search(app, View(indexes, query), read_question(query), query.limit).hits


def search(app: App, view: View, question: Question, limit: int) -> Found:
    """The index ranks whole memories. Those that it puts first are read, and ranked again by their passages."""
    query = view.query
    model = ModelConfig.of(app.settings).embedding_model if query.vector is not None else ""
    reader = PassageReader(view, question, model)
    best, matching = ranking.rank(view, replace(query, limit=limit + reader.extra_candidates), question, model)
    ranked = {one.place: one for one in best}
    late = ranking.written_just_after(view, question).tolist()
    carried = np.flatnonzero(among(view["key"], query.carried)).tolist() if query.carried and len(view) else []
    memories = fetch(app, view, [*ranked, *late, *carried])
    hits = {place: reader.hit(ranked[place], memories[place]) for place in _worth_reading(ranked, memories)}
    if question.thread:
        return Found(list(hits.values())[:limit], matching)

    def lift(place: int, share: float, *, direct: bool) -> None:
        hit = hits.get(place) or reader.hit(Ranked(place, 0, False), memories[place])
        hits[place] = replace(hit, score=max(hit.score, share * top), direct=hit.direct or direct)

    top = max((hit.score for hit in hits.values()), default=1)
    for place in late:
        if place in memories and reader.tells_of_the_period(memories[place].text, memories[place]):
            lift(place, _TOLD_LATER if question.subject else _FIRST, direct=not question.subject)
    for place in (place for place in carried if place in memories):
        lift(place, _FIRST if question.points_back else _CARRIED, direct=question.points_back and not question.alone)
    first = sorted(hits.values(), key=lambda hit: -hit.score)[:limit]
    return Found(first, max(matching, sum(hit.direct for hit in first)))


def _worth_reading(best_first: Iterable[int], memories: Mapping[int, Memory]) -> Iterator[int]:
    """Only a few long entries can have a place in a prompt, and reading one by passage takes time."""
    read = 0
    for place in filter(memories.__contains__, best_first):
        if (length := len(memories[place].text)) <= passages.LONGEST:
            yield place
        elif read < _READ_OF_LONG_ENTRIES:
            read += length
            yield place


def latest(app: App, indexes: Indexes, query: Query) -> list[Memory]:
    """The newest memories that the query admits, whatever its text; only `query.person`'s, if that is set."""
    view = View(indexes, query)
    if not len(view):
        return []
    places = np.flatnonzero(view.said_by(query.person)) if query.person else np.arange(len(view))
    newest = places[np.argsort(view["time"][places], kind="stable")[::-1][: query.limit]]
    return list(fetch(app, view, newest).values())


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
