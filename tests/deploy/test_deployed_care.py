"""`--stack NAME` through real boto3 clients, against a moto server that has the template's resources."""

import io
import json
import os
from datetime import UTC, datetime
from pathlib import Path
from zipfile import ZipFile

import boto3
import pytest
from click.testing import CliRunner

from kodama.host import Host, running_on
from kodama.people.directory import enrol
from kodama.webhook.routes import serve
from kodama_cli.local import gateway
from kodama_cli.local.template import Template
from kodama_cli.main import cli
from kodama_cli.standins.players import Platform
from kodama_cli.target import open_target
from tests.deploy.moto_server import moto_server
from tests.deploy.test_deployed_target import ControlPlane
from tests.fixtures.assistant import connected, started

pytestmark = pytest.mark.artifacts
TEMPLATE = Template({})


@pytest.fixture
def clock(clock):
    """A deployed stack runs on the real time."""
    clock.set(datetime.now(UTC))
    return clock


@pytest.fixture
def account(monkeypatch):
    with moto_server() as url:
        monkeypatch.setenv("AWS_ENDPOINT_URL", url)
        yield


@pytest.fixture
def webhook(account, monkeypatch):
    """Deploys the stack, and gives the way to its webhook."""
    host = Host(deploy()["webhook"], boto3.client)

    def to_webhook(method, path, headers, body):
        event = gateway.to_event(gateway.find_route(TEMPLATE, method, path), path, headers, body, host.clock.now())
        with running_on(host):
            return gateway.to_response(serve(event))

    # moto's CloudFormation would import every service that it has.
    with ControlPlane() as cloudformation:
        cloudformation.stacks["home"] = TEMPLATE.outputs
        monkeypatch.setenv("AWS_ENDPOINT_URL_CLOUDFORMATION", cloudformation.url)
        yield to_webhook


def deploy():
    [(table, layout)] = TEMPLATE.resources("AWS::DynamoDB::Table").items()
    keys = {name: layout[name] for name in ("BillingMode", "AttributeDefinitions", "KeySchema")}
    boto3.client("dynamodb").create_table(TableName=table, **keys)
    s3, sqs, functions = (boto3.client(service) for service in ("s3", "sqs", "lambda"))
    s3.create_bucket(Bucket="bucket")
    s3.put_bucket_versioning(Bucket="bucket", VersioningConfiguration={"Status": "Enabled"})
    boto3.client("scheduler").create_schedule_group(Name="schedules")
    queues = {
        f"KODAMA_{name}_URL": sqs.create_queue(QueueName=f"{name}.fifo", Attributes={"FifoQueue": "true"})["QueueUrl"]
        for name in ("QUEUE", "DEAD_LETTER")
    }
    role = boto3.client("iam").create_role(RoleName="role", AssumeRolePolicyDocument="{}")["Role"]["Arn"]
    ZipFile(code := io.BytesIO(), "w").close()
    variables = {name: {**f.variables, **queues, "KODAMA_STACK": "home"} for name, f in TEMPLATE.functions.items()}
    for name, own in variables.items():
        runs = {"Runtime": "python3.13", "Handler": "x.handler", "Code": {"ZipFile": code.getvalue()}}
        functions.create_function(FunctionName=name, Role=role, Environment={"Variables": own}, **runs)
    return variables


def test_setup_doctor_restore_export_and_removal_work_on_a_deployed_stack(
    webhook, services, stack, owner_runs, monkeypatch
):
    def deployed(*arguments, env=None):
        monkeypatch.setattr("kodama_cli.target.open_target", open_target)
        return CliRunner().invoke(cli, ["--stack", "home", *arguments], env=env, catch_exceptions=False)

    owner_runs("setup", env=services.keys())
    aki = Platform(services.line, stack).person()
    aki.say("I saw a zebra on the way to work.")
    aki.say("/remind in 5 hours feed the cat")
    owner_runs("export", "local")

    fresh = deployed("doctor")
    assert (fresh.exit_code, "Run `kodama --stack home setup`" in fresh.stdout) == (1, True)
    services.line.to_webhook = services.discord.to_webhook = webhook
    assert deployed("setup", "--no-input", env=services.keys()).exit_code == 0
    parameters = boto3.client("ssm").describe_parameters()["Parameters"]
    assert [parameter["Type"] for parameter in parameters] == ["SecureString"] * 2

    assert deployed("restore", "local").exit_code == 0
    deployed("export", "deployed", "--as", aki.account)
    owner_runs("export", "mine", "--as", aki.account)
    assert Path("deployed/items.jsonl").read_text() == Path("mine/items.jsonl").read_text()
    assert deployed("doctor").exit_code == 0

    app = open_target(None, "home", {}).app
    assert len(app.scheduler.names()) == 1
    letter = {"MessageBody": "?", "MessageGroupId": "g", "MessageDeduplicationId": "d"}
    boto3.client("sqs").send_message(QueueUrl=app.host.environ["KODAMA_DEAD_LETTER_URL"], **letter)
    assert "unreadable" in deployed("dlq", "list").stdout
    assert "Sent again: 1" in deployed("dlq", "redrive").stdout
    assert deployed("people", "remove", aki.account, "--yes").exit_code == 0
    assert "zebra" not in json.dumps(boto3.client("dynamodb").scan(TableName="table")["Items"])
    assert (app.bucket.versions(""), app.scheduler.names()) == ([], [])


def test_an_assistant_writes_and_recalls_on_a_deployed_stack(webhook):
    app = open_target(None, "home", {}).app
    enrol(app, "line:U1")
    with connected(started("--stack", "home", "mcp", "--as", "line:U1", "--allow-writes", env=os.environ)) as assistant:
        added = assistant.call("add_journal_entry", text="I saw a zebra on the way to work.")
        assert assistant.call("recall", query="zebra") == {"memories": [added]}
        assistant.call("set_reminder", when="in 5 hours", text="feed the cat")
    assert len(app.scheduler.names()) == 1
