"""What becomes of a reminder when the message that asked for it is corrected, or brought back by an undo."""

from collections.abc import Iterable
from contextlib import suppress

from kodama.app import App
from kodama.aws.scheduler import SchedulerDown
from kodama.clipping import clipped
from kodama.memory.model import Memory
from kodama.schedules import reminder_store as store
from kodama.schedules.reminder import LONGEST_WORDS, Reminder


def set_by(app: App, memory: Memory) -> list[Reminder]:
    return [reminder for reminder in store.kept_in(app, [memory.scope]) if memory.id in reminder.sources]


def reword(app: App, scope: str, memory_id: str, old: str, new: str) -> None:
    """`old` is empty if the message has expired. A reminder keeps its time."""
    for reminder in store.kept_in(app, [scope]):
        if reminder.words and reminder.sources[-1:] == (memory_id,):  # An earlier message gave only the time.
            set_words(app, reminder, clipped(_corrected(reminder.words, old, new), LONGEST_WORDS))


def set_words(app: App, reminder: Reminder, words: str) -> None:
    with suppress(SchedulerDown):  # The hourly sweep repairs schedules.
        store.change(app, reminder, lambda stored: stored.but(words=words))


def _corrected(words: str, old: str, new: str) -> str:
    """What stands where the words stood. If the rest changed too, the new message is read afresh."""
    before, found, after = old.rpartition(words)
    if found and new.startswith(before) and (rest := new.removeprefix(before)).endswith(after):
        return rest.removesuffix(after).strip() or new
    if words in new:
        return words
    from kodama.when.grammar.request import commanded_request

    return commanded_request(new).words or new


def bring_back(app: App, reminders: Iterable[Reminder]) -> None:
    for reminder in reminders:
        others = store.kept_in(app, [reminder.place.scope])
        taken = any(other.next and other.number == reminder.number for other in others)
        with suppress(SchedulerDown):
            store.add(app, reminder.but(number=store.free_number(others)) if taken else reminder)
