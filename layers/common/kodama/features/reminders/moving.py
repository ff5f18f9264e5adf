"""Moving, snoozing and skipping a reminder, as people say it: by an amount, to an hour, or for one day only."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta

from kodama.actions import Response, invoke
from kodama.chat.context import ChatContext
from kodama.chat.offers import offer
from kodama.features.reminders import actions, questions, wording
from kodama.features.reminders.commands import on_one, on_several
from kodama.features.reminders.extent import day_meant, extent_of, new_time_in, one_days_fields
from kodama.features.reminders.questions import fields_at
from kodama.memory.terms import normalise
from kodama.requests.table import Asked
from kodama.schedules.reminder import Reminder
from kodama.texts import Problem
from kodama.when.grammar.answers import read_answer
from kodama.when.grammar.fields import Fields, Unclear
from kodama.when.grammar.hours import is_either_half, minute_of
from kodama.when.grammar.request import Request
from kodama.when.grammar.when import resolve
from kodama.when.spans import length_of, read_days, read_shift, read_wait
from kodama.when.wording import day_text

_STILL_RINGING = timedelta(hours=3)
_LATE_EVENING = 20
_NEARBY_MINUTES = 4 * 60


def is_a_time(text: str) -> bool:
    with suppress(Unclear):
        return bool(read_shift(text) or _given(text))
    return True  # One that makes no sense, which is worth a question.


def move(ctx: ChatContext, reminder: Reminder, asked: Asked) -> Response:
    if reminder.due is None:
        return snooze(ctx, reminder, asked)
    new_time = new_time_in(asked, reminder)
    shift = read_shift(new_time)
    try:
        given = None if shift else _given(as_in_the_sentence(asked.but(when=new_time)))
    except Unclear:
        given = None
    if not (shift or given):
        return questions.begin_change(ctx, reminder, new_time)
    if given and (length := length_of(given)) and not _counts_from_now(ctx, reminder, asked):
        return _from_when(ctx, reminder, asked, length)
    if given:
        given = _completed(given, reminder.due.astimezone(reminder.zone), reminder)
    if given and not re.search(r"(?<![\d:])0\d", asked.when):  # 04:30 is meant as it is written.
        given = _nearest_half(given, reminder.due.astimezone(reminder.zone))
    if (extent := extent_of(asked, reminder, given)) == "unsure":
        return once_or_always(ctx, reminder, asked)
    if extent == "once" and reminder.rule:
        return _move_one(ctx, reminder, _occurrence(ctx, reminder, asked), given, shift)
    if given and reminder.rule:
        given = given.without(*one_days_fields(given, reminder.rule))  # They would turn it into a one-off.
    if given:
        kept = questions.fields_of(reminder)
        # "Monday morning" has an hour of its own, which must be asked for.
        kept = kept.without("clocks") if given.part and not given.clocks else kept
        return questions.change_to(ctx, reminder, kept.completed_by(given))
    return _shift(ctx, reminder, reminder.due, shift or timedelta())


def snooze(ctx: ChatContext, reminder: Reminder, asked: Asked) -> Response:
    """One that hasn't come yet is put back by that long. Snoozing it would bring it forward."""
    has_rung = reminder.due is None or (reminder.delivered and ctx.time - reminder.delivered < _STILL_RINGING)
    shift = read_shift(asked.when)
    try:
        wait = Fields(later_seconds=int(shift.total_seconds())) if shift else read_wait(asked.when or "10m")
        if not has_rung:
            length = length_of(wait)
            return move(ctx, reminder, asked.but(when=f"+{int(length.total_seconds() // 60)}m") if length else asked)
        wait = _nearest_half(wait, ctx.time.astimezone(ctx.zone))
        if shift and reminder.snoozed:
            wait = fields_at(reminder.snoozed.astimezone(ctx.zone) + shift)
        elif not wait.has_time and reminder.delivered:
            wait = fields_at(reminder.delivered.astimezone(ctx.zone)).completed_by(wait)
        return wording.snoozed(ctx, invoke(actions.snooze, ctx, reminder.id, wait))
    except Unclear:
        raise Problem("reminders.how_long") from None


def skip(ctx: ChatContext, reminder: Reminder, asked: Asked) -> Response:
    if reminder.rule is None:
        return ctx.tell(
            "reminders.only_once", ctx.button("reminders.cancel_button", f"/reminders cancel {reminder.id}")
        )
    asked = asked.but(when=day_meant(asked, reminder))
    if not asked.when or re.search("next (?:time|one)|this (?:time|once)|次回?$|今回", normalise(asked.when)):
        return skip_the_next(ctx, reminder)
    if (days := read_days(asked.when, ctx.time, ctx.zone)) is None:
        raise Problem("reminders.which_days")
    if reminder.but(snoozed=None).first_between(*days) is None:
        raise Problem("reminders.not_then", words=wording.excerpt(reminder.words), days=days_text(ctx, *days))
    left = invoke(actions.skip_days, ctx, reminder.id, *days)
    key = "reminders.skipped_days" if left.due else "reminders.skipped_last"
    values = {"words": wording.excerpt(left.words), "days": days_text(ctx, *days), "time": wording.next_text(ctx, left)}
    return ctx.tell(key, **values) + actions.showing(ctx, left)


def skip_the_next(ctx: ChatContext, reminder: Reminder) -> Response:
    skipped = on_several(ctx, "skip", [reminder.id])
    name = ctx.say("reminders.named", words=wording.excerpt(reminder.words))
    return replace(skipped, bubbles=tuple(it.but(text=f"{name}\n{it.text}") for it in skipped.bubbles))


