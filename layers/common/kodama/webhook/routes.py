"""The HTTP API's routes."""

import logging
import os
import re
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from functools import cache
from http import HTTPStatus
from typing import Any, Protocol

from kodama.aws.light import AwsFailure, LightClient
from kodama.aws.queue import Queue
from kodama.aws.secrets import Secrets
from kodama.channels.fields import Fields
from kodama.clock import SystemClock
from kodama.host import Host, current_host, supplied_host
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


class Platform(Protocol):
    SECRET: str

    def is_signed(self, request: Request, secret: str, /) -> bool: ...

    def read(self, body: Fields, now: datetime, /) -> Parsed: ...


_PLATFORMS: dict[str, Platform] = {"line": line, "discord": discord}
_AVATAR = re.compile(r"avatars/([\w-]{1,64})\.png")
_MAX_QUEUED_BYTES = 256 * 1024
# A rotated key must work at once, yet a flood of forgeries must not become a flood of calls to SSM.
_REREAD_AFTER = timedelta(seconds=10)

_logger = logging.getLogger("kodama.webhook")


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
        return _receive(supplied_host() or _light_host(), platform, request)
    if request.method == "GET" and (avatar := _AVATAR.fullmatch(request.path)) and (image := _avatar(avatar[1])):
        return png_response(image)
    if request.method == "GET" and request.path.startswith("audio/") and (audio := _audio(request.path)):
        return mp3_response(audio, request.headers.get("range", ""))
    if request.method == "GET" and request.path.startswith("shown/") and (photo := _photo(request.path)):
        return jpeg_response(photo)
    raise Refusal(HTTPStatus.NOT_FOUND, "nothing is here")


def _receive(host: Host, platform: Platform, request: Request) -> Response:
    _verify(host, platform, request)
    parsed = platform.read(parse_body(request.body), host.clock.now())
    if any(len(incoming.to_json()) > _MAX_QUEUED_BYTES for incoming in parsed.incoming):
        raise TooLarge
    _enqueue(host, parsed.incoming)
    return json_response(parsed.acknowledgement)


def _verify(host: Host, platform: Platform, request: Request) -> None:
    secrets = host.keep(Secrets, lambda: Secrets(host.client("ssm"), host.environ["KODAMA_SECRETS"], host.clock))

    def is_signed(stored: Mapping[str, str]) -> bool:
        secret = (host.environ.get(platform.SECRET) or stored.get(platform.SECRET, "")).strip()
        return bool(secret) and platform.is_signed(request, secret)

    if not (is_signed(secrets.values()) or is_signed(secrets.values(max_age=_REREAD_AFTER))):
        raise Unsigned


def _enqueue(host: Host, batch: Sequence[Incoming]) -> None:
    failures = []
    for incoming in batch:
        try:
            Queue(host.client("sqs"), host.environ["KODAMA_QUEUE_URL"]).send(incoming)
        except Exception as error:
            # LINE redelivers only if the owner has switched that on, so still try the remaining events.
            failures.append(error)
    if failures:
        raise failures[0]


def _avatar(persona_id: str) -> bytes | None:
    # No platform's deadline applies here, so this route may load boto3.
    from kodama.aws.bucket import Bucket
    from kodama.personas.avatars import read_avatar

    host = current_host()
    return read_avatar(Bucket(host.client("s3"), host.environ["KODAMA_BUCKET"]), persona_id)


def _audio(path: str) -> bytes | None:
    # As for avatars, boto3 is loaded only here.
    from kodama.aws import audio_files
    from kodama.aws.bucket import Bucket

    host = current_host()
    return audio_files.read(Bucket(host.client("s3"), host.environ["KODAMA_BUCKET"]), path, host.clock.now())


def _photo(path: str) -> bytes | None:
    from kodama.aws import photo_files
    from kodama.aws.bucket import Bucket

    host = current_host()
    return photo_files.follow_link(Bucket(host.client("s3"), host.environ["KODAMA_BUCKET"]), path, host.clock.now())


@cache
def _light_host() -> Host:
    return Host(os.environ, cache(lambda service: LightClient(service, os.environ, SystemClock())))


def _log_failure(error: Exception) -> None:
    # Any other error's message could quote what a person wrote.
    cause = str(error) if isinstance(error, AwsFailure) else type(error).__name__
    _logger.error("The request was not acknowledged: %s", cause)
