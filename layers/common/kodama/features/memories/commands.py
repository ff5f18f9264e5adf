"""/memories, /why, /pin, /edit, /forget and /undo. In a room they reach only the asker's own words there."""

import re

from kodama.actions import Context, Response, Result, expect, invoke, respond
from kodama.actions.memories import is_own, search_memories
from kodama.chat.context import ChatContext, Handlers
from kodama.chat.keywords import first_word, subcommand
from kodama.clipping import clipped
from kodama.features.memories import actions
from kodama.memory.categories import label
from kodama.memory.model import Memory
from kodama.memory.undo import MINUTES
from kodama.messages.outgoing import Button

_LISTED = 5
_SHORT_ID = 6
_ID = re.compile(r"#([a-z0-9]{6,32})|([a-z0-9]{16,32})")


def memories(ctx: Context, text: str) -> Response:
    if _ID.fullmatch(text):
        return _detail(ctx, invoke(actions.get, ctx, text))
    return _choices(ctx, "memories.found" if text else "memories.latest", text, "/memories")


def why(ctx: ChatContext, _: str) -> Response:
    used = invoke(actions.why, ctx)
    return _listing(ctx, "memories.why", used, "/memories") if used.value else ctx.tell("memories.why_none")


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


def forget(ctx: Context, text: str) -> Response:
    if not _ID.fullmatch(text):
        return _choices(ctx, "memories.which_to_forget", text, "/forget")
    key = invoke(actions.forget, ctx, text)
    return _undoable(ctx, "memories.forgotten", key) or ctx.tell("memories.already_forgotten")


def undo(ctx: Context, key: str) -> Response:
    if not key:
        return ctx.tell("memories.undo_how", minutes=MINUTES)
    return _detail(ctx, invoke(actions.undo, ctx, key), "memories.restored")


def _choices(ctx: Context, heading: str, words: str, command: str) -> Response:
    found = invoke(search_memories, ctx, words, _LISTED) if words else invoke(actions.latest, ctx, _LISTED)
    return _listing(ctx, heading, found, command) if found.value else ctx.tell("memories.none")


def _listing(ctx: Context, heading: str, found: Result[list[Memory]], command: str) -> Response:
    reminding = invoke(actions.behind_reminders, ctx) if command == "/forget" else set()
    caution = [ctx.say("memories.what_goes")] if command in ("/forget", "/edit") else []
    lines = (
        f"{number}. {_heading(ctx, memory)}\n{clipped(memory.text, 150)}{_warning(ctx, memory, reminding)}"
        for number, memory in enumerate(found.value, 1)
    )
    buttons = (
        Button(label=f"{number}. {clipped(' '.join(memory.text.split()), 14)}", command=f"{command} {memory.id}")
        for number, memory in enumerate(found.value, 1)
        if is_own(ctx, memory)
    )
    return respond("\n\n".join((ctx.say(heading), *lines, *caution)), *buttons) + found.effects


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
    return respond("\n\n".join(filter(None, parts)), *buttons) + result.effects


def _undoable(ctx: Context, news: str, key: str | None) -> Response | None:
    return ctx.tell(news, ctx.button("memories.undo_button", f"/undo {key}"), key=key, minutes=MINUTES) if key else None


HANDLERS: Handlers = {"memories": memories, "why": why, "pin": pin, "edit": edit, "forget": forget, "undo": undo}
