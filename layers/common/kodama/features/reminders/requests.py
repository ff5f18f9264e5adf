"""Reminders, asked for in words."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from kodama.actions import Response, invoke
from kodama.actions.undo import Reversal, check_not_too_late, keep_undo
from kodama.chat.context import ChatContext, Requests, Undoes
from kodama.features.reminders import actions, choosing, moving, questions, wording
from kodama.features.reminders.commands import on_one, on_several
from kodama.features.reminders.extent import day_in, extent_of
from kodama.features.reminders.model_form import filled_by_model, with_the_models_help
from kodama.llm.errors import ModelError
from kodama.memory.terms import normalise
from kodama.requests.table import Asked, NotARequest
from kodama.schedules import reminder_store as store
from kodama.schedules.reminder import Reminder
from kodama.texts import Problem
from kodama.when.grammar.fields import Fields, Unclear
from kodama.when.grammar.request import Request, commanded_request, may_be_more, overheard_request
from kodama.when.grammar.when import read_fields
from kodama.when.spans import length_of, read_days, read_wait

_AGAIN = re.compile(
    r"(?:(?:of |about )?(?:it|that) )?again|(?:また|もう[一1][回度]|もういっかい|もっかい|再度)(?:同じの)?"
)
Change = Callable[[ChatContext, Reminder, Asked], Response]


def remind(ctx: ChatContext, asked: Asked) -> Response:
    said = asked.said or ctx.incoming.text
    request = _as_read(ctx, asked) if asked.said else _second_look(ctx)
    if _AGAIN.fullmatch(normalise(request.words)):
        return _again(ctx, asked, request)
    undo = keep_undo(ctx, _cancelling_the_new_one(ctx))
    return questions.begin(ctx, request, said) + undo


def _as_read(ctx: ChatContext, asked: Asked) -> Request:
    """A model only points to the time. The grammar reads it, or the whole sentence if that says more."""
    whole = overheard_request(asked.said)
    if not (asked.when or asked.text):
        return with_the_models_help(ctx, whole or commanded_request(asked.said), asked.said)
    words = asked.text or (whole.words if whole else "")
    try:
        fields = _time_in(moving.as_in_the_sentence(asked)) if asked.when else Fields()
    except Unclear as unclear:
        if whole and whole.fields.said:
            return replace(whole, words=words)
        helped = with_the_models_help(ctx, Request(Fields(), words, unclear), asked.said)
        return replace(helped, words=words)
    if whole and not whole.doubt and whole.fields.said > fields.said:
        fields = whole.fields
    day = day_in(asked.said.replace(words, " ") if words else asked.said)
    if fields.has_time and day and not (fields.has_day or fields.repeats):
        return Request(fields, words, may_be_more(day, fields))
    return Request(fields, words)


def _time_in(words: str) -> Fields:
    """A bare length, such as "40 mins", is a wait. Raises Unclear."""
    try:
        return read_fields(words)
    except Unclear as unclear:
        with suppress(Unclear):
            if length_of(wait := read_wait(words)):
                return wait
        raise unclear from None


def _second_look(ctx: ChatContext) -> Request:
    """For a message that a character answered by promising a reminder."""
    try:
        request = filled_by_model(ctx, ctx.incoming.text)
    except ModelError:
        raise Problem("reminders.not_understood") from None
    if request is None:
        raise Problem("chat.no_reminder")
    return request


def _again(ctx: ChatContext, asked: Asked, request: Request) -> Response:
    """Of one that has come, "tell me again" is a snooze. Of one that hasn't, it is a second reminder."""

    def again(ctx: ChatContext, reminder: Reminder, _: Asked) -> Response:
        if reminder.delivered and not request.doubt and not request.fields.repeats:
            try:
                return wording.snoozed(ctx, invoke(actions.snooze, ctx, reminder.id, request.fields))
            except Unclear:
                pass  # The new reminder asks what is unclear.
        return questions.begin(ctx, request, "", copying=reminder)

    try:
        return _changing(again)(ctx, asked)
    except Problem as problem:
        if problem.key not in ("reminders.none", "reminders.gone"):
            raise
        return questions.begin(ctx, Request(request.fields, "", request.doubt, letter=False), "")


