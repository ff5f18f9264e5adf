"""Notes, modes and categories, asked for in words."""

from dataclasses import replace

from kodama.actions import Response, invoke
from kodama.actions.undo import keep_undo
from kodama.chat.attachments import Heard
from kodama.chat.context import ChatContext, Requests, Undoes
from kodama.chat.keywords import keyword
from kodama.chat.recording import memory_of
from kodama.chat.which_memory import memories_meant
from kodama.features.journal import actions, commands
from kodama.memory.categories import category_of, find_category
from kodama.requests.table import Asked, NotARequest
from kodama.texts import Problem


def note(ctx: ChatContext, asked: Asked) -> Response:
    if not asked.text:
        return commands.note(ctx, "")
    entry = memory_of(ctx, asked.text)
    noted = invoke(actions.note, ctx, Heard(entry.text, (entry,)))
    return commands.confirmation(ctx, noted) + Response(
        buttons=(ctx.button("memories.forget_button", f"/forget {entry.id}"),)
    )


def mode(ctx: ChatContext, asked: Asked) -> Response:
    if (chosen := keyword(asked.text)) not in ("journal", "reply"):
        return commands.mode(ctx, "")
    if asked.tentative and (chosen == ctx.talk.mode or not ctx.place.private):
        raise NotARequest
    undo = keep_undo(ctx, (actions.set_mode, {"mode": ctx.talk.mode}))
    return commands.mode(ctx, chosen) + undo


def categories(ctx: ChatContext, asked: Asked) -> Response:
    if not asked.text or find_category(asked.text, ctx.person.categories):
        return commands.categories(ctx, asked.text and f"strength {asked.text}")
    undo = keep_undo(ctx, (actions.remove_category, {"name": asked.text}))
    return commands.categories(ctx, f"add {asked.text}") + undo


def file(ctx: ChatContext, asked: Asked) -> Response:
    if not (found := memories_meant(ctx, asked)).hits:
        raise Problem("memories.none")
    if asked.text and not find_category(asked.text, ctx.person.categories):
        ctx = replace(ctx, person=invoke(actions.add_category, ctx, asked.text))
    category = category_of(ctx.person, asked.text) if asked.text else ""
    # A memory that is filed under a shared category is shared.
    if not found.is_sure or any(category in shared for shared in ctx.person.guests.values()):
        return found.choices(ctx, "requests.which_to_file", lambda it: f"/categories file {it.id} {category}".strip())
    memory = found.hits[0].memory
    before = {"memory_id": memory.id, "category": memory.category, "confirmed": memory.category_confirmed}
    undo = keep_undo(ctx, (actions.restore_filing, before))
    return commands.categories(ctx, f"file {memory.id} {category}") + undo


REQUESTS: Requests = {"note": note, "mode": mode, "categories": categories, "file": file}
UNDOES: Undoes = (actions.set_mode, actions.remove_category, actions.restore_filing)
