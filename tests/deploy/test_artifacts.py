"""What `sam build` makes, on Python 3.13 with only the layer on the path, against a moto server."""

import json
import os
import re
import subprocess
from urllib.parse import quote

import boto3
import pytest

from kodama.clock import SystemClock
from kodama.host import Host
from kodama.people import sign_ins
from kodama.people.directory import enrol
from kodama.runtime.wiring import app_on
from kodama.settings import WEBHOOK_SECRETS
from kodama_cli.local import gateway
from kodama_cli.local.deliveries import to_record
from kodama_cli.local.template import Template
from kodama_cli.standins.discord import DiscordStandIn
from kodama_cli.standins.line import LineStandIn
from kodama_cli.standins.model import ModelStandIn
from layers.common.build_layer import find_python
from tests.deploy import runtime
from tests.deploy.moto_server import moto_server
from tests.fixtures.console import Seeds

pytestmark = pytest.mark.artifacts

TEMPLATE = Template({})
FORM = "application/x-www-form-urlencoded"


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
        route = gateway.find_route(TEMPLATE, method, path)
        event = gateway.to_event(route, path, headers, body, SystemClock().now())
        return gateway.to_response(self.invoke(route.function, event))

    def app(self):
        return app_on(Host({**TEMPLATE.functions["reply"].variables, **self.variables}, self.client))

    def deliver(self):
        queue = {"QueueUrl": self.variables["KODAMA_QUEUE_URL"]}
        [message] = self.client("sqs").receive_message(**queue, AttributeNames=["All"])["Messages"]
        self.client("sqs").delete_message(**queue, ReceiptHandle=message["ReceiptHandle"])
        return self.invoke("reply", {"Records": [to_record(message, "arn:aws:sqs:us-east-1:123456789012:queue.fifo")]})

    def _queue(self, name):
        attributes = {"FifoQueue": "true", "ContentBasedDeduplication": "true"}
        return self.client("sqs").create_queue(QueueName=name, Attributes=attributes)["QueueUrl"]


@pytest.fixture(scope="module")
def account(native_build, runtime_client):
    with moto_server() as url:
        yield Account(url, native_build, runtime_client)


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


def test_the_web_function_trades_a_link_for_a_cookie_and_serves_a_page_of_the_journal(account):
    account.set_up({})
    app = account.app()
    person = enrol(app, "line:U1")
    Seeds(app, person.account).memories("川沿いで白鷺を見た", "Lunch at the station")
    sign_ins.offer(app, person.id, "request")
    token = sign_ins.link_token(app, person.id, "request")
    headers = {"Host": "pages.test", "Origin": "https://pages.test", "Content-Type": FORM}
    address = f"/web/memories?q={quote('白鷺')}"
    assert account.request("GET", address, headers, b"").status == 401

    [cookie] = account.request("POST", "/web/enter", headers, f"token={token}".encode()).cookies
    page = account.request("GET", address, {**headers, "Cookie": cookie.partition(";")[0]}, b"").body.decode()
    assert ("川沿いで白鷺を見た" in page, "Lunch" in page) == (True, False)
    styles = account.request("GET", re.search(r'href="(/web/assets/[^"]+)"', page)[1], headers, b"")
    assert (styles.status, styles.headers["content-type"]) == (200, "text/css; charset=utf-8")


@pytest.mark.parametrize(("function", "job"), [("summarize", "hourly"), ("summarize", "daily"), ("research", "hourly")])
def test_a_job_runs_without_an_error(account, capfd, function, job):
    account.set_up({})
    account.invoke(function, {"job": job})
    assert '"level":"ERROR"' not in capfd.readouterr().out


@pytest.mark.parametrize(
    ("folders", "wanted"), [(["Common/python"], "not"), (["Web", "Common/python"], "")], ids=["layer", "pages"]
)
def test_every_module_imports_with_only_what_its_function_has(native_build, folders, wanted):
    """Most imports are lazy, so one event can't show that a dependency is there."""
    names = "(module.name for module in pkgutil.walk_packages(kodama.__path__, 'kodama.'))"
    walk = f"import kodama, pkgutil; [__import__(it) for it in {names} if {wanted} it.startswith('kodama.pages.')]"
    late = "import boto3, holidays, openai, linebot.v3.messaging, nacl.signing; holidays.country_holidays('JP')"
    environ = {"PYTHONPATH": ":".join(str(native_build / folder) for folder in folders)}
    subprocess.run([find_python(), "-S", "-B", "-c", f"{walk}; {late}"], env=environ, check=True)
