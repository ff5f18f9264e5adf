"""/memories, /why, /pin, /edit, /forget and /undo. In a room they reach only the asker's own words there."""

import re
from collections.abc import Sequence
from math import ceil

from kodama.actions import Context, Effects, Response, Result, expect, invoke, respond
from kodama.actions.memories import citing, is_own, look_up, showing
from kodama.chat.context import ChatContext, Handlers
from kodama.chat.keywords import first_word, subcommand
from kodama.clipping import clipped
from kodama.features.memories import actions
from kodama.memory.categories import label
from kodama.memory.hits import Hit
from kodama.memory.model import Memory
from kodama.memory.undo import MINUTES
from kodama.messages.outgoing import Button
from kodama.texts import Problem

_LISTED = 5
_EXPLAINED = 10
_A_LINE, _A_PASSAGE = 200, 320
_SHORT_ID = 6
_PAGE = re.compile(r"(.+?)\s+@([1-9]\d{0,5})", re.DOTALL)
_ID = re.compile(r"#([a-z0-9]{6,32})|([a-z0-9]{16,32})")


def memories(ctx: Context, text: str) -> Response:
    if _ID.fullmatch(text):
        return _detail(ctx, invoke(actions.get, ctx, text))
    return _choices(ctx, "memories.latest", text, "/memories")


def why(ctx: ChatContext, _: str) -> Response:
    if not (used := invoke(actions.why, ctx).value):
        return ctx.tell("memories.why_none")
    title = ctx.say(
        "memories.why" if len(used) <= _EXPLAINED else "memories.why_many", count=len(used), shown=_EXPLAINED
    )
    return listing(ctx, title, used[:_EXPLAINED], "/memories")


def pin(ctx: Context, text: str) -> Response:
    word, rest = first_word(text)
    if not _ID.fullmatch(word):
        return _choices(ctx, "memories.which_to_pin", text, "/pin")
    on = subcommand(rest)[0] != "off"
    return _detail(ctx, invoke(actions.pin, ctx, word, on), "memories.pinned" if on else "memories.unpinned")


def edit(ctx: Context, text: str) -> Response:
    word, new = first_word(text)
    if not _ID.fullmatch(word):
        return _choices(ctx, "memories.which_to_edit", text, "/edit")
    if new:
        key = invoke(actions.edit, ctx, word, new)
        reminds = invoke(actions.get, ctx, word).value.id in invoke(actions.behind_reminders, ctx)
        news = "memories.edited_with_reminder" if reminds else "memories.edited"
        return _undoable(ctx, news, key) or ctx.tell("chat.cancelled")
    found = invoke(actions.get, ctx, word)
    cancel = ctx.button("memories.cancel_button", f"/memories {found.value.id}")
    return (
        ctx.tell("memories.new_text", cancel, text=found.value.text) + found.effects + expect(f"/edit {found.value.id}")
    )


def forget(ctx: ChatContext, text: str) -> Response:
    if not _ID.fullmatch(text):
        return _choices(ctx, "memories.which_to_forget", text, "/forget")
    try:
        key = invoke(actions.forget, ctx, text)
    except Problem:
        if not invoke(actions.forget_request, ctx, text):
            raise
        return ctx.tell("memories.request_forgotten")
    return _undoable(ctx, "memories.forgotten", key) or ctx.tell("memories.already_forgotten")


def undo(ctx: Context, key: str) -> Response:
    if not key:
        return ctx.tell("memories.undo_how", minutes=MINUTES)
    return _detail(ctx, invoke(actions.undo, ctx, key), "memories.restored")


def _choices(ctx: Context, heading: str, words: str, command: str) -> Response:
    if words:
        return _found(ctx, heading, words, command)
    latest = invoke(actions.latest, ctx, _LISTED).value
    return listing(ctx, ctx.say(heading), latest, command) if latest else ctx.tell("memories.none")


