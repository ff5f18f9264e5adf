"""The HTTP API: the template's routes, and version 2.0 of API Gateway's payload."""

import base64
import json
import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple
from urllib.parse import unquote
from uuid import uuid4

from kodama_cli.local.template import Template

# Lambda takes an event of up to 6 MB, and base64 adds a third.
MAX_BODY_BYTES = 6 * 1024 * 1024 * 3 // 4


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)


class Route(NamedTuple):
    function: str
    key: str
    parameters: Mapping[str, str]


def find_route(template: Template, method: str, target: str) -> Route | None:
    for function in template.functions.values():
        for route in function.triggers("HttpApi").values():
            found = re.fullmatch(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", route["Path"]), target.partition("?")[0])
            if found and route["Method"] == method:
                parameters = {name: unquote(value) for name, value in found.groupdict().items()}
                return Route(function.name, f"{method} {route['Path']}", parameters)
    return None


def to_event(route: Route, target: str, headers: Mapping[str, str], body: bytes, now: datetime) -> dict[str, Any]:
    path, _, query = target.partition("?")
    lowered = {name.lower(): value for name, value in headers.items()}
    return {
        "version": "2.0",
        "routeKey": route.key,
        "rawPath": path,
        "rawQueryString": query,
        "headers": lowered,
        "requestContext": {
            "http": {"method": route.key.split()[0], "path": path, "protocol": "HTTP/1.1", "sourceIp": "127.0.0.1"},
            "requestId": uuid4().hex,
            "routeKey": route.key,
            "stage": "$default",
            "timeEpoch": int(now.timestamp() * 1000),
        },
        **({"pathParameters": route.parameters} if route.parameters else {}),
        **_body(body, lowered.get("content-type", "")),
    }


def to_response(answer: Mapping[str, Any]) -> Response:
    text = answer.get("body") or ""
    body = base64.b64decode(text) if answer.get("isBase64Encoded") else text.encode()
    return Response(answer["statusCode"], answer.get("headers", {}), body)


def error_response(status: int, message: str) -> Response:
    return Response(status, {"Content-Type": "application/json"}, json.dumps({"message": message}).encode())


def _body(body: bytes, content_type: str) -> dict[str, Any]:
    if not body:
        return {"isBase64Encoded": False}
    text = body.decode(errors="replace")
    if content_type.startswith(("application/json", "text/")) and text.encode() == body:
        return {"body": text, "isBase64Encoded": False}
    return {"body": base64.b64encode(body).decode(), "isBase64Encoded": True}
