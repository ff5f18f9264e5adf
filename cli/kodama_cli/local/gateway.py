"""The HTTP API: the template's routes, and version 2.0 of API Gateway's payload."""

import base64
import json
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple
from urllib.parse import unquote
from uuid import uuid4

from kodama_cli.local.template import Template

# Lambda takes an event and gives an answer of up to 6 MB, and base64 adds a third.
MAX_PAYLOAD_BYTES = 6 * 1024 * 1024
MAX_BODY_BYTES = MAX_PAYLOAD_BYTES * 3 // 4


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes
    cookies: Sequence[str] = ()
    """Each is the value of one Set-Cookie header."""

    def json(self) -> Any:
        return json.loads(self.body)


class Route(NamedTuple):
    function: str
    method: str
    key: str
    parameters: Mapping[str, str]


class AnswerTooLarge(Exception):
    """Lambda would not have passed it on."""


def find_route(template: Template, method: str, target: str) -> Route | None:
    for function in template.functions.values():
        for route in function.triggers("HttpApi").values():
            found = re.fullmatch(_pattern(route["Path"]), target.partition("?")[0])
            if found and route["Method"] in (method, "ANY"):
                parameters = {name: unquote(value) for name, value in found.groupdict().items()}
                return Route(function.name, method, f"{route['Method']} {route['Path']}", parameters)
    return None


def to_event(
    route: Route, target: str, headers: Mapping[str, str], body: bytes, now: datetime, source: str = "127.0.0.1"
) -> dict[str, Any]:
    encoded, _, query = target.partition("?")
    # Despite its name, an HTTP API's rawPath is decoded.
    path = unquote(encoded)
    lowered = {"x-forwarded-proto": "https"} | {name.lower(): value for name, value in headers.items()}
    cookies = [cookie.strip() for cookie in lowered.pop("cookie", "").split(";") if cookie.strip()]
    return {
        "version": "2.0",
        "routeKey": route.key,
        "rawPath": path,
        "rawQueryString": query,
        "headers": lowered,
        "requestContext": {
            "http": {"method": route.method, "path": path, "protocol": "HTTP/1.1", "sourceIp": source},
            "requestId": uuid4().hex,
            "routeKey": route.key,
            "stage": "$default",
            "timeEpoch": int(now.timestamp() * 1000),
        },
        **({"cookies": cookies} if cookies else {}),
        **({"pathParameters": route.parameters} if route.parameters else {}),
        **_body(body, lowered.get("content-type", "")),
    }


def to_response(answer: Mapping[str, Any]) -> Response:
    if len(json.dumps(answer, ensure_ascii=False).encode()) > MAX_PAYLOAD_BYTES:
        raise AnswerTooLarge
    text = answer.get("body") or ""
    body = base64.b64decode(text) if answer.get("isBase64Encoded") else text.encode()
    return Response(answer["statusCode"], answer.get("headers", {}), body, answer.get("cookies", ()))


def error_response(status: int, message: str) -> Response:
    return Response(status, {"Content-Type": "application/json"}, json.dumps({"message": message}).encode())


def _pattern(path: str) -> str:
    """`{name}` takes one segment, and `{name+}` all the rest."""
    return re.sub(r"\{(\w+)(\+?)\}", lambda found: f"(?P<{found[1]}>{'.' if found[2] else '[^/]'}+)", path)


def _body(body: bytes, content_type: str) -> dict[str, Any]:
    if not body:
        return {"isBase64Encoded": False}
    text = body.decode(errors="replace")
    if content_type.startswith(("application/json", "text/")) and text.encode() == body:
        return {"body": text, "isBase64Encoded": False}
    return {"body": base64.b64encode(body).decode(), "isBase64Encoded": True}
