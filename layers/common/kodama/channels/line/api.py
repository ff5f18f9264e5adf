"""LINE's Messaging API. The SDK is slow to import, so nothing loads it before the first call."""

import json
import threading
from collections.abc import Callable
from datetime import datetime
from functools import cache, lru_cache
from typing import Any, Self, TypeVar
from urllib.parse import quote

from urllib3.exceptions import HTTPError

from kodama.channels.fields import Fields
from kodama.clock import Clock
from kodama.collector import loading_for_good
from kodama.lazy_packages import import_on_demand
from kodama.messages.channel import Blocked, ChannelDown, Obstacle, Unanswered
from kodama.settings import Settings

T = TypeVar("T")
Message = dict[str, Any]

_DATA_URL = "https://api-data.line.me"
_TIMEOUT = (3, 8)
_WAITS = (0.5, 2.0)
_IMPORTING = threading.Lock()


class LineRefusal(Blocked):
    """An answer that trying again won't change. `reason` is LINE's own wording."""

    def __init__(self, status: int, body: Fields) -> None:
        self.status = status
        self.body = body
        self.reason = body.text("message")
        super().__init__(self._obstacle())

    @property
    def is_about_the_reply_token(self) -> bool:
        return self.status == 400 and "reply token" in self.reason.lower()

    def _obstacle(self) -> Obstacle:
        if self.status == 400 and "failed to send" in self.reason.lower():
            return Obstacle.UNREACHABLE
        return {
            401: Obstacle.NOT_CONFIGURED,
            403: Obstacle.NO_PERMISSION,
            404: Obstacle.UNREACHABLE,
            410: Obstacle.UNREACHABLE,
            429: Obstacle.QUOTA_SPENT,
        }.get(self.status, Obstacle.REJECTED)


@cache
def load_sdk() -> Any:
    # Whole, it would bring its older API, its asynchronous one, aiohttp and requests.
    import_on_demand("linebot")
    # A second thread could otherwise see its packages half made.
    with _IMPORTING, loading_for_good():
        from linebot.v3 import messaging

        # What every reply needs is loaded now, while the model thinks.
        from linebot.v3.messaging import MessagingApi, TextMessage  # noqa: F401
    return messaging


