"""The job that packs a person's export into a zip file, and then has the reply function send them the link."""

from dataclasses import replace
from datetime import timedelta

from kodama.app import App
from kodama.aws.errors import Conflict
from kodama.aws.keys import Folder
from kodama.features.archive import plan
from kodama.features.archive.draft import Draft, State, Workspace
from kodama.features.archive.export import Export, as_bytes
from kodama.features.archive.zip_stream import TooLarge
from kodama.forgetting.tombstones import tombstone_of
from kodama.memory.forgettings import forgettings
from kodama.messages.incoming import Incoming
from kodama.people.directory import get_person
from kodama.pieces.store import Job
from kodama.pieces.worker import Run
from kodama.records import Record
from kodama.texts import Language

EXPORT = Job("export")
ROWS_A_PIECE = 20_000
_CHARACTERS_A_PIECE = 12_000_000
_MOST_TRIES = 6
_MOST_RESTARTS = 20
# Well past the life of a link.
_EARLIER_ZIPS_KEPT = timedelta(hours=1)


class Order(Record):
    task: str
    """The event that will deliver the link, as JSON. Its id names the export's folder."""
    language: Language
    restarts: int = 0


def pack(run: Run) -> Order | None:
    app, order = run.app, run.place(Order)
    task = Incoming.from_json(order.task)
    workspace = Workspace(app.bucket, run.piece.owner, task.id)
    if run.piece.tries > _MOST_TRIES or order.restarts > _MOST_RESTARTS:
        _give_up(app, workspace, task)
        return None
    try:
        return None if _advance(run, workspace, task, order.language) else order
    except Conflict:
        # Something was forgotten meanwhile, and may be in what has been written.
        workspace.clear()
        return order.but(restarts=order.restarts + 1)
    except TooLarge:
        _give_up(app, workspace, task)
        return None


def _advance(run: Run, workspace: Workspace, task: Incoming, language: Language) -> bool:
    """Whether nothing is left to do."""
    app, draft = run.app, Draft.load(workspace)
    if not workspace.has_zip():
        if (draft := draft or _begin(app, workspace, task, language)) is None:
            return True
        if not draft.state.is_written:
            _write_some(run, draft)
        if not draft.state.is_written:
            return False
        draft.finish()
    # A zip file with no draft beside it has been announced already.
    if draft:
        unreadable = str(len(draft.state.progress.unreadable))
        app.queue.send(replace(task, arguments={"unreadable": unreadable}), again=draft.state.upload)
        workspace.clear_all_but_the_zip()
        _purge_earlier_zips(app, workspace)
    return True


def _begin(app: App, workspace: Workspace, task: Incoming, language: Language) -> Draft | None:
    """None if the person has been erased since they asked."""
    etag = Draft.reserve(workspace)
    person, erased = get_person(app, workspace.person), tombstone_of(app, workspace.person)
    if person is None or (erased and (erased.stage == "begun" or erased.time > task.time)):
        workspace.clear()
        return None
    planned = plan.of_person(app, person, language)
    counts = _forgettings(app, planned)
    upload = app.bucket.begin_upload(workspace.zip_path, content_type="application/zip")
    return Draft(workspace, etag, State(plan=planned, forgettings=counts, upload=upload))


def _write_some(run: Run, draft: Draft) -> None:
    app, state = run.app, draft.state
    draft.upload_tail()
    files: dict[str, list[bytes]] = {}
    characters = 0
    for rows, text in enumerate(Export(app, state.plan, state.progress, draft.workspace).texts(), 1):
        if text:
            files.setdefault(text[0], []).append(as_bytes(text[1]))
            characters += len(text[1])
        if rows >= ROWS_A_PIECE or characters >= _CHARACTERS_A_PIECE or not run.has_time:
            break
    else:
        state.is_written = True
    for path, texts in files.items():
        draft.tail += state.zip.write(path, b"".join(texts))
    if state.is_written:
        draft.tail += state.zip.close()
    if _forgettings(app, state.plan) != state.forgettings:
        raise Conflict
    draft.save()


def _forgettings(app: App, planned: plan.Plan) -> dict[str, int]:
    return {owner.id: forgettings(app, owner.id) for owner in planned.owners}


def _give_up(app: App, workspace: Workspace, task: Incoming) -> None:
    app.queue.send(replace(task, arguments={"failed": "yes"}), again="failed")
    workspace.clear()


def _purge_earlier_zips(app: App, workspace: Workspace) -> None:
    for listed in app.bucket.listing(Folder.EXPORTS.path(workspace.person)):
        if app.now() - listed.modified > _EARLIER_ZIPS_KEPT:
            app.bucket.purge(listed.path)
