"""Setting and changing reminders. One is named by its id or its number. Each action is safe to repeat."""

from datetime import date, datetime, timedelta

from kodama.actions import READS, WRITES, Caller, Context, Effects, Result, action, invoke
from kodama.actions.result import Shown
from kodama.aws.scheduler import SchedulerDown
from kodama.chat.context import ChatContext
from kodama.chat.recording import is_journal, own_memory_id
from kodama.forgetting.reminders import bring_back
from kodama.life.outside import is_from_an_assistant
from kodama.log import log_failure
from kodama.records import Derived
from kodama.schedules import reminder_store as store
from kodama.schedules.reminder import LONGEST_WORDS, Reminder
from kodama.texts import Problem
from kodama.when.grammar.fields import Fields, Unclear
from kodama.when.grammar.when import When, resolve

MOST_REMINDERS = 100
_MOST_DAYS_SKIPPED = 93
_CHANGEABLE = ("words", "sources", "written", "timezone", "rule", "due", "snoozed", "skipped")
_SNOOZE = timedelta(minutes=10)
_STILL_USEFUL = timedelta(minutes=10)
# No queue keeps a message this long, so an older timestamp is a wrong one.
_LONGEST_DELAY = timedelta(days=15)


class Draft(Derived):
    """A reminder as far as it has been asked for. It is stored while it waits for the answer to a question."""

    id: str
    """The id of the reminder that it becomes, or changes."""
    fields: Fields
    words: str
    letter: bool = False
    changing: bool = False
    question: str = ""
    bound: str = ""


@action("reminders.coming", READS, Caller.PERSON | Caller.MCP)
def coming(ctx: Context) -> list[Reminder]:
    """Soonest first."""
    return sorted((it for it in _reachable(ctx) if it.next), key=lambda reminder: (reminder.next, reminder.number))


@action("reminders.get", READS, Caller.PERSON | Caller.MCP)
def get(ctx: Context, name: str, *, own: bool = False) -> Reminder:
    """With `own`, only one that the asker may change."""
    found = [it for it in _reachable(ctx) if it.id == name or (it.next and str(it.number) == name)]
    if len(found) > 1:
        # Accounts that were linked later can each have a number 1.
        raise Problem("reminders.two_of_a_number", number=name)
    if not found:
        raise Problem("reminders.no_such_number", number=name[:10]) if name.isdecimal() else Problem("reminders.gone")
    if own:
        check_may_change(ctx, found[0])
    return found[0]


@action("reminders.set", WRITES, Caller.COMMAND | Caller.MCP)
def set_reminder(ctx: Context, draft: Draft) -> Reminder:
    """Add one, or change its time. Raises Unclear with the question to ask if something is lacking."""
    check_length(draft.words)
    when = resolve(draft.fields, _said_at(ctx), ctx.zone)
    if when.first <= ctx.app.now() - _STILL_USEFUL:
        if when.rule is None:
            raise Unclear("past")
        when = resolve(draft.fields, ctx.app.now(), ctx.zone)
    if not draft.words:
        raise Unclear("what")
    if not draft.changing:
        return _add(ctx, draft, when)
    reminder = invoke(get, ctx, draft.id, own=True)
    return _change(
        ctx, reminder, rule=when.rule, due=when.first, snoozed=None, skipped=(), timezone=ctx.person.timezone
    )


@action("reminders.reword", WRITES, Caller.COMMAND)
def reword(ctx: ChatContext, name: str, words: str) -> Reminder:
    reminder = invoke(get, ctx, name, own=True)
    check_length(words)
    journal = reminder.journal or is_journal(ctx)
    return _change(ctx, reminder, words=words, written=_said_at(ctx), sources=(own_memory_id(ctx),), journal=journal)


@action("reminders.cancel", WRITES)
def cancel(ctx: Context, names: list[str]) -> list[Reminder]:
    reminders = [invoke(get, ctx, name) for name in names]
    for reminder in reminders:
        check_may_change(ctx, reminder, cancelling=True)
    for reminder in reminders:
        store.remove(ctx.app, reminder)
    return reminders


@action("reminders.done", WRITES)
def done(ctx: Context, names: list[str]) -> list[Reminder | None]:
    """With no name, the one that came last. Returns what is left of each: nothing, unless it repeats."""

    def finished(reminder: Reminder) -> Reminder | None:
        if reminder.rule and reminder.due:
            return _change(ctx, reminder, snoozed=None)
        store.remove(ctx.app, reminder)
        return None

    return list(map(finished, [invoke(get, ctx, name, own=True) for name in names] or [_last_delivered(ctx)]))


@action("reminders.snooze", WRITES, Caller.PERSON | Caller.MCP)
def snooze(ctx: Context, name: str = "", until: Fields | None = None) -> Reminder:
    """With no name, the one that came last. Raises Unclear."""
    reminder = invoke(get, ctx, name, own=True) if name else _last_delivered(ctx)
    again = resolve(until, _said_at(ctx), ctx.zone).first if until else _said_at(ctx) + _SNOOZE
    number = reminder.number if reminder.next else store.free_number(store.kept_in(ctx.app, ctx.scopes))
    return _change(ctx, reminder, snoozed=again, due=reminder.due if reminder.rule else None, number=number)


@action("reminders.skip", WRITES, Caller.PERSON | Caller.MCP)
def skip(ctx: Context, names: list[str], due: datetime | None = None) -> list[Reminder]:
    """Pass over the next occurrence. With `due`, only if that is the next, so that pressing twice skips no more."""
    reminders = [invoke(get, ctx, name, own=True) for name in names]
    if once := next((reminder for reminder in reminders if reminder.rule is None), None):
        raise Problem("reminders.not_repeating", number=once.number)

    def skipped(reminder: Reminder) -> Reminder:
        if not reminder.due or reminder.event == ctx.request or due not in (None, reminder.due):
            return reminder
        return _change(ctx, reminder, due=reminder.following(reminder.due), event=ctx.request)

    return list(map(skipped, reminders))


