import json
from datetime import timedelta

import pytest

from kodama.aws.queue import group_of
from kodama.aws.scheduler import parts_of, schedule_name, schedule_prefix
from kodama.messages.incoming import Incoming, Kind, Place


@pytest.fixture
def task(app):
    place = Place("terminal", "local:<aws.scheduler.attempt-number>", private=True)
    return Incoming("t", Kind.TASK, place, app.now(), task="replay")


def stored(app, name):
    return app.host.client("scheduler").get_schedule(Name=name, GroupName=app.host.environ["KODAMA_SCHEDULE_GROUP"])


def test_a_schedule_is_in_utc_deletes_itself_and_joins_its_conversations_group(app, task):
    for _ in range(2):
        app.scheduler.put("a", app.now() + timedelta(hours=1), task)
    schedule = stored(app, "a")
    assert (schedule["ScheduleExpression"], schedule["ActionAfterCompletion"]) == ("at(2026-06-10T04:05:00)", "DELETE")
    assert schedule["Target"]["SqsParameters"] == {"MessageGroupId": group_of(task)}
    assert "<" not in schedule["Target"]["Input"]
    assert json.loads(schedule["Target"]["Input"]) == json.loads(task.to_json())


def test_a_past_time_is_moved_into_the_future(app, task):
    app.scheduler.put("a", app.now() - timedelta(days=1), task)
    assert stored(app, "a")["ScheduleExpression"] == "at(2026-06-10T03:05:05)"


def test_a_name_that_aws_would_refuse_is_refused(app, task):
    for name in ("", "a#b", "a:b", "予定", "a" * 65, "a\n"):
        with pytest.raises(ValueError, match="illegal schedule"):
            app.scheduler.put(name, app.now(), task)


def test_an_owners_schedules_go_by_prefix(app, task):
    scheduler = app.scheduler
    names = [schedule_name(owner, "r", "x", app.now()) for owner in ("pa", "pab")]
    for name in names:
        scheduler.put(name, app.now(), task)
    scheduler.delete_all(schedule_prefix("pa"))
    scheduler.delete(names[0])
    assert [parts_of(name) for name in scheduler.names()] == [("pab", "r")]
