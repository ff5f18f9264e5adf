"""From a request to a reminder and its confirmation, by way of questions where the time is unclear."""

from datetime import datetime, timedelta

from kodama.aws.scheduler import SchedulerDown
from kodama.chat.context import NotForMe, Visit
from kodama.chat.recording import is_journal, own_memory_id
from kodama.features.reminders.drafts import Draft, drop_draft, get_draft, keep_draft
from kodama.features.reminders.wording import confirmation
from kodama.log import log_failure
from kodama.messages.outgoing import Button, Outgoing, notice
from kodama.schedules import reminder_store as store
from kodama.schedules.reminder import Reminder
from kodama.texts import Problem
from kodama.when.grammar.answers import is_never_mind, is_yes, read_answer
from kodama.when.grammar.fields import Fields, Unclear
from kodama.when.grammar.request import Request, overheard_request
from kodama.when.grammar.when import When, resolve
from kodama.when.wording import problem_text

MOST_REMINDERS = 100
LONGEST_WORDS = 5000
_ANSWER_WITHIN_MINUTES = 60
_STILL_USEFUL = timedelta(minutes=10)
# No queue keeps a message this long, so an older timestamp is a wrong one.
_LONGEST_DELAY = timedelta(days=15)


def begin(visit: Visit, request: Request, written: str) -> Outgoing:
    # A bare timer has no words of its own, so it comes back as it was asked for.
    words = request.words or ("" if request.letter or not request.fields.said else written.strip())
    new = store.new_id(visit.place.conversation, visit.incoming.id)
    draft = Draft(id=new, fields=request.fields, words=words, letter=request.letter, sources=(own_memory_id(visit),))
    return advance(visit, draft, request.doubt)


def answer(visit: Visit, draft_id: str, text: str) -> Outgoing:
    if (draft := get_draft(visit, draft_id)) is None:
        raise NotForMe if visit.answering else Problem("reminders.question_over")
    if is_never_mind(text):
        visit.afterwards(drop_draft)
        return visit.tell("reminders.never_mind")
    if draft.question == "what":
        if not draft.letter and overheard_request(text):
            raise NotForMe
        return advance(visit, draft.but(words=text, sources=(*draft.sources, own_memory_id(visit))))
    try:
        given = Fields() if draft.question == "leftover" and is_yes(text) else read_answer(text, draft.question)
    except Unclear as unclear:
        return _ask(visit, draft, unclear)
    if given is None:
        raise NotForMe if visit.answering else Problem("when.unclear")
    return advance(visit, draft.but(fields=draft.fields.completed_by(given, draft.bound)))


def advance(visit: Visit, draft: Draft, doubt: Unclear | None = None) -> Outgoing:
    """Set the reminder, or ask for what it still lacks."""
    check_length(draft.words)
    if doubt:
        return _ask(visit, draft, doubt)
    try:
        when = _when(visit, draft.fields)
    except Unclear as unclear:
        return _ask(visit, draft, unclear)
    if not draft.words:
        return _ask(visit, draft, Unclear("what"))
    reminder = _retime(visit, draft, when) if draft.changing else _add(visit, draft, when)
    if draft.question:
        visit.afterwards(drop_draft)
    return confirmation(visit, reminder, "reminders.changed" if draft.changing else "reminders.set")


def check_length(words: str) -> None:
    if len(words) > LONGEST_WORDS:
        raise Problem("reminders.too_long", most=LONGEST_WORDS, length=len(words))


def said_at(visit: Visit) -> datetime:
    """明日 is counted from when it was said, however long the message waited."""
    now, sent = visit.app.now(), visit.incoming.time
    return (sent if now - _LONGEST_DELAY < sent < now else now).replace(microsecond=0)


def _when(visit: Visit, fields: Fields) -> When:
    when, now = resolve(fields, said_at(visit), visit.person.zone), visit.app.now()
    if when.first > now - _STILL_USEFUL:
        return when
    if when.rule is None:
        raise Unclear("past")
    return resolve(fields, now, visit.person.zone)


def _ask(visit: Visit, draft: Draft, unclear: Unclear) -> Outgoing:
    keep_draft(visit, draft.but(question=unclear.name, bound=unclear.bound))
    command = f"/remind answer {draft.id}"
    visit.expect(command, minutes=_ANSWER_WITHIN_MINUTES)
    choices = (
        Button(label=problem_text(choice.label, visit.language), command=f"{command} {choice.answer}")
        for choice in unclear.choices
    )
    give_up = visit.button("reminders.never_mind_button", f"{command} cancel")
    return notice(problem_text(unclear, visit.language), *choices, give_up)


def _add(visit: Visit, draft: Draft, when: When) -> Reminder:
    others = store.kept_in(visit.app, visit.scopes)
    reminder = next((other for other in others if other.id == draft.id), None)
    if reminder is None and sum(bool(other.next) for other in others) >= MOST_REMINDERS:
        raise Problem("reminders.too_many", most=MOST_REMINDERS)
    reminder = reminder or Reminder(
        id=draft.id,
        number=store.free_number(others),
        place=visit.place,
        person=visit.person.id,
        account=visit.person.account,
        words=draft.words,
        sources=draft.sources,
        journal=is_journal(visit),
        written=said_at(visit),
        letter=draft.letter,
        timezone=visit.person.timezone,
        rule=when.rule,
        due=when.first,
    )
    try:
        store.add(visit.app, reminder)
    except SchedulerDown as error:
        if visit.attempt.tries_left:
            raise
        log_failure("no schedule", error, event=visit.incoming.id)
        store.remove(visit.app, reminder)
        raise Problem("reminders.not_set") from None
    return reminder


def _retime(visit: Visit, draft: Draft, when: When) -> Reminder:
    changes = {"rule": when.rule, "due": when.first, "snoozed": None, "timezone": visit.person.timezone}
    for reminder in store.kept_in(visit.app, visit.scopes):
        if reminder.id == draft.id and (changed := store.change(visit.app, reminder, lambda it: it.but(**changes))):
            return changed
    raise Problem("reminders.gone")