def agenda(ctx: ChatContext, asked: Asked) -> Response:
    coming, when = invoke(actions.coming, ctx), asked.when or asked.which
    if not (days := read_days(when, ctx.time, ctx.zone) if when else None):
        return wording.listing(ctx, coming)
    named = moving.days_text(ctx, *days)
    then = [it.but(due=at, snoozed=None) for it in coming if (at := it.first_between(*days))]
    if not then:
        return ctx.tell("reminders.none_then", ctx.button("reminders.all_button", "/reminders"), days=named)
    return wording.listing(ctx, sorted(then, key=lambda it: it.due or ctx.time), ctx.say("reminders.then", days=named))


def _changing(change: Change, *, takes_all: bool = False) -> Callable[[ChatContext, Asked], Response]:
    """Find the reminder, keep how it stands for the undo, and change it."""

    def handler(ctx: ChatContext, asked: Asked) -> Response:
        if asked.tentative and asked.when and not moving.is_a_time(asked.when):
            raise NotARequest
        try:
            reminders = choosing.chosen(ctx, asked)
            if len(reminders) > 1 and not takes_all:
                raise choosing.Unsure(reminders)
        except choosing.Unsure as unsure:
            return choosing.which_one(ctx, asked, unsure)
        if asked.tentative and asked.do == "done" and not reminders[0].delivered:
            raise NotARequest
        for reminder in reminders:
            actions.check_may_change(ctx, reminder, cancelling=asked.do == "cancel")
        check_not_too_late(ctx)
        restoring: list[Reversal] = [(actions.restore, {"reminder": it}) for it in reminders]
        undo = keep_undo(ctx, *restoring, _cancelling_the_new_one(ctx), holding=tuple(it.cited for it in reminders))
        answer = sum((change(ctx, reminder, asked) for reminder in reminders), Response())
        return _as_one_bubble(answer) + (undo if answer.shown else Response())

    return handler


def _cancelling_the_new_one(ctx: ChatContext) -> Reversal:
    return actions.withdraw, {"name": store.new_id(ctx.place.conversation, ctx.request)}


def _as_one_bubble(answer: Response) -> Response:
    text = "\n".join(bubble.text for bubble in answer.bubbles)
    return replace(answer, bubbles=(answer.bubbles[0].but(text=text),))


def _cancel(ctx: ChatContext, reminder: Reminder, asked: Asked) -> Response:
    if (extent := extent_of(asked, reminder)) == "unsure" and asked.which != "all":
        return moving.once_or_always(ctx, reminder, asked)
    if extent != "series":
        return moving.skip(ctx, reminder, asked)
    if store.get(ctx.app, reminder.place.scope, reminder.id):  # An earlier delivery may have cancelled it.
        invoke(actions.cancel, ctx, [reminder.id])
    return wording.cancelled(ctx, reminder)


def _done(ctx: ChatContext, reminder: Reminder, asked: Asked) -> Response:
    """Done ahead of its time, a repeat is skipped once. Marking it done would leave it to come."""
    today = ctx.time.astimezone(ctx.zone).date()
    has_come = reminder.delivered and reminder.delivered.astimezone(ctx.zone).date() == today
    if reminder.rule and reminder.due and not has_come and not reminder.snoozed:
        return moving.skip_the_next(ctx, reminder)
    if reminder.rule and reminder.due:
        return on_several(ctx, "done", [reminder.id])
    if store.get(ctx.app, reminder.place.scope, reminder.id):
        invoke(actions.done, ctx, [reminder.id])
    return ctx.tell("reminders.done_with", words=wording.excerpt(reminder.words)) + actions.showing(ctx, reminder)


REQUESTS: Requests = {
    "remind": remind,
    "agenda": agenda,
    "move": _changing(moving.move),
    "reword": _changing(lambda ctx, reminder, asked: on_one(ctx, "words", reminder.id, asked.text)),
    "snooze": _changing(moving.snooze),
    "skip": _changing(moving.skip, takes_all=True),
    "done": _changing(_done),
    "cancel": _changing(_cancel, takes_all=True),
}
UNDOES: Undoes = (actions.restore, actions.withdraw)
