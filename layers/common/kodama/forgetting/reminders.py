"""What becomes of a reminder when the message that asked for it is corrected, or brought back by an undo."""

from collections.abc import Iterable
from contextlib import suppress

from kodama.app import App
from kodama.aws.scheduler import SchedulerDown
from kodama.memory.model import Memory
from kodama.schedules import reminder_store as store
from kodama.schedules.reminder import Reminder


def set_by(app: App, memory: Memory) -> list[Reminder]:
    return [reminder for reminder in store.kept_in(app, [memory.scope]) if memory.id in reminder.sources]


def reword(app: App, memory: Memory, new: str) -> None:
    """Call this while `memory` still has its old text. A reminder keeps its time."""
    for reminder in set_by(app, memory):
        if reminder.sources[-1] != memory.id:
            continue  # That message gave only the time.
        with suppress(SchedulerDown):  # The hourly sweep repairs schedules.
            store.change(app, reminder, lambda stored: stored.but(words=corrected(stored.words, memory.text, new)))


def corrected(words: str, old: str, new: str) -> str:
    """The part of the new message that stands where the words stood in the old, or all of it if that isn't clear."""
    if not words:
        return words
    before, found, after = old.rpartition(words)
    if found and new.startswith(before) and (rest := new.removeprefix(before)).endswith(after):
        return rest.removesuffix(after).strip() or new
    return words if words in new else new


def bring_back(app: App, reminders: Iterable[Reminder]) -> None:
    for reminder in reminders:
        others = store.kept_in(app, [reminder.place.scope])
        taken = any(other.next and other.number == reminder.number for other in others)
        with suppress(SchedulerDown):
            store.add(app, reminder.but(number=store.free_number(others)) if taken else reminder)
