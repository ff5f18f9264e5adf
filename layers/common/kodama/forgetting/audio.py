"""Removing the audio of spoken replies: when a reply is forgotten, and otherwise within a day."""

from kodama.app import App
from kodama.aws import audio_files
from kodama.aws.keys import Folder
from kodama.pieces.sweeps import Entry, Sweep
from kodama.pieces.worker import Run


def discard_audio(app: App, scope: str, name: str) -> None:
    app.bucket.purge(Folder.AUDIO.path(scope, name))


def _files(app: App, after: str, most: int) -> list[Entry[str]]:
    paths = app.bucket.paths(f"{Folder.AUDIO}/", after=after, most=most)
    return [Entry(path, path.rpartition("/")[0], path) for path in paths]


def _purge_expired(run: Run, paths: list[str]) -> None:
    for path in paths:
        if not audio_files.is_live(path, run.app.now()):
            run.app.bucket.purge(path)


# The bucket's lifecycle rule would take up to three days, and light privacy promises one.
sweep_audio = Sweep(_files, _purge_expired, page=100)
