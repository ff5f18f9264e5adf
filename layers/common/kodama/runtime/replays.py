"""Nudging each conversation that has events waiting in S3 from an outage of the table."""

from kodama.app import App
from kodama.aws.keys import Folder
from kodama.conversation.receipts import read_waiting
from kodama.messages.incoming import Incoming, Kind
from kodama.pieces.sweeps import Entry, Sweep
from kodama.pieces.worker import Run
from kodama.runtime.routes import REPLAY


def _by_conversation(app: App, after: str, most: int) -> list[Entry[str]]:
    paths = app.bucket.paths(f"{Folder.WAITING}/", after=after, most=most)
    return [Entry(path, path.rpartition("/")[0], path) for path in paths]


def _nudge(run: Run, paths: list[str]) -> None:
    app, now = run.app, run.app.now()
    if waiting := next(filter(None, (read_waiting(app, path) for path in paths)), None):
        app.queue.send(Incoming(f"{REPLAY}-{now.timestamp()}", Kind.TASK, waiting.incoming.place, now, task=REPLAY))


sweep_waiting = Sweep(_by_conversation, _nudge, page=100)
