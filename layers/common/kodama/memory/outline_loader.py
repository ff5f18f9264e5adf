"""Opening a scope's outline with a bounded amount of reading: its header, and the end of the log.

Where there is no outline to read, one is made from the whole index, and the background job is asked to publish it.
"""

from zoneinfo import ZoneInfo

from kodama.app import App
from kodama.aws.errors import BucketDown
from kodama.memory import changes, index_file, index_loader, shelf
from kodama.memory.outline import Outline
from kodama.memory.outline_file import outline_of

MOST_CHANGES = 200
MOST_LOOKED_UP = 24
"""A changed memory that may have a row already costs a request to find that."""
_SMALL = 2000
"""In memories. Such an index is quick to load whole."""


class Replaced(Exception):
    """The file is gone or cut short, or was published again between two reads."""


class _File:
    """Ranges of one version of a scope's index."""

    def __init__(self, app: App, scope: str) -> None:
        self._app, self._path, self._etag = app, index_loader.path_of(scope), ""

    def read(self, start: int, length: int) -> bytes:
        stored = self._app.bucket.get(self._path, span=(start, length))
        if stored is None or self._etag not in ("", stored.etag) or (start and len(stored.body) < length):
            raise Replaced
        self._etag = stored.etag
        return stored.body


def open_outline(app: App, scope: str, zone: ZoneInfo) -> Outline:
    """Reading from it may raise Replaced."""
    try:
        published = _published(app, scope, zone)
    except (Replaced, BucketDown):
        published = None
    return published or from_the_index(app, scope, zone)


def from_the_index(app: App, scope: str, zone: ZoneInfo) -> Outline:
    index = index_loader.current(app, scope)
    if len(index) > MOST_CHANGES:
        index_loader.ask_to_publish(app, scope)
    layout, body = outline_of(index, [zone.key])
    outline = Outline(scope, zone, layout, lambda start, length: body[start : start + length])
    outline.is_whole = not index_loader.is_partial(app, scope)
    return outline


def _published(app: App, scope: str, zone: ZoneInfo) -> Outline | None:
    file = _File(app, scope)
    found = index_file.find_outline(file.read)
    if found is None or zone.key not in found.layout.zones:
        return None
    entries = changes.since(app, scope, found.position, found.token, most=MOST_CHANGES + 1)
    if entries is None or any(entry.reset for entry in entries):
        return None
    outline = Outline(scope, zone, found.layout, lambda start, length: file.read(found.start + start, length))
    is_small, ids = found.layout.sizes[0] <= _SMALL, changes.ids_in(entries)
    if max(len(entries), len(ids)) > MOST_CHANGES:
        if is_small:
            return None
        outline.is_whole = False
        ids = index_loader.newest_ids(changes.newest_naming(app, scope, MOST_CHANGES), MOST_CHANGES)
    # A forgetting publishes the index again, so an id that is no longer in the table has no row to take out.
    changed = shelf.get_many(app, scope, ids)
    new = [memory for memory in changed if memory.time.timestamp() > found.layout.latest]
    older = [memory for memory in changed if memory.time.timestamp() <= found.layout.latest]
    if len(older) > MOST_LOOKED_UP:
        if is_small:
            return None
        outline.is_whole, older = False, older[-MOST_LOOKED_UP:]
    outline.take_changes([*new, *older], app.each(outline.find, older))
    # Early enough that pinning one after another never reaches the limit.
    if not outline.is_whole or len(older) > MOST_LOOKED_UP // 3 or len(changed) > MOST_CHANGES // 2:
        index_loader.ask_to_publish(app, scope)
    return outline
