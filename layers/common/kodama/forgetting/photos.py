"""Removing kept photos, and the short undo. As with a memory, that copy is encrypted with a key only its person has."""

import hashlib
from collections.abc import Collection, Sequence
from datetime import timedelta

from nacl.secret import SecretBox

from kodama.app import App
from kodama.aws import photo_files
from kodama.aws.keys import Folder
from kodama.forgetting.exports import discard_exports
from kodama.ids import digest
from kodama.memory import photos
from kodama.memory.model import Memory
from kodama.memory.undo import MINUTES
from kodama.pieces.sweeps import Entry, Sweep
from kodama.pieces.worker import Run


def discard_photos(app: App, scope: str, memories: Collection[str]) -> None:
    paths = {photo_files.path_of(scope, memory) for memory in memories}
    if len(paths) > 1:  # Undoing an import forgets thousands, which must not cost a request each.
        paths &= {listed.path for listed in app.bucket.versions(Folder.PHOTOS.path(scope))}
    app.each(app.bucket.purge, sorted(paths))


def discard_all_photos(app: App, scopes: Sequence[str]) -> None:
    for scope in scopes:
        app.bucket.purge(Folder.PHOTOS.path(scope))
        app.bucket.purge(Folder.PICTURES.path(scope))
    discard_exports(app, scopes)


def seal_photo(app: App, memory: Memory, key: str) -> None:
    # A photo's description may have been corrected, and is then no longer marked as the model's.
    if (memory.described or memory.edited) and (jpeg := photos.read(app, memory.scope, memory.id)):
        path = photo_files.passing_path(memory.scope, app.now() + timedelta(minutes=MINUTES), _name(key))
        app.bucket.put(path, bytes(_box(key).encrypt(jpeg)))


def restore_photo(app: App, memory: Memory, key: str) -> None:
    """Call it once the memory is back."""
    for listed in app.bucket.listing(Folder.PICTURES.path(memory.scope)) if memory.described or memory.edited else ():
        if listed.path.endswith(_name(key)) and (sealed := app.bucket.get(listed.path)):
            photos.keep(app, memory.scope, memory.id, _box(key).decrypt(sealed.body))
            app.bucket.purge(listed.path)


def _name(key: str) -> str:
    return f"{digest('photo', key, length=32)}.sealed"


def _box(key: str) -> SecretBox:
    return SecretBox(hashlib.sha256(f"photo {key}".encode()).digest())


def _passing(app: App, after: str, most: int) -> list[Entry[str]]:
    paths = app.bucket.paths(f"{Folder.PICTURES}/", after=after, most=most)
    return [Entry(path, path.rpartition("/")[0], path) for path in paths]


def _purge_expired(run: Run, paths: list[str]) -> None:
    for path in paths:
        if not photo_files.is_live(path, run.app.now()):
            run.app.bucket.purge(path)


sweep_pictures = Sweep(_passing, _purge_expired, page=100)
"""Removes the links and the sealed copies whose time is up."""
