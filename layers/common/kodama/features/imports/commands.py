"""/import, and a file that is sent in a private chat."""

from collections.abc import Sequence
from datetime import timedelta

from kodama.actions import Context, Response, invoke, respond
from kodama.chat.context import ChatContext, Handlers, NotAnAnswer
from kodama.chat.keywords import first_word, keyword, means
from kodama.chat.recording import own_words
from kodama.clipping import clipped
from kodama.conversation.talk import await_answer
from kodama.features.imports.limits import MOST_UPLOADED_MEGABYTES
from kodama.features.imports.storing import Import
from kodama.features.imports.uploads import actions, typed
from kodama.features.imports.uploads.showing import others_waiting, shown, which_speaker
from kodama.features.imports.uploads.upload import MOST_MEGABYTES, WAITS, Upload
from kodama.messages.channel import Blocked, Obstacle
from kodama.messages.incoming import FROM_A_PAGE, Attachment
from kodama.messages.outgoing import Button
from kodama.texts import Problem

_IMPORTS_SHOWN = 10
_FRESH_FOR = timedelta(minutes=15)


def import_(ctx: ChatContext, text: str) -> Response:
    if ctx.incoming.attachments and not ctx.answering:
        return sum((_receive(ctx, file) for file in ctx.incoming.attachments), Response())
    word, rest = first_word(text)
    name, value = first_word(rest)
    name = "".join(filter(str.isalnum, name[:16])) or "-"
    match word if word in ("me", "date_order", "skip_undated", "typed", "later", "yes", "no") else keyword(word):
        case "me" | "date_order" | "skip_undated":
            return _answer(ctx, name, word, value)
        case "typed" | "later":
            return _typed(ctx, name, value, is_next=word == "typed")
        case "yes":
            return shown(ctx, invoke(actions.confirm, ctx, name))
        case "no":
            return _cancel(ctx, name)
        case "undo":
            return undo(ctx, name, is_sure=value == "yes")
    return overview(ctx)


def overview(ctx: ChatContext) -> Response:
    """What is waiting, if anything is. Otherwise how to import, and what has been."""
    if uploads := invoke(actions.under_way, ctx):
        return shown(ctx, next((it for it in uploads if it.is_waiting), uploads[0]))
    how = ctx.say("uploads.how_on_discord" if ctx.place.channel == "discord" else "uploads.how")
    if ctx.place.channel == "terminal":
        how = ctx.say("uploads.how_on_a_page" if ctx.request.startswith(FROM_A_PAGE) else "uploads.how_in_the_terminal")
    about = respond(f"{how}\n\n{ctx.say('uploads.apps', megabytes=MOST_MEGABYTES)}")
    return about + _listing(ctx, invoke(actions.earlier, ctx))


def undo(ctx: ChatContext, import_id: str, *, is_sure: bool = False) -> Response:
    """Discord keeps old buttons, so the first press only asks."""
    if is_sure:
        return ctx.tell("uploads.undoing", name=invoke(actions.take_out, ctx, import_id).name)
    imports = invoke(actions.earlier, ctx)
    if not (record := next((it for it in imports if it.id == import_id), None)):
        return _listing(ctx, imports) if imports and import_id == "-" else ctx.tell("uploads.no_such_import")
    sure = ctx.button("uploads.take_out_button", f"/import undo {record.id} yes")
    return ctx.tell("uploads.sure_undo", sure, ctx.button("uploads.keep_button", "/import"), name=record.name)


def _receive(ctx: ChatContext, file: Attachment) -> Response:
    # On Discord the command can be typed in a room, and answered in secret. The file is still the room's.
    if not ctx.incoming.place.private:
        raise Problem("uploads.not_in_a_room")
    try:
        with ctx.typing():
            data, _ = ctx.download(file, max_bytes=MOST_MEGABYTES << 20)
            return shown(ctx, invoke(actions.receive, ctx, file.label, data, own_words(ctx)))
    except Blocked as blocked:
        key = "uploads.too_large" if blocked.obstacle is Obstacle.TOO_LARGE else "senses.unavailable"
        if key == "uploads.too_large" and ctx.app.settings.get("KODAMA_PAGES") != "off":
            key = "uploads.too_large_for_a_chat"
        return ctx.tell(key, name=clipped(file.label, 100), megabytes=MOST_MEGABYTES, on_a_page=MOST_UPLOADED_MEGABYTES)


