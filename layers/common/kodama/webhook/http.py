"""The HTTP API's events and answers (payload format 2.0), and a body as JSON within limits."""

import json
from base64 import b64decode, b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any, Self

from kodama.channels.fields import Fields
from kodama.messages.incoming import Incoming

MAX_BODY_BYTES = 2 * 1024 * 1024
_MAX_DEPTH = 32

Response = dict[str, Any]


class Refusal(Exception):
    """A request that is answered with an error. The reason is public, so it never quotes the request."""

    def __init__(self, status: HTTPStatus, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class Malformed(Refusal):
    def __init__(self, reason: str) -> None:
        super().__init__(HTTPStatus.BAD_REQUEST, reason)


class TooLarge(Refusal):
    def __init__(self) -> None:
        super().__init__(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "the body is too large")


class Unsigned(Refusal):
    def __init__(self) -> None:
        super().__init__(HTTPStatus.UNAUTHORIZED, "the signature is missing or wrong")


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: Mapping[str, str] = field(repr=False)
    """By lower-case name: LINE may change the case at any time."""
    body: bytes = field(repr=False)
    """Exactly the bytes that were signed."""

    @classmethod
    def of(cls, event: Mapping[str, Any]) -> Self:
        context = event.get("requestContext", {})
        return cls(
            method=context.get("http", {}).get("method", "POST"),
            # A named stage stands in front of the path.
            path=event.get("rawPath", "").removeprefix(f"/{context.get('stage', '$default')}/").strip("/"),
            headers={name.lower(): value for name, value in (event.get("headers") or {}).items()},
            body=_raw_body(event),
        )


@dataclass(frozen=True)
class Parsed:
    """A request's messages, and the response to give once they are all queued."""

    incoming: tuple[Incoming, ...] = ()
    acknowledgement: dict[str, Any] = field(default_factory=dict)


def parse_body(body: bytes) -> Fields:
    try:
        value = json.loads(body.decode())
    except RecursionError:
        raise Malformed("the body is nested too deeply") from None
    except ValueError:
        raise Malformed("the body is not JSON in UTF-8") from None
    if not isinstance(value, dict):
        raise Malformed("the body is not a JSON object")
    if _deeper_than(_MAX_DEPTH, value):
        raise Malformed("the body is nested too deeply")
    return Fields(value)


def json_response(body: object, status: HTTPStatus = HTTPStatus.OK) -> Response:
    return {"statusCode": status.value, "headers": {"content-type": "application/json"}, "body": json.dumps(body)}


def png_response(image: bytes) -> Response:
    headers = {
        "content-type": "image/png",
        "cache-control": "public, max-age=3600",
        "x-content-type-options": "nosniff",
    }
    return {"statusCode": 200, "headers": headers, "body": b64encode(image).decode(), "isBase64Encoded": True}


def _raw_body(event: Mapping[str, Any]) -> bytes:
    text: str = event.get("body") or ""
    try:
        body = b64decode(text) if event.get("isBase64Encoded") else text.encode(errors="surrogatepass")
    except ValueError:
        raise Unsigned from None
    if len(body) > MAX_BODY_BYTES:
        raise TooLarge
    return body


def _deeper_than(limit: int, value: dict[str, Any]) -> bool:
    level: list[Any] = [value]
    for _ in range(limit):
        children = (child for parent in level for child in (parent.values() if isinstance(parent, dict) else parent))
        level = [child for child in children if isinstance(child, dict | list)]
    return bool(level)
