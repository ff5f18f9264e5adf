"""Chat. Messages go through the real queue, and the page asks for what has reached the outbox."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import get_args

from flask import Blueprint, current_app, render_template, request
from flask.blueprints import BlueprintSetupState

from kodama.channels.terminal import Letter
from kodama.commands import split_command
from kodama.conversation.turns import Removal, Turn
from kodama.llm.config import ModelConfig
from kodama.memory import store
from kodama.memory.model import Memory
from kodama.pages.conversation import LONGEST, Conversation
from kodama.pages.requests import Answer, typed, viewer
from kodama.texts import Language, Problem, say

blueprint = Blueprint("chat", __name__)

_TURNS = 40
_MOST_TURNS = 1000


@blueprint.record_once
def _keep_windows(state: BlueprintSetupState) -> None:
    """Each tab has a conversation of its own, which collects the answers to what that tab sent."""

    def opened(account: str, language: Language, _window: str) -> Conversation:
        return Conversation(state.app.config["APP"], account, language)

    state.app.extensions["windows"] = lru_cache(256)(opened)


@blueprint.get("/")
@blueprint.get("/chat")
def page() -> str:
    conversation = _conversation()
    wanted = max(1, min(request.args.get("turns", _TURNS, int), _MOST_TURNS))
    turns = conversation.history(wanted + 1)
    return render_template(
        "chat.html",
        turns=turns[-wanted:],
        used=_used(turns[-wanted:]),
        earlier=wanted + _TURNS if len(turns) > wanted and wanted < _MOST_TURNS else None,
        removals={why: say(viewer().language, f"memories.removed_{why}") for why in get_args(Removal)},
        cast=conversation.talk().cast,
        has_model=ModelConfig.of(viewer().app.settings).has_chat,
        longest=LONGEST,
    )


@blueprint.post("/chat/messages")
def send() -> Answer:
    if not (text := typed("text").strip()):
        raise Problem("page_chat.nothing_typed")
    conversation = _conversation()
    cast = conversation.talk().cast
    typing = cast[0] if len(cast) == 1 and not split_command(text) else ""
    now, event = viewer().app.now(), conversation.send(text)
    return {"event": event, "html": render_template("chat_sent.html", event=event, text=text, now=now, typing=typing)}


@blueprint.post("/chat/letters")
def letters() -> Answer:
    conversation = _conversation()
    arrived = [_rendered(letter) for letter in conversation.collect()]
    if not any(letter["final"] for letter in arrived):
        return {"letters": arrived}
    return {"letters": arrived, "cast": render_template("chat_cast.html", cast=conversation.talk().cast)}


@blueprint.get("/chat/behind")
def behind() -> Answer:
    """The memories behind each reply of one turn. A turn is stored just after its answer is sent."""
    turns = [turn for turn in _conversation().history(5) if turn.event == request.args.get("event")]
    used = _used(turns)
    drawn = {
        reply.speaker: render_template("chat_behind.html", reply=reply, used=used)
        for turn in turns
        for reply in turn.replies
    }
    return {"stored": bool(turns), "speakers": drawn}


def _conversation() -> Conversation:
    window: Callable[[str, Language, str], Conversation] = current_app.extensions["windows"]
    return window(viewer().account, viewer().language, request.values.get("window", "")[:64])


def _rendered(letter: Letter) -> Answer:
    html = render_template("chat_letter.html", letter=letter)
    return {"event": letter.event, "final": letter.final, "html": html}


def _used(turns: Sequence[Turn]) -> dict[str, Memory]:
    ids = [memory for turn in turns for reply in turn.replies for memory in reply.used]
    return {
        memory.id: memory for scope in viewer().person.scopes for memory in store.get_many(viewer().app, scope, ids)
    }