def _found(ctx: Context, heading: str, text: str, command: str) -> Response:
    """One page of every memory that has the words. Those that are only related come after them all."""
    paged = _PAGE.fullmatch(text)
    words, page = (paged[1], int(paged[2])) if paged else (text, 1)
    found = invoke(look_up, ctx, words)
    if not (every := [*found.exact, *found.related]):
        return ctx.tell("memories.none")
    pages = ceil(len(every) / _LISTED)
    page = min(page, pages)
    lines = [
        ctx.say(heading) if command != "/memories" else "",
        ctx.say("memories.exact", count=len(found.exact), words=clipped(words, 60)),
        ctx.say("memories.unchecked", count=found.unchecked) if found.unchecked else "",
        ctx.say("memories.page", page=page, pages=pages) if pages > 1 else "",
    ]
    start = (page - 1) * _LISTED
    shown, title = every[start : start + _LISTED], "\n".join(filter(None, lines))
    more = [ctx.button("memories.more_button", f"{command} {words} @{page + 1}")] if page < pages else []
    return listing(ctx, title, shown, command, first=start + 1, exact=len(found.exact)) + Response(buttons=tuple(more))


def listing(
    ctx: Context, title: str, hits: Sequence[Hit], command: str, *, first: int = 1, exact: int | None = None
) -> Response:
    """With `exact`, those numbered above it are marked as only related."""
    reminding = invoke(actions.behind_reminders, ctx) if command == "/forget" else set()
    caution = [ctx.say("memories.what_goes")] if command in ("/forget", "/edit") else []
    lines, buttons = [title], []
    for number, hit in enumerate(hits, first):
        memory, text = hit.memory, clipped(hit.best, _A_LINE if hit.best == hit.memory.text else _A_PASSAGE)
        if exact is not None and number == max(exact + 1, first):
            lines.append(ctx.say("memories.related"))
        lines.append(f"{number}. {_heading(ctx, memory)}\n{text}{_warning(ctx, memory, reminding)}")
        if is_own(ctx, memory):
            label = f"{number}. {clipped(' '.join(text.split()), 14)}"
            buttons.append(Button(label=label, command=f"{command} {memory.id}"))
    return respond("\n\n".join((*lines, *caution)), *buttons) + citing(list(hits)).effects + showing(hits)


def _warning(ctx: Context, memory: Memory, reminding: set[str]) -> str:
    return "\n" + ctx.say("memories.cancels_reminder") if memory.id in reminding else ""


def _heading(ctx: Context, memory: Memory) -> str:
    marks = (
        ctx.day(memory.time),
        memory.speaker if memory.person not in ctx.person.scopes else "",
        label(memory.category, ctx.language) if ctx.place.private else "",
        "📌" if memory.pinned else "",
        f"#{memory.id[:_SHORT_ID]}",
    )
    return "  ".join(filter(None, marks))


def _detail(ctx: Context, result: Result[Memory], news: str = "") -> Response:
    memory = result.value
    changes = (
        f"{ctx.day(change.time)}  {ctx.say(f'memories.reason_{change.reason}')} → {change.weight:.2g}"
        for change in memory.weight_history[-5:]
    )
    weight = "\n".join((ctx.say("memories.weight", weight=memory.weight), *changes))
    warning = _warning(ctx, memory, invoke(actions.behind_reminders, ctx))
    parts = (
        news and ctx.say(news),
        f"{_heading(ctx, memory)}\n{clipped(memory.text, 1500)}{warning}",
        weight,
        ctx.say("memories.what_goes"),
    )
    pinning = (
        ("memories.unpin_button", f"/pin {memory.id} off")
        if memory.pinned
        else ("memories.pin_button", f"/pin {memory.id}")
    )
    buttons = [
        ctx.button(*pinning),
        *(ctx.button(f"memories.{it}_button", f"/{it} {memory.id}") for it in ("edit", "forget")),
    ]
    buttons += [ctx.button("journal.refile_button", f"/categories file {memory.id}")] if ctx.place.private else []
    return respond("\n\n".join(filter(None, parts)), *buttons) + result.effects + showing([Hit(memory)])


def _undoable(ctx: Context, news: str, key: str | None) -> Response | None:
    if not key:
        return None
    button = ctx.button("memories.undo_button", f"/undo {key}")
    return ctx.tell(news, button, key=key, minutes=MINUTES) + Effects(secrets=(key,))


HANDLERS: Handlers = {"memories": memories, "why": why, "pin": pin, "edit": edit, "forget": forget, "undo": undo}
