"""Putting a scope's index in S3.

A publisher learns the object's ETag before it catches up, and writes only over that ETag. So once a removal has been
published, nobody who saw the removed text can publish, and purging the old versions leaves no trace of it.
Removing a memory that S3 never held writes nothing, so a publisher also reads the log after its write, and if need be
writes again.
"""

from collections.abc import Callable, Collection
from dataclasses import replace

from kodama.app import App
from kodama.aws.errors import BucketDown, Conflict
from kodama.aws.keys import Shelf
from kodama.memory import changes, index_file, index_loader
from kodama.memory.cache import Held, IndexCache
from kodama.memory.columns import among
from kodama.memory.index import Index
from kodama.people.model import Person

_ATTEMPTS = 8
# Writing a large index takes longer than reading a page of the table, so its pieces read several.
_ROWS_FOR_ONE_MORE_PAGE, _MOST_PAGES = 25_000, 10


def publish(app: App, scope: str, improve: Callable[[Index], Index] = lambda index: index) -> Index:
    """Bring the index in S3 up to date with the log, and purge its old versions. Quick enough for a reply."""
    for _ in range(_ATTEMPTS):
        held = index_loader.caught_up(app, scope, _newest(app, scope))
        index = improve(held.index)
        if _written(app, scope, replace(held, index=index, unpublished=held.unpublished or index is not held.index)):
            index_loader.ask_to_finish(app, scope, index)
            return index
    raise BucketDown("too much contention")


def withdraw(app: App, scope: str, ids: Collection[str]) -> None:
    """Leave nothing in S3 of what these memories said. Their change must be in the log already."""
    held = _newest(app, scope)
    never_published = held.published_keys is not None and not among(held.published_keys, ids).any()
    if never_published and held.index.is_whole:
        app.bucket.purge(index_loader.path_of(scope), keep_current=True)
    else:
        publish(app, scope)


def discard(app: App, scope: str) -> None:
    """Remove the index, vectors and all, without loading it. Whoever next needs it has it built again."""
    app.bucket.purge(index_loader.path_of(scope))


def publish_piece(app: App, scope: str) -> tuple[Index, bool]:
    """Like `publish`, but it skips nothing, and so may stop short. Says whether more is left."""
    for _ in range(_ATTEMPTS):
        held, more = _newest(app, scope), True
        for _ in range(min(1 + len(held.index) // _ROWS_FOR_ONE_MORE_PAGE, _MOST_PAGES)):
            if more:
                held, more = index_loader.one_piece_further(app, scope, held)
        if _written(app, scope, held):
            return held.index, more
    raise BucketDown("too much contention")


def publish_whole(app: App, scope: str) -> None:
    """Every piece in turn, for the owner's own computer, where nothing times out."""
    while publish_piece(app, scope)[1]:
        pass


def _written(app: App, scope: str, held: Held) -> bool:
    """False if it must be made again, from what another writer has left. Skips a needless write."""
    path, index = index_loader.path_of(scope), held.index
    if not index.position and not len(index):
        app.bucket.purge(path)
        return True
    zones = _zones_of(app, scope) if index.is_whole else ()
    if held.unpublished or zones != index.zones:
        index = replace(index, zones=zones)
        try:
            etag = app.bucket.swap(path, index_file.to_bytes(index), etag=held.etag)
        except Conflict:
            return False
        held = Held.as_in_s3(index, etag, app.now())
        later = changes.since(app, scope, index.position, index.token)
        if later is None or among(index.columns["key"], changes.withdrawn_in(later)).any():
            return False  # What was just written holds something that was erased or forgotten meanwhile.
    app.shared(IndexCache).put(scope, held)
    app.bucket.purge(path, keep_current=True)
    return True


def _zones_of(app: App, scope: str) -> tuple[str, ...]:
    """The time zones of those who can open this scope as their journal. A room has none."""
    key = Shelf.PERSON.key(scope)
    person = app.table.get_many([key], Person).get(key)
    if person is None:
        return ()
    linked = app.table.get_many(map(Shelf.PERSON.key, person.linked), Person).values()
    return tuple(sorted({it.timezone for it in (person, *linked)}))


def _newest(app: App, scope: str) -> Held:
    """The cached index if it is based on the current object in S3, and otherwise a fresh download."""
    held = app.shared(IndexCache).get(scope)
    if held and not held.partial:
        path = index_loader.path_of(scope)
        if held.etag == next((listed.etag for listed in app.bucket.listing(path) if listed.path == path), None):
            return replace(held, vectors_missed=0)
    return index_loader.downloaded(app, scope)
