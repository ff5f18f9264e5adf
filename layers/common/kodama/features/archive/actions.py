"""Choosing how much is kept, exporting it, and erasing it."""

import io
from zipfile import ZIP_DEFLATED, ZipFile

from kodama.actions import DESTROYS, READS, WRITES, Caller, Context, Effects, Result, action, after_send
from kodama.aws.keys import Folder, Shelf
from kodama.conversation.receipts import Step
from kodama.conversation.summaries import Summary
from kodama.features.archive.export import lay_out, of_person
from kodama.forgetting import erasure
from kodama.forgetting.rooms import erase_from_room
from kodama.people.directory import change_room, prefer
from kodama.people.model import Person, Privacy, Room
from kodama.texts import Problem

LINK_MINUTES = 15


@action("archive.export", WRITES, private=True, unpaired=True)
def export(ctx: Context) -> tuple[str, int]:
    """Returns a link to the zip file, and how many items it names as unreadable."""
    packed, bucket, archive = io.BytesIO(), ctx.app.bucket, of_person(ctx.app, ctx.person)
    with ZipFile(packed, "w", ZIP_DEFLATED) as bundle:
        for name, content in lay_out(archive, ctx.language).items():
            bundle.writestr(name, content)
    path = Folder.EXPORTS.path(ctx.person.id, "kodama-export.zip")
    bucket.put(path, packed.getvalue(), content_type="application/zip")
    bucket.purge(path, keep_current=True)
    return bucket.link(path, seconds=LINK_MINUTES * 60), len(archive.unreadable)


@action("archive.erase", DESTROYS, private=True, unpaired=True)
def erase(ctx: Context) -> Result[None]:
    """With every linked account. Who they are goes last, since the answer can't be sent without it."""
    erasure.begin(ctx.app, ctx.scopes)
    return Result(None, Effects(traceless=True) + finish_erasing.later(people=" ".join(ctx.scopes)))


@after_send(Step.FINISH_ERASING)
def finish_erasing(ctx: Context, people: str) -> None:
    erasure.finish(ctx.app, people.split())


@action("privacy.set", WRITES)
def set_privacy(ctx: Context, level: Privacy) -> Person | Room:
    if ctx.place.private:
        return prefer(ctx.app, ctx.person, privacy=level)
    if not ctx.may_configure:
        raise Problem("privacy.members_only")
    return change_room(ctx.app, ctx.place, lambda room: room.but(privacy=level))


@action("privacy.opt_out", WRITES, Caller.COMMAND)
def opt_out(ctx: Context, out: bool) -> Room:
    """Whether this room keeps nothing of what the person says."""
    me = ctx.person.id

    def changed(room: Room) -> Room:
        return room.but(opted_out=(*(who for who in room.opted_out if who != me), *([me] if out else [])))

    return change_room(ctx.app, ctx.place, changed)


@action("privacy.erase_here", DESTROYS, Caller.COMMAND)
def erase_here(ctx: Context) -> None:
    erase_from_room(ctx.app, ctx.person.id, ctx.scope)


@action("privacy.summaries", READS, Caller.COMMAND)
def summaries(ctx: Context) -> list[Summary]:
    return [summary for summary in ctx.app.table.query(Shelf.SUMMARY.of(ctx.scope), Summary) if not summary.checkpoint]
