"""That the flows really run on moto."""

import json

import boto3
import pytest
from botocore.client import BaseClient
from moto import mock_aws


@pytest.fixture
def plain_client(stack, backend):
    """Ordinary boto3 clients, which know nothing of the stack."""
    if backend != "moto":
        pytest.skip("the flows were asked to run on SQLite")
    mock = mock_aws()
    mock.start(reset=False)
    yield boto3.client
    mock.stop(remove_data=False)


def test_a_signed_webhook_goes_through_motos_services_to_its_reply(aki, platform, stack, plain_client):
    variables, sqs = stack.app.host.environ, plain_client("sqs")

    def queued():
        request = {"QueueUrl": variables["KODAMA_QUEUE_URL"], "AttributeNames": ["ApproximateNumberOfMessages"]}
        return sqs.get_queue_attributes(**request)["Attributes"]["ApproximateNumberOfMessages"]

    platform.post(platform.standin.say(aki.id, "/remind tomorrow 7am feed the zebra"))
    assert queued() == "1"
    stack.drain()
    assert "feed the zebra" in aki.heard().text
    assert queued() == "0"
    assert "feed the zebra" in json.dumps(plain_client("dynamodb").scan(TableName=variables["KODAMA_TABLE"])["Items"])
    objects = plain_client("s3").list_objects_v2(Bucket=variables["KODAMA_BUCKET"])["Contents"]
    assert any(aki.scope in one["Key"] for one in objects)
    [schedule] = plain_client("scheduler").list_schedules()["Schedules"]
    assert schedule["Name"].startswith(aki.scope)
    assert isinstance(stack.app_of("reply").host.client("dynamodb"), BaseClient)


def test_the_webhook_reads_its_secret_from_motos_ssm(on_line, line, stack, plain_client):
    name = stack.template.functions["webhook"].variables["KODAMA_SECRETS"]
    changed = json.dumps({"LINE_CHANNEL_SECRET": "another"})
    plain_client("ssm").put_parameter(Name=name, Value=changed, Type="SecureString", Overwrite=True)
    assert line.deliver(line.signed(), stack.request).status == 401


def test_jobs_are_routed_by_motos_eventbridge(stack, plain_client):
    events, jobs = plain_client("events"), []
    stack.handlers["summarize"] = lambda event, _context: jobs.append(event["detail"])
    resources = [stack.app.host.environ["KODAMA_QUEUE_ARN"]]
    events.put_events(
        Entries=[{"Source": "kodama", "DetailType": "summarize", "Detail": '{"n": 1}', "Resources": resources}]
    )
    stack.drain()
    assert jobs == [{"n": 1}]
