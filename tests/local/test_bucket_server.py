"""Presigned links and forms: the local bucket's, and those that boto3 signs."""

import base64
import json
from datetime import timedelta
from io import BytesIO

import pytest
import requests
from botocore.awsrequest import AWSRequest

from kodama.pages.storage import bucket_origin
from kodama_cli.local.gateway import MAX_BODY_BYTES
from tests.importers.pages import bucket_client, post_file
from tests.on_moto.clients import ask_moto

PATH = "uploads/p/abc/file"


@pytest.fixture
def bucket(stack):
    return bucket_client(stack)


def test_a_form_stores_more_than_the_gateway_takes_and_a_link_fetches_it(bucket, app):
    data = b"x" * (MAX_BODY_BYTES + 1)
    form = app.bucket.form(PATH, size=len(data), seconds=60)
    assert post_file(bucket, form.url, form.fields, data).status_code == 204
    answer = bucket.get(app.bucket.link(PATH, seconds=60))
    assert (answer.data == data, answer.headers["Content-Security-Policy"]) == (True, "sandbox")
    assert bucket_origin(app) == "http://localhost"


@pytest.mark.parametrize(
    ("change", "data", "seconds", "code"),
    [
        ({}, b"12345", 0, "EntityTooLarge"),
        ({}, b"123", 0, "EntityTooSmall"),
        ({}, b"1234", 61, "AccessDenied"),
        ({"key": "personas/echo/en/core.md"}, b"1234", 0, "AccessDenied"),
        ({"Content-Type": "text/html"}, b"1234", 0, "AccessDenied"),
        ({"policy": "e30="}, b"1234", 0, "SignatureDoesNotMatch"),
        ({"x-amz-signature": "あ"}, b"1234", 0, "SignatureDoesNotMatch"),
    ],
)
def test_a_form_is_good_for_one_key_and_size_and_not_for_long(bucket, app, clock, change, data, seconds, code):
    form = app.bucket.form(PATH, size=4, seconds=60)
    clock.set(clock.now() + timedelta(seconds=seconds))
    assert f"<Code>{code}</Code>" in post_file(bucket, form.url, form.fields | change, data).text
    assert not app.bucket.versions(change.get("key", PATH))


def test_a_link_is_good_for_one_key_and_not_for_long(bucket, app, clock):
    for name in ("mine", "yours"):
        app.bucket.put(f"album/p/{name}", b"photo")
    link = app.bucket.link("album/p/mine", seconds=60)
    changed = (link.replace("mine", "yours"), link.replace("Expires=", "Expires=9"), link.partition("?")[0])
    assert [bucket.get(it).status_code for it in (link, *changed)] == [200, 403, 403, 403]
    clock.set(clock.now() + timedelta(seconds=61))
    assert bucket.get(link).status_code == 403


def test_the_templates_cors_rule_covers_the_pages_and_the_console_alone(bucket, stack):
    def allowed(origin):
        asking = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        return bucket.options("/bucket/", headers=asking).headers.get("Access-Control-Allow-Origin") == origin

    origins = (stack.template.outputs["PublicUrl"], "http://127.0.0.1:8765", "http://localhost:9", "https://other.test")
    assert [allowed(it) for it in origins] == [True, True, True, False]


@pytest.mark.parametrize("backend", ["moto"])
def test_what_boto3_signs_binds_the_key_and_size_and_moto_stores_it(stack, app):
    form = stack.app_of("web").bucket.form(PATH, size=4, seconds=60)
    conditions = json.loads(base64.b64decode(form.fields["policy"]))["conditions"]
    assert ({"key": PATH} in conditions, ["content-length-range", 4, 4] in conditions) == (True, True)
    assert form.url.startswith(f"{bucket_origin(app)}/")
    sent = requests.Request("POST", form.url, data=form.fields, files={"file": ("file", b"1234")}).prepare()
    assert ask_moto("s3", AWSRequest("POST", sent.url, dict(sent.headers), sent.body).prepare()).status_code == 204
    assert stack.app_of("summarize").bucket.download(PATH, copy := BytesIO())
    assert copy.getvalue() == b"1234"
    assert not app.bucket.download("uploads/p/none/file", BytesIO())
