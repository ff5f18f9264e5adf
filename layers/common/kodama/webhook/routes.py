"""The HTTP API's routes."""

import os
import re
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from functools import cache
from http import HTTPStatus
from typing import TYPE_CHECKING, Any, Protocol

from kodama.aws.light import AwsFailure, LightClient
from kodama.aws.queue import Queue
from kodama.aws.secrets import Secrets
from kodama.channels.fields import Fields
from kodama.clock import SystemClock
from kodama.container import Container, supplied
from kodama.messages.incoming import Incoming
from kodama.webhook import discord, line
from kodama.webhook.http import (
    Parsed,
    Refusal,
    Request,
    Response,
    TooLarge,
    Unsigned,
    jpeg_response,
    json_response,
    mp3_response,
    parse_body,
    png_response,
)

if TYPE_CHECKING:
    from kodama.aws.bucket import Bucket


class Platform(Protocol):
    SECRET: str

    def is_signed(self, request: Request, secret: str, /) -> bool: ...

    def read(self, body: Fields, now: datetime, /) -> Parsed: ...


_PLATFORMS: dict[str, Platform] = {"line": line, "discord": discord}
_AVATAR = re.compile(r"avatars/([\w-]{1,64})\.png")
_MAX_QUEUED_BYTES = 256 * 1024
# A rotated key must work at once, yet a flood of forgeries must not become a flood of calls to SSM.
_REREAD_AFTER = timedelta(seconds=10)


def serve(event: Mapping[str, Any]) -> Response:
    try:
        return _route(Request.of(event))
    except Refusal as refusal:
        return json_response({"error": str(refusal)}, refusal.status)
    except Exception as error:
        _log_failure(error)
        return json_response({"error": "try again"}, HTTPStatus.SERVICE_UNAVAILABLE)


def _route(request: Request) -> Response:
    if request.method == "POST" and (platform := _PLATFORMS.get(request.path)):
        return _receive(supplied.get() or _light_container(), platform, request)
    if request.method == "GET" and (avatar := _AVATAR.fullmatch(request.path)) and (image := _avatar(avatar[1])):
        return png_response(image)
    if request.method == "GET" and request.path.startswith("audio/") and (audio := _audio(request.path)):
        return mp3_response(audio, request.headers.get("range", ""))
    if request.method == "GET" and request.path.startswith("shown/") and (photo := _photo(request.path)):
        return jpeg_response(photo)
    raise Refusal(HTTPStatus.NOT_FOUND, "nothing is here")


def _receive(container: Container, platform: Platform, request: Request) -> Response:
    _verify(container, platform, request)
    parsed = platform.read(parse_body(request.body), container.clock.now())
    if any(len(incoming.to_json()) > _MAX_QUEUED_BYTES for incoming in parsed.incoming):
        raise TooLarge
    _enqueue(container, parsed.incoming)
    return json_response(parsed.acknowledgement)


def _verify(container: Container, platform: Platform, request: Request) -> None:
    secrets = container.keep(
        Secrets, lambda: Secrets(container.client("ssm"), container.environ["KODAMA_SECRETS"], container.clock)
    )

    def is_signed(stored: Mapping[str, str]) -> bool:
        secret = (container.environ.get(platform.SECRET) or stored.get(platform.SECRET, "")).strip()
        return bool(secret) and platform.is_signed(request, secret)

    if not (is_signed(secrets.values()) or is_signed(secrets.values(max_age=_REREAD_AFTER))):
        raise Unsigned


def _enqueue(container: Container, batch: Sequence[Incoming]) -> None:
    failures = []
    for incoming in batch:
        try:
            Queue(container.client("sqs"), container.environ["KODAMA_QUEUE_URL"]).send(incoming)
        except Exception as error:
            # LINE redelivers only if the owner has switched that on, so still try the remaining events.
            failures.append(error)
    if failures:
        raise failures[0]


def _avatar(persona_id: str) -> bytes | None:
    from kodama.personas.avatars import read_avatar

    bucket, _ = _bucket_and_time()
    return read_avatar(bucket, persona_id)


def _audio(path: str) -> bytes | None:
    from kodama.aws import audio_files

    bucket, now = _bucket_and_time()
    return audio_files.read(bucket, path, now)


def _photo(path: str) -> bytes | None:
    from kodama.aws import photo_files

    bucket, now = _bucket_and_time()
    return photo_files.follow_link(bucket, path, now)


def _bucket_and_time() -> tuple["Bucket", datetime]:
    # No platform's deadline applies to the routes that serve a file, so they alone load boto3.
    from kodama.aws.bucket import Bucket
    from kodama.host import current_host

    host = current_host()
    return Bucket(host.client("s3"), host.environ["KODAMA_BUCKET"]), host.clock.now()


@cache
def _light_container() -> Container:
    return Container(os.environ, cache(lambda service: LightClient(service, os.environ, SystemClock())))


def _log_failure(error: Exception) -> None:
    import logging

    # Any other error's message could quote what a person wrote.
    cause = str(error) if isinstance(error, AwsFailure) else type(error).__name__
    logging.getLogger("kodama.webhook").error("The request was not acknowledged: %s", cause)
