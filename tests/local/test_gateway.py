import base64

import pytest

from kodama_cli.local.server import web_app


@pytest.fixture
def events(stack):
    seen = []
    answer = {"statusCode": 200, "headers": {"content-type": "image/png"}, "body": "/w==", "isBase64Encoded": True}
    stack.handlers["webhook"] = lambda event, _context: seen.append(event) or answer
    return seen


def test_headers_are_lowered_and_json_arrives_as_text(stack, events):
    stack.request("POST", "/line", {"Content-Type": "application/json", "X-Line-Signature": "s"}, '"😀"'.encode())
    assert (events[0]["headers"]["x-line-signature"], events[0]["body"]) == ("s", '"😀"')


def test_bytes_that_are_not_text_arrive_unchanged(stack, events):
    stack.request("POST", "/discord", {"Content-Type": "application/json"}, b"\xff\xfe")
    assert events[0]["isBase64Encoded"]
    assert base64.b64decode(events[0]["body"]) == b"\xff\xfe"


def test_a_path_parameter_goes_in_and_an_image_comes_out_over_http(stack, events):
    answer = web_app(stack).test_client().get("/avatars/echo.png?v=2")
    assert (answer.status_code, answer.content_type, answer.data) == (200, "image/png", b"\xff")
    assert (events[0]["pathParameters"], events[0]["rawPath"]) == ({"name": "echo.png"}, "/avatars/echo.png")


@pytest.mark.parametrize(("method", "path"), [("GET", "/line"), ("POST", "/line/more"), ("GET", "/avatars/a/b")])
def test_only_the_templates_routes_exist(stack, events, method, path):
    assert stack.request(method, path, {}, b"").status == 404
    assert not events


def test_a_crash_is_a_500(stack):
    stack.handlers["webhook"] = lambda *_: 1 / 0
    assert stack.request("POST", "/line", {}, b"{}").status == 500
