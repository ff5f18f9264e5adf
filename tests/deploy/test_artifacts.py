"""What `sam build` makes, on Python 3.13 with only the layer on the path, against a moto server."""

import json
import os
import shutil
import subprocess
import sys

import boto3
import pytest

from kodama.clock import SystemClock
from kodama.settings import WEBHOOK_SECRETS
from kodama_cli.local import gateway
from kodama_cli.local.deliveries import to_record
from kodama_cli.local.template import Template
from kodama_cli.standins.discord import DiscordStandIn
from kodama_cli.standins.line import LineStandIn
from kodama_cli.standins.model import ModelStandIn
from layers.common.build_layer import PYTHON, find_python
from tests.deploy import runtime
from tests.deploy.moto_server import moto_server

pytestmark = pytest.mark.artifacts

TEMPLATE = Template({})


class Account:
    """The template's resources on a moto server, and the built functions pointed at them."""

    def __init__(self, url, built, runtime_client):
        self._url, self._built, self._runtime_client = url, built, runtime_client
        table = TEMPLATE.resources("AWS::DynamoDB::Table")["table"]
        shape = {name: table[name] for name in ("BillingMode", "AttributeDefinitions", "KeySchema")}
        self.client("dynamodb").create_table(TableName="table", **shape)
        self.client("s3").create_bucket(Bucket="bucket")
        self.client("s3").put_bucket_versioning(Bucket="bucket", VersioningConfiguration={"Status": "Enabled"})
        self.client("scheduler").create_schedule_group(Name="schedules")
        self.variables = {
            **{name: value for name, value in os.environ.items() if name.startswith("AWS_")},
            "AWS_REGION": "us-east-1",
            "AWS_ENDPOINT_URL": url,
            "KODAMA_QUEUE_URL": self._queue("queue.fifo"),
            "KODAMA_DEAD_LETTER_URL": self._queue("dead-letters.fifo"),
        }

    def client(self, service):
        return boto3.client(service, endpoint_url=self._url)

    def set_up(self, keys):
        webhook = {name: keys.pop(name) for name in WEBHOOK_SECRETS if name in keys}
        for function, values in (("webhook", webhook), ("reply", keys)):
            name = TEMPLATE.functions[function].variables["KODAMA_SECRETS"]
            self.client("ssm").put_parameter(Name=name, Value=json.dumps(values), Type="SecureString", Overwrite=True)

    def invoke(self, name, event):
        path = [self._built / "Common/python", self._runtime_client]
        variables = {**TEMPLATE.functions[name].variables, **self.variables}
        return runtime.invoke(find_python(), path, self._built / name.title(), f"{name}.handler", variables, event)

    def request(self, method, path, headers, body):
        event = gateway.to_event(gateway.find_route(TEMPLATE, method, path), path, headers, body, SystemClock().now())
        return gateway.to_response(self.invoke("webhook", event))

    def deliver(self):
        queue = {"QueueUrl": self.variables["KODAMA_QUEUE_URL"]}
        [message] = self.client("sqs").receive_message(**queue, AttributeNames=["All"])["Messages"]
        self.client("sqs").delete_message(**queue, ReceiptHandle=message["ReceiptHandle"])
        return self.invoke("reply", {"Records": [to_record(message, "arn:aws:sqs:us-east-1:123456789012:queue.fifo")]})

    def _queue(self, name):
        attributes = {"FifoQueue": "true", "ContentBasedDeduplication": "true"}
        return self.client("sqs").create_queue(QueueName=name, Attributes=attributes)["QueueUrl"]


@pytest.fixture(scope="module")
def account(native_build, tmp_path_factory):
    client = tmp_path_factory.mktemp("runtime-client")
    install = [sys.executable, "-m", "pip", "install", "-q", "--target", client, "--only-binary", ":all:"]
    subprocess.run([*install, "--python-version", PYTHON, "awslambdaric==4.2.3"], check=True)
    with moto_server() as url:
        yield Account(url, native_build, client)
    shutil.rmtree(client)


@pytest.mark.parametrize("kind", [LineStandIn, DiscordStandIn])
def test_a_signed_message_crosses_the_webhook_and_reply_and_is_answered_by_the_model(account, kind):
    with kind(SystemClock()) as platform, ModelStandIn() as model:
        user = platform.add_user("Aki")
        account.set_up(platform.environ() | model.environ())
        account.variables["KODAMA_ALLOW"] = f"{platform.channel}:{user}"
        model.script({"reply": "よく歩いたね。"})
        assert platform.deliver(platform.say(user, "今日は川沿いを一時間歩いた"), account.request).status == 200
        assert account.deliver() == {"batchItemFailures": []}
        assert "よく歩いたね。" in "".join(shown.text for shown in platform.shown)


def test_the_webhook_serves_an_avatar_from_the_layer(account):
    assert account.request("GET", "/avatars/nimbo.png", {}, b"").body.startswith(b"\x89PNG")


@pytest.mark.parametrize(("function", "job"), [("summarize", "hourly"), ("summarize", "daily"), ("research", "hourly")])
def test_a_job_runs_without_an_error(account, capfd, function, job):
    account.set_up({})
    account.invoke(function, {"job": job})
    assert '"level":"ERROR"' not in capfd.readouterr().out


def test_every_module_imports_with_only_the_layer(native_build):
    """Most imports are lazy, so one event can't show that a dependency is there."""
    walk = "import kodama, pkgutil; [__import__(m.name) for m in pkgutil.walk_packages(kodama.__path__, 'kodama.')]"
    late = "import boto3, holidays, openai, linebot.v3.messaging, nacl.signing; holidays.country_holidays('JP')"
    environ = {"PYTHONPATH": str(native_build / "Common/python")}
    subprocess.run([find_python(), "-S", "-B", "-c", f"{walk}; {late}"], env=environ, check=True)
