import socket

import pytest
from botocore.exceptions import ClientError

from kodama.aws import dead_letters
from kodama.aws.events import request_job
from kodama.aws.keys import Folder
from kodama.aws.secrets import Secrets
from kodama_cli.local.stack import LocalStack
from tests.local.scaffolding import KEY, Note, message

OLD_PERSONA = {"Bucket": "bucket", "Key": "personas/mio/ja/core.md", "VersionId": "1"}
FORBIDDEN = [
    ("webhook", "dynamodb:GetItem", lambda app: app.table.get(KEY, Note)),
    ("webhook", "s3:GetObject", lambda app: app.bucket.get("personas/echo/ja/core.md")),
    ("webhook", "s3:GetObject", lambda app: app.bucket.link("exports/p/all.zip", seconds=60)),
    (
        "webhook",
        "ssm:GetParameters",
        lambda app: Secrets(app.host.client("ssm"), "/kodama/local/services", app.host.clock).read(),
    ),
    ("reply", "dynamodb:Scan", lambda app: app.host.client("dynamodb").scan(TableName="table")),
    ("reply", "s3:PutObject", lambda app: app.bucket.put("personas/echo/ja/core.md", b"")),
    ("research", "s3:PutObject", lambda app: app.bucket.put("personas/mio/ja/core.md", b"")),
    ("summarize", "s3:PutObject", lambda app: app.bucket.put("personas/mio/ja/core.md", b"")),
    ("reply", "s3:DeleteObject", lambda app: app.bucket.delete("prompts/ja/echo.md")),
    ("reply", "s3:PutObject", lambda app: app.bucket.put("exports/p/all.zip", b"")),
    ("research", "s3:DeleteObject", lambda app: app.bucket.delete("exports/p/all.zip")),
    ("reply", "ssm:PutParameter", lambda app: app.secrets.write({})),
    ("research", "events:PutEvents", lambda app: request_job(app.host, "summary")),
    ("web", "events:PutEvents", lambda app: request_job(app.host, "wake", function="research")),
    ("web", "s3:PutObject", lambda app: app.bucket.put("exports/p/all.zip", b"")),
    ("web", "s3:DeleteObjectVersion", lambda app: app.host.client("s3").delete_object(**OLD_PERSONA)),
    ("web", "sqs:GetQueueAttributes", lambda app: dead_letters.count(app.host)),
]


@pytest.fixture(params=["sqlite", "moto"])
def backend(request):
    return request.param


@pytest.mark.parametrize(("function", "action", "call"), FORBIDDEN)
def test_a_call_outside_the_role_is_refused_and_recorded(stack, function, action, call):
    with pytest.raises(ClientError, match="AccessDenied"):
        call(stack.app_of(function))
    denied, need = stack.denials.pop()
    assert (denied, need.action) == (function, action)


@pytest.mark.parametrize("folder", [folder for folder in Folder if folder not in (Folder.PERSONAS, Folder.PROMPTS)])
def test_reply_can_erase_every_folder_that_holds_a_persons_data(stack, folder):
    bucket = stack.app_of("reply").bucket
    stack.app.bucket.put(folder.path("someone", "file"), b"private")
    bucket.purge(folder.path("someone"))
    assert not bucket.versions("")


def test_the_webhook_is_not_told_that_an_avatar_is_missing(stack):
    with pytest.raises(ClientError, match="AccessDenied"):
        stack.app_of("webhook").bucket.get("personas/nobody/avatar.png")


def test_settings_reach_a_function_only_through_the_template_or_its_own_parameter():
    environ = {"KODAMA_LANGUAGE": "en", "OPENAI_API_KEY": "k", "LINE_CHANNEL_SECRET": "s", "KODAMA_TABLE": "x"}
    with LocalStack(None, {**environ, "KODAMA_UNDECLARED": "1"}) as stack:
        reply, webhook = stack.app_of("reply").settings, stack.app_of("webhook").settings
        assert [reply.get(name) for name in environ] == ["en", "k", "", "table"]
        assert [webhook.get(name) for name in environ] == ["en", "", "s", "table"]
        assert not reply.get("KODAMA_UNDECLARED")


def test_no_socket_is_opened_whatever_aws_settings_there_are(monkeypatch):
    for name, value in {"AWS_PROFILE": "missing", "AWS_ENDPOINT_URL": "http://127.0.0.1:1"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a connection was tried"))
    with LocalStack(None, {}) as stack:
        app = stack.app_of("reply")
        app.table.put(KEY, Note(text="local"))
        app.bucket.put("indexes/p/a", b"local")
        app.queue.send(message("local"))
        request_job(app.host, "summary")
        assert (app.secrets.read(), stack.pending()) == ({}, 2)
