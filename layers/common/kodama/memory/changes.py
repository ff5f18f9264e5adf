"""A scope's numbered log. An entry says which memories to read again, never what they hold."""

from collections.abc import Iterator, Sequence

from kodama.app import App
from kodama.aws.errors import TableDown
from kodama.aws.items import readable
from kodama.aws.keys import Shelf
from kodama.aws.transaction import Transaction
from kodama.ids import digest
from kodama.records import Record

# Every warm reply reads the newest entry again, so it should stay within a few read units.
IDS_PER_ENTRY = 500
_ATTEMPTS = 32


class Entry(Record):
    position: int = 0
    token: str = ""
    """Tells this entry from one at the same position of a log that was erased or restored."""
    ids: tuple[str, ...] = ()
    embedded: int = 0
    """How many new vectors the index in S3 has just gained."""
    reset: bool = False
    """Memories were written without being logged, so every index must be built again."""
    withdraws: bool = False
    """Words were removed or replaced, and S3 must not keep them."""


START = Entry()


def newest(app: App, scope: str, count: int) -> list[Entry]:
    return app.table.query(Shelf.LOG.of(scope), Entry, newest_first=True, limit=count)


def newest_naming(app: App, scope: str, memories: int) -> Iterator[Entry]:
    """Newest first, and only until they have named this many memories. An import's entries name hundreds each."""
    named: set[str] = set()
    for _, entry in readable(app.table.items(Shelf.LOG.of(scope), newest_first=True, limit=memories), Entry):
        yield entry
        named.update(entry.ids)
        if len(named) >= memories:
            return


def head(app: App, scope: str) -> Entry:
    return next(iter(newest(app, scope, 1)), START)


def since(app: App, scope: str, position: int, token: str, *, most: int | None = None) -> list[Entry] | None:
    """The entries after a known one, or None if the log no longer holds that one."""
    after, limit = _name(position - 1) if position else "", most and most + bool(position)
    entries = app.table.query(Shelf.LOG.of(scope), Entry, after=after, limit=limit)
    if not position:
        return entries
    if not entries or (entries[0].position, entries[0].token) != (position, token):
        return None
    return entries[1:]


def append(app: App, scope: str, entry: Entry, *, after: Entry) -> Entry:
    """Take the position that follows `after`, or the next free one if another writer got there first."""
    for _ in range(_ATTEMPTS):
        placed = _following(app, after, entry)
        if app.table.create(Shelf.LOG.key(scope, _name(placed.position)), placed):
            return placed
        after = head(app, scope)
    raise TableDown("too much contention")


def append_within(app: App, transaction: Transaction, scope: str, entry: Entry, *, after: Entry) -> Entry:
    """The transaction is refused unless `after` is still the head of this very log."""
    if after.position:
        transaction.require_text(Shelf.LOG.key(scope, _name(after.position)), after.token)
    placed = _following(app, after, entry)
    transaction.create(Shelf.LOG.key(scope, _name(placed.position)), placed)
    return placed


def ids_in(entries: Sequence[Entry]) -> list[str]:
    return list(dict.fromkeys(memory_id for entry in entries for memory_id in entry.ids))


def withdrawn_in(entries: Sequence[Entry]) -> list[str]:
    return ids_in([entry for entry in entries if entry.withdraws])


def _following(app: App, previous: Entry, entry: Entry) -> Entry:
    token = digest(previous.token, entry.ids, app.now(), app.host.random.random(), length=10)
    return entry.but(position=previous.position + 1, token=token)


def _name(position: int) -> str:
    return f"{position:012d}"