def _answer(ctx: ChatContext, upload_id: str, option: str, value: str) -> Response:
    if option == "me" and (upload := _waiting(ctx, upload_id)):
        # A button has room only for the name's number.
        value = {str(number): name for number, name in enumerate(upload.speakers)}.get(value, "")
        if not value:
            return which_speaker(ctx, upload)
    return shown(ctx, invoke(actions.answer, ctx, upload_id, option, value))


def _typed(ctx: ChatContext, upload_id: str, text: str, *, is_next: bool) -> Response:
    """An answer in words, since LINE hides the buttons as soon as anything is typed.

    Once other talk has come between, a bare yes or no belongs to that.
    """
    if ctx.offline and ctx.answering:
        raise NotAnAnswer
    uploads = invoke(actions.under_way, ctx)
    upload = next((it for it in uploads if it.id == upload_id), None)
    if upload and is_next and (means(text, "cancel") or means(text, "no")):
        return _cancel(ctx, upload.id)
    if upload and is_next and typed.is_a_yes(text):
        if _is_late(ctx):  # By now it may be meant for a reminder, say.
            return shown(ctx, upload)
        if upload.stage == "asking" and upload.question == "skip_undated":
            return _answer(ctx, upload.id, "skip_undated", "")
        return shown(ctx, invoke(actions.confirm, ctx, upload.id))
    # Of files that were sent in a row, each has asked its question, and only the last one's buttons are left.
    for asking in (*filter(None, [upload]), *(it for it in uploads if it.stage == "asking")):
        if answer := typed.answer_in(text, asking):
            return shown(ctx, invoke(actions.answer, ctx, asking.id, *answer))
    if upload and typed.is_the_label(text, "yes"):
        return shown(ctx, invoke(actions.confirm, ctx, upload.id))
    if upload and typed.is_the_label(text, "not_me"):
        return which_speaker(ctx, upload)
    if not ctx.answering:
        return overview(ctx)
    if upload and upload.is_waiting and not _is_late(ctx):  # A file is often followed by a word about it.
        asked = ctx.talk.expecting[ctx.person.id].but(command=f"/import later {upload.id}", event=ctx.request)
        await_answer(ctx.app, ctx.place, ctx.person.id, asked)
    raise NotAnAnswer


def _is_late(ctx: ChatContext) -> bool:
    asked = ctx.talk.expecting.get(ctx.person.id)
    return asked is not None and ctx.time - (asked.until - WAITS) > _FRESH_FOR


def _waiting(ctx: Context, upload_id: str) -> Upload | None:
    return next((it for it in invoke(actions.under_way, ctx) if it.id == upload_id), None)


def _cancel(ctx: ChatContext, upload_id: str) -> Response:
    too_late = invoke(actions.cancel, ctx, upload_id)
    return shown(ctx, too_late) if too_late else ctx.tell("uploads.cancelled") + others_waiting(ctx)


def _listing(ctx: Context, imports: Sequence[Import]) -> Response:
    if not imports:
        return Response()
    numbered = list(enumerate(imports[:_IMPORTS_SHOWN], 1))
    lines = [
        ctx.say(
            "uploads.line" if it.finished else "uploads.line_unfinished", number=n, day=ctx.day(it.time), name=it.name
        )
        for n, it in numbered
    ]
    lines += [ctx.say("uploads.more", count=len(imports) - len(numbered))] if imports[_IMPORTS_SHOWN:] else []
    buttons: list[Button] = [
        ctx.button("uploads.undo_number_button", f"/import undo {it.id}", number=n) for n, it in numbered
    ]
    return respond("\n".join((ctx.say("uploads.earlier"), *lines)), *buttons)


HANDLERS: Handlers = {"import": import_}
