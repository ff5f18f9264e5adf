"""Forgetting a memory, correcting one, and undoing either. Whatever was written from the old words goes."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import timedelta

from kodama.app import App
from kodama.aws.keys import Shelf
from kodama.conversation.turns import Removal
from kodama.forgetting import reminders
from kodama.forgetting.photos import discard_photos
from kodama.forgetting.reach import reach_of
from kodama.forgetting.sweep import Sweep, is_unfinished
from kodama.forgetting.unwanted import Unwanted, stored_since
from kodama.memory import store
from kodama.memory.model import FROM_A_PAGE, Memory
from kodama.people.directory import get_person, get_room
from kodama.people.model import Privacy
from kodama.records import NewerFormat, Record
from kodama.schedules.reminder import Reminder
from kodama.schedules.reminder_store import kept_in

# LINE lets a message be unsent for seven days at most.
_UNSENT_WITHIN = timedelta(days=8)


def forget(app: App, scope: str, ids: Collection[str], *, remember: bool = True) -> None:
    """With `remember`, the ids can't be stored again, by a late delivery or by another import."""
    if remember:
        app.table.put_many((Shelf.FORGOTTEN.key(scope, forgotten), Record()) for forgotten in set(ids))
    sweep = Sweep(app, reach_of(app, scope), _unwanted(app, scope, ids, "forgotten"))
    # The memory and its reminders outlast the first pass, so that a retry can still keep both for the undo.
    sweep.make_a_pass(sparing=[Shelf.REMINDER])
    store.remove(app, scope, ids)
    discard_photos(app, scope, ids)
    sweep.finish()


def rewrite(app: App, scope: str, memory_id: str, text: str, *, request: str | None = None) -> Memory | None:
    """Replace a memory's text. Its turn and its reminders stay, corrected. None if it is unchanged, or not stored.

    `request` is the old text of a message that left a turn and no memory.
    """
    memory = store.get(app, scope, memory_id)
    # A message that has expired lives on in what was written from it.
    old = memory.text if memory else request
    is_outdated = (
        old != text if old is not None else lets_words_expire(app, scope) or _has_a_reminder(app, scope, memory_id)
    )
    if not (is_outdated or is_unfinished(app, scope, [memory_id])):
        return None
    sweep = Sweep(app, reach_of(app, scope), _unwanted(app, scope, [memory_id], "edited"))
    if is_outdated:
        reminders.reword(app, scope, memory_id, old or "", text)
    corrected = {"text": text, "edited": app.now(), "described": False, "reading": None}
    memory = store.change(app, scope, memory_id, lambda old: old.but(**corrected))
    sweep.finish()
    return memory


def restore(app: App, memory: Memory, its_reminders: Sequence[Reminder] = ()) -> None:
    """Undo a forgetting or an edit. A reminder that was cancelled after an edit stays so."""
    if store.get(app, memory.scope, memory.id) is None:
        reminders.bring_back(app, its_reminders)
    app.table.delete(Shelf.FORGOTTEN.key(memory.scope, memory.id))
    if not store.add(app, [memory.but(reading=None)]):
        rewrite(app, memory.scope, memory.id, memory.text)
        still_its = {reminder.id for reminder in reminders.set_by(app, memory)}
        for reminder in (reminder for reminder in its_reminders if reminder.id in still_its):
            reminders.set_words(app, reminder, reminder.words)


def _has_a_reminder(app: App, scope: str, message: str) -> bool:
    return any(message in reminder.sources for reminder in kept_in(app, [scope]))


def _unwanted(app: App, scope: str, ids: Collection[str], why: Removal) -> Unwanted:
    if memories := store.get_many(app, scope, ids):
        unwanted = Unwanted(frozenset(ids), why, since=min(map(stored_since, memories)))
        said = (memory for memory in memories if not memory.import_id and memory.conversation != FROM_A_PAGE)
        return unwanted.heard_at(*(memory.time for memory in said))
    # A message that left no memory, has yet to arrive, or has expired. Only in the last case is its turn gone too.
    since = app.now() - _UNSENT_WITHIN
    return Unwanted(frozenset(ids), why, since, heard=since if lets_words_expire(app, scope) else None)


def lets_words_expire(app: App, scope: str) -> bool:
    with suppress(NewerFormat):
        owner = get_person(app, scope) or get_room(app, scope)
        return owner is None or owner.privacy is not Privacy.FULL
    return True
