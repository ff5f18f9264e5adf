"""LINE with redelivery, and with the account that `kodama setup` and `kodama doctor` see."""

import json
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from typing import Any

from flask import request

from kodama.clock import Clock
from kodama_cli.standins.line import BOT_ID, TOKEN_LIFE, LineStandIn
from kodama_cli.standins.line_rules import graphemes, refusal
from kodama_cli.standins.platform import Signed
from tests.standins.scripted import Recorded

Json = dict[str, Any]


class FullLine(Recorded, LineStandIn):
    def __init__(self, clock):
        super().__init__(clock)
        self.to_webhook = None
        """Where LINE's own check of the webhook goes. Without one, it fails."""
        self.account = LineAccount(BOT_ID, clock, self._verify)
        self._routes |= self.account.routes()

    def redelivered(self, signed: Signed) -> Signed:
        events, now = json.loads(signed.body)["events"], self.clock.now()
        for event in events:
            event["deliveryContext"] = {"isRedelivery": True}
            if "replyToken" in event and now.timestamp() - event["timestamp"] / 1000 <= 20 * 60:
                self._tokens[event["replyToken"]].expires = now + TOKEN_LIFE
        return replace(self.signed(*events), message_id=signed.message_id)

    def _verify(self):
        return self.deliver(self.signed(), self.to_webhook).status if self.to_webhook else 0


class LineAccount:
    def __init__(self, bot_id: str, clock: Clock, verify: Callable[[], int]) -> None:
        self.chat_mode = "bot"
        self.webhook_url = ""
        self.webhook_active = True
        self.rich_menus: dict[str, Json] = {}
        self.images: dict[str, bytes] = {}
        self.default_menu = ""
        self.has_managers_menu = False
        """The default menu was made in Official Account Manager. The API doesn't list it, and can override it."""
        self._bot_id = bot_id
        self._clock = clock
        self._verify = verify
        self._serial = count(1)

    def routes(self) -> dict[str, Callable[..., Any]]:
        return {
            "GET /v2/bot/info": self._info,
            "GET /v2/bot/channel/webhook/endpoint": self._endpoint,
            "PUT /v2/bot/channel/webhook/endpoint": self._set_endpoint,
            "POST /v2/bot/channel/webhook/test": self._test_endpoint,
            "GET /v2/bot/richmenu/list": lambda: {"richmenus": list(self.rich_menus.values())},
            "POST /v2/bot/richmenu": self._create_menu,
            "POST /v2/bot/richmenu/*/content": self._set_image,
            "DELETE /v2/bot/richmenu/*": self._delete_menu,
            "GET /v2/bot/user/all/richmenu": self._default,
            "POST /v2/bot/user/all/richmenu/*": self._set_default,
        }

    def _info(self) -> Json:
        identity = {"userId": self._bot_id, "basicId": "@stand-in", "displayName": "Kodama"}
        return identity | {"chatMode": self.chat_mode, "markAsReadMode": "auto"}

    def _endpoint(self) -> Json:
        if not self.webhook_url:
            raise refusal(404, "Webhook endpoint not found")
        return {"endpoint": self.webhook_url, "active": self.webhook_active}

    def _set_endpoint(self) -> Json:
        url = request.json["endpoint"]
        if not url.startswith("https://") or len(url) > 500:
            raise refusal(400, "Invalid webhook endpoint URL")
        self.webhook_url = url
        return {}

    def _test_endpoint(self) -> Json:
        url = (request.get_json(silent=True) or {}).get("endpoint") or self._endpoint()["endpoint"]
        status = self._verify() if url.endswith("/line") else 404
        reason = {200: "OK", 0: "COULD_NOT_CONNECT"}.get(status, "ERROR_STATUS_CODE")
        outcome = {"success": status == 200, "statusCode": status, "reason": reason, "detail": str(status)}
        return outcome | {"timestamp": self._clock.now().isoformat()}

    def _create_menu(self) -> Json:
        check_rich_menu(request.json)
        menu_id = f"richmenu-{next(self._serial):032x}"
        self.rich_menus[menu_id] = {**request.json, "richMenuId": menu_id}
        return {"richMenuId": menu_id}

    def _set_image(self, menu_id: str) -> Json:
        if self._known(menu_id) in self.images:
            raise refusal(400, "An image has already been uploaded to the richmenu")
        if request.mimetype not in ("image/png", "image/jpeg"):
            raise refusal(415, "Unsupported media type")
        if len(request.get_data()) > 1_000_000:
            raise refusal(413, "The image is too large")
        self.images[menu_id] = request.get_data()
        return {}

    def _default(self) -> Json:
        if self.has_managers_menu and not self.default_menu:
            raise refusal(403, "the richmenu is owned by another channel")
        return {"richMenuId": self._known(self.default_menu)}

    def _set_default(self, menu_id: str) -> Json:
        if self._known(menu_id) not in self.images:
            raise refusal(400, "must upload richmenu image before applying it to user")
        self.default_menu = menu_id
        return {}

    def _delete_menu(self, menu_id: str) -> Json:
        del self.rich_menus[self._known(menu_id)]
        return {}

    def _known(self, menu_id: str) -> str:
        if menu_id not in self.rich_menus:
            raise refusal(404, "Not found")
        return menu_id


def check_rich_menu(menu: dict[str, Any]) -> None:
    width, height = menu["size"]["width"], menu["size"]["height"]
    fits = 800 <= width <= 2500 and height >= 250 and width / height >= 1.45
    if not fits or len(menu["areas"]) > 20 or graphemes(menu["chatBarText"]) > 14:
        raise refusal(400, "The request body has 1 error(s)")
