"""The HTTP API's events and answers (payload format 2.0), and a body as JSON within limits."""

import json
import re
from base64 import b64decode, b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any, Self

from kodama.channels.fields import Fields
from kodama.messages.incoming import Incoming

MAX_BODY_BYTES = 2 * 1024 * 1024
_MAX_DEPTH = 32
_RANGE = re.compile(r"bytes=([0-9]{0,12})-([0-9]{0,12})")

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
    return _file_response(HTTPStatus.OK, image, {"content-type": "image/png", "cache-control": "public, max-age=3600"})


def jpeg_response(photo: bytes) -> Response:
    return _file_response(HTTPStatus.OK, photo, {"content-type": "image/jpeg", "cache-control": "no-store"})


def mp3_response(audio: bytes, wanted: str) -> Response:
    """`wanted` is the Range header, which phones' players use. Any but a single range gets the whole file."""
    headers, size = {"content-type": "audio/mpeg", "cache-control": "no-store", "accept-ranges": "bytes"}, len(audio)
    first, last = found.groups() if (found := _RANGE.fullmatch(wanted)) else ("", "")
    if not (first or last):
        return _file_response(HTTPStatus.OK, audio, headers)
    # With no first byte, the other number counts from the end.
    span = range(size)[int(first) : int(last or size) + 1] if first else range(max(0, size - int(last)), size)
    if not span:
        headers["content-range"] = f"bytes */{size}"
        return _file_response(HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE, b"", headers)
    headers["content-range"] = f"bytes {span[0]}-{span[-1]}/{size}"
    return _file_response(HTTPStatus.PARTIAL_CONTENT, audio[span.start : span.stop], headers)


def _file_response(status: HTTPStatus, content: bytes, headers: dict[str, str]) -> Response:
    return {
        "statusCode": status.value,
        "headers": headers | {"x-content-type-options": "nosniff"},
        "body": b64encode(content).decode(),
        "isBase64Encoded": True,
    }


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
