"""Choosing how much is kept, exporting it, and erasing it."""

from dataclasses import replace

from kodama.actions import DESTROYS, READS, WRITES, Caller, Context, Effects, Result, action, after_send
from kodama.app import App
from kodama.aws.keys import Folder, Shelf
from kodama.chat.context import ChatContext
from kodama.chat.room_setup import choose_for_server
from kodama.conversation import page_facts
from kodama.conversation.receipts import Step
from kodama.conversation.summaries import Summary
from kodama.features.archive.draft import ZIP
from kodama.features.archive.packing import EXPORT, Order
from kodama.forgetting import erasure
from kodama.forgetting.rooms import erase_from_room
from kodama.ids import digest
from kodama.messages.incoming import Incoming, Kind
from kodama.people.directory import change_room, prefer, save_person
from kodama.people.model import Person, Privacy, Room, Server
from kodama.pieces import store as pieces
from kodama.texts import Problem

LINK_MINUTES = 15


@action("archive.export", WRITES, Caller.COMMAND, private=True, unpaired=True)
def export(ctx: ChatContext) -> None:
    """Begin an export. Its link follows by the queue, behind the answer to this event."""
    if not ctx.known:
        save_person(ctx.app, ctx.person, lambda person: person)
    asked, name = ctx.incoming, f"export-{digest(ctx.request)}"
    place = ctx.address if ctx.signed_in else asked.place
    task = Incoming(name, Kind.TASK, place, ctx.time, ctx.person.account, task="export")
    # Typed in a room, the command's own text and ticket make the link as hidden as this answer is.
    order_export(ctx, replace(task, text="/export", ticket=asked.ticket) if asked.is_hidden else task)


@action("archive.latest_link", READS, Caller.COMMAND, private=True, unpaired=True)
def latest_link(ctx: Context) -> str | None:
    """A new link to the last export, if it is still kept."""
    zips = [found for found in ctx.app.bucket.listing(Folder.EXPORTS.path(ctx.person.id)) if found.path.endswith(ZIP)]
    return link_to(ctx.app, max(zips, key=lambda found: found.modified).path) if zips else None


@action("archive.is_exporting", READS, Caller.COMMAND, private=True, unpaired=True)
def is_exporting(ctx: Context) -> bool:
    return any(pieces.is_under_way(ctx.app, EXPORT, scope) for scope in ctx.scopes)


def order_export(ctx: Context, task: Incoming) -> None:
    pieces.start(ctx.app, EXPORT, ctx.person.id, Order(task=task.to_json(), language=ctx.language))


def link_to(app: App, path: str) -> str:
    return app.bucket.link(path, seconds=LINK_MINUTES * 60)


@action("archive.erase", DESTROYS, private=True, unpaired=True)
def erase(ctx: Context) -> Result[None]:
    """With every linked account. Who they are goes last, since the answer can't be sent without it."""
    ctx.require_their_own_chat()
    erasure.begin(ctx.app, ctx.scopes)
    return Result(None, Effects(traceless=True) + finish_erasing.later(people=" ".join(ctx.scopes)))


@after_send(Step.FINISH_ERASING)
def finish_erasing(ctx: Context, people: str) -> None:
    erasure.finish(ctx.app, people.split())


@action("privacy.set", WRITES, by_button=True)
def set_privacy(ctx: Context, level: Privacy) -> Person | Room:
    if ctx.place.private:
        return prefer(ctx.app, ctx.person, privacy=level)
    if not ctx.may_configure:
        raise Problem("privacy.members_only")
    return change_room(ctx.app, ctx.place, lambda room: room.choosing("privacy").but(privacy=level))


@action("privacy.set_for_server", WRITES, Caller.COMMAND, by_button=True)
def set_server_privacy(ctx: Context, level: Privacy) -> Server:
    """For each open channel that has no level of its own."""
    return choose_for_server(ctx, "privacy", privacy=level)


@action("privacy.opt_out", WRITES, Caller.COMMAND, by_button=True)
def opt_out(ctx: Context, out: bool) -> Room:
    """Whether this room keeps nothing of what the person says."""
    me = ctx.person.id

    def changed(room: Room) -> Room:
        return room.but(opted_out=(*(who for who in room.opted_out if who != me), *([me] if out else [])))

    room = change_room(ctx.app, ctx.place, changed)
    page_facts.tidy(ctx.app, ctx.place, me)  # Other channels would go on showing what they said in this one.
    return room


@action("privacy.erase_here", DESTROYS, Caller.COMMAND)
def erase_here(ctx: Context) -> None:
    erase_from_room(ctx.app, ctx.person.id, ctx.scope)


@action("privacy.summaries", READS, Caller.COMMAND)
def summaries(ctx: Context) -> list[Summary]:
    return [summary for summary in ctx.app.table.query(Shelf.SUMMARY.of(ctx.scope), Summary) if _is_shown(summary)]


def _is_shown(summary: Summary) -> bool:
    """Each character's current one, and the notes on each day, which are no character's."""
    return bool(summary.text) and not (summary.checkpoint and summary.character)
