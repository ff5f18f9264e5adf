"""Getting a scope's index up to date, from the container or S3, with a bounded amount of reading from the table.

What takes more than that is left out of the index, and `index_upkeep` is asked to add it in the background.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import accumulate

from kodama.app import App
from kodama.aws.errors import BucketDown, TableDown
from kodama.aws.items import key_of, readable
from kodama.aws.keys import Folder, Shelf
from kodama.log import log_failure, logger
from kodama.memory import changes, index_file, shelf
from kodama.memory.cache import Held, IndexCache
from kodama.memory.changes import Entry
from kodama.memory.index import Index, index_of
from kodama.memory.model import Memory
from kodama.pieces import store as pieces

BUILD = pieces.Job("index")
READ_BY_A_REPLY = 1000
READ_BY_A_PIECE = 5000
LARGE_BYTES = 12 << 20
"""Changing an index takes several times its size in memory, so importing and undoing don't load one beyond this."""

# A few new memories do well enough on keywords, so their vectors are not worth a download at every reply.
_VECTORS_WORTH_A_DOWNLOAD = 25
_ANY_VECTOR_IS_AFTER = timedelta(minutes=10)
_MOST_WITHOUT_S3 = 3000


def path_of(scope: str) -> str:
    return Folder.INDEXES.path(scope, "index")


def stored_bytes(app: App, scope: str) -> int:
    """The size of the index in S3, without downloading it."""
    return sum(listed.size for listed in app.bucket.listing(path_of(scope)) if listed.path == path_of(scope))


def current(app: App, scope: str) -> Index:
    """One round trip when the container is warm and nobody else has written. It may not be whole."""
    cache = app.shared(IndexCache)
    held = _warm(app, scope)
    if held is None or _worth_downloading(app, held):
        try:
            held = caught_up(app, scope, downloaded(app, scope))
            ask_to_finish(app, scope, held.index)
        except BucketDown as error:
            log_failure("index not loaded", error, scope=scope)
            held = held or _newest_only(app, scope)
    cache.put(scope, replace(held, searched=app.now()))
    return held.index


def if_held(app: App, scope: str) -> Index | None:
    """Like `current`, but never downloads. None if the cached index is missing or far behind."""
    if (held := _warm(app, scope)) is None:
        return None
    app.shared(IndexCache).put(scope, held)
    return None if _is_far_behind(held) else held.index


def searched_unfinished(app: App, scopes: Iterable[str], *, since: datetime) -> bool:
    """Whether this container has lately searched one of these scopes while its index was still being built."""
    found = filter(None, map(app.shared(IndexCache).get, scopes))
    return any(not held.index.is_whole and held.searched and held.searched >= since for held in found)


def is_partial(app: App, scope: str) -> bool:
    """Whether the index that this container last handed out lacks some memories."""
    held = app.shared(IndexCache).get(scope)
    return held is not None and (held.partial or not held.index.is_whole)


def ask_to_finish(app: App, scope: str, index: Index) -> None:
    if index.read_on_after is not None:
        ask_to_publish(app, scope)


def ask_to_publish(app: App, scope: str) -> None:
    with suppress(TableDown):  # The next reader asks again.
        if not pieces.is_under_way(app, BUILD, scope):
            pieces.start(app, BUILD, scope)


def top_up(app: App, scope: str) -> None:
    """Fetch the few vectors that `if_held` went without, for the next reply."""
    if (held := app.shared(IndexCache).get(scope)) and _worth_downloading(app, held):
        current(app, scope)


def downloaded(app: App, scope: str) -> Held:
    """The index as it is in S3. In place of a missing or damaged one, an empty one that is yet to be built."""
    stored = app.bucket.get(path_of(scope))
    if stored:
        try:
            return Held.as_in_s3(index_file.from_bytes(stored.body), stored.etag, app.now())
        except index_file.Damaged:
            logger.warning("index damaged", extra={"scope": scope})
    return Held(_unbuilt(app, scope), app.now(), stored.etag if stored else None)


def caught_up(app: App, scope: str, held: Held) -> Held:
    """For a reply: up to date with the log at once, if need be by leaving memories out."""
    entries = changes.since(app, scope, held.index.position, held.index.token)
    held = _started_afresh(app, scope, held) if entries is None else _after(app, scope, held, entries, READ_BY_A_REPLY)
    return _with_first_page(app, scope, held)


