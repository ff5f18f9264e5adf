"""The limits that AWS has and moto lets through, and what follows the injected clock."""

from datetime import timedelta

import pytest
from botocore.exceptions import ClientError, ParamValidationError

from tests.local.scaffolding import KEY, Note, message, record_jobs, record_replies


@pytest.fixture
def schedule(app):
    variables = app.host.environ

    def create(**changes):
        request = {
            "Name": "one",
            "GroupName": variables["KODAMA_SCHEDULE_GROUP"],
            "ScheduleExpression": "at(2026-06-10T03:10:00)",
            "FlexibleTimeWindow": {"Mode": "OFF"},
            "ActionAfterCompletion": "DELETE",
            "Target": {
                "Arn": variables["KODAMA_QUEUE_ARN"],
                "RoleArn": variables["KODAMA_SCHEDULER_ROLE"],
                "Input": message("<aws.scheduler.scheduled-time>").to_json(),
                "SqsParameters": {"MessageGroupId": "terminal:1"},
            },
        }
        return app.host.client("scheduler").create_schedule(**request | changes)

    return create


def test_a_one_off_schedule_fires_on_time_and_deletes_itself(stack, app, schedule):
    seen = record_replies(stack)
    schedule()
    stack.advance(timedelta(seconds=299))
    assert not seen
    stack.advance(timedelta(seconds=1))
    assert seen == ["2026-06-10T03:10:00Z"]
    assert not app.host.client("scheduler").list_schedules()["Schedules"]


def test_what_was_missed_during_downtime_fires_once(stack, clock, schedule):
    replies, jobs = record_replies(stack), record_jobs(stack)
    schedule(ScheduleExpression="rate(1 minute)")
    clock.advance(timedelta(days=3))
    for _ in range(2):
        stack.fire_due()
        stack.drain()
    assert (len(replies), len(jobs)) == (1, 3)


@pytest.mark.parametrize(
    "mistake",
    [
        {"Name": "line:U1#2"},
        {"Name": "n" * 65},
        {"ScheduleExpression": "tomorrow"},
        {"ScheduleExpression": "at(2026-06-10T03:10:00Z)"},
        {"ScheduleExpression": "at(2026-06-31T03:10:00)"},
        {"ScheduleExpression": "at(2026-06-10T03:00:00)"},
        {"ScheduleExpression": "cron(61 * * * ? *)"},
        {"ScheduleExpressionTimezone": "Mars/Olympus"},
        {"Target": {"Arn": "arn:aws:sqs:local:000000000000:queue", "RoleArn": "arn:aws:iam::1:role/other"}},
    ],
)
def test_an_illegal_schedule_is_refused(schedule, mistake):
    with pytest.raises(ClientError, match="ValidationException"):
        schedule(**mistake)


def test_a_schedules_name_is_taken_once(schedule):
    schedule()
    with pytest.raises(ClientError, match="ConflictException"):
        schedule()


@pytest.mark.parametrize(
    "mistake",
    [
        {"MessageGroupId": "g" * 129},
        {"MessageGroupId": "部屋"},
        {"MessageDeduplicationId": "with space"},
        {"MessageBody": "nul \x00"},
        {"MessageBody": "x" * (1024 * 1024 + 1)},
    ],
    ids=["long group", "non-ASCII group", "space", "control character", "long body"],
)
def test_an_illegal_message_is_refused(stack, app, mistake):
    request = {"QueueUrl": app.host.environ["KODAMA_QUEUE_URL"], "MessageBody": "{}", "MessageGroupId": "g"}
    with pytest.raises(ClientError, match="Invalid"):
        app.host.client("sqs").send_message(**request | mistake)
    assert stack.pending() == 0


def test_a_request_is_checked_against_the_sdks_model(app):
    with pytest.raises(ParamValidationError):
        app.host.client("dynamodb").get_item(TableName="table", key={})


def test_an_option_that_would_be_ignored_fails_loudly(app):
    with pytest.raises(NotImplementedError, match="Range"):
        app.host.client("s3").get_object(Bucket="bucket", Key="a", Range="bytes=0-1")


def test_an_item_over_400_kb_is_refused(app):
    with pytest.raises(ClientError, match="ValidationException"):
        app.table.put(KEY, Note(text="あ" * 140_000))


def test_an_expired_item_lingers_and_is_then_deleted(stack, app):
    record_jobs(stack)
    app.table.put(KEY, Note(text="brief"), expires=app.now() + timedelta(minutes=1))
    for hours, count in ((1, 1), (1, 0)):
        stack.advance(timedelta(hours=hours))
        assert app.host.client("dynamodb").scan(TableName="table")["Count"] == count


def test_lifecycle_rules_remove_exports_and_old_indexes_only(stack, app):
    record_jobs(stack)
    for path in ("indexes/p/a", "exports/p/a", "missions/p/a", "personas/p/a", "waiting/p/a"):
        app.bucket.put(path, b"old")
        app.bucket.put(path, b"new")
    stack.advance(timedelta(days=3))
    left = [version.path.partition("/")[0] for version in app.bucket.versions("")]
    assert left == ["indexes", "missions", "missions", "personas", "personas", "waiting"]


def test_a_link_can_be_followed_until_it_expires(stack, app, clock):
    app.bucket.put("exports/p/私の 記録.zip", b"mine")
    link = app.bucket.link("exports/p/私の 記録.zip", seconds=60)
    assert stack.follow(link) == b"mine"
    clock.sleep(61)
    assert stack.follow(link) is None
