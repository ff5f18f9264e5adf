"""Memories: search, the calendar and timeline, and the same pin, forget and undo that chat has."""

import re
from contextlib import suppress
from typing import Any

from flask import Blueprint, render_template, request, url_for

from kodama.actions import invoke
from kodama.features.memories import actions
from kodama.guard.care import care_message
from kodama.guard.screen import Verdict, screen
from kodama.memory.hits import Hit
from kodama.memory.outline import Dates
from kodama.memory.outline_file import Kind
from kodama.pages.entries import entries_of
from kodama.pages.requests import Answer, done, typed, viewer
from kodama.pages.routes import writing
from kodama.pages.timeline import Filter, browse, named
from kodama.texts import Problem, say

blueprint = Blueprint("memories", __name__, url_prefix="/memories")
blueprint.add_url_rule("/new", view_func=writing.new)
blueprint.add_url_rule("/new", view_func=writing.write, methods=["POST"])
blueprint.add_url_rule("/<memory_id>/edit", view_func=writing.editor)
blueprint.add_url_rule("/<memory_id>/edit", view_func=writing.edit, methods=["POST"])

_DATES = ("day", "month", "year")


@blueprint.get("")
def page() -> str:
    if memory_id := request.args.get("id", "")[:64]:
        return _one(memory_id)
    ctx, asked = viewer().ctx, _asked()
    wanted = Filter(
        words=asked.get("q", ""),
        dates=next((_dates(asked[name]) for name in _DATES if name in asked), None),
        kind=Kind(asked.get("category", ""), "pinned" in asked),
        skip=max(0, request.args.get("skip", 0, int)),
    )
    sheet = browse(ctx, wanted, request.args.get("page", 1, int))
    entries = entries_of(ctx, [*sheet.hits, *sheet.related], wanted.words)
    return render_template(
        "memories.html",
        sheet=sheet,
        entries=entries[: len(sheet.hits)],
        related=entries[len(sheet.hits) :],
        wanted=wanted,
        asked=asked,
        today=ctx.time.astimezone(ctx.zone).date(),
        link=lambda **changes: _link(asked, changes),
        months=say(viewer().language, "dates.month_names").split(),
        weekdays=say(viewer().language, "dates.weekday_names").split(),
    )


@blueprint.post("/<memory_id>/pin")
def pin(memory_id: str) -> Answer:
    pinned = invoke(actions.pin, viewer().ctx, memory_id, typed("pinned") == "yes").value.pinned
    return done("memory_pinned" if pinned else "memory_unpinned")


@blueprint.post("/<memory_id>/forget")
def forget(memory_id: str) -> Answer:
    memory = named(viewer().ctx, memory_id[:64])
    if not (key := invoke(actions.forget, viewer().ctx, memory_id)) or not memory:
        raise Problem("page_memories.memory_gone")
    return done("memory_forgotten", undo=url_for(".undo", key=key), of=viewer().moment(memory.time))


@blueprint.post("/undo/<key>")
def undo(key: str) -> Answer:
    invoke(actions.undo, viewer().ctx, key)
    return done("memory_restored")


def _one(memory_id: str) -> str:
    ctx = viewer().ctx
    memory = named(ctx, memory_id)
    entry = entries_of(ctx, [Hit(memory)], whole=True)[0] if memory else None
    needs_care = memory and "written" in request.args and screen(memory.text) is Verdict.CRISIS
    care = care_message(viewer().language, ctx.person.timezone) if needs_care else ""
    return render_template("memories_one.html", shown=entry, care=care)


def _asked() -> dict[str, str]:
    """The filters in the address, less any that mean nothing."""
    given = ((name, request.args.get(name, "").strip()[:500]) for name in ("q", "category", "pinned", *_DATES))
    return {name: value for name, value in given if value and (name not in _DATES or _dates(value))}


def _dates(text: str) -> Dates | None:
    with suppress(ValueError):
        if found := re.fullmatch(r"([12][0-9]{3})(?:-(0[1-9]|1[0-2])(?:-(?!00)([0-9]{2}))?)?", text):
            dates = Dates(*(int(part) for part in found.groups("0")))
            return dates if dates.first else None  # Raises for a day that its month lacks.
    return None


def _link(asked: dict[str, str], changes: dict[str, object]) -> str:
    """This page with some filters changed. A year, a month and a day each take the place of the others."""
    kept = {name: value for name, value in asked.items() if name not in _DATES or changes.keys().isdisjoint(_DATES)}
    values: dict[str, Any] = {**kept, **changes}
    return url_for(".page", **values)
