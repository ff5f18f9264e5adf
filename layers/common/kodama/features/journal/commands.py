"""/note, /mode and /categories."""

import re
from dataclasses import replace

from kodama.actions import Context, Response, Result, expect, invoke, respond
from kodama.actions.memories import own_memory
from kodama.chat import noticing
from kodama.chat.attachments import Heard
from kodama.chat.context import ChatContext, Handlers
from kodama.chat.following_up import after_an_entry
from kodama.chat.keywords import first_word, subcommand
from kodama.chat.recording import memory_of
from kodama.conversation.talk import PAST_SELF
from kodama.features.journal import actions
from kodama.features.journal.actions import Filing
from kodama.memory.categories import category_of, label, untagged
from kodama.memory.model import Memory
from kodama.memory.terms import normalise
from kodama.messages.outgoing import Button
from kodama.people.model import Person, Privacy
from kodama.texts import Problem

_STRENGTHS = {"weak": 0.5, "normal": 1.0, "strong": 2.0}


def note(ctx: ChatContext, text: str) -> Response:
    if not text:
        return ctx.tell("journal.what_to_note") + expect("/note")
    category, words = untagged(text, ctx.person.categories)
    entry = memory_of(ctx, words)
    return acknowledge(ctx, Heard(entry.text, (entry,)), category)


def acknowledge(ctx: ChatContext, heard: Heard, category: str = "", *, filing: Filing | None = None) -> Response:
    """`filing` is the model's reading of the entry, if it has given one already."""
    if filing is None:
        is_wanted = heard.memories and ctx.privacy is not Privacy.OFF and not category
        filing = actions.filing_of(ctx, heard.text) if is_wanted else Filing()
    noted = confirmation(ctx, invoke(actions.note, ctx, heard, category, filing.category))
    known = noticing.read_open(ctx)
    noticed = noticing.notice(ctx, PAST_SELF, known, filing.upcoming, filing.settled)
    return noted + noticing.keep(ctx, noticing.in_the_journal(noticed)) + after_an_entry(ctx, known, noticed)


def confirmation(ctx: ChatContext, noted: Result[Memory]) -> Response:
    buttons = [ctx.button("journal.refile_button", f"/categories file {noted.value.id}")]
    buttons += [ctx.button("journal.reply_button", "/mode reply")] if ctx.talk.mode == "journal" else []
    return ctx.tell("journal.noted", *buttons, category=label(noted.value.category, ctx.language)) + noted.effects


def mode(ctx: ChatContext, text: str) -> Response:
    journal, reply = ctx.button("journal.button", "/mode journal"), ctx.button("journal.reply_button", "/mode reply")
    if (chosen := subcommand(text)[0]) not in ("journal", "reply"):
        return ctx.tell("journal.which_mode", journal, reply, mode=ctx.say(f"settings.mode_{ctx.talk.mode}"))
    invoke(actions.set_mode, ctx, "journal" if chosen == "journal" else "reply")
    return ctx.tell(f"journal.mode_{chosen}", reply if chosen == "journal" else journal)


def categories(ctx: Context, text: str) -> Response:
    match subcommand(text):
        case "", _:
            return _overview(ctx, ctx.person)
        case "file", rest:
            return _file(ctx, *first_word(rest))
        case "add", "":
            return ctx.tell("journal.which_new_category") + expect("/categories add")
        case "add", name:
            return _overview(ctx, invoke(actions.add_category, ctx, name))
        case "remove", name:
            return _overview(ctx, invoke(actions.remove_category, ctx, name))
        case "strength", rest:
            return _strength(ctx, *first_word(rest))
    return _strength(ctx, *first_word(text))


def _overview(ctx: Context, person: Person) -> Response:
    ctx, counts = replace(ctx, person=person), invoke(actions.count_by_category, ctx)
    lines = (
        ctx.say(
            "journal.category_line",
            name=label(c, ctx.language),
            count=counts.get(c, 0),
            strength=person.strengths.get(c, 1),
        )
        for c in person.categories
    )
    text = "\n".join((ctx.say("journal.categories"), *lines))
    return respond(text, *_buttons(ctx, "/categories strength"), ctx.button("journal.add_button", "/categories add"))


def _buttons(ctx: Context, command: str) -> list[Button]:
    return [Button(label=label(name, ctx.language), command=f"{command} {name}") for name in ctx.person.categories]


def _strength(ctx: Context, name: str, value: str) -> Response:
    category = category_of(ctx.person, name)
    if not value:
        choices = (ctx.button(f"journal.{it}", f"/categories strength {category} {n}") for it, n in _STRENGTHS.items())
        remove = ctx.button("journal.remove_button", f"/categories remove {category}")
        return ctx.tell("journal.which_strength", *choices, remove, name=label(category, ctx.language))
    if not re.fullmatch(r"\d(\.\d{1,2})?", number := normalise(value), re.ASCII):
        raise Problem("journal.bad_strength", value=value[:20])
    return _overview(ctx, invoke(actions.set_strength, ctx, category, float(number)))


def _file(ctx: Context, memory_id: str, name: str) -> Response:
    if not name:
        return ctx.tell("journal.which_category", *_buttons(ctx, f"/categories file {own_memory(ctx, memory_id).id}"))
    return ctx.tell("journal.filed", category=label(invoke(actions.file, ctx, memory_id, name), ctx.language))


HANDLERS: Handlers = {"note": note, "mode": mode, "categories": categories}
