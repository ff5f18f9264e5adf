"""Getting a scope's index up to date: from the container, else from S3, else from the table."""

import math
from dataclasses import replace
from datetime import timedelta

from kodama.app import App
from kodama.aws.errors import BucketDown
from kodama.aws.keys import Folder
from kodama.log import log_failure, logger
from kodama.memory import changes, index_file, shelf
from kodama.memory.cache import Held, IndexCache
from kodama.memory.index import Index, index_of

# A few new memories do well enough on keywords, so their vectors are not worth a download at every reply.
_VECTORS_WORTH_A_DOWNLOAD = 25
_ANY_VECTOR_IS_AFTER = timedelta(minutes=10)
_CHANGES_WORTH_A_DOWNLOAD = 1000
_MOST_WITHOUT_S3 = 3000


def path_of(scope: str) -> str:
    return Folder.INDEXES.path(scope, "index")


def current(app: App, scope: str) -> Index:
    """One round trip when the container is warm and nobody else has written. Writes nothing."""
    cache = app.shared(IndexCache)
    held = cache.get(scope)
    if held:
        held = caught_up(app, scope, held, most=_CHANGES_WORTH_A_DOWNLOAD)
    if held is None or _worth_downloading(app, held):
        try:
            held = load(app, scope)
        except BucketDown as error:
            log_failure("index not loaded", error, scope=scope)
            held = held or _newest_only(app, scope)
    cache.put(scope, held)
    return held.index


def if_held(app: App, scope: str) -> Index | None:
    """Like `current`, but never downloads. None if the cached index is missing or far behind."""
    cache = app.shared(IndexCache)
    held = cache.get(scope)
    if not (held := held and caught_up(app, scope, held, most=_CHANGES_WORTH_A_DOWNLOAD)):
        return None
    cache.put(scope, held)
    return None if _is_far_behind(held) else held.index


def top_up(app: App, scope: str) -> None:
    """Fetch the few vectors that `if_held` went without, for the next reply."""
    if (held := app.shared(IndexCache).get(scope)) and _worth_downloading(app, held):
        current(app, scope)


def load(app: App, scope: str) -> Held:
    stored = app.bucket.get(path_of(scope))
    if stored is None:
        return Held(_rebuilt(app, scope), app.now())
    try:
        published = index_file.from_bytes(stored.body)
    except index_file.Damaged:
        logger.warning("index damaged", extra={"scope": scope})
        return Held(_rebuilt(app, scope), app.now(), stored.etag)
    held = caught_up(app, scope, Held(published, app.now(), stored.etag, unpublished=False))
    if held is None:
        return Held(_rebuilt(app, scope).with_vectors_of(published), app.now(), stored.etag)
    return replace(held, vectors_missed=0)


def caught_up(app: App, scope: str, held: Held, *, most: float = math.inf) -> Held | None:
    """None if the scope was erased or restored under this index, or more than `most` memories have changed."""
    entries = changes.since(app, scope, held.index.position, held.index.token)
    if entries is None or any(entry.reset for entry in entries):
        return None
    if len(ids := changes.ids_in(entries)) > most:
        return None
    index = held.index.updated(ids, shelf.get_many(app, scope, ids)).unexpired(app.now())
    return replace(
        held,
        index=index.at(entries[-1].position, entries[-1].token) if entries else index,
        unpublished=held.unpublished or bool(ids) or index is not held.index,
        vectors_missed=held.vectors_missed + sum(entry.embedded for entry in entries),
    )


def _worth_downloading(app: App, held: Held) -> bool:
    return _is_far_behind(held) or (held.vectors_missed > 0 and app.now() - held.loaded >= _ANY_VECTOR_IS_AFTER)


def _is_far_behind(held: Held) -> bool:
    has_none = not len(held.index.vectors.rows)
    return held.partial or held.vectors_missed >= (1 if has_none else _VECTORS_WORTH_A_DOWNLOAD)


def _rebuilt(app: App, scope: str) -> Index:
    # Read the log's head first, so that anything written during the table scan is replayed afterwards.
    head = changes.head(app, scope)
    return index_of(shelf.everything(app, scope)).at(head.position, head.token)


def _newest_only(app: App, scope: str) -> Held:
    """Reading years of memories from the table would outlast the reply, so take the latest that the log names."""
    entries = changes.newest(app, scope, _MOST_WITHOUT_S3)
    head = entries[0] if entries else changes.START
    memories = shelf.get_many(app, scope, changes.ids_in(entries)[:_MOST_WITHOUT_S3])
    return Held(index_of(memories).at(head.position, head.token), app.now(), partial=True)
