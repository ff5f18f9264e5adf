"""Memories: search, the timeline, and the same pin, edit, forget and undo that chat has."""

import re
from collections.abc import Iterator

from flask import Blueprint, render_template, request, url_for

from kodama.actions import invoke
from kodama.features.imports.dates import ORDERS
from kodama.features.memories import actions
from kodama.pages.requests import Answer, done, typed, viewer
from kodama.pages.timeline import Filter, browse
from kodama.texts import Problem, say

blueprint = Blueprint("memories", __name__, url_prefix="/memories")

_FILTERS = ("q", "month", "category", "pinned")


@blueprint.get("")
def page() -> str:
    asked = {name: value for name in _FILTERS if (value := request.args.get(name, "").strip()[:500])}
    month = re.fullmatch(r"([12][0-9]{3})-(0[1-9]|1[0-2])", asked.get("month", ""))
    wanted = Filter(
        words=asked.get("q", ""),
        month=(int(month[1]), int(month[2])) if month else None,
        category=asked.get("category", ""),
        pinned="pinned" in asked,
        id=request.args.get("id", "")[:64],
    )
    return render_template(
        "memories.html",
        sheet=browse(viewer().ctx, wanted, request.args.get("page", 1, int)),
        reminding=invoke(actions.behind_reminders, viewer().ctx),
        wanted=wanted,
        asked=asked,
        orders=ORDERS,
        link=lambda **changes: url_for(".page", **(asked | changes)),
        months=say(viewer().language, "dates.month_names").split(),
        marked=lambda text: _marked(text, wanted.words),
    )


@blueprint.post("/<memory_id>/pin")
def pin(memory_id: str) -> Answer:
    pinned = invoke(actions.pin, viewer().ctx, memory_id, typed("pinned") == "yes").value.pinned
    return done("memory_pinned" if pinned else "memory_unpinned")


@blueprint.post("/<memory_id>/edit")
def edit(memory_id: str) -> Answer:
    key = invoke(actions.edit, viewer().ctx, memory_id, typed("text"))
    return done("memory_edited", undo=url_for(".undo", key=key)) if key else done("unchanged")


@blueprint.post("/<memory_id>/forget")
def forget(memory_id: str) -> Answer:
    if not (key := invoke(actions.forget, viewer().ctx, memory_id)):
        raise Problem("page_memories.memory_gone")
    return done("memory_forgotten", undo=url_for(".undo", key=key))


@blueprint.post("/undo/<key>")
def undo(key: str) -> Answer:
    invoke(actions.undo, viewer().ctx, key)
    return done("memory_restored")


def _marked(text: str, words: str) -> Iterator[tuple[str, bool]]:
    """The text in pieces, each with whether it is one of the words."""
    wanted = "|".join(map(re.escape, sorted(words.split(), key=len, reverse=True)))
    pieces = re.split(f"({wanted})", text, flags=re.IGNORECASE) if wanted else [text]
    return ((piece, bool(at % 2)) for at, piece in enumerate(pieces))
