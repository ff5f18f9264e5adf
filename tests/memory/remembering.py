"""Short ways to store and recall memories."""

from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from kodama.aws.keys import Roster
from kodama.memory import index_file, index_loader, recall
from kodama.memory.model import Memory
from kodama.memory.query import Query

ME = "pme"
TOKYO = ZoneInfo("Asia/Tokyo")
NOW = datetime(2026, 6, 10, 3, 5, tzinfo=UTC)


def said(text, days_ago=1.0, **fields):
    """Its id is its text, unless one is given."""
    usual = {"id": text, "scope": ME, "person": ME, "time": NOW - timedelta(days_ago)}
    return Memory(text=text, **usual | fields)


def diary(*texts):
    return [said(text, len(texts) - day) for day, text in enumerate(texts)]


def talk(*texts, days_ago=1.0, **fields):
    return [said(text, days_ago - turn / 1440, **fields) for turn, text in enumerate(texts)]


def hits(app, text, scopes=(ME,), **options):
    query = Query(text, app.now(), TOKYO, **{"person": ME} | options)
    return recall.recall_hits(app, recall.catch_up(app, scopes), query)


def recalled(app, text, **options):
    return [hit.memory.text for hit in hits(app, text, **options)]


def published(app):
    """Every version of the index in S3."""
    versions = app.bucket.versions(index_loader.path_of(ME))
    return [index_file.from_bytes(app.bucket.get(one.path, version=one.version).body) for one in versions]


@contextmanager
def calls(stack):
    seen = []
    with watching(stack, lambda call: nullcontext(seen.append(call.operation))):
        yield seen


@contextmanager
def watching(stack, watcher):
    stack.watchers.append(watcher)
    try:
        yield
    finally:
        stack.watchers.remove(watcher)


def before(stack, operation, action, *, naming=""):
    """Do something once, just before the first matching AWS call."""
    pending = [action]

    def watcher(call):
        if pending and call.operation == operation and naming in str(call.params):
            pending.pop()()
        return nullcontext()

    return watching(stack, watcher)


def run_hourly_job(stack):
    stack.invoke("summarize", {"job": "hourly"})


def marks(app):
    return list(app.table.items(Roster.INDEXES_DUE.partition))
