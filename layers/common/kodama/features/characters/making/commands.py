"""/character, and a card that is sent in a private chat."""

from kodama.actions import Response, cite, invoke, respond
from kodama.actions.result import expect
from kodama.aws.errors import NeedsTheTable
from kodama.chat.context import ChatContext, NotAnAnswer
from kodama.chat.keywords import first_word, keyword, means
from kodama.clipping import clipped
from kodama.features.characters.making import actions, drafts
from kodama.features.characters.making.showing import shown, talk_button
from kodama.llm.config import ModelConfig
from kodama.memory.terms import normalise
from kodama.messages.channel import Blocked, Obstacle
from kodama.messages.incoming import Attachment
from kodama.messages.outgoing import Button
from kodama.personas.cards.containers import FILE_BYTES
from kodama.records import Derived
from kodama.requests.phrases import is_a_request
from kodama.texts import Problem

_BUTTONS = 10


def character(ctx: ChatContext, text: str) -> Response:
    if ctx.offline:
        raise NeedsTheTable
    actions.check_owner(ctx)
    if ctx.incoming.attachments and ctx.answering:
        raise NotAnAnswer
    if ctx.incoming.attachments:
        return sum((_receive(ctx, file) for file in ctx.incoming.attachments), Response())
    word, rest = first_word(text)
    draft_id, value = first_word(rest)
    if drafts.DRAFT_ID.fullmatch(draft_id):
        return _about_a_draft(ctx, word, draft_id, value)
    if keyword(word) == "remove":
        return _remove(ctx, draft_id) if value == "yes" else ask_to_remove(ctx, rest)
    if word == "describe":
        return _unless_they_have_moved_on(ctx) or describe(ctx, rest)
    return describe(ctx, text) if text else overview(ctx)


def overview(ctx: ChatContext) -> Response:
    """The draft that is waiting, if one is. Otherwise how to add a character."""
    if (waiting := invoke(actions.get_draft, ctx)) and not waiting.is_here:
        return shown(ctx, waiting)
    has_a_model = ModelConfig.of(ctx.app.settings).has_chat
    lines = (
        ctx.say("making.how_by_words" if has_a_model else "making.no_model"),
        ctx.say(f"making.how_on_{ctx.place.channel}"),
    )
    buttons = [ctx.button("making.remove_one_button", "/character remove")] if invoke(actions.removable, ctx) else []
    how = respond("\n\n".join(lines), *buttons, ctx.button("settings.cast_button", "/cast"))
    return how + expect("/character describe") if has_a_model else how


def describe(ctx: ChatContext, description: str, cited: Derived | None = None) -> Response:
    return shown(ctx, invoke(actions.draft_from_words, ctx, description, cited)) if description else overview(ctx)


def change(ctx: ChatContext, draft_id: str, wish: str, cited: Derived | None = None) -> Response:
    if wish:
        return _redraft(ctx, draft_id, wish, cited)
    drafts.get(ctx, draft_id)  # If it has gone, say so before they type.
    back = ctx.button("making.back_button", f"/character show {draft_id}")
    return ctx.tell("making.what_to_change", back) + expect(f"/character change {draft_id}")


def ask_to_remove(ctx: ChatContext, name: str) -> Response:
    personas = invoke(actions.removable, ctx, name)
    if len(personas) == 1:
        [persona] = personas
        yes = ctx.button("making.remove_button", f"/character remove {persona.id} yes")
        keep = ctx.button("making.keep_button", "/cast")
        return ctx.tell("making.sure_remove", yes, keep, name=persona.name, id=persona.id)
    lines = (f"{it.name} ({it.id})" for it in personas)
    buttons = (Button(label=it.name, command=f"/character remove {it.id}") for it in personas[:_BUTTONS])
    return respond("\n".join((ctx.say("making.remove_whom" if personas else "making.none_added"), *lines)), *buttons)


def _receive(ctx: ChatContext, file: Attachment) -> Response:
    # On Discord the command can be typed in a room, and answered in secret. The file is still the room's.
    if not ctx.incoming.place.private:
        raise Problem("making.not_in_a_room")
    name = clipped(file.label, 100) or "card"
    try:
        with ctx.typing():
            data, _ = ctx.download(file, max_bytes=FILE_BYTES)
            return shown(ctx, invoke(actions.draft_from_card, ctx, name, data))
    except Blocked as blocked:
        if blocked.obstacle is Obstacle.TOO_LARGE:
            raise Problem("personas.card_too_large", file=name, limit=FILE_BYTES // 1_000_000) from None
        raise Problem("senses.unavailable") from None


def _about_a_draft(ctx: ChatContext, word: str, draft_id: str, value: str) -> Response:
    match word:
        case "add":
            return _add(ctx, draft_id, value)
        case "again":
            return _redraft(ctx, draft_id, "", None)
        case "change":
            return _unless_they_have_moved_on(ctx) or change(ctx, draft_id, value)
        case "cancel":
            return _cancel(ctx, draft_id)
        case "typed":
            return _typed(ctx, draft_id, value)
    proposal = invoke(actions.get_draft, ctx, draft_id)
    return shown(ctx, proposal) if proposal else overview(ctx)


def _typed(ctx: ChatContext, draft_id: str, text: str) -> Response:
    """An answer in words, since LINE hides the buttons as soon as anything is typed. A plain yes replaces nobody."""
    if means(text, "cancel") or means(text, "no"):
        return _cancel(ctx, draft_id)
    if means(text, "add_them"):
        return _add(ctx, draft_id, "")
    for word in ("change", "again"):
        if normalise(text).strip(" 。.!") == normalise(ctx.say(f"making.{word}_button")):
            return change(ctx, draft_id, "") if word == "change" else _redraft(ctx, draft_id, "", None)
    if ctx.answering:
        raise NotAnAnswer
    return overview(ctx)


def _unless_they_have_moved_on(ctx: ChatContext) -> Response | None:
    """Any text can be a description, so look first for a change of mind or another request."""
    if ctx.answering and means(ctx.incoming.text, "cancel"):
        return ctx.tell("chat.cancelled")
    if ctx.answering and is_a_request(ctx.incoming.text):
        raise NotAnAnswer
    return None


def _redraft(ctx: ChatContext, draft_id: str, wish: str, cited: Derived | None) -> Response:
    try:
        return shown(ctx, invoke(actions.redraft, ctx, draft_id, wish, cited))
    except Problem as problem:
        if not (earlier := drafts.find(ctx, draft_id)) or earlier.stage != "shown":
            raise
        back = ctx.button("making.back_button", f"/character show {draft_id}")
        return respond(problem.say(ctx.language), back) + cite(earlier)


def _add(ctx: ChatContext, draft_id: str, instead_of: str) -> Response:
    added = invoke(actions.add, ctx, draft_id, instead_of)
    persona, undo_id = added.value, added.effects.undo
    if not undo_id:
        return ctx.tell("making.here_already", talk_button(ctx, persona), name=persona.name)
    buttons = talk_button(ctx, persona), ctx.button("memories.undo_button", f"/undo {undo_id}")
    return ctx.tell("making.added", *buttons, name=persona.name, id=persona.id) + added.effects


def _cancel(ctx: ChatContext, draft_id: str) -> Response:
    invoke(actions.discard_draft, ctx, draft_id)
    return ctx.tell("making.cancelled")


def _remove(ctx: ChatContext, persona_id: str) -> Response:
    invoke(actions.remove, ctx, persona_id)
    return ctx.tell("making.removed", ctx.button("settings.cast_button", "/cast"), id=persona_id)
