"""Taking one person out of a room, and leaving the others' words as they are."""

from collections.abc import Sequence

from kodama.app import App
from kodama.aws.keys import Folder, Shelf
from kodama.aws.scheduler import schedule_prefix
from kodama.conversation import receipts
from kodama.conversation.page_facts import page_voice
from kodama.conversation.talk import Talk
from kodama.forgetting.memories import lets_words_expire
from kodama.forgetting.reach import reach_of
from kodama.forgetting.sweep import Sweep
from kodama.forgetting.unwanted import Unwanted
from kodama.forgetting.withholding import voices_in
from kodama.ids import person_id
from kodama.inventory.owners import delete_rows, realms_in, rows_of
from kodama.inventory.rows import Row
from kodama.memory import store
from kodama.memory.forgettings import count_forgetting
from kodama.provenance import EVER
from kodama.records import Record
from kodama.schedules import stopped
from kodama.schedules.reminder_store import KIND, is_reminder


def erase_from_room(app: App, person: str, scope: str) -> None:
    """Safe to repeat: their voice tells what came from them, even once their turns and memories are gone."""
    realms = realms_in(app, [scope])
    for realm in realms:
        count_forgetting(app, realm)
    rows = [row for realm in realms for row in rows_of(app, realm)]
    theirs = [row for row in rows if row.is_about(person)]
    turns = [row.data for row in theirs if row.shelf is Shelf.TURN and row.is_readable]
    memories = [row.name for row in theirs if row.shelf is Shelf.MEMORY]

    _drop_unsent(app, person, scope, rows, {turn["event"] for turn in turns})
    _drop_reminders(app, scope, [row.name for row in theirs if row.shelf is Shelf.REMINDER], rows)
    voices = (*voices_in(app, scope, person), page_voice(realms[-1], person))
    said = (*voices, *memories, *(memory for turn in turns for memory in turn["memories"]))
    # Where words expire, nothing tells when they first spoke.
    expiring = lets_words_expire(app, scope) or any(row.shelf is Shelf.TURN and row.expires for row in rows)
    unwanted = Unwanted(frozenset(said), "forgotten", heard=EVER if expiring else None)
    sweep = Sweep(app, reach_of(app, scope), unwanted)
    app.table.put_many((Shelf.FORGOTTEN.key(scope, memory), Record()) for memory in memories)
    sweep.make_a_pass()
    store.remove(app, scope, memories)
    for row in theirs:
        if row.shelf is Shelf.REMINDER and is_reminder(row.key):
            stopped.stop(app, row.key)
    # What waits to be un-forgotten doesn't say whose it is.
    delete_rows(app, [*theirs, *(row for row in rows if row.shelf is Shelf.UNDO)])
    sweep.finish()
    app.bucket.purge(Folder.EXPORTS.path(person))


def has_spoken_in(app: App, person: str, scope: str) -> bool:
    return any(row.is_about(person) for row in rows_of(app, scope, (Shelf.MEMORY, Shelf.TURN, Shelf.REMINDER), ()))


def _drop_reminders(app: App, scope: str, reminders: Sequence[str], rows: Sequence[Row]) -> None:
    for reminder in reminders:
        app.scheduler.delete_all(schedule_prefix(scope, KIND) + reminder)
    delete_rows(app, [row for row in rows if row.roster and row.name in reminders])


def _drop_unsent(app: App, person: str, scope: str, rows: Sequence[Row], events: set[str]) -> None:
    def without_them(talk: Talk | None) -> Talk | None:
        return talk and talk.but(
            held=tuple(held for held in talk.held if held.event not in events),
            expecting={who: asked for who, asked in talk.expecting.items() if who != person},
            paused={who: until for who, until in talk.paused.items() if who != person},
            gentle={who: until for who, until in talk.gentle.items() if who != person},
        )

    for row in rows:
        if row.shelf is Shelf.TALK and row.is_readable:
            app.table.update(row.key, Talk, without_them)
    delete_rows(app, [row for row in rows if row.shelf is Shelf.RECEIPT and person in row.json_data])
    for version in app.bucket.versions(Folder.WAITING.path(scope)):
        # One of a newer format doesn't say whose it is, so it goes too.
        waiting = receipts.read_waiting(app, version.path, version.version)
        if waiting is None or person_id(waiting.incoming.account) == person:
            app.bucket.purge(version.path)
