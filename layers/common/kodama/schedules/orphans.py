"""Deleting schedules whose reminder or ritual is gone. The other sweeps look only at scopes that still have some."""

from kodama.aws.keys import Key, Shelf
from kodama.aws.scheduler import parts_of, subject_of
from kodama.pieces.worker import Run
from kodama.records import Record
from kodama.schedules import reminder_store, ritual_store

_SHELVES = {reminder_store.KIND: Shelf.REMINDER, ritual_store.KIND: Shelf.RITUAL}


class _Page(Record):
    token: str = ""


def delete_orphans(run: Run) -> _Page | None:
    app = run.app
    # Listed before the table is read: a record is stored before its schedule, so a new one never looks orphaned.
    names, token = app.scheduler.page(run.place(_Page).token)
    records = {name: key for name in names if (key := _record_of(name))}
    stored = app.table.get_many(records.values(), Record)
    for name, key in records.items():
        if key not in stored:
            app.scheduler.delete(name)
    return _Page(token=token) if token else None


def _record_of(schedule: str) -> Key | None:
    owner, kind = parts_of(schedule)
    return _SHELVES[kind].key(owner, subject_of(schedule)) if kind in _SHELVES else None
