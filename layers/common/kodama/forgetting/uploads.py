"""Removing a file that was sent to be imported or to become a character, and the parts that were made from it."""

from kodama.app import App
from kodama.aws.keys import Folder, Shelf
from kodama.pieces.sweeps import Entry, Sweep
from kodama.pieces.worker import Run
from kodama.records import Record


def discard_upload(app: App, scope: str, upload: str) -> None:
    app.bucket.purge(Folder.UPLOADS.path(scope, upload, ""))


def _files(app: App, after: str, most: int) -> list[Entry[str]]:
    paths = app.bucket.paths(f"{Folder.UPLOADS}/", after=after, most=most)
    return [Entry(path, path.rpartition("/")[0], path) for path in paths]


def _purge_abandoned(run: Run, paths: list[str]) -> None:
    """An upload's record is written before its file, and expires when nobody is waiting for it."""
    _, scope, upload, _ = paths[0].split("/")
    if all(run.app.table.get(shelf.key(scope, upload), Record) is None for shelf in (Shelf.UPLOAD, Shelf.DRAFT)):
        discard_upload(run.app, scope, upload)


sweep_uploads = Sweep(_files, _purge_abandoned, page=500)