@action("reminders.skip_days", WRITES)
def skip_days(ctx: Context, name: str, first: date, last: date) -> Reminder:
    """Leave out a repeat on these days, whether or not it comes before then."""
    reminder = invoke(get, ctx, name, own=True)
    if (last - first).days >= _MOST_DAYS_SKIPPED:
        raise Problem("reminders.skip_too_long", most=_MOST_DAYS_SKIPPED)
    days = {*reminder.skipped, *(first + timedelta(n) for n in range((last - first).days + 1))}
    yesterday = ctx.app.now().astimezone(reminder.zone).date() - timedelta(1)
    skipping = reminder.but(skipped=tuple(sorted(day for day in days if day >= yesterday)))
    due = reminder.due and skipping.following(reminder.due - timedelta(seconds=1))
    return _change(ctx, reminder, skipped=skipping.skipped, due=due)


@action("reminders.restore", WRITES, Caller.COMMAND)
def restore(ctx: Context, reminder: Reminder) -> Result[None]:
    """Put one back as it was, for an undo."""
    if reminder.place.scope not in ctx.scopes:
        raise Problem("reminders.gone")
    if stored := store.get(ctx.app, reminder.place.scope, reminder.id):
        _change(ctx, stored, **{name: getattr(reminder, name) for name in _CHANGEABLE})
    else:
        bring_back(ctx.app, [reminder])
    return Result(None, showing(ctx, reminder))


@action("reminders.withdraw", WRITES, Caller.COMMAND)
def withdraw(ctx: Context, name: str) -> None:
    """Cancel one that a request may have set, for an undo."""
    if store.get(ctx.app, ctx.scope, name):
        invoke(cancel, ctx, [name])


def showing(ctx: Context, *reminders: Reminder) -> Effects:
    def is_outside(reminder: Reminder) -> bool:
        return reminder.person not in ctx.person.scopes or is_from_an_assistant(reminder.words)

    return Effects(shown=tuple(Shown("reminders", it.id, it.cited.but(outside=is_outside(it))) for it in reminders))


def check_may_change(ctx: Context, reminder: Reminder, *, cancelling: bool = False) -> None:
    # Someone must be able to stop the reminders of a member who has left.
    anyones = cancelling and (ctx.person.owner or bool(ctx.room and ctx.room.admitted_by == ctx.person.id))
    if reminder.person not in ctx.person.scopes and not anyones:
        raise Problem("reminders.not_yours")


def check_length(words: str) -> None:
    if len(words) > LONGEST_WORDS:
        raise Problem("reminders.too_long", most=LONGEST_WORDS, length=len(words))


def _reachable(ctx: Context) -> list[Reminder]:
    """A chat has only its own reminders. The pages also have those that the person set in rooms."""
    outside_a_chat = ctx.caller in Caller.OWNER | Caller.WEB
    return store.set_by(ctx.app, ctx.person) if outside_a_chat else store.kept_in(ctx.app, ctx.scopes)


def _last_delivered(ctx: Context) -> Reminder:
    if not (own := [it for it in _reachable(ctx) if it.delivered and it.person in ctx.person.scopes]):
        raise Problem("reminders.gone")
    return sorted(own, key=lambda reminder: reminder.delivered or reminder.written)[-1]


def _said_at(ctx: Context) -> datetime:
    """明日 is counted from when it was said, however long the message waited."""
    now = ctx.app.now()
    return (ctx.time if now - _LONGEST_DELAY < ctx.time < now else now).replace(microsecond=0)


def _change(ctx: Context, reminder: Reminder, **changes: object) -> Reminder:
    if (changed := store.change(ctx.app, reminder, lambda stored: stored.but(**changes))) is None:
        raise Problem("reminders.gone")
    return changed


def _add(ctx: Context, draft: Draft, when: When) -> Reminder:
    others = store.kept_in(ctx.app, ctx.scopes)
    reminder = next((other for other in others if other.id == draft.id), None)
    if reminder is None and sum(bool(other.next) for other in others) >= MOST_REMINDERS:
        raise Problem("reminders.too_many", most=MOST_REMINDERS)
    reminder = reminder or Reminder(
        **draft.model_dump(include={"id", "words", "sources", "journal", "letter"}),
        number=store.free_number(others),
        place=ctx.address,
        person=ctx.person.id,
        account=ctx.person.account,
        written=_said_at(ctx),
        timezone=ctx.person.timezone,
        rule=when.rule,
        due=when.first,
    )
    try:
        store.add(ctx.app, reminder)
    except SchedulerDown as error:
        if ctx.attempt.tries_left:
            raise
        log_failure("no schedule", error, event=ctx.request)
        store.remove(ctx.app, reminder)
        raise Problem("reminders.not_set") from None
    return reminder


@action("reminders.acknowledge", WRITES, Caller.MCP)
def acknowledge(ctx: Context, name: str = "") -> Reminder | None:
    """Like `done`, but only for one that has come: finishing any other would cancel it."""
    reminder = invoke(get, ctx, name, own=True) if name else _last_delivered(ctx)
    if not reminder.delivered or (reminder.due and not reminder.rule):
        raise Problem("mcp.not_come_yet")
    if reminder.rule and reminder.due:
        return _change(ctx, reminder, snoozed=None)
    store.remove(ctx.app, reminder)
    return None
