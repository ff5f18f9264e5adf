"""What is said about an upload at each stage."""

from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta

from kodama.actions import Effects, Response, cite, expect, invoke, respond
from kodama.chat import screening
from kodama.chat.context import ChatContext
from kodama.clipping import clipped
from kodama.features.imports.reading import Summary
from kodama.features.imports.uploads import actions
from kodama.features.imports.uploads.upload import WAITS, Upload
from kodama.features.imports.wording import format_names, left_out
from kodama.guard.screen import Verdict
from kodama.memory import store
from kodama.memory.evidence import is_evidence
from kodama.memory.model import Memory
from kodama.messages.outgoing import Button
from kodama.people.model import Privacy
from kodama.when import dates

_MOST_NAMES = 11
"""LINE shows 13 buttons."""
_QUOTE_CHARS = 200
_QUESTIONS = ("first", "between", "last")


def shown(ctx: ChatContext, upload: Upload) -> Response:
    if upload.on_a_page:
        return ctx.tell("uploads.on_a_page", name=upload.name)
    match upload.stage, upload.summary:
        case "asking", _:
            return _question(ctx, upload) + cite(upload)
        case "ready", Summary() as summary:
            return _preview(ctx, upload, summary) + cite(upload)
        case "done", Summary() as summary:
            return _done(ctx, upload, summary) + others_waiting(ctx)
        case "refused", _:
            return respond(upload.refusal, ctx.button("uploads.how_button", "/import")) + cite(upload)
        case "failed", _:
            return ctx.tell("uploads.failed", ctx.button("uploads.how_button", "/import"), name=upload.name)
        case "storing", _:
            key = "uploads.still_going" if upload.parts_done else "uploads.storing"
            return ctx.tell(key, name=upload.name, percent=100 * upload.parts_done // upload.parts)
    return ctx.tell("uploads.reading", _cancel_button(ctx, upload), name=upload.name)


def others_waiting(ctx: ChatContext) -> Response:
    """For when one file is dealt with. On LINE, the buttons of those that were sent with it have long gone."""
    if not (waiting := [it for it in invoke(actions.under_way, ctx) if it.is_waiting]):
        return Response()
    return still_waiting(ctx, *waiting)


def still_waiting(ctx: ChatContext, *uploads: Upload) -> Response:
    names = ", ".join(it.name for it in uploads)
    return ctx.tell("uploads.waiting", ctx.button("uploads.next_button", "/import"), names=names) + cite(*uploads)


def _typed_answer(upload: Upload) -> Effects:
    return expect(f"/import typed {upload.id}", minutes=WAITS // timedelta(minutes=1))


def undo_button(ctx: ChatContext, import_id: str) -> Button:
    return ctx.button("uploads.undo_button", f"/import undo {import_id}")


def _question(ctx: ChatContext, upload: Upload) -> Response:
    command, lines = f"/import {upload.question} {upload.id}", []
    if upload.question == "me":
        names = enumerate(upload.speakers[:_MOST_NAMES])
        buttons = [Button(label=name, command=f"{command} {number}") for number, name in names]
        if others := upload.speakers[_MOST_NAMES:]:
            lines = [ctx.say("uploads.or_type", names=", ".join(others))]
    elif upload.question == "date_order":
        days = {order: dates.date_text(date.fromisoformat(day), ctx.language) for order, day in upload.choices.items()}
        buttons = [Button(label=day, command=f"{command} {order}") for order, day in days.items()]
    else:
        buttons = [ctx.button("uploads.skip_button", command)]
    text = "\n".join((ctx.say(f"uploads.ask_{upload.question}", name=upload.name, about=upload.about), *lines))
    return respond(text, *buttons, _cancel_button(ctx, upload)) + _typed_answer(upload)


def _preview(ctx: ChatContext, upload: Upload, summary: Summary) -> Response:
    span = {"first": ctx.day(summary.first), "last": ctx.day(summary.last)}
    lines = [
        ctx.say("uploads.what", name=upload.name, format=format_names(ctx.language, summary)),
        ctx.say("uploads.one_day" if span["first"] == span["last"] else "uploads.span", rows=summary.rows, **span),
    ]
    if summary.me:
        key = "uploads.all_yours" if summary.own == summary.rows else "uploads.whose"
        lines.append(ctx.say(key, me=", ".join(summary.me), own=summary.own))
    samples = (
        ctx.say("uploads.sample", when=f"{ctx.stamp(it.time)} {it.speaker}".strip(), text=it.text)
        for it in upload.samples
    )
    closing = [ctx.say("uploads.kept_anyway")] if ctx.privacy is not Privacy.FULL else []
    closing.append(ctx.say("uploads.sure", hours=WAITS.seconds // 3600))
    blocks = ("\n".join((*lines, *left_out(ctx.language, summary))), *samples, "\n".join(closing))
    buttons = [ctx.button("uploads.yes_button", f"/import yes {upload.id}"), _cancel_button(ctx, upload)]
    buttons += [ctx.button("uploads.not_me_button", f"/import me {upload.id}")] if upload.speakers[1:] else []
    return respond("\n\n".join(blocks), *buttons) + _typed_answer(upload)


def which_speaker(ctx: ChatContext, upload: Upload) -> Response:
    return shown(ctx, upload.but(stage="asking", question="me") if upload.is_waiting and upload.speakers else upload)


def _cancel_button(ctx: ChatContext, upload: Upload) -> Button:
    return ctx.button("uploads.no_button", f"/import no {upload.id}")


def _done(ctx: ChatContext, upload: Upload, summary: Summary) -> Response:
    if not upload.added:
        return ctx.tell("uploads.nothing_new", name=upload.name)
    if all(it.id != summary.id for it in invoke(actions.earlier, ctx)):  # An old button, pressed after an undo.
        return ctx.tell("uploads.was_undone", name=upload.name)
    lines = [ctx.say("uploads.done", name=upload.name, added=upload.added)]
    lines += [ctx.say("uploads.known", count=summary.rows - upload.added)] if upload.added < summary.rows else []
    blocks, response = ["\n".join(lines)], Response()
    if memory := _on_this_day(ctx, upload):
        quote = clipped(memory.text, _QUOTE_CHARS)
        blocks.append(ctx.say("uploads.on_this_day", year=memory.time.astimezone(ctx.zone).year, quote=quote))
        response += cite(memory.cited)
    questions = list(_questions(ctx, upload))
    if questions:
        numbered = (f"{number}. {question}" for number, (question, _) in enumerate(questions, 1))
        blocks.append("\n".join((ctx.say("uploads.try_asking"), *numbered)))
    buttons = (
        ctx.button("uploads.ask_button", f"/past {day} {question}", number=number)
        for number, (question, day) in enumerate(questions, 1)
    )
    return response + respond("\n\n".join(blocks), *buttons, undo_button(ctx, summary.id))


def _on_this_day(ctx: ChatContext, upload: Upload) -> Memory | None:
    """Read from the table, so that it is nothing forgotten. The anniversary of a very bad day is never brought up."""
    today = ctx.app.now().astimezone(ctx.zone)
    judged = [
        (it, screening.judge(ctx, it.text)) for it in store.get_many(ctx.app, ctx.scope, upload.taste.on_this_day)
    ]
    bad_years = {it.time.year for it, verdict in judged if verdict is Verdict.CRISIS}
    fit = (it for it, verdict in judged if verdict is Verdict.OK and it.time.year not in bad_years)
    todays = (it for it in fit if it.time.astimezone(ctx.zone).day == today.day and is_evidence(it.text))
    return min(todays, key=lambda it: upload.taste.on_this_day.index(it.id), default=None)


def _questions(ctx: ChatContext, upload: Upload) -> Iterator[tuple[str, date]]:
    """Each is put to the self of the end of its month."""
    months, yesterday = upload.taste.months, ctx.app.now().astimezone(ctx.zone).date() - timedelta(days=1)
    for kind, month in zip(_QUESTIONS, (*months[:1], *months[1:2], *months[-1:] * 2), strict=False):
        first = date.fromisoformat(f"{month}-01")
        last = first.replace(day=monthrange(first.year, first.month)[1])
        named = f"{first.year}年{first.month}月" if ctx.language == "ja" else f"{first:%B %Y}"
        yield ctx.say(f"uploads.question_{kind}", month=named), min(last, yesterday)
