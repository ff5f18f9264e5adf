"""A data folder with one person and very many memories, and a process's peak memory."""

import json
import resource
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from kodama.aws.keys import Shelf
from kodama.ids import digest
from kodama.inventory.rows import Row
from kodama.memory.model import Memory
from kodama.messages.incoming import Place
from kodama.people.directory import enrol
from kodama_cli.local.database import FILE_NAME
from kodama_cli.local.stack import LocalStack

from .writing import Writer

ME = Place("terminal", "local:me", private=True)
_FIRST = datetime(2000, 1, 1, tzinfo=UTC)


def fill(folder, count):
    """Two sentences each, in Japanese and English by turns. They go straight into the file, so there is no index."""
    with LocalStack(folder, {}) as stack:
        enrol(stack.app, ME.id)
    writers = Writer("ja"), Writer("en")

    def rows():
        for name, number in sorted((digest(number), number) for number in range(count)):
            time, text = _FIRST + number * timedelta(minutes=20), writers[number % 2].message()
            memory = Memory(id=name, scope=ME.scope, person=ME.scope, speaker="Aki", time=time, text=text)
            row = Row(shelf=Shelf.MEMORY, owner=ME.scope, name=name, data=memory.model_dump(mode="json"))
            yield *row.key, json.dumps(row.to_item(), ensure_ascii=False)

    with closing(sqlite3.connect(folder / FILE_NAME)) as sql, sql:
        sql.executemany("INSERT INTO items (pk, sk, item) VALUES (?, ?, ?)", rows())


def peak_megabytes():
    # On Linux, ru_maxrss starts from the size of the parent process.
    if (status := Path("/proc/self/status")).exists():
        return 1024 * int(status.read_text().split("VmHWM:")[1].split()[0]) / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
