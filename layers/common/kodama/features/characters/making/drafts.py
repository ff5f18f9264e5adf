"""A character that has been shown to the owner. It is theirs alone, and goes with the messages that it came from.

A described one is kept whole in its record. A card's files wait in the bucket, with the files to be imported.
"""

import io
import re
import zipfile
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Literal

from kodama.actions import Context
from kodama.aws.keys import Folder, Key, Shelf
from kodama.features.characters.making.writing import Written, files_of
from kodama.forgetting.uploads import discard_upload
from kodama.ids import digest
from kodama.records import Derived
from kodama.texts import Problem

HOURS = 3
DRAFT_ID = re.compile("0[a-z2-7]{9}")
"""It starts with a digit, so that no word of a description passes for one."""

Files = Mapping[str, bytes]
Bundle = Literal["card", "replaced"]


class Draft(Derived):
    id: str
    time: datetime
    stage: Literal["shown", "adding", "added", "undoing", "undone"] = "shown"
    wishes: tuple[str, ...] = ()
    """The owner's description, and each change that they asked for."""
    written: Written | None = None
    """None for a card."""
    persona_id: str = ""
    """Settled before the first file is written, so that a second try writes to the same folder."""
    replaces: bool = False
    added_in: str = ""
    """The event that added it, which may be delivered again."""


def new_id(ctx: Context, file: str = "") -> str:
    return "0" + digest(ctx.request, file, length=9)


def find(ctx: Context, draft_id: str) -> Draft | None:
    return ctx.app.table.get(_key(ctx, draft_id), Draft)


def get(ctx: Context, draft_id: str) -> Draft:
    if draft := find(ctx, draft_id):
        return draft
    raise Problem("making.gone", hours=HOURS)


def latest_shown(ctx: Context) -> Draft | None:
    drafts = ctx.app.table.query(Shelf.DRAFT.of(ctx.scope), Draft)
    return max((it for it in drafts if it.stage == "shown"), key=lambda it: it.time, default=None)


def save(ctx: Context, draft: Draft) -> Draft:
    expires = ctx.app.now() + timedelta(hours=HOURS)
    ctx.app.table.put(_key(ctx, draft.id), draft, expires=expires, guard=ctx.unchanged)
    return draft


def discard(ctx: Context, draft_id: str) -> None:
    discard_upload(ctx.app, ctx.scope, draft_id)
    ctx.app.table.delete(_key(ctx, draft_id))


def files(ctx: Context, draft: Draft) -> Files:
    return files_of(draft.written) if draft.written else get_bundle(ctx, draft, "card")


def put_bundle(ctx: Context, draft: Draft, bundle: Bundle, contents: Files) -> None:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in contents.items():
            archive.writestr(name, data)
    ctx.app.bucket.put(Folder.UPLOADS.path(ctx.scope, draft.id, bundle), packed.getvalue())


def get_bundle(ctx: Context, draft: Draft, bundle: Bundle) -> Files:
    if not (stored := ctx.app.bucket.get(Folder.UPLOADS.path(ctx.scope, draft.id, bundle))):
        raise Problem("making.gone", hours=HOURS)
    with zipfile.ZipFile(io.BytesIO(stored.body)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _key(ctx: Context, draft_id: str) -> Key:
    return Shelf.DRAFT.key(ctx.scope, draft_id)
