"""What is particular to a file from the pages: the browser sends it to the bucket, and only the background reads it."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import Field

from kodama.actions import Context
from kodama.actions.context import Caller
from kodama.actions.definition import READS, WRITES, action
from kodama.aws.bucket import Form
from kodama.aws.keys import Roster, Shelf
from kodama.features.imports.entries import LONGEST_LABEL
from kodama.features.imports.files import uploaded
from kodama.features.imports.limits import MAX_MEGABYTES, MOST_UPLOADED_MEGABYTES
from kodama.features.imports.storing import Import
from kodama.features.imports.uploads.actions import ON_A_PAGE, check_for_room, found
from kodama.features.imports.uploads.jobs import IMPORT, UNDO_IMPORT
from kodama.features.imports.uploads.upload import WAITS, Store, Upload
from kodama.forgetting.uploads import discard_upload
from kodama.ids import digest
from kodama.pieces import store as pieces
from kodama.texts import Problem

FORM_SECONDS = 600
"""To begin sending. S3 lets a slow upload finish after that."""
IMPORTS_AT_ONCE = 100
MOST_NAMES = 30
ENCODINGS = ("utf_8", "cp932", "euc_jp", "cp1252", "cp1250", "cp1251", "gb18030", "cp950", "cp949", "cp874")
_FINISHED_SHOWN = 5

Names = Annotated[tuple[Annotated[str, Field(max_length=LONGEST_LABEL)], ...], Field(max_length=MOST_NAMES)]


@dataclass(frozen=True)
class Standing:
    upload: Upload
    is_stalled: bool
    """The next step was never started, as when a tab is closed just as its file lands. `carry_on` starts it."""


@dataclass(frozen=True)
class Earlier:
    imports: list[Import]
    """The latest first."""
    being_undone: frozenset[str]
    more_after: str
    """Where the list goes on, if it does. Imports are stored in the order of their ids, and not by time."""


@action("imports.begin", WRITES, ON_A_PAGE, private=True)
def begin(ctx: Context, name: str, size: Annotated[int, Field(ge=0)]) -> tuple[Upload, Form]:
    """Await a file. Its record comes first, since the hourly job deletes any file that has none."""
    app, store, file = ctx.app, Store(ctx.app, ctx.scope), uploaded(name, b"")
    name, limit = file.name[-200:], MOST_UPLOADED_MEGABYTES if file.suffix == ".zip" else MAX_MEGABYTES
    if not size:
        raise Problem("page_imports.import_empty", file=name)
    if size > limit << 20:
        raise Problem("page_imports.import_too_large", file=name, limit=limit)
    for abandoned in (it for it in store.all() if it.is_awaited and it.name == name):
        store.remove(abandoned.id)
    new = Upload(id=digest(ctx.request, length=8), name=name, time=ctx.time, on_a_page=True, is_awaited=True)
    new = new.but(by_the_owner=ctx.caller is Caller.PAGE)
    check_for_room(store, new)
    app.table.create(store.key(new.id), new, expires=app.now() + WAITS)
    return new, store.form(new, size=size, seconds=FORM_SECONDS)


@action("imports.carry_on", WRITES, ON_A_PAGE, private=True)
def carry_on(ctx: Context, upload_id: str) -> Upload:
    """Have the background take the next step, once the file is there. It is safe to repeat."""
    store = Store(ctx.app, ctx.scope)
    if not (upload := store.get(upload_id)):
        discard_upload(ctx.app, ctx.scope, upload_id)  # It has landed after it was cancelled.
    if (upload := found(upload)).is_awaited:
        if not store.has_file(upload):
            raise Problem("page_imports.import_not_arrived", name=upload.name)
        upload = found(store.change(upload_id, lambda it: it.but(is_awaited=False)))
    if upload.is_being_worked_on:
        pieces.start(ctx.app, IMPORT, ctx.scope, name=upload.id)
    return upload


@action("imports.choose", WRITES, ON_A_PAGE, private=True)
def choose(
    ctx: Context,
    upload_id: str,
    round: int,
    *,
    speaker: Annotated[int, Field(ge=0)] | None = None,
    me: Names = (),
    others: Names | None = None,
    date_order: Literal["", "dmy", "mdy", "ymd"] = "",
    encoding: str = "",
    skip_undated: bool = False,
) -> Upload:
    """Answer the question of that round, or put an earlier answer right. `speaker` is a place in `Upload.speakers`."""
    if encoding and encoding not in ENCODINGS:
        raise Problem("chat.bad_argument", name="encoding")

    def chosen(upload: Upload) -> Upload:
        if upload.round != round or not (upload.is_waiting and upload.on_a_page):
            return upload
        picked = upload.speakers[speaker : speaker + 1] if speaker is not None else me
        if speaker is not None and not picked:
            raise Problem("chat.bad_argument", name="speaker")
        was = upload.options
        options = replace(
            was,
            # In another encoding, the names that were offered before are other names.
            me=picked or (() if encoding else was.me),
            speakers=was.speakers if others is None else others,
            date_order=date_order or was.date_order,
            encoding=encoding or was.encoding,
            skip_undated=skip_undated or was.skip_undated,
        )
        return upload.but(stage="reading", options=options, round=round + 1, samples=(), answered_in=ctx.request)

    upload = found(Store(ctx.app, ctx.scope).change(upload_id, chosen))
    if upload.answered_in != ctx.request:
        raise Problem("page_imports.import_moved_on")
    pieces.start(ctx.app, IMPORT, ctx.scope, name=upload.id)
    return upload


@action("imports.dismiss", WRITES, ON_A_PAGE, private=True)
def dismiss(ctx: Context, upload_id: str) -> None:
    """Stop showing how one ended. What it imported stays."""
    store = Store(ctx.app, ctx.scope)
    if found(store.get(upload_id)).is_over:
        store.remove(upload_id)


@action("imports.standing", READS, ON_A_PAGE, private=True)
def standing(ctx: Context) -> list[Standing]:
    """The latest first."""
    store = Store(ctx.app, ctx.scope)

    def is_stalled(upload: Upload) -> bool:
        if upload.is_awaited:
            return store.has_file(upload)
        is_idle = upload.is_being_worked_on and not pieces.is_under_way(ctx.app, IMPORT, ctx.scope, upload.id)
        return is_idle and store.get(upload.id) == upload  # The job may have ended since the uploads were read.

    uploads = [it for it in reversed(store.all()) if it.on_a_page]
    hidden = [it.id for it in uploads if it.is_over][_FINISHED_SHOWN:]
    return [Standing(it, is_stalled(it)) for it in uploads if it.id not in hidden]


@action("imports.recent", READS, ON_A_PAGE, private=True)
def recent(ctx: Context, after: Annotated[str, Field(max_length=64)] = "") -> Earlier:
    """Those of linked accounts too."""
    table, most = ctx.app.table, IMPORTS_AT_ONCE
    # These first, or an undo that ended between the two reads would seem never to have begun.
    prefixes = (Roster.PIECES.key(scope, UNDO_IMPORT.name, "").name for scope in ctx.scopes)
    undoings = [it for prefix in prefixes for it in table.query(Roster.PIECES.partition, pieces.Piece, prefix=prefix)]
    shelves = (Shelf.IMPORT.of(scope) for scope in ctx.scopes)
    stored = [it for shelf in shelves for it in table.query(shelf, Import, after=after, limit=most + 1)]
    shown = sorted(stored, key=lambda it: it.id)[:most]
    return Earlier(
        imports=sorted(shown, key=lambda it: it.time, reverse=True),
        being_undone=frozenset(it.name for it in undoings),
        more_after=shown[-1].id if len(stored) > most else "",
    )
