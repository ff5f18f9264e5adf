"""Memories: search, the timeline, and the same pin, edit, forget and undo that chat has."""

import re
from collections.abc import Iterator

from flask import Blueprint, render_template, request, url_for

from kodama.features.imports.dates import ORDERS
from kodama.forgetting import sweep as forgetting
from kodama.memory import store, weights
from kodama.memory import undo as sealing
from kodama.memory.model import Memory
from kodama.pages.answers import Answer, done, typed
from kodama.pages.timeline import Filter, browse
from kodama.pages.viewer import viewer
from kodama.texts import Problem, say

blueprint = Blueprint("memories", __name__, url_prefix="/memories")

_LONGEST = 50_000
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
        sheet=browse(viewer().app, viewer().person, wanted, request.args.get("page", 1, int)),
        wanted=wanted,
        asked=asked,
        orders=ORDERS,
        link=lambda **changes: url_for(".page", **(asked | changes)),
        months=say(viewer().language, "dates.month_names").split(),
        marked=lambda text: _marked(text, wanted.words),
    )


@blueprint.post("/<memory_id>/pin")
def pin(memory_id: str) -> Answer:
    app, memory, on = viewer().app, _memory(memory_id), typed("pinned") == "yes"
    store.change(app, memory.scope, memory.id, lambda old: weights.pinned(old, on, app.now()))
    return done("memory_pinned" if on else "memory_unpinned")


@blueprint.post("/<memory_id>/edit")
def edit(memory_id: str) -> Answer:
    memory, text = _memory(memory_id), typed("text").strip()
    if not text:
        raise Problem("console.memory_empty")
    if len(text) > _LONGEST:
        raise Problem("console.too_long", most=_LONGEST)
    if text == memory.text:
        return done("unchanged")
    undo = _undo_link(memory)
    forgetting.rewrite(viewer().app, memory.scope, memory.id, text)
    return done("memory_edited", undo=undo)


@blueprint.post("/<memory_id>/forget")
def forget(memory_id: str) -> Answer:
    memory = _memory(memory_id)
    undo = _undo_link(memory)
    forgetting.forget(viewer().app, memory.scope, [memory.id])
    return done("memory_forgotten", undo=undo)


@blueprint.post("/undo/<key>")
def undo(key: str) -> Answer:
    app, person = viewer().app, viewer().person
    memory = sealing.unseal(app, person.id, key)
    if memory is None or memory.scope not in person.scopes:
        raise Problem("memories.undo_too_late", minutes=sealing.MINUTES)
    forgetting.restore(app, memory)
    sealing.discard(app, person.id, key)
    return done("memory_restored")


def _memory(memory_id: str) -> Memory:
    for scope in viewer().person.scopes:
        if memory := store.get(viewer().app, scope, memory_id[:64]):
            return memory
    raise Problem("console.memory_gone")


def _undo_link(memory: Memory) -> str:
    return url_for(".undo", key=sealing.seal(viewer().app, viewer().person.id, memory))


def _marked(text: str, words: str) -> Iterator[tuple[str, bool]]:
    """The text in pieces, each with whether it is one of the words."""
    wanted = "|".join(map(re.escape, sorted(words.split(), key=len, reverse=True)))
    pieces = re.split(f"({wanted})", text, flags=re.IGNORECASE) if wanted else [text]
    return ((piece, bool(at % 2)) for at, piece in enumerate(pieces))