class LineApi:
    """Calls raise LineRefusal or ChannelDown. Answers are read leniently, since the SDK's models refuse new values."""

    def __init__(self, access_token: str, clock: Clock, base_url: str = "") -> None:
        self._clock = clock
        self._base_url = base_url.rstrip("/")
        self._sdk = load_sdk()
        self._client, self._api = _clients(access_token, self._base_url)

    @classmethod
    def of(cls, settings: Settings, clock: Clock) -> Self:
        if not (token := settings.get("LINE_CHANNEL_ACCESS_TOKEN")):
            raise Blocked(Obstacle.NOT_CONFIGURED)
        return cls(token, clock, settings.get("KODAMA_LINE_API_URL"))

    def reply(self, token: str, messages: list[Message], *, fresh_until: datetime, tried: bool) -> tuple[str, ...]:
        """The ids of the messages. `tried` says that an earlier reply with this token may have got through."""
        request = self._sdk.ReplyMessageRequest.from_dict({"replyToken": token, "messages": messages})
        unanswered = tried

        def attempt() -> tuple[str, ...]:
            nonlocal unanswered
            try:
                return _sent_ids(self._once("reply_message", request))
            except Unanswered:
                unanswered = True
                raise
            except LineRefusal as refusal:
                # Replies have no retry key. If a fresh token is now used up, our unanswered attempt got through.
                if unanswered and self._clock.now() < fresh_until and refusal.is_about_the_reply_token:
                    return ()
                raise

        return self._with_retries(attempt)

    def push(self, to: str, messages: list[Message], *, retry_key: str) -> tuple[str, ...]:
        request = self._sdk.PushMessageRequest.from_dict({"to": to, "messages": messages})
        try:
            return _sent_ids(self._call("push_message", request, retry_key))
        except LineRefusal as refusal:
            if refusal.status == 409:
                return _sent_ids(refusal.body)
            raise

    def show_loading(self, user_id: str, seconds: int) -> None:
        self._once(
            "show_loading_animation", self._sdk.ShowLoadingAnimationRequest(chatId=user_id, loadingSeconds=seconds)
        )

    def profile(self, user_id: str, room_id: str = "") -> Fields:
        if not room_id:
            return self._once("get_profile", user_id)
        return self._once(f"get_{_room_kind(room_id)}_member_profile", room_id, user_id)

    def group_name(self, room_id: str) -> str:
        """Only a group has one. A chat of several people doesn't."""
        return self._once("get_group_summary", room_id).text("groupName") if _room_kind(room_id) == "group" else ""

    def member_count(self, room_id: str) -> int:
        return self._call(f"get_{_room_kind(room_id)}_member_count", room_id).number("count", 1)

    def monthly_limit(self) -> int | None:
        quota = self._call("get_message_quota")
        return quota.number("value") if quota.text("type") == "limited" else None

    def monthly_usage(self) -> int:
        return self._call("get_message_quota_consumption").number("totalUsage")

    def content(self, message_id: str, *, max_bytes: int) -> tuple[bytes, str]:
        """What a person sent, and its media type."""
        url = f"{self._base_url or _DATA_URL}/v2/bot/message/{quote(message_id, safe='')}/content"

        def attempt() -> tuple[bytes, str]:
            # The SDK's own method would read a 200 MB video whole before its size could be seen.
            response = self._client.request(
                "GET", url, headers=self._client.default_headers, _preload_content=False, _request_timeout=_TIMEOUT
            )
            with response:
                if response.status == 202:
                    raise ChannelDown("LINE is still preparing the content")
                if len(content := response.read(max_bytes + 1)) > max_bytes:
                    raise Blocked(Obstacle.TOO_LARGE)
            return content, response.headers.get("content-type", "application/octet-stream").partition(";")[0]

        return self._with_retries(lambda: self._translated(attempt))

    def bot_info(self) -> Fields:
        return self._call("get_bot_info")

    def webhook_endpoint(self) -> Fields:
        """`endpoint` and `active`; empty if none has been set."""
        return self._unless_missing("get_webhook_endpoint")

    def set_webhook_endpoint(self, url: str) -> None:
        self._call("set_webhook_endpoint", self._sdk.SetWebhookEndpointRequest(endpoint=url))

    def test_webhook_endpoint(self, url: str = "") -> Fields:
        """Read `success`, `statusCode`, `reason` and `detail`: a failed test is not an error."""
        return self._call("test_webhook_endpoint", self._sdk.TestWebhookEndpointRequest(endpoint=url or None))

    def rich_menus(self) -> list[Fields]:
        return self._call("get_rich_menu_list").each("richmenus")

    def default_rich_menu(self) -> str:
        return self._unless_missing("get_default_rich_menu_id").text("richMenuId")

    def install_rich_menu(self, menu: dict[str, Any], png: bytes) -> str:
        """Create a menu, give it its image and show it to everyone. Returns its id."""
        menu_id = self._once("create_rich_menu", self._sdk.RichMenuRequest.from_dict(menu)).text("richMenuId")
        upload = self._sdk.MessagingApiBlob(self._client).set_rich_menu_image
        self._translated(lambda: upload(menu_id, png, _headers={"Content-Type": "image/png"}, _request_timeout=30))
        self._call("set_default_rich_menu", menu_id)
        return menu_id

    def delete_rich_menu(self, menu_id: str) -> None:
        self._unless_missing("delete_rich_menu", menu_id)

    def _unless_missing(self, operation: str, *arguments: object) -> Fields:
        try:
            return self._call(operation, *arguments)
        except LineRefusal as refusal:
            if refusal.status == 404:
                return Fields({})
            raise

    def _call(self, operation: str, *arguments: object) -> Fields:
        return self._with_retries(lambda: self._once(operation, *arguments))

    def _once(self, operation: str, *arguments: object) -> Fields:
        method = getattr(self._api, f"{operation}_with_http_info")
        return _fields(
            self._translated(lambda: method(*arguments, _preload_content=False, _request_timeout=_TIMEOUT).raw_data)
        )

    def _with_retries(self, attempt: Callable[[], T]) -> T:
        for wait in _WAITS:
            try:
                return attempt()
            except ChannelDown:
                self._clock.sleep(wait)
        return attempt()

    def _translated(self, request: Callable[[], T]) -> T:
        # Don't chain the SDK's errors: they quote headers and bodies.
        try:
            return request()
        except HTTPError as error:
            raise Unanswered(f"LINE: {type(error).__name__}") from None
        except self._sdk.ApiException as error:
            status, body = error.status or 0, _fields(error.body)
        if not status:
            raise Unanswered("LINE: TLS failed")
        if status >= 500 or (status == 429 and "monthly limit" not in body.text("message").lower()):
            raise ChannelDown(f"LINE answered {status}")
        raise LineRefusal(status, body)


@lru_cache(maxsize=4)
def _clients(access_token: str, base_url: str) -> tuple[Any, Any]:
    sdk = load_sdk()
    configuration = sdk.Configuration(access_token=access_token, host=base_url or None)
    configuration.retries = False
    client = sdk.ApiClient(configuration)
    return client, sdk.MessagingApi(client)


def _room_kind(room_id: str) -> str:
    return "room" if room_id.startswith("R") else "group"


def _sent_ids(answer: Fields) -> tuple[str, ...]:
    return tuple(sent.text("id") for sent in answer.each("sentMessages"))


def _fields(body: bytes | str | None) -> Fields:
    try:
        return Fields(json.loads(body or "{}"))
    except ValueError:
        return Fields({})