def one_piece_further(app: App, scope: str, held: Held) -> tuple[Held, bool]:
    """For a background job: the next changes in the log, or else the next page of the table. Says if more is left."""
    entries = changes.since(app, scope, held.index.position, held.index.token)
    if entries is None:
        held, entries = _started_afresh(app, scope, held), []
    fitting = sum(total <= READ_BY_A_PIECE for total in accumulate(len(entry.ids) for entry in entries))
    held = _after(app, scope, held, entries[:fitting], READ_BY_A_PIECE)
    if fitting < len(entries):
        return held, True
    held = _with_page(app, scope, held, READ_BY_A_PIECE)
    return held, held.index.read_on_after is not None


def _with_first_page(app: App, scope: str, held: Held) -> Held:
    """A small scope's index is built on the spot. A large one's gains the newest memories, to be going on with."""
    held = _with_page(app, scope, held, READ_BY_A_REPLY) if held.index.unread_after == "" else held
    if held.index.is_whole:
        return held
    ids = newest_ids(changes.newest_naming(app, scope, READ_BY_A_REPLY), READ_BY_A_REPLY)
    return replace(held, index=held.index.updated(ids, shelf.get_many(app, scope, ids)))


def _warm(app: App, scope: str) -> Held | None:
    """The cached index brought up to date, unless so much has changed that a download is quicker."""
    held = app.shared(IndexCache).get(scope)
    entries = changes.since(app, scope, held.index.position, held.index.token) if held else None
    if held is None or entries is None or len(changes.ids_in(entries)) > READ_BY_A_REPLY:
        return None
    missed = held.vectors_missed + sum(entry.embedded for entry in entries)
    return replace(_after(app, scope, held, entries, READ_BY_A_REPLY), vectors_missed=missed)


def _after(app: App, scope: str, held: Held, entries: list[Entry], most: int) -> Held:
    """Changed memories beyond the newest `most` leave the index, since any of them may have been forgotten."""
    ids, read = changes.ids_in(entries), newest_ids(entries[::-1], most)
    index = held.index.updated(ids, shelf.get_many(app, scope, read)).unexpired(app.now())
    skipped = len(read) < len(ids)
    if skipped or any(entry.reset for entry in entries):
        index = replace(index, unread_after="")
    return replace(
        held,
        index=index.at(entries[-1].position, entries[-1].token) if entries else index,
        unpublished=held.unpublished or bool(ids) or index is not held.index,
        partial=held.partial or skipped,
    )


def _with_page(app: App, scope: str, held: Held, size: int) -> Held:
    if held.index.read_on_after is None:
        return held
    items = list(app.table.items(Shelf.MEMORY.of(scope), after=held.index.read_on_after, limit=size))
    memories = sorted((memory for _, memory in readable(items, Memory)), key=lambda memory: memory.time)
    last = key_of(items[-1]).name if len(items) == size else None
    return replace(held, index=held.index.with_page(memories, last), unpublished=True)


def _started_afresh(app: App, scope: str, held: Held) -> Held:
    """For an index that the log no longer leads on from. What it holds may have been forgotten since."""
    fresh = _with_page(app, scope, Held(_unbuilt(app, scope), app.now(), held.etag), READ_BY_A_REPLY)
    return replace(fresh, index=fresh.index.with_vectors_of(held.index))


def _unbuilt(app: App, scope: str) -> Index:
    # The log's head is read before any memory, so that whatever is written during the build is replayed.
    head = changes.head(app, scope)
    return Index(head.position, head.token, unread_after="")


def newest_ids(newest_first: Iterable[Entry], most: int) -> list[str]:
    """Oldest first."""
    ids = dict.fromkeys(memory_id for entry in newest_first for memory_id in reversed(entry.ids))
    return list(ids)[:most][::-1]


def _worth_downloading(app: App, held: Held) -> bool:
    return _is_far_behind(held) or (held.vectors_missed > 0 and app.now() - held.loaded >= _ANY_VECTOR_IS_AFTER)


def _is_far_behind(held: Held) -> bool:
    has_none = not len(held.index.vectors.rows)
    is_lacking = held.partial or not held.index.is_whole
    return is_lacking or held.vectors_missed >= (1 if has_none else _VECTORS_WORTH_A_DOWNLOAD)


def _newest_only(app: App, scope: str) -> Held:
    """Reading years of memories from the table would outlast the reply, so take the latest that the log names."""
    entries = list(changes.newest_naming(app, scope, _MOST_WITHOUT_S3))
    head = entries[0] if entries else changes.START
    memories = shelf.get_many(app, scope, newest_ids(entries, _MOST_WITHOUT_S3))
    return Held(index_of(memories).at(head.position, head.token), app.now(), partial=True)
