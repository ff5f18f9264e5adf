"""`--stack NAME` through real boto3 clients, against a moto server that has the template's resources."""

import json
import os
from datetime import UTC, datetime
from pathlib import Path

import boto3
import pytest
from click.testing import CliRunner

from kodama.people.directory import enrol
from kodama_cli.local.template import Template
from kodama_cli.main import cli
from kodama_cli.standins.players import Platform
from kodama_cli.target import open_target
from tests.deploy.home import deployed_as_home
from tests.fixtures.assistant import connected, started

pytestmark = pytest.mark.artifacts


@pytest.fixture
def clock(clock):
    """A deployed stack runs on the real time."""
    clock.set(datetime.now(UTC))
    return clock


@pytest.fixture
def webhook(account, monkeypatch):
    with deployed_as_home(Template({}), monkeypatch) as to_webhook:
        yield to_webhook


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


@pytest.mark.parametrize("age", ["with the pages off", "from before the pages"])
def test_commands_work_on_a_stack_that_has_no_web_function(account, services, monkeypatch, age):
    off = Template({"Pages": "off"})
    if age == "from before the pages":
        for function in off.functions.values():
            del function.variables["KODAMA_PAGES"]
    with deployed_as_home(off, monkeypatch) as webhook:
        services.line.to_webhook = services.discord.to_webhook = webhook
        for command in (["setup", "--no-input"], ["invite"], ["people", "list"], ["usage"], ["doctor"]):
            ran = CliRunner().invoke(cli, ["--stack", "home", *command], env=services.keys(), catch_exceptions=False)
            assert ran.exit_code == 0, ran.output


def test_an_assistant_writes_and_recalls_on_a_deployed_stack(webhook):
    app = open_target(None, "home", {}).app
    enrol(app, "line:U1")
    with connected(started("--stack", "home", "mcp", "--as", "line:U1", "--allow-writes", env=os.environ)) as assistant:
        added = assistant.call("add_journal_entry", text="I saw a zebra on the way to work.")
        assert assistant.call("recall", query="zebra") == {"memories": [added]}
        assistant.call("set_reminder", when="in 5 hours", text="feed the cat")
    assert len(app.scheduler.names()) == 1
