"""What the six services do. The tests run on both backends: the SQLite store, and moto as the flows use it."""

import json
from datetime import timedelta
from functools import cache
from random import Random

import boto3
import pytest
from botocore.exceptions import ClientError, ParamValidationError
from moto import mock_aws

from kodama.clock import SystemClock
from kodama.host import Host
from tests.local.random_calls import CALLS, Account, outcome
from tests.local.scaffolding import KEY, Note, message, record_jobs, record_replies, texts_in
from tests.on_moto.resources import MotoTemplate, create_resources

STEPS = {"dynamodb": 200, "s3": 150, "sqs": 300, "ssm": 40, "events": 20, "scheduler": 80}


@pytest.fixture(params=["sqlite", "moto"])
def backend(request):
    return request.param


def only_on_sqlite(test):
    """For what moto doesn't do."""
    return pytest.mark.parametrize("backend", ["sqlite"])(test)


def answers(service, account):
    random = Random(1)
    return [outcome(CALLS[service](random, account)) for _ in range(STEPS[service])]


@cache
def answers_of_plain_moto(service):
    """Under `mock_aws`, with ordinary boto3 clients and none of the changes in tests/on_moto."""
    client, template = cache(boto3.client), MotoTemplate({}, 0)

    def delivered_events():
        batch = client("sqs").receive_message(QueueUrl="summarize-events", MaxNumberOfMessages=10)
        return [json.loads(one["Body"]) for one in batch.get("Messages", ())]

    with mock_aws():
        create_resources(template, {}, client)
        return answers(
            service, Account(Host(template.functions["reply"].variables, client, SystemClock()), delivered_events)
        )


@pytest.mark.parametrize("service", CALLS)
def test_a_random_run_of_calls_is_answered_as_plain_moto_answers_it(service, backend, request):
    expected = answers_of_plain_moto(service)
    stack = request.getfixturevalue("stack")
    jobs = record_jobs(stack)

    def delivered_events():
        jobs.clear()
        stack.drain()
        return [event for _, event in jobs]

    assert answers(service, Account(stack.app.host, delivered_events)) == expected
    assert len(set(map(repr, expected))) > 8, "the run is too uniform to tell two services apart"


def test_an_object_is_dated_by_the_clock_and_versions_of_one_instant_keep_their_order(app, clock):
    clock.advance(timedelta(days=400))
    for body in (b"old", b"new"):
        app.bucket.put("indexes/p/a", body)
    app.bucket.purge("indexes/p/a", keep_current=True)
    found = app.bucket.get("indexes/p/a")
    assert (found.body, found.modified, len(app.bucket.versions(""))) == (b"new", clock.now(), 1)


def test_messages_of_one_group_that_time_out_together_come_back_in_order(stack, app, clock):
    batches = []

    def reply(event, _context):
        batches.append((clock.now(), texts_in(event)))
        if len(batches) == 1:
            raise RuntimeError

    stack.handlers["reply"] = reply
    for text in ("first", "second"):
        app.queue.send(message(text))
    start = clock.now()
    stack.drain()
    assert batches == [(start, ["first", "second"]), (start + timedelta(seconds=540), ["first", "second"])]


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


@only_on_sqlite
def test_an_option_that_would_be_ignored_fails_loudly(app):
    with pytest.raises(NotImplementedError, match="PartNumber"):
        app.host.client("s3").get_object(Bucket="bucket", Key="a", PartNumber=1)


def test_an_item_over_400_kb_is_refused(app):
    with pytest.raises(ClientError, match="ValidationException"):
        app.table.put(KEY, Note(text="あ" * 140_000))


def test_an_expired_item_lingers_and_is_then_deleted(stack, app):
    record_jobs(stack)
    app.table.put(KEY, Note(text="brief"), expires=app.now() + timedelta(minutes=1))
    for hours, count in ((1, 1), (1, 0)):
        stack.advance(timedelta(hours=hours))
        assert app.host.client("dynamodb").scan(TableName="table")["Count"] == count


@only_on_sqlite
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
