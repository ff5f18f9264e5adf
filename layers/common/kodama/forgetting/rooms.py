"""Taking one person out of a room, and leaving the others' words as they are."""

from collections.abc import Sequence
from datetime import UTC, datetime

from kodama.app import App
from kodama.aws.keys import Folder, Shelf
from kodama.aws.scheduler import schedule_prefix
from kodama.conversation import receipts
from kodama.conversation.talk import Talk
from kodama.conversation.turns import Turn
from kodama.forgetting import sweep as forgetting
from kodama.ids import person_id
from kodama.inventory.owners import delete_rows, realms_in, rows_of
from kodama.inventory.rows import Row
from kodama.memory.forgettings import count_forgetting
from kodama.people.model import Privacy
from kodama.schedules import stopped
from kodama.schedules.reminder_store import KIND, is_reminder

# Summaries mix everyone's words, and what waits to be un-forgotten doesn't say whose it is.
_MIXED = (Shelf.SUMMARY, Shelf.UNDO)
# The next reply may repeat a turn without citing it. This many of the newest are looked for in replies.
_TURNS_COMPARED = 1000


def erase_from_room(app: App, person: str, scope: str) -> None:
    """Safe to repeat: what tells which things are theirs, their turns and memories, goes last."""
    realms = realms_in(app, [scope])
    for realm in realms:
        count_forgetting(app, realm)
    rows = [row for realm in realms for row in rows_of(app, realm)]
    theirs = [row for row in rows if row.is_about(person)]
    turns = [row for row in theirs if row.shelf is Shelf.TURN and row.is_readable]
    memories = [row.name for row in theirs if row.shelf is Shelf.MEMORY]

    _drop_unsent(app, person, scope, rows, {turn.data["event"] for turn in turns})
    _drop_reminders(app, scope, [row.name for row in theirs if row.shelf is Shelf.REMINDER], rows)
    texts = (turn.data["text"] for turn in turns[-_TURNS_COMPARED:])
    said = [text for text in texts if len(text) >= forgetting.DISTINCTIVE_LENGTH]
    # Words that have expired leave nothing to look for, though replies and impressions may still carry them.
    passing = [row for row in rows if row.shelf is Shelf.TURN and row.data.get("expires")]
    for row in passing:
        app.table.update(row.key, Turn, lambda turn: turn and turn.but(replies=()))
    is_light = any(row.shelf is Shelf.ROOM and row.data.get("privacy") != Privacy.FULL for row in rows)
    ever = datetime.min.replace(tzinfo=UTC) if passing or is_light else None
    forgetting.sweep(app, scope, forgetting.ForgetFilter(frozenset(), tuple(said), ever))
    if memories:
        forgetting.forget(app, scope, memories)
    for row in theirs:
        if row.shelf is Shelf.REMINDER and is_reminder(row.key):
            stopped.stop(app, row.key)
    delete_rows(app, theirs)
    # A summary that was begun while their turns were still there finds the count changed.
    count_forgetting(app, scope)
    delete_rows(app, rows_of(app, scope, _MIXED, ()))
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
