"""Chat. Messages go through the real queue, and the page asks how the conversation now stands."""

from collections.abc import Sequence
from contextlib import suppress
from typing import get_args

from flask import Blueprint, render_template, request

from kodama.aws.errors import TableDown
from kodama.channels import terminal
from kodama.channels.terminal import Letter
from kodama.conversation.turns import Removal
from kodama.ids import digest
from kodama.llm.config import ModelConfig
from kodama.memory import store
from kodama.memory.model import Memory
from kodama.pages.conversation import LONGEST, Conversation
from kodama.pages.history import Entry, History, collect_shown, read_history
from kodama.pages.requests import Answer, done, typed, viewer
from kodama.people.model import Privacy
from kodama.texts import Problem, say

blueprint = Blueprint("chat", __name__)

_ENTRIES = 40
_MOST_ENTRIES = 400


@blueprint.get("/")
@blueprint.get("/chat")
def page() -> str:
    conversation, person = _conversation(), viewer().person
    return render_template(
        "chat.html",
        blocks=_blocks(read_history(viewer().app, conversation.place, _wanted())),
        wanted=_wanted(),
        cast=conversation.talk().cast,
        has_model=ModelConfig.of(viewer().app.settings).has_chat,
        keeps_nothing=person.privacy is Privacy.OFF,
        longest=LONGEST,
    )


@blueprint.post("/chat/messages")
def send() -> Answer:
    event = _send(typed("text"))
    return {"event": event, **_as_it_stands()}


@blueprint.post("/chat/letters")
def letters() -> Answer:
    return _as_it_stands()


@blueprint.get("/chat/behind")
def behind() -> Answer:
    """The memories behind each reply of one recent turn. The page itself gets them with the log."""
    recent = read_history(viewer().app, _conversation().place, 5).entries
    entries = [entry for entry in recent if entry.event == request.args.get("event") and not entry.is_awaited]
    used = _used(entries)
    drawn = {
        bubble.speaker: render_template("chat_behind.html", ids=entry.used.get(bubble.speaker, ()), used=used)
        for entry in entries
        for bubble in entry.bubbles
    }
    return {"stored": bool(entries), "speakers": drawn}


@blueprint.get("/chat/due")
def due() -> Answer:
    return {"html": render_template("due_letters.html")}


@blueprint.post("/chat/due")
def answer_due() -> Answer:
    """Put away something that came unasked, with one of its buttons or without."""
    if command := typed("command"):
        _send(command)
    event = typed("event")
    terminal.collect(viewer().app, _conversation().place, lambda letter: letter.unasked and letter.event == event)
    return done("due_answered" if command else "due_closed")


@blueprint.app_template_global()
def due_letters() -> list[Letter]:
    """What came unasked and hasn't been seen in a chat, the latest first. No page fails for want of it."""
    with suppress(TableDown):
        waiting = terminal.peek(viewer().app, _conversation().place)
        return [letter for letter in reversed(waiting) if letter.unasked and letter.outgoing.bubbles]
    return []


def _conversation() -> Conversation:
    return Conversation(viewer().app, viewer().account, viewer().language)


def _wanted() -> int:
    return max(1, min(request.args.get("turns", _ENTRIES, int), _MOST_ENTRIES))


def _send(text: str) -> str:
    if not text.strip():
        raise Problem("page_chat.nothing_typed")
    if viewer().person.blocked:
        raise Problem("page_chat.chat_blocked")
    return _conversation().send_from_a_page(text, signed_in=not viewer().at_the_console)


def _as_it_stands() -> Answer:
    """The tab names the versions that it has, and gets the HTML only of the others."""
    conversation, known = _conversation(), set(typed("known").split())
    history = read_history(viewer().app, conversation.place, _wanted())
    blocks = [block | {"html": ""} if block["version"] in known else block for block in _blocks(history)]
    cast = render_template("chat_cast.html", cast=conversation.talk().cast)
    collect_shown(viewer().app, conversation.place, history, set(typed("sent").split()))
    return {"blocks": blocks, "cast": cast}


def _blocks(history: History) -> list[Answer]:
    """The log's pieces in order, each with an id that stays and a version that changes with it."""
    more = not history.is_full and _wanted() < _MOST_ENTRIES and min(_wanted() + _ENTRIES, _MOST_ENTRIES)
    blocks = [_block("top", render_template("chat_top.html", history=history, more=more))]
    shown = {
        "used": _used(history.entries),
        "removals": {why: say(viewer().language, f"memories.removed_{why}") for why in get_args(Removal)},
    }
    days = [viewer().day(entry.time) for entry in history.entries]
    for entry, day, before in zip(history.entries, days, ["", *days], strict=False):
        html = render_template("chat_entry.html", entry=entry, day="" if day == before else day, **shown)
        blocks.append(_block(entry.event, html, awaited=entry.is_awaited, passing=entry.passing, masked=entry.masked))
    return blocks


def _block(name: str, html: str, *, awaited: bool = False, passing: bool = False, masked: bool = False) -> Answer:
    return {
        "id": name,
        "version": digest(name, html),
        "html": html,
        "awaited": awaited,
        "passing": passing,
        "masked": masked,
    }


def _used(entries: Sequence[Entry]) -> dict[str, Memory]:
    ids = [memory for entry in entries for used in entry.used.values() for memory in used]
    return {
        memory.id: memory for scope in viewer().person.scopes for memory in store.get_many(viewer().app, scope, ids)
    }
