"""What a person can do about a file that they have sent, and about their earlier imports."""

from dataclasses import replace
from typing import TypeVar

from pydantic import InstanceOf
from pydantic.json_schema import SkipJsonSchema

from kodama.actions import Caller, Context
from kodama.actions.definition import DESTROYS, READS, WRITES, action
from kodama.aws.keys import Shelf
from kodama.features.imports import zips
from kodama.features.imports.dates import ORDERS
from kodama.features.imports.files import uploaded
from kodama.features.imports.storing import Import, key_of
from kodama.features.imports.uploads.jobs import IMPORT, UNDO_IMPORT, Undoing
from kodama.features.imports.uploads.looking import look
from kodama.features.imports.uploads.upload import MAY_TAKE, WAITS, Store, Upload
from kodama.ids import digest
from kodama.pieces import store as pieces
from kodama.records import Derived
from kodama.texts import Problem

T = TypeVar("T")

ON_A_PAGE = Caller.PAGE | Caller.WEB
MOST_AT_ONCE = 5
_READ_AT_ONCE = 1 << 20
"""Bytes, unpacked. So little is read by the reply itself, which on LINE saves a push."""


@action("imports.receive", WRITES, private=True)
def receive(ctx: Context, name: str, data: SkipJsonSchema[InstanceOf[bytes]], message: Derived) -> Upload:
    """Keep a file and begin to read it. Forgetting `message` takes it away."""
    app, store, name = ctx.app, Store(ctx.app, ctx.scope), uploaded(name, b"").name[-200:]
    new = Upload(id=digest(ctx.request, name, length=8), name=name, time=ctx.time, sources=message.sources)
    check_for_room(store, new)
    app.table.create(store.key(new.id), new, expires=app.now() + WAITS, guard=ctx.unchanged)
    if (upload := found(store.get(new.id))).stage == "reading":
        store.put_file(upload, data)
    return _read(ctx, upload, data)


@action("imports.answer", WRITES, private=True)
def answer(ctx: Context, upload_id: str, option: str, value: str) -> Upload:
    """Settle what the file left open, and read it again."""
    store = Store(ctx.app, ctx.scope)

    def answered(upload: Upload) -> Upload:
        if upload.answered_in == ctx.request or not upload.is_waiting or upload.on_a_page:
            return upload
        if option == "me" and value in upload.speakers:
            options = replace(upload.options, me=(value,))
        elif option == "date_order" and value in ORDERS:
            options = replace(upload.options, date_order=value)
        elif option == "skip_undated":
            options = replace(upload.options, skip_undated=True)
        else:
            raise Problem("chat.bad_argument", name=option)
        return upload.but(stage="reading", options=options, round=upload.round + 1, answered_in=ctx.request, samples=())

    upload = found(store.change(upload_id, answered))
    if upload.answered_in != ctx.request or upload.stage != "reading":
        return upload
    return _read(ctx, upload, found(store.file(upload)))


@action("imports.confirm", WRITES, private=True, by_button=True)
def confirm(ctx: Context, upload_id: str, round: int | None = None) -> Upload:
    """With `round`, only as it was shown then: another tab may have changed an answer since."""

    def confirmed(upload: Upload) -> Upload:
        if upload.stage != "ready" or not upload.summary or round not in (None, upload.round):
            return upload
        if pieces.is_under_way(ctx.app, UNDO_IMPORT, ctx.scope, upload.summary.id):
            raise Problem("uploads.still_undoing")
        # From here on it quotes nothing, and only undoing takes it back.
        return upload.but(stage="storing", samples=(), sources=())

    store = Store(ctx.app, ctx.scope)
    if (upload := found(store.get(upload_id))).stage == "ready":  # No other may be given longer than it was promised.
        upload = found(store.change(upload_id, confirmed, lasts=MAY_TAKE))
    if upload.stage == "storing":
        pieces.start(ctx.app, IMPORT, ctx.scope, name=upload.id)
    return upload


@action("imports.cancel", WRITES, private=True)
def cancel(ctx: Context, upload_id: str) -> Upload | None:
    """Returns the upload if it is too late."""
    store = Store(ctx.app, ctx.scope)
    if (upload := store.get(upload_id)) and upload.stage in ("storing", "done"):
        return upload
    store.remove(upload_id)
    if not (upload or ctx.attempt.repeated):  # It may have been imported long ago.
        raise Problem("uploads.not_waiting")
    return None


@action("imports.under_way", READS, private=True)
def under_way(ctx: Context) -> list[Upload]:
    """Those that came by a chat."""
    return [it for it in Store(ctx.app, ctx.scope).all() if not (it.is_over or it.on_a_page)]


@action("imports.earlier", READS, private=True)
def earlier(ctx: Context) -> list[Import]:
    """The latest first."""
    return sorted(ctx.app.table.query(Shelf.IMPORT.of(ctx.scope), Import), key=lambda it: it.time)[::-1]


@action("imports.take_out", DESTROYS, private=True)
def take_out(ctx: Context, import_id: str) -> Import:
    """Undo an import in the background. The pages list linked accounts' imports too, and show when it is done."""
    app, on_a_page = ctx.app, ctx.caller in ON_A_PAGE
    for scope in ctx.scopes if on_a_page else (ctx.scope,):
        if record := app.table.get(key_of(scope, import_id), Import):
            break
    else:
        raise Problem("uploads.no_such_import")
    if any(it.stage == "storing" and it.summary and it.summary.id == import_id for it in Store(app, scope).all()):
        raise Problem("uploads.still_storing")
    if not pieces.is_under_way(app, UNDO_IMPORT, scope, import_id):
        undoing = Undoing(request=ctx.request, on_a_page=on_a_page)
        pieces.add(app, pieces.new_piece(app, UNDO_IMPORT, scope, undoing, import_id))
    pieces.wake(app, UNDO_IMPORT.function)
    return record


def check_for_room(store: Store, new: Upload) -> None:
    """A chat and the pages each count their own, since neither shows the other's."""
    others = [it for it in store.all() if it.id != new.id and it.on_a_page == new.on_a_page and not it.is_over]
    if len(others) >= MOST_AT_ONCE:
        raise Problem("uploads.too_many", most=MOST_AT_ONCE)


def _read(ctx: Context, upload: Upload, data: bytes) -> Upload:
    if upload.stage != "reading":
        return upload
    if zips.unpacks_to_at_most(file := uploaded(upload.name, data), _READ_AT_ONCE):
        return found(look(ctx.app, ctx.person, upload, file))
    pieces.start(ctx.app, IMPORT, ctx.scope, name=upload.id)
    return upload


def found(it: T | None) -> T:
    if it is None:
        raise Problem("uploads.gone", hours=WAITS.seconds // 3600)
    return it
