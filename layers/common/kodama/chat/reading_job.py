"""Reading a person's memories in the background, newest first, for search keys, the chronicle and the portrait."""

from collections.abc import Sequence
from datetime import timedelta

from pydantic import BaseModel

from kodama.chat.fact_finding import READ_OF_AN_ENTRY, learn_from
from kodama.chat.summary_call import Summarising
from kodama.clipping import quoted
from kodama.llm.budget import BACKGROUND_SHARE, Allowance
from kodama.llm.errors import ModelError, NoModel, Refused, Unusable
from kodama.llm.meter import Meter
from kodama.log import log_failure
from kodama.memory import index_publisher, indexes_due, readings, recall, store
from kodama.memory.forgettings import guard
from kodama.memory.model import Memory, Reading
from kodama.people.directory import get_person
from kodama.people.model import Person
from kodama.pieces.worker import Run
from kodama.provenance import Provenance
from kodama.records import Record
from kodama.sources import joined
from kodama.when import dates

_ENTRIES_A_CALL, _CHARACTERS_A_CALL = 40, 6000
_CALLS_A_PIECE = 10
_KEYS, _KEY_CHARS = 12, 30
# Years of diary take days to read, and must leave each day's budget for talk and its summaries.
_SHARE_OF_THE_BUDGET = 0.4
_AFTER_THE_BUDGET = timedelta(hours=5)


class Entry(BaseModel):
    line: int
    keys: list[str] = []
    importance: int = 0
    highlight: str = ""
    lasting: bool = False


class Entries(BaseModel):
    entries: list[Entry] = []


def read_memories(run: Run) -> Record | None:
    """What is left to read is in the index, so there is no place to save."""
    app, scope = run.app, run.piece.owner
    person, calls = get_person(app, scope), 0
    try:
        while person and not person.blocked and calls < _CALLS_A_PIECE and run.has_time:
            if not _read_some(run, person):
                return None
            calls += 1
    except ModelError as error:
        if not isinstance(error, NoModel):
            log_failure("reading put off", error, scope=scope)
            indexes_due.mark(app, scope, not_before=app.now())
        return None
    finally:
        if calls:
            index_publisher.publish(app, scope)
    return Record() if calls else None


def _read_some(run: Run, person: Person) -> bool:
    """False if there is nothing more to do for now."""
    app, scope, unchanged = run.app, person.id, guard(run.app, person.id)
    ids = readings.unread(recall.catch_up(app, [scope])[scope], scope)[:_ENTRIES_A_CALL]
    if not (batch := _batch([memory for memory in store.get_many(app, scope, ids) if not memory.reading])):
        return False
    allowance = Allowance.load(app, scope)
    if (
        max(allowance.used / (allowance.limit or 1), allowance.stack_used / (allowance.stack_limit or 1))
        > _SHARE_OF_THE_BUDGET
    ):
        indexes_due.mark(app, scope, not_before=app.now() + _AFTER_THE_BUDGET)
        return False
    with Meter(app, scope, "reading", allowance=allowance, share=BACKGROUND_SHARE) as meter:
        job = Summarising(app, meter, person.home, person, unchanged)
        provenance = Provenance(scope, joined(memory.cited for memory in batch), unchanged, leaves_readings=True)
        entries = _ask(job, batch, provenance)
        # Facts first: a memory that has its reading is never looked at again.
        learn_from(job, [memory for memory in batch if memory.id in entries and entries[memory.id].lasting])
    blank = Reading(up_to=batch[-1].time, **dict(provenance.cited))
    readings.keep(app, scope, {it.id: _reading(it, entries.get(it.id), blank) for it in batch}, unchanged)
    return True


def _batch(newest_first: Sequence[Memory]) -> list[Memory]:
    """Oldest first. The journal is read apart from the rest, which companions may search without permission."""
    batch, room = list[Memory](), _CHARACTERS_A_CALL
    for memory in (memory for memory in newest_first if memory.journal == newest_first[0].journal):
        room -= min(len(memory.text), READ_OF_AN_ENTRY)
        if room < 0:
            break
        batch.insert(0, memory)
    return batch


def _ask(job: Summarising, batch: Sequence[Memory], provenance: Provenance) -> dict[str, Entry]:
    """By memory id. Empty if the model refuses: it would again, and nothing older would ever be read."""
    person, numbered = job.person, dict(enumerate(batch, 1))
    lines = [
        f"[{number}] {dates.stamp(it.time, person.zone, person.language)} {quoted(it.text, READ_OF_AN_ENTRY)}"
        for number, it in numbered.items()
    ]
    try:
        answer = job.ask(job.template("reading"), lines, Entries, provenance, max_tokens=3000, strong=False)
    except (Refused, Unusable):
        return {}
    return {numbered[entry.line].id: entry for entry in answer.entries if entry.line in numbered}


def _reading(memory: Memory, entry: Entry | None, blank: Reading) -> Reading:
    """An entry that the model passed over keeps a little of the weight that its words gave it."""
    if entry is None:
        return blank.but(importance=min(memory.importance, 1))
    keys = dict.fromkeys(key for key in map(str.strip, entry.keys) if 0 < len(key) <= _KEY_CHARS)
    at = memory.text.find(entry.highlight.strip()) if entry.highlight.strip() else -1
    importance = min(max(entry.importance, 0), 3)
    return blank.but(keys=tuple(keys)[:_KEYS], importance=importance, highlight=at if at >= 0 else None)
