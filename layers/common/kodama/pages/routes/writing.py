"""Writing a journal entry and editing a memory. These are routes of the `memories` blueprint."""

from dataclasses import replace
from datetime import date
from uuid import uuid4

from flask import render_template, request, url_for

from kodama.actions import invoke
from kodama.features.journal import actions as journal
from kodama.features.memories import actions as memories
from kodama.memory.model import LONGEST
from kodama.pages.requests import Answer, done, show, typed, viewer
from kodama.pages.timeline import named
from kodama.texts import Problem


def new() -> str:
    ctx = viewer().ctx
    today = ctx.time.astimezone(ctx.zone).date()
    try:
        day = min(_day(request.args.get("day", "")) or today, today)
    except Problem:
        day = today
    return render_template(
        "memories_write.html",
        memory=None,
        day=day,
        today=today,
        earliest=journal.EARLIEST_DAY,
        key=uuid4().hex,
        most=LONGEST,
    )


def write() -> Answer:
    """The form's key stands for the request, so that sending the same form again stores nothing more."""
    ctx = replace(viewer().ctx_to_write(), request=typed("key"))
    entry = invoke(journal.write, ctx, typed("text"), _day(typed("day")), typed("category")).value
    return done("entry_written", go=url_for(".page", id=entry.id, written=1))


def editor(memory_id: str) -> str:
    if memory := named(viewer().ctx, memory_id[:64]):
        return render_template("memories_write.html", memory=memory, most=LONGEST)
    return render_template("memories_one.html", shown=None, care="")


def edit(memory_id: str) -> Answer:
    """`seen` is the version that the form began with, and `over` a newer one that its writer has chosen to replace."""
    ctx, go = viewer().ctx, url_for(".page", id=memory_id) if typed("alone") else ""
    try:
        key = invoke(memories.edit, ctx, memory_id, typed("text"), typed("over") or typed("seen"))
    except Problem as problem:
        if problem.key != "memories.edited_meanwhile":
            raise
        newer = invoke(memories.get, ctx, memory_id).value
        return show("memories_newer.html", newer=newer, why=problem.say(viewer().language))
    if not key:
        return done("unchanged", go=go)
    written = invoke(memories.get, ctx, memory_id).value.time
    return done("memory_edited", go=go, undo=url_for(".undo", key=key), of=viewer().moment(written))


def _day(text: str) -> date | None:
    try:
        return date.fromisoformat(text) if text else None
    except ValueError:
        raise Problem("journal.bad_day", first=journal.EARLIEST_DAY.year) from None
