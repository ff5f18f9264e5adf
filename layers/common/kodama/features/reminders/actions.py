"""What can be done to a reminder that exists. Each action is safe to repeat for the same event."""

import re
from collections.abc import Callable
from datetime import timedelta

from kodama.chat.context import NotForMe, Visit
from kodama.chat.recording import own_memory_id
from kodama.features.reminders.drafts import Draft
from kodama.features.reminders.setting import advance, check_length, said_at
from kodama.features.reminders.wording import confirmation, details, excerpt, next_text
from kodama.messages.outgoing import Outgoing
from kodama.schedules import reminder_store as store
from kodama.schedules.reminder import Reminder
from kodama.texts import Problem
from kodama.when.grammar.answers import is_never_mind, read_answer
from kodama.when.grammar.fields import Clock, Fields, Unclear
from kodama.when.grammar.request import overheard_request
from kodama.when.grammar.when import read_fields, resolve
from kodama.when.recurrence import DAY_MINUTES, day_of
from kodama.when.wording import moment_text

_SNOOZE = timedelta(minutes=10)


def show(visit: Visit, reminder: Reminder, _: str) -> Outgoing:
    return details(visit, reminder) if reminder.next else visit.tell("reminders.gone")


def cancel(visit: Visit, reminder: Reminder, _: str) -> Outgoing:
    store.remove(visit.app, reminder)
    return visit.tell("reminders.cancelled", words=excerpt(reminder.words))


def done(visit: Visit, reminder: Reminder, _: str) -> Outgoing:
    if reminder.rule is None or reminder.due is None:
        store.remove(visit.app, reminder)
        return visit.tell("reminders.done")
    return visit.tell("reminders.done_next", time=next_text(visit, _changed(visit, reminder, snoozed=None)))


def snooze(visit: Visit, reminder: Reminder, text: str) -> Outgoing:
    now = said_at(visit)
    try:
        until = resolve(_wait(text), now, visit.person.zone).first if text else now + _SNOOZE
    except Unclear:
        raise Problem("reminders.how_long") from None
    others = (other for other in store.kept_in(visit.app, visit.scopes) if other.id != reminder.id)
    changed = _changed(
        visit,
        reminder,
        snoozed=until,
        due=reminder.due if reminder.rule else None,
        number=reminder.number if reminder.next else store.free_number(others),
    )
    return visit.tell("reminders.snoozed", time=moment_text(until, changed.zone, visit.language))


def skip(visit: Visit, reminder: Reminder, _: str) -> Outgoing:
    if reminder.due and reminder.event != visit.incoming.id:
        reminder = _changed(visit, reminder, due=reminder.following(reminder.due), event=visit.incoming.id)
    if reminder.due is None:
        return visit.tell("reminders.skipped_last")
    return visit.tell("reminders.skipped", time=next_text(visit, reminder.but(snoozed=None)))


def change_time(visit: Visit, reminder: Reminder, text: str) -> Outgoing:
    draft = Draft(
        id=reminder.id, fields=_fields_of(reminder), words=reminder.words, changing=True, sources=reminder.sources
    )
    try:
        given = read_answer(text, "what_time")
    except Unclear as unclear:
        return advance(visit, draft, unclear)
    if given is None:
        return advance(visit, draft, Unclear("new_time", words=excerpt(reminder.words)))
    return advance(visit, draft.but(fields=draft.fields.completed_by(given)))


def change_words(visit: Visit, reminder: Reminder, text: str) -> Outgoing:
    if not text:
        visit.expect(f"/reminders words {reminder.id}")
        return visit.tell("when.what")
    if visit.answering and is_never_mind(text):
        return visit.tell("reminders.never_mind")
    if visit.answering and overheard_request(text):
        raise NotForMe
    check_length(text)
    changed = _changed(visit, reminder, words=text, written=said_at(visit), sources=(own_memory_id(visit),))
    return confirmation(visit, changed, "reminders.changed")


Action = Callable[[Visit, Reminder, str], Outgoing]
ACTIONS: dict[str, Action] = {
    **dict.fromkeys(("show", "表示"), show),
    **dict.fromkeys(("cancel", "delete", "remove", "stop", "取消", "取り消し", "削除", "キャンセル", "やめる"), cancel),
    **dict.fromkeys(("done", "完了"), done),
    **dict.fromkeys(("snooze", "スヌーズ"), snooze),
    **dict.fromkeys(("skip", "スキップ"), skip),
    **dict.fromkeys(("change", "move", "edit", "変更"), change_time),
    **dict.fromkeys(("words", "内容"), change_words),
}


def _changed(visit: Visit, reminder: Reminder, **changes: object) -> Reminder:
    if (changed := store.change(visit.app, reminder, lambda stored: stored.but(**changes))) is None:
        raise Problem("reminders.gone")
    return changed


def _wait(text: str) -> Fields:
    """10, 10m and 10分 are lengths of time here; anything else is read as usual."""
    text = f"{text}m" if re.fullmatch("[0-9]+", text) else text.removeprefix("for ").removeprefix("until ")
    for reading in (f"in {text}", f"{text}後"):
        try:
            return read_fields(reading)
        except Unclear:
            continue
    return read_fields(text)


def _fields_of(reminder: Reminder) -> Fields:
    """Its time as if it had just been said, so that changing the hour alone keeps the days."""
    rule, zone = reminder.rule, reminder.zone
    if reminder.next is None or (rule and rule.every == "minute"):
        return Fields()
    if rule is None:
        at = reminder.next.astimezone(zone)
        clock = Clock(hour=at.hour, minute=at.minute, exact=True)
        return Fields(year=at.year, months=(at.month,), days=(at.day,), clocks=(clock,))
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
