"""Discord's REST API. Tokens stand in its paths, so no path ever reaches a log or an error."""

import json
import logging
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, Self
from urllib.parse import quote, urlsplit

import httpx2

from kodama.channels.fields import Fields, objects
from kodama.clock import Clock
from kodama.messages.channel import Blocked, ChannelDown, Obstacle, Unanswered
from kodama.settings import Settings
from kodama.tls import shared_context

_API_URL = "https://discord.com"
_CDN = ("https://cdn.discordapp.com", "https://media.discordapp.net")
# Cloudflare rejects a user agent in any other format.
_USER_AGENT = "DiscordBot (kodama, 1)"
_WAITS = (0.5, 2.0)
_MAX_RATE_WAIT = 15.0
_CLOSED_DM = (50007, 50278)
_TOO_MANY_FOLLOW_UPS = 40094
_BAD_WEBHOOK_TOKEN = 50027
_CONTENT_INTENT = 1 << 18
LIMITED_CONTENT_INTENT = 1 << 19

# httpx logs every address at INFO.
logging.getLogger("httpx2").setLevel(logging.WARNING)

File = tuple[str, bytes, str]
"""Its name, content and media type."""


class DiscordRefusal(Blocked):
    """An answer that trying again won't change. `code` and `reason` are Discord's own."""

    def __init__(self, status: int, body: Fields) -> None:
        self.status = status
        self.code = body.number("code")
        self.reason = body.text("message")
        super().__init__(self._obstacle())

    @property
    def is_closed_dm(self) -> bool:
        return self.code in _CLOSED_DM

    def _obstacle(self) -> Obstacle:
        if self.is_closed_dm or self.code == _BAD_WEBHOOK_TOKEN or self.status == 404:
            return Obstacle.UNREACHABLE
        if self.code == _TOO_MANY_FOLLOW_UPS:
            return Obstacle.TOO_LARGE
        return {401: Obstacle.NOT_CONFIGURED, 403: Obstacle.NO_PERMISSION}.get(self.status, Obstacle.REJECTED)


class DiscordApi:
    """Calls wait out rate limits, and raise Blocked (DiscordRefusal if Discord said no) or ChannelDown."""

    def __init__(self, bot_token: str, clock: Clock, base_url: str = "", application_id: str = "") -> None:
        self._bot_token = bot_token
        self._clock = clock
        self._base_url = base_url.rstrip("/") or _API_URL
        self.application_id = application_id

    @classmethod
    def of(cls, settings: Settings, clock: Clock) -> Self:
        url, application = settings.get("KODAMA_DISCORD_API_URL"), settings.get("DISCORD_APPLICATION_ID")
        return cls(settings.get("DISCORD_BOT_TOKEN"), clock, url, application)

    def call(
        self,
        method: str,
        *path: str,
        body: Any = None,
        query: Mapping[str, str | int] | None = None,
        repeatable: bool = True,
    ) -> Any:
        """The answer's JSON. Unless it is `repeatable`, a request is sent again only after a 429."""
        request = self._request(method, path, json=body, params=query)
        for wait in _WAITS if repeatable else ():
            try:
                return self._send(request)
            except Unanswered:
                self._clock.sleep(wait)
        return self._send(request)

    def attach(self, *message: str, files: Sequence[File], query: Mapping[str, str] | None = None) -> None:
        """Make these the only attachments of our message at this path."""
        listed = [{"id": number, "filename": name} for number, (name, _, _) in enumerate(files)]
        payload = {"payload_json": json.dumps({"attachments": listed})}
        parts = {f"files[{number}]": file for number, file in enumerate(files)}
        self._send(self._request("PATCH", message, data=payload, files=parts, params=query))

    def application(self) -> Fields:
        return Fields(self.call("GET", "applications", "@me"))

    def edit_application(self, **changes: object) -> Fields:
        """Discord checks a new `interactions_endpoint_url` with signed and forged requests before it agrees."""
        return Fields(self.call("PATCH", "applications", "@me", body=changes))

    def commands(self) -> list[Fields]:
        return objects(self.call("GET", "applications", self._own_id(), "commands"))

    def set_commands(self, commands: Sequence[Mapping[str, Any]]) -> None:
        self.call("PUT", "applications", self._own_id(), "commands", body=commands)

    def download(self, url: str, *, max_bytes: int) -> tuple[bytes, str]:
        if not any(_same_origin(url, origin) for origin in (*_CDN, self._base_url)):
            raise Blocked(Obstacle.UNSUPPORTED)
        content = bytearray()
        try:
            with _http().stream("GET", url) as response:
                if response.status_code >= 500 or response.status_code == 429:
                    raise ChannelDown(f"Discord answered {response.status_code}")
                if response.status_code != 200:
                    raise Blocked(Obstacle.UNREACHABLE)
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > max_bytes:
                        raise Blocked(Obstacle.TOO_LARGE)
        except httpx2.InvalidURL:
            raise Blocked(Obstacle.UNSUPPORTED) from None
        except httpx2.HTTPError as error:
            raise ChannelDown(f"Discord: {type(error).__name__}") from None
        return bytes(content), response.headers.get("content-type", "application/octet-stream").partition(";")[0]

    def _own_id(self) -> str:
        return self.application_id or self.application().text("id")

    def _request(self, method: str, path: Sequence[str], **content: Any) -> httpx2.Request:
        headers = {}
        # Webhook paths carry their own token, and need no bot token.
        if path[0] != "webhooks":
            if not self._bot_token:
                raise Blocked(Obstacle.NOT_CONFIGURED)
            headers["Authorization"] = f"Bot {self._bot_token}"
        url = "/".join((self._base_url, "api/v10", *(quote(part, safe="@") for part in path)))
        return _http().build_request(method, url, headers=headers, **content)

    def _send(self, request: httpx2.Request) -> Any:
        patience = _MAX_RATE_WAIT
        while (response := _answer_to(request)).status_code == 429:
            wait = _retry_after(response)
            if (patience := patience - max(wait, 1)) < 0:
                raise ChannelDown("Discord is rate limiting us")
            self._clock.sleep(wait)
        if response.status_code >= 500:
            raise Unanswered(f"Discord answered {response.status_code}")
        if not response.is_success:
            raise DiscordRefusal(response.status_code, Fields(_json(response)))
        return _json(response)


def has_content_intent(application: Fields) -> bool:
    return bool(application.number("flags") & (_CONTENT_INTENT | LIMITED_CONTENT_INTENT))


@cache
def _http() -> httpx2.Client:
    timeout = httpx2.Timeout(8, connect=3)
    return httpx2.Client(headers={"User-Agent": _USER_AGENT}, timeout=timeout, verify=shared_context())


def _answer_to(request: httpx2.Request) -> httpx2.Response:
    try:
        return _http().send(request)
    except httpx2.HTTPError as error:
        raise Unanswered(f"Discord: {type(error).__name__}") from None


def _json(response: httpx2.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        return None


def _retry_after(response: httpx2.Response) -> float:
    try:
        return max(0.0, float(Fields(_json(response)).text("retry_after") or response.headers["retry-after"]))
    except (KeyError, ValueError):
        return 1.0


def _same_origin(url: str, origin: str) -> bool:
    try:
        return urlsplit(url)[:2] == urlsplit(origin)[:2]
    except ValueError:
        return False
