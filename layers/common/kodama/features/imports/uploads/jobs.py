"""The background's part: reading a large upload, storing one a part at a time, and taking an import out again."""

from contextlib import suppress

from kodama.app import App
from kodama.features.imports.storing import Import, Storing, key_of, take_out_some
from kodama.features.imports.uploads.looking import look, settle
from kodama.features.imports.uploads.upload import MAY_TAKE, Store, Upload
from kodama.forgetting.uploads import discard_upload
from kodama.memory import readings, store
from kodama.memory.index_loader import BUILD
from kodama.messages.incoming import Incoming, Kind
from kodama.people.directory import get_person
from kodama.people.model import Person, is_served
from kodama.pieces import store as pieces
from kodama.pieces.worker import MOST_TRIES, Run
from kodama.records import Record
from kodama.texts import Problem

IMPORT = pieces.Job("import")
UNDO_IMPORT = pieces.Job("undo import")
# A file that kills its worker would do so every time, and each try may take minutes.
_MOST_TRIES_AT_READING = 3


class Undoing(Record):
    request: str
    on_a_page: bool = False
    after: str = ""
    is_done: bool = False


def advance(run: Run) -> Record | None:
    """A `Step`. The upload itself holds how far it has come, so the place is empty."""
    app, scope = run.app, run.piece.owner
    uploads = Store(app, scope)
    upload, person = uploads.get(run.piece.name), get_person(app, scope)
    if not (upload and person and (upload.by_the_owner or is_served(person.home, person, None, app.settings.allowed))):
        app.table.delete(uploads.key(run.piece.name))
        discard_upload(app, scope, run.piece.name)
        return None
    if upload.stage == "reading":
        _read(run, person, upload)
    elif upload.stage == "storing" and run.piece.tries == MOST_TRIES:
        _fail(app, person, upload)
    elif upload.stage == "storing":
        with suppress(Problem):  # They have been erased, and the next piece finds nothing.
            _store_a_part(run, person, upload)
    elif not upload.is_waiting:
        discard_upload(app, scope, upload.id)
    now = uploads.get(upload.id)
    if now is None or now.stage in ("reading", "storing"):
        return Record()
    if not now.on_a_page:
        state = {"upload": now.id, "round": str(now.round), "stage": now.stage}
        _tell(app, person, "-".join(state.values()), **state)
    return None


def undo(run: Run) -> Undoing | None:
    """A `Step`."""
    app, scope, place = run.app, run.piece.owner, run.place(Undoing)
    if not place.is_done:
        _, after = take_out_some(app, scope, run.piece.name, place.after)
        return place.but(after=after, is_done=not after)
    if not place.on_a_page and (person := get_person(app, scope)):
        _tell(app, person, f"undone-{place.request}", undone=run.piece.name)
    return None


def _read(run: Run, person: Person, upload: Upload) -> None:
    if run.piece.tries <= _MOST_TRIES_AT_READING:
        with Store(run.app, person.id).downloaded(upload) as file:
            if file:
                look(run.app, person, upload, file)
                return
    _fail(run.app, person, upload)


def _store_a_part(run: Run, person: Person, upload: Upload) -> None:
    app, uploads, summary = run.app, Store(run.app, person.id), upload.summary
    if summary is None:
        raise TypeError("only an upload that has been read is confirmed")
    record = app.table.get(key_of(person.id, summary.id), Import) or Import(
        id=summary.id, name=summary.name, time=upload.time
    )
    storing = Storing(app, person, record.but(me=summary.me))
    # Looked at again, since `storing` notices only an erasure that begins from now on.
    if uploads.get(upload.id) != upload:
        return
    if upload.parts_done == upload.parts:
        storing.finish(has_memories=bool(upload.added or upload.is_repeat))
        pieces.start(app, BUILD, person.id)
        pieces.start(app, readings.READ, person.id)
        settle(app, person, upload, upload.but(stage="done"))
        return
    if (part := uploads.part(upload, upload.parts_done)) is None:
        _fail(app, person, upload)
        return
    if not upload.parts_done:
        storing.begin()
    added = storing.add(part.conversation, part.entries)
    if run.piece.tries > 1 and not upload.is_repeat:  # Some were stored by a try that died before it counted them.
        added = sum(it.import_id == summary.id for it in store.get_many(app, person.id, (e.id for e in part.entries)))
    after = upload.but(parts_done=upload.parts_done + 1, added=upload.added + added)
    uploads.change(upload.id, lambda it: after if it == upload else it, lasts=MAY_TAKE)


def _fail(app: App, person: Person, upload: Upload) -> None:
    settle(app, person, upload, upload.but(stage="failed"))


def _tell(app: App, person: Person, event: str, **arguments: str) -> None:
    """Under the same id however often it is sent, so that it shows once."""
    app.queue.send(Incoming(f"import-{event}", Kind.TASK, person.home, app.now(), task="import", arguments=arguments))