def as_in_the_sentence(asked: Asked) -> str:
    """Cut out of an English sentence, 4:30 has lost the "at" that leaves its half of the day open."""
    return (
        f"at {asked.when}" if asked.said.isascii() and re.fullmatch(r"\d\d?(?:[:.]\d\d)?", asked.when) else asked.when
    )


def once_or_always(ctx: ChatContext, reminder: Reminder, asked: Asked) -> Response:
    choices = (
        offer(ctx, ctx.say(f"reminders.{it}_button"), asked.but(which=reminder.id, text=it))
        for it in ("once", "series")
    )
    return ctx.tell("reminders.once_or_series", *choices, words=wording.excerpt(reminder.words))


def days_text(ctx: ChatContext, first: date, last: date) -> str:
    return " – ".join(day_text(day, ctx.language) for day in dict.fromkeys((first, last)))


def _given(text: str) -> Fields | None:
    """Raises Unclear."""
    if given := read_answer(text.removeprefix("to "), "what_time"):
        return given
    with suppress(Unclear):
        return wait if length_of(wait := read_wait(text)) else None
    return None


def _counts_from_now(ctx: ChatContext, reminder: Reminder, asked: Asked) -> bool:
    """Of a timer it does, and so does "in 2 hours". 3日後 may count from the reminder's own time."""
    is_a_timer = reminder.rule is None and reminder.due is not None and reminder.due - ctx.time < _STILL_RINGING
    return is_a_timer or bool(re.search(r"^in |from now|今から|いまから|今日から", normalise(asked.when)))


def _from_when(ctx: ChatContext, reminder: Reminder, asked: Asked, length: timedelta) -> Response:
    minutes, due = int(length.total_seconds() // 60), reminder.due or ctx.time
    readings = {f"+{minutes}m": due + length, f"in {minutes}m": ctx.time + length}
    choices = (
        offer(ctx, f"{at.astimezone(ctx.zone):%m/%d %H:%M}", asked.but(which=reminder.id, when=when))
        for when, at in readings.items()
    )
    return ctx.tell("reminders.from_when", *choices, words=wording.excerpt(reminder.words))


def _completed(given: Fields, at: datetime, reminder: Reminder) -> Fields:
    """With "next week" or "every week", it keeps its day of the week."""
    is_a_week = given.weeks_ahead is not None or (given.every == "week" and not reminder.rule)
    return given.but(weekdays=(at.weekday(),), same_time=False) if is_a_week and not given.has_day else given


def _nearest_half(given: Fields, at: datetime) -> Fields:
    """Of a reminder at 19:00, "make it 8" means the evening."""
    if [(it.hour, it.part or given.part) for it in given.clocks] == [(12, "")] and at.hour >= _LATE_EVENING:
        return given.but(clocks=(given.clocks[0].but(hour=24, exact=True),))
    # 4:30 alone is the small hours, but not for something at 15:00.
    if len(given.clocks) != 1 or not is_either_half(clock := given.clocks[0].but(exact=False), given):
        return given
    for half in ("am", "pm"):
        if abs(minute_of(clock, half) - (at.hour * 60 + at.minute)) <= _NEARBY_MINUTES:
            return given.but(clocks=(clock.but(part=half),))
    return given


def _occurrence(ctx: ChatContext, reminder: Reminder, asked: Asked) -> datetime | None:
    """The one on the day that the request names, if it names any."""
    if not (days := read_days(day, ctx.time, ctx.zone) if (day := day_meant(asked, reminder)) else None):
        return None
    if (at := reminder.but(snoozed=None).first_between(*days)) is None:
        raise Problem("reminders.not_then", words=wording.excerpt(reminder.words), days=days_text(ctx, *days))
    return at


def _move_one(
    ctx: ChatContext, reminder: Reminder, named: datetime | None, given: Fields | None, shift: timedelta | None
) -> Response:
    """The series leaves out a day, and a reminder of its own takes that day's place."""
    rule, at = reminder.rule, (named or reminder.due or ctx.time).astimezone(ctx.zone)
    if rule is None or len(rule.minutes) > 1 or rule.every == "minute":
        raise Problem("reminders.several_a_day")
    fields = fields_at(at).completed_by(given) if given else fields_at(at + (shift or timedelta()))
    try:
        new = resolve(fields, ctx.time, ctx.zone).first.astimezone(ctx.zone)
    except Unclear:
        raise Problem("reminders.which_time_once") from None
    usual = reminder.first_between(new.date(), new.date())
    if usual == new:  # It comes then anyway, so all that is left is to skip the earlier one.
        return skip(ctx, reminder, Asked(do="skip", when=str(at.date())))
    left_out = new.date() if usual and given and not named else at.date()
    invoke(actions.skip_days, ctx, reminder.id, left_out, left_out)
    moved = questions.begin(ctx, Request(fields, reminder.words), "", copying=reminder)
    return ctx.tell("reminders.moved_once", day=day_text(left_out, ctx.language)) + moved


def _shift(ctx: ChatContext, reminder: Reminder, due: datetime, shift: timedelta) -> Response:
    at = due.astimezone(reminder.zone)
    if reminder.rule is None:
        return questions.change_to(ctx, reminder, fields_at(at + shift))
    fields = questions.fields_of(reminder)
    if len(fields.clocks) != 1 or (at + shift).date() != at.date():
        return on_one(ctx, "change", reminder.id, "")
    return questions.change_to(ctx, reminder, fields.but(clocks=fields_at(at + shift).clocks))
