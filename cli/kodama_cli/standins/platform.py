"""What the stand-ins for LINE and Discord share: signed requests going in, and chats showing what came out."""

import re
import threading
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, ClassVar

from flask import Response, request

from kodama.clock import Clock
from kodama.messages.incoming import Place
from kodama_cli.local import gateway
from kodama_cli.standins.server import StandIn, answer

SendRequest = Callable[[str, str, Mapping[str, str], bytes], gateway.Response]
"""Sends an HTTP request to the webhook, as `LocalStack.request` does."""


@dataclass(frozen=True)
class Signed:
    """A request from the platform to the webhook."""

    path: str
    headers: Mapping[str, str]
    body: bytes
    message_id: str = ""


@dataclass(frozen=True)
class Sound:
    """Discord is given the content. LINE is given an address and a length."""

    content: bytes = field(default=b"", repr=False)
    url: str = ""
    milliseconds: int = 0


@dataclass(frozen=True)
class Picture:
    """Discord is given the content, and LINE an address."""

    content: bytes = field(default=b"", repr=False)
    url: str = ""


@dataclass(frozen=True)
class Shown:
    """One of the bot's messages, as people see it."""

    id: str
    chat: str
    """The id of its `Place`."""
    text: str
    name: str = ""
    avatar_url: str = ""
    buttons: Mapping[str, str] = field(default_factory=dict)
    """From label to command."""
    links: Mapping[str, str] = field(default_factory=dict)
    """From a button's label to the address that it opens."""
    quote: str = ""
    only_for: str = ""
    """The user who alone can see it."""
    pushed: bool = False
    """It was not sent as the answer to a request."""
    pings: tuple[str, ...] = ()
    sound: Sound | None = None
    pictures: tuple[Picture, ...] = ()


class Denied(Exception):
    def __init__(self, status: int, body: Mapping[str, Any], headers: Mapping[str, str] | None = None) -> None:
        super().__init__(status)
        self.response = answer(body, status, headers)


class PlatformStandIn(StandIn, ABC):
    """Handles one request at a time, by the injected clock."""

    channel: ClassVar[str]
    keeps_old_buttons: ClassVar[bool]

    def __init__(self, clock: Clock) -> None:
        super().__init__()
        self.clock = clock
        self.names: dict[str, str] = {}
        self._lock = threading.RLock()
        self._routes: dict[str, Callable[..., Any]] = {}
        self._recent: defaultdict[str, list[datetime]] = defaultdict(list)
        # One rule for everything: Flask compiles each rule, which would be most of the time that starting takes.
        methods = ["GET", "POST", "PUT", "PATCH", "DELETE"]
        self.flask.add_url_rule("/<path:_>", view_func=self._dispatch, methods=methods)

    @property
    @abstractmethod
    def shown(self) -> list[Shown]:
        """What every chat shows of the bot now, oldest first."""

    @abstractmethod
    def environ(self) -> dict[str, str]: ...

    @abstractmethod
    def add_user(self, name: str) -> str: ...

    @abstractmethod
    def add_room(self, name: str) -> Place: ...

    @abstractmethod
    def say(self, user: str, text: str, room: Place | None = None) -> Signed:
        """Something said to the bot."""

    @abstractmethod
    def press(self, user: str, message: Shown, label: str, room: Place | None = None) -> Signed: ...

    @abstractmethod
    def attach_file(self, user: str, name: str, content: bytes, room: Place | None = None) -> Signed: ...

    @abstractmethod
    def attach(self, user: str, content: bytes, media_type: str, room: Place | None = None) -> Signed: ...

    def deliver(self, signed: Signed, to_webhook: SendRequest) -> gateway.Response:
        return to_webhook("POST", signed.path, signed.headers, signed.body)

    def texts(self, chat: str) -> list[str]:
        return [message.text for message in self.shown if message.chat == chat]

    @abstractmethod
    def _authorize(self) -> None: ...

    def _dispatch(self, _: str) -> Any:
        for pattern, view in self._routes.items():
            if found := re.fullmatch(pattern.replace("*", "([^/]+)"), f"{request.method} {request.path}"):
                try:
                    with self._lock:
                        self._authorize()
                        result = view(*found.groups())
                except Denied as denied:
                    return denied.response
                return result if isinstance(result, Response) else answer(result)
        return answer({"message": "Not found"}, 404)

    def _wait_for(self, bucket: str, limit: int, seconds: float) -> float:
        """Count a request against a rate limit: 0 if it may go on, or else the seconds until it may."""
        now, window = self.clock.now(), timedelta(seconds=seconds)
        times = self._recent[bucket] = [time for time in self._recent[bucket] if now - time < window]
        if len(times) >= limit:
            return (times[0] + window - now).total_seconds() if times else seconds
        times.append(now)
        return 0
