from contextlib import contextmanager
from datetime import timedelta
from itertools import count

import pytest

from kodama.aws.keys import Roster
from kodama.features.reminders.sweep import Repairs
from kodama.messages.incoming import Incoming, Kind, Place
from kodama_cli.local.stack import Killed

ME = Place("terminal", "local:me", private=True)
HOUR = timedelta(hours=1)


@pytest.fixture
def say(stack, app, inside):
    numbers = count()

    def say(text):
        app.queue.send(Incoming(f"m{next(numbers)}", Kind.MESSAGE, ME, app.now(), ME.id, text))
        stack.drain()
        return inside.shown_in_terminal(ME)

    return say


@contextmanager
def killed_after_write(stack, nth):
    """Yields a list that is empty if the reply function made fewer writes than that."""
    writes, killed = count(), []

    @contextmanager
    def watcher(call):
        yield
        if call.function == "reply" and call.operation.startswith(("Put", "Create", "Delete")) and next(writes) == nth:
            killed.append(call.operation)
            raise Killed

    stack.watchers.append(watcher)
    yield killed
    stack.watchers.remove(watcher)


def test_a_crash_at_any_write_leaves_one_reminder_that_comes_once(stack, clock, say, inside):
    for nth in count():
        with killed_after_write(stack, nth) as setting:
            assert len(say("remind me every day at 9am to stretch")) == 1
        (reminder,) = inside.coming_reminders([ME.scope])
        clock.set(reminder.due)
        stack.fire_due()
        with killed_after_write(stack, nth) as firing:
            stack.drain()
        assert [text.splitlines()[0] for text in inside.shown_in_terminal(ME)] == ["⏰ stretch"]
        with killed_after_write(stack, nth):
            say("/reminders skip 1")
        assert inside.reminder(ME.scope, reminder.id).due == reminder.due + 48 * HOUR
        say("/reminders cancel 1")
        if not setting and not firing:
            break
    assert nth > 4


def test_the_sweep_makes_missing_schedules_and_deletes_orphans_of_its_own_kind(stack, app, say, inside):
    say("/remind tomorrow at 9am stretch")
    scheduler, (firing,) = app.scheduler, inside.firings_of(inside.coming_reminders([ME.scope])[0])
    others = inside.schedule_name(ME.scope, "x", "other", firing.at)
    for name in (others, inside.schedule_name(ME.scope, "r", "orphan", firing.at)):
        scheduler.put(name, firing.at, firing.task)
    scheduler.delete(firing.name)
    assert inside.as_function(stack, "summarize").repair_reminders(ME.scope) == Repairs(scheduled=1, deleted=1)
    assert sorted(scheduler.names()) == [firing.name, others]
    assert inside.repair_reminders(ME.scope) == Repairs()


def test_the_daily_job_deletes_a_schedule_left_in_a_scope_with_no_reminders(stack, app, say, inside):
    say("/remind tomorrow at 9am stretch")
    (firing,) = inside.firings_of(inside.coming_reminders([ME.scope])[0])
    others = inside.schedule_name("pnobody", "x", "other", firing.at)
    for name in (others, *(inside.schedule_name(f"pnobody{n}", "rw"[n % 2], "orphan", firing.at) for n in range(101))):
        app.scheduler.put(name, firing.at, firing.task)
    stack.invoke("summarize", {"job": "daily"})
    assert set(app.scheduler.names()) == {firing.name, others}


def test_a_firing_that_was_lost_is_delivered_by_the_hourly_sweep(stack, app, say, inside):
    say("remind me in 10 minutes to stretch")
    app.scheduler.delete_all(ME.scope)
    stack.advance(2 * HOUR)
    (text,) = inside.shown_in_terminal(ME)
    assert "this is late" in text


def test_a_restored_reminder_is_put_back_on_the_roster(app, say, inside):
    say("/remind tomorrow at 9am stretch")
    app.table.delete(Roster.REMINDERS.key(ME.scope, inside.coming_reminders([ME.scope])[0].id))
    app.scheduler.delete_all(ME.scope)
    inside.restore_reminders([ME.scope])
    assert (len(inside.all_reminders()[0]), len(app.scheduler.names())) == (1, 1)


def test_a_reminder_that_is_over_is_deleted_after_some_days(stack, clock, say, inside):
    say("remind me in 10 minutes to stretch")
    stack.advance(HOUR)
    assert len(inside.kept_reminders([ME.scope])) == 1
    clock.advance(73 * HOUR)
    stack.invoke("summarize", {"job": "hourly"})
    assert (inside.kept_reminders([ME.scope]), inside.all_reminders()) == ([], ([], []))


def test_tomorrow_is_counted_from_when_the_message_was_sent(stack, app, clock, inside):
    app.queue.send(Incoming("m", Kind.MESSAGE, ME, app.now(), ME.id, "/remind 明日の21時 薬"))
    clock.advance(20 * HOUR)
    stack.drain()
    assert inside.coming_reminders([ME.scope])[0].due.day == 11


def kill_once_when(stack, condition):
    killed = []

    @contextmanager
    def watcher(call):
        if call.function == "reply" and not killed and condition():
            killed.append(call)
            raise Killed
        yield

    stack.watchers.append(watcher)
    return killed


def test_a_crash_just_after_the_send_does_not_send_it_again(platform, stack):
    aki = platform.person()
    aki.say("/remind 5分後 お茶")
    shown = len(platform.standin.shown)
    killed = kill_once_when(stack, lambda: len(platform.standin.shown) > shown)
    stack.advance(HOUR / 2)
    assert (len(killed), aki.heard().text) == (1, "⏰ お茶")


def test_a_crash_just_after_the_terminal_showed_it_does_not_show_it_again(stack, say, inside):
    say("/remind 5分後 お茶")
    shown = []
    killed = kill_once_when(stack, lambda: shown.extend(inside.shown_in_terminal(ME)) or shown)
    stack.advance(HOUR / 2)
    assert (len(killed), shown + inside.shown_in_terminal(ME)) == (1, ["⏰ お茶"])
