"""The local stack's whole state: one SQLite file, which any number of processes can share."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from filelock import FileLock

from kodama.texts import Problem

FORMAT = 1
FILE_NAME = "stack.sqlite"

# Text must leave the file when it is deleted. `secure_delete` zeroes freed pages, but not the stale copies that
# SQLite leaves when it moves rows between pages. Overflow pages never move, so a page's worth of padding stands
# before every column that can hold text, to push it on to them.
_CACHE = "cache_size = -16000"  # In kilobytes. With the default, a large commit writes its pages twice.
_PAGE_SIZE = 512
_PADDING = f"padding BLOB DEFAULT (zeroblob({_PAGE_SIZE}))"
_SCHEMA = (
    f"""CREATE TABLE items (
        pk TEXT NOT NULL, sk TEXT NOT NULL, expires REAL, {_PADDING}, item TEXT NOT NULL, UNIQUE (pk, sk))""",
    "CREATE INDEX expiring_items ON items (expires) WHERE expires IS NOT NULL",
    f"""CREATE TABLE objects (
        version INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL, modified REAL NOT NULL,
        etag TEXT, size INTEGER, {_PADDING}, headers TEXT, body BLOB)""",
    "CREATE INDEX object_versions ON objects (key, version)",
    f"""CREATE TABLE messages (
        id INTEGER PRIMARY KEY AUTOINCREMENT, queue TEXT NOT NULL, grouping TEXT NOT NULL, sent REAL NOT NULL,
        visible REAL NOT NULL, receives INTEGER NOT NULL DEFAULT 0, sender TEXT, holder TEXT,
        {_PADDING}, body TEXT NOT NULL)""",
    "CREATE TABLE sent (queue TEXT, deduplication TEXT, message INTEGER, at REAL, PRIMARY KEY (queue, deduplication))",
    "CREATE INDEX sent_by_age ON sent (at)",
    f"CREATE TABLE schedules (name TEXT UNIQUE NOT NULL, due REAL, {_PADDING}, schedule TEXT NOT NULL)",
    "CREATE INDEX due_schedules ON schedules (due)",
    "CREATE TABLE timers (name TEXT PRIMARY KEY, due REAL NOT NULL)",
    f"CREATE TABLE parameters (name TEXT UNIQUE NOT NULL, {_PADDING}, value TEXT NOT NULL)",
    f"PRAGMA user_version = {FORMAT}",
)
# Tables that the first release's files lack, and that it ignores.
_ADDITIONS = (
    f"""CREATE TABLE IF NOT EXISTS parts (
        upload TEXT NOT NULL, key TEXT NOT NULL, number INTEGER NOT NULL, modified REAL NOT NULL,
        etag TEXT NOT NULL, size INTEGER NOT NULL, {_PADDING}, body BLOB NOT NULL, UNIQUE (upload, number))""",
)


class Closed(BaseException):
    """The stack was closed under work that was still running. No handler should catch it and carry on."""


class Database:
    def __init__(self, folder: Path | None) -> None:
        self._lock = threading.RLock()
        self._closed = False
        # SQLite retries a blocked write only now and then, so a long import would starve a webhook.
        # A waiting writer holds this lock, which stops the current one from starting another write first.
        self._write_queue = FileLock(folder / "turn.lock", poll_interval=0.001) if folder else nullcontext()
        if folder:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (folder / FILE_NAME).touch(mode=0o600)
        path = folder / FILE_NAME if folder else ":memory:"
        try:
            self._connection = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
            self._prepare()
        except sqlite3.DatabaseError as error:
            raise Problem("local.unreadable", path=path, cause=error) from None

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[sqlite3.Connection]:
        """All or nothing, and on disk when it returns. One inside another joins the outer one."""
        with self._lock:
            if self._closed:
                raise Closed
            if self._connection.in_transaction:
                yield self._connection
                return
            try:
                with self._write_queue if write else nullcontext():
                    self._connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield self._connection
                self._connection.commit()
            finally:
                self._connection.rollback()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._connection.close()

    def _prepare(self) -> None:
        self._connection.row_factory = sqlite3.Row
        # A write-ahead log would keep deleted text until its next checkpoint.
        for pragma in (f"page_size = {_PAGE_SIZE}", "journal_mode = TRUNCATE", "secure_delete = ON", _CACHE):
            self._connection.execute(f"PRAGMA {pragma}")
        with self.transaction() as sql:
            found = sql.execute("PRAGMA user_version").fetchone()[0]
            if found > FORMAT:
                raise Problem("settings.newer_format", found=found, known=FORMAT)
            for statement in _ADDITIONS if found else (*_SCHEMA, *_ADDITIONS):
                sql.execute(statement)
