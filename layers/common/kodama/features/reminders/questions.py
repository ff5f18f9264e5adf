"""From a request to a reminder and its confirmation, by way of questions where the time is unclear."""

from datetime import datetime, timedelta

from kodama.actions import Context, Response, after_send, expect, invoke, respond
from kodama.aws.keys import Key, Shelf
from kodama.chat.context import ChatContext, NotAnAnswer
from kodama.chat.recording import is_journal, own_memory_id
from kodama.conversation.receipts import Step
from kodama.features.reminders import actions
from kodama.features.reminders.actions import Draft
from kodama.features.reminders.wording import confirmation, excerpt
from kodama.messages.outgoing import Button
from kodama.schedules import reminder_store as store
from kodama.schedules.reminder import Reminder
from kodama.texts import Problem
from kodama.when.grammar.answers import is_never_mind, is_yes, read_answer
from kodama.when.grammar.fields import Clock, Fields, Unclear
from kodama.when.grammar.request import Request, overheard_request
from kodama.when.recurrence import DAY_MINUTES, day_of
from kodama.when.wording import problem_text

_ANSWER_WITHIN_MINUTES = 60
_DRAFT_KEPT_FOR = timedelta(hours=20)


def begin(ctx: ChatContext, request: Request, written: str, *, copying: Reminder | None = None) -> Response:
    # A bare timer has no words of its own, so it comes back as it was asked for.
    words = request.words or ("" if request.letter or not request.fields.said else written.strip())
    new = store.new_id(ctx.place.conversation, ctx.request)
    draft = Draft(id=new, fields=request.fields, words=words, letter=request.letter, sources=(own_memory_id(ctx),))
    if copying:
        draft = draft.but(words=copying.words, sources=copying.sources, journal=copying.journal)
    return _ask(ctx, draft, request.doubt) if request.doubt else _advance(ctx, draft)


def begin_change(ctx: ChatContext, reminder: Reminder, text: str) -> Response:
    draft = _changing(reminder)
    try:
        given = read_answer(text, "what_time")
    except Unclear as unclear:
        return _ask(ctx, draft, unclear)
    if given is None:
        return _ask(ctx, draft, Unclear("new_time", words=excerpt(reminder.words)))
    return change_to(ctx, reminder, draft.fields.completed_by(given))


def change_to(ctx: ChatContext, reminder: Reminder, fields: Fields) -> Response:
    return _advance(ctx, _changing(reminder).but(fields=fields))


def _changing(reminder: Reminder) -> Draft:
    fields = fields_of(reminder)
    return Draft(id=reminder.id, fields=fields, words=reminder.words, changing=True, sources=reminder.sources)


def answer(ctx: ChatContext, draft_id: str, text: str) -> Response:
    draft = ctx.app.table.get(_draft_key(ctx), Draft)
    if draft is None or draft.id != draft_id:
        raise NotAnAnswer if ctx.answering else Problem("reminders.question_over")
    if is_never_mind(text):
        return ctx.tell("reminders.never_mind") + drop_draft.later()
    if draft.question == "what":
        if not draft.letter and overheard_request(text):
            raise NotAnAnswer
        return _advance(ctx, draft.but(words=text, sources=(*draft.sources, own_memory_id(ctx))))
    try:
        given = Fields() if draft.question == "leftover" and is_yes(text) else read_answer(text, draft.question)
    except Unclear as unclear:
        return _ask(ctx, draft, unclear)
    if given is None:
        raise NotAnAnswer if ctx.answering else Problem("when.unclear")
    return _advance(ctx, draft.but(fields=draft.fields.completed_by(given, draft.bound)))


@after_send(Step.DROP_DRAFT)
def drop_draft(ctx: Context) -> None:
    ctx.app.table.delete(_draft_key(ctx))


def _advance(ctx: ChatContext, draft: Draft) -> Response:
    """Set the reminder, or ask for what it still lacks."""
    try:
        reminder = invoke(actions.set_reminder, ctx, draft.but(journal=draft.journal or is_journal(ctx)))
    except Unclear as unclear:
        return _ask(ctx, draft, unclear)
    confirmed = confirmation(ctx, reminder, "reminders.changed" if draft.changing else "reminders.set")
    return confirmed + drop_draft.later() if draft.question else confirmed


def _ask(ctx: Context, draft: Draft, unclear: Unclear) -> Response:
    actions.check_length(draft.words)
    waiting, command = draft.but(question=unclear.name, bound=unclear.bound), f"/remind answer {draft.id}"
    ctx.app.table.put(_draft_key(ctx), waiting, expires=ctx.app.now() + _DRAFT_KEPT_FOR)
    choices = (
        Button(label=problem_text(it.label, ctx.language), command=f"{command} {it.answer}") for it in unclear.choices
    )
    give_up = ctx.button("reminders.never_mind_button", f"{command} cancel")
    return respond(problem_text(unclear, ctx.language), *choices, give_up) + expect(
        command, minutes=_ANSWER_WITHIN_MINUTES
    )


def _draft_key(ctx: Context) -> Key:
    """A person has one draft at a time in each place."""
    return Shelf.REMINDER.key(ctx.scope, "draft", ctx.person.id)


def fields_at(at: datetime) -> Fields:
    clock = Clock(hour=at.hour, minute=at.minute, exact=True)
    return Fields(year=at.year, months=(at.month,), days=(at.day,), clocks=(clock,))


def fields_of(reminder: Reminder) -> Fields:
    """Its time as if it had just been said, so that changing the hour alone keeps the days."""
    rule, zone = reminder.rule, reminder.zone
    if reminder.next is None or (rule and rule.every == "minute"):
        return Fields()
    if rule is None:
        return fields_at(reminder.next.astimezone(zone))
    early = min(0, rule.minutes[0] // DAY_MINUTES)
    times = (divmod(minute - early * DAY_MINUTES, 60) for minute in rule.minutes)
    start = day_of(rule, reminder.due, zone) if rule.interval > 1 and reminder.due else rule.start
    bounds = {"start": start, "until": rule.until}
    return Fields(
        **rule.model_dump(include={"every", "interval", "weekdays", "days", "nths", "workday", "months"}),
        **{name: Fields(year=day.year, months=(day.month,), days=(day.day,)) for name, day in bounds.items() if day},
        skip_holidays=rule.skip_holidays or None,
        or_holidays=rule.or_holidays,
        shift_days=early,
        clocks=tuple(Clock(hour=hour, minute=minute, exact=True) for hour, minute in times),
    )
