import json
import logging
from base64 import b64encode
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta

import pytest

from kodama.aws.keys import Folder
from kodama.personas.avatars import PNG_SIGNATURE
from kodama_cli.standins.line import LineStandIn


@pytest.fixture
def standin(platform):
    return platform.standin


@pytest.fixture
def hello(standin):
    return standin.say(standin.add_user("Aki"), "こんにちは 👩‍👩‍👧")


def post(stack, signed):
    return stack.request("POST", signed.path, signed.headers, signed.body)


@contextmanager
def failing_if(condition):
    if condition:
        raise ConnectionError("secret words")
    yield


def test_a_redelivered_request_is_enqueued_once(stack, hello, queued):
    assert [post(stack, hello).status for _ in range(2)] == [200, 200]
    assert [incoming.text for incoming in queued()] == ["こんにちは 👩‍👩‍👧"]


def test_the_signature_holds_for_a_base64_body_and_headers_in_any_case(stack, hello, queued):
    event = {
        "rawPath": f"/live{hello.path}",
        "requestContext": {"stage": "live", "http": {"method": "POST"}},
        "headers": {name.upper(): value for name, value in hello.headers.items()},
        "body": b64encode(hello.body).decode(),
        "isBase64Encoded": True,
    }
    assert stack.invoke("webhook", event)["statusCode"] == 200
    assert len(queued()) == 1


def test_a_missing_or_wrong_signature_gets_401(stack, hello, queued):
    forgeries = [
        replace(hello, headers={}),
        replace(hello, body=json.dumps(json.loads(hello.body)).encode()),
        *(replace(hello, headers=dict.fromkeys(hello.headers, junk)) for junk in ("", "zz", "00" * 64, "署名\ud800")),
    ]
    assert {post(stack, forgery).status for forgery in forgeries} == {401}
    assert queued() == []


def test_a_channel_with_no_secret_gets_401_even_when_signed_with_an_empty_one(stack, clock):
    line = LineStandIn(clock)
    line.secret = ""
    assert post(stack, line.signed()).status == 401


def test_a_signed_but_malformed_body_gets_400(stack, standin, queued):
    deep = b'{"type": 1, "events": [], "more": ' + b"[" * 40 + b"]" * 40 + b"}"
    bodies = [b"", b"{", b"[]", b"{}", b"\xff\xfe", b"[" * 100_000, deep, b'{"type": 2, "events": [1]}']
    assert [post(stack, standin.sign(body)).status for body in bodies] == [400] * len(bodies)
    assert queued() == []


def test_what_is_too_large_for_us_or_for_the_queue_gets_413(stack, standin, queued):
    assert post(stack, standin.sign(b" " * 3_000_000)).status == 413
    assert post(stack, standin.say(standin.add_user("Aki"), "あ" * 50_000)).status == 413
    assert queued() == []


def test_the_platforms_own_checks_pass(stack, line, discord, queued):
    assert post(stack, line.signed()).status == 200
    pong = post(stack, discord.signed({"type": 1}))
    assert (pong.status, pong.json(), pong.headers["content-type"]) == (200, {"type": 1}, "application/json")
    assert queued() == []


def test_what_was_not_enqueued_is_not_acknowledged(stack, hello, caplog):
    stack.watchers.append(lambda call: failing_if(call.service == "sqs"))
    logging.getLogger("kodama.webhook").addHandler(caplog.handler)
    try:
        assert post(stack, hello).status == 503
    finally:
        logging.getLogger("kodama.webhook").removeHandler(caplog.handler)
    assert "ConnectionError" in caplog.text
    assert "secret words" not in caplog.text


def test_one_failure_in_a_batch_does_not_stop_the_rest(stack, line, queued):
    events = [line.event("message", user, message={"type": "text", "text": user}) for user in ("U1", "U2", "U3")]
    stack.watchers.append(lambda call: failing_if("U2" in call.params.get("MessageBody", "")))
    assert post(stack, line.signed(*events)).status == 503
    assert sorted(incoming.text for incoming in queued()) == ["U1", "U3"]


def test_a_rotated_secret_works_within_ten_seconds_and_forgeries_do_not_flood_ssm(stack, clock):
    line = LineStandIn(clock)
    stack.webhook_secrets.write({"LINE_CHANNEL_SECRET": line.secret})
    assert post(stack, line.signed()).status == 200
    line.secret = "rotated"
    stack.webhook_secrets.write({"LINE_CHANNEL_SECRET": "rotated"})
    reads = []
    stack.watchers.append(lambda call: failing_if(reads.append(call.service)))
    assert {post(stack, line.signed()).status for _ in range(5)} == {401}
    assert reads == []
    clock.advance(timedelta(seconds=10))
    assert post(stack, line.signed()).status == 200


def test_the_avatar_route_serves_avatars_and_nothing_else(stack, app):
    png = PNG_SIGNATURE + b"\0\0\0\rIHDR" + bytes(16)
    app.bucket.put(Folder.PERSONAS.path("mika", "avatar.png"), png)
    found = stack.request("GET", "/avatars/mika.png", {}, b"")
    assert (found.status, found.headers["content-type"], found.body) == (200, "image/png", png)
    for name in ("nobody.png", "mika", "mika.md", "..%2Findexes%2Fp1.png", "mika%2Favatar.png"):
        assert stack.request("GET", f"/avatars/{name}", {}, b"").status == 404
