"""The journal's kept photos. Each is a JPEG in the bucket, named after the memory that describes it."""

from collections.abc import Iterable
from functools import partial
from itertools import compress

from kodama.app import App
from kodama.aws.errors import BucketDown
from kodama.aws.keys import Folder
from kodama.aws.photo_files import memory_of, path_of
from kodama.log import log_failure
from kodama.memory.forgettings import forgotten_among
from kodama.memory.model import Memory

LINK_SECONDS = 300


def may_be_kept(memory: Memory) -> bool:
    """A picture must not outlast its memory, so one that light privacy will let go has none."""
    return memory.described and memory.journal and not memory.expires


def keep(app: App, scope: str, memory_id: str, jpeg: bytes) -> None:
    """A forgetting marks the memory first and purges afterwards, so looking after the write closes the race."""
    try:
        app.bucket.put(path_of(scope, memory_id), jpeg, content_type="image/jpeg")
    finally:
        purge_if_forgotten(app, scope, memory_id)


def purge_if_forgotten(app: App, scope: str, memory_id: str) -> bool:
    if forgotten := bool(forgotten_among(app, scope, [memory_id])):
        app.bucket.purge(path_of(scope, memory_id))
    return forgotten


def read(app: App, scope: str, memory_id: str) -> bytes | None:
    stored = app.bucket.get(path_of(scope, memory_id))
    return stored.body if stored else None


def is_kept(app: App, memory: Memory) -> bool:
    return bool(app.bucket.paths(path_of(memory.scope, memory.id), after="", most=1))


def links(app: App, memories: Iterable[Memory]) -> dict[str, str]:
    """Short-lived addresses of their pictures, by memory id. A corrected description keeps its picture."""
    likely = [memory for memory in memories if memory.journal and (memory.described or memory.edited)]
    try:
        kept = compress(likely, app.each(partial(is_kept, app), likely))
    except BucketDown as error:
        log_failure("photos not listed", error)
        return {}
    return {it.id: app.bucket.link(path_of(it.scope, it.id), seconds=LINK_SECONDS, cached=False) for it in kept}


def kept_in(app: App, scopes: Iterable[str]) -> set[str]:
    """The ids of the memories that have a picture."""
    return {memory_of(listed.path) for scope in scopes for listed in app.bucket.listing(Folder.PHOTOS.path(scope))}
