"""A stand-in for LINE that enforces what its documentation promises."""

import hashlib
import hmac
import json
from base64 import b64encode
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import count
from typing import Any
from uuid import UUID

from flask import Response, request

from kodama.clock import Clock
from kodama.messages.incoming import Place
from kodama_cli.standins import line_rules
from kodama_cli.standins.line_rules import refusal
from kodama_cli.standins.platform import Denied, Picture, PlatformStandIn, Shown, Signed, Sound
from kodama_cli.standins.server import answer

Event = dict[str, Any]

BOT_ID = "U" + "b0" * 16
_MENTION = "@Kodama"
_ANSWERABLE = ("message", "messageEdited", "postback", "follow", "join", "memberJoined")
_QUOTABLE = ("text", "sticker", "image", "video")
TOKEN_LIFE = timedelta(minutes=1)


@dataclass
class _Token:
    chat: str
    expires: datetime
    used: bool = False


class LineStandIn(PlatformStandIn):
    channel = "line"
    keeps_old_buttons = False

    def __init__(self, clock: Clock) -> None:
        super().__init__(clock)
        self.secret = "line-stand-in-secret"
        self.access_token = "line-stand-in-token"
        self.quota: int | None = 200
        self.used = 0
        self.pushes_a_second = 2000
        self.members: dict[str, set[str]] = {}
        """Of each group that the bot is in."""
        self.blocked_by: set[str] = set()
        self.contents: dict[str, tuple[bytes, str]] = {}
        self.loading: list[str] = []
        self._shown: list[Shown] = []
        self._actions: dict[str, list[dict[str, str]]] = {}
        self._tokens: dict[str, _Token] = {}
        self._quotable: dict[tuple[str, str], str] = {}
        """What each quote token of each chat shows."""
        self._accepted: dict[str, tuple[datetime, Event]] = {}
        self._serial = count(1)
        self._routes = {
            "POST /v2/bot/message/reply": self._reply,
            "POST /v2/bot/message/push": self._push,
            "POST /v2/bot/chat/loading/start": self._show_loading,
            "GET /v2/bot/message/quota": self._limit,
            "GET /v2/bot/message/quota/consumption": lambda: {"totalUsage": self.used},
            "GET /v2/bot/message/*/content": self._content,
            "GET /v2/bot/profile/*": lambda user: self._profile(user, self.names.keys() - self.blocked_by),
            "GET /v2/bot/group/*/summary": self._summary,
            "GET /v2/bot/(?:group|room)/*/member/*": lambda room, user: self._profile(user, self._members_of(room)),
            "GET /v2/bot/(?:group|room)/*/members/count": lambda room: {"count": len(self._members_of(room))},
        }

    @property
    def shown(self) -> list[Shown]:
        return list(self._shown)

    def environ(self) -> dict[str, str]:
        return {
            "LINE_CHANNEL_SECRET": self.secret,
            "LINE_CHANNEL_ACCESS_TOKEN": self.access_token,
            "KODAMA_LINE_API_URL": self.url,
        }

    def add_user(self, name: str) -> str:
        user = "U" + hashlib.sha256(name.encode()).hexdigest()[:32]
        self.names[user] = name
        return user

    def add_room(self, name: str) -> Place:
        room = "C" + hashlib.sha256(name.encode()).hexdigest()[:32]
        self.members.setdefault(room, set())
        self.names[room] = name
        return Place("line", room, private=False)

    def say(self, user: str, text: str, room: Place | None = None) -> Signed:
        if not room:
            return self.message(user, {"type": "text", "text": text})
        mention = {"mentionees": [{"index": 0, "length": len(_MENTION), "type": "user", "isSelf": True}]}
        return self.message(user, {"type": "text", "text": f"{_MENTION} {text}", "mention": mention}, room)

    def press(self, user: str, message: Shown, label: str, room: Place | None = None) -> Signed:
        action = next(action for action in self._actions[message.id] if action["label"] == label)
        if action["type"] == "message":
            return self.message(user, {"type": "text", "text": action["text"]}, room)
        return self.signed(self.event("postback", user, room, postback={"data": action["data"]}))

    def attach_file(self, user: str, name: str, content: bytes, room: Place | None = None) -> Signed:
        signed = self.message(user, {"type": "file", "fileName": name, "fileSize": len(content)}, room)
        self.contents[signed.message_id] = content, "application/octet-stream"
        return signed

    def attach(self, user: str, content: bytes, media_type: str, room: Place | None = None) -> Signed:
        signed = self.message(user, {"type": media_type.split("/")[0], "contentProvider": {"type": "line"}}, room)
        self.contents[signed.message_id] = content, media_type
        return signed

    def attach_together(self, user: str, photos: list[bytes]) -> list[Signed]:
        """Photos that were picked at once. Each is a request of its own, and they may be delivered in any order."""
        together, requests = {"id": self._new_id(), "total": len(photos)}, []
        for index, content in enumerate(photos, 1):
            image = {"type": "image", "contentProvider": {"type": "line"}, "imageSet": together | {"index": index}}
            requests.append(signed := self.message(user, image))
            self.contents[signed.message_id] = content, "image/jpeg"
        return requests

    def message(self, user: str, message: Event, room: Place | None = None) -> Signed:
        """Any message, such as `{"type": "sticker", "keywords": ["happy"]}`. It mentions nobody unless it says so."""
        message = {"id": self._new_id(), **message}
        if message.get("type") in _QUOTABLE:
            token = message.setdefault("quoteToken", f"quote-{message['id']}")
            self._quotable[room.id if room else user, token] = str(message.get("text", message["type"]))
        return replace(self.signed(self.event("message", user, room, message=message)), message_id=message["id"])

    def event(self, kind: str, user: str = "", room: Place | None = None, **fields: Any) -> Event:
        """Any event, such as `event("unsend", user, unsend={"messageId": …})`. Members and blocks follow it."""
        now = self.clock.now()
        source = {"type": "group", "groupId": room.id} if room else {"type": "user"}
        event = {
            "type": kind,
            "mode": "active",
            "timestamp": int(now.timestamp() * 1000),
            "webhookEventId": self._new_id().zfill(26),
            "deliveryContext": {"isRedelivery": False},
            "source": source | ({"userId": user} if user else {}),
        }
        if kind in _ANSWERABLE:
            event["replyToken"] = token = f"reply-token-{self._new_id()}"
            self._tokens[token] = _Token(room.id if room else user, now + TOKEN_LIFE)
        if room and kind == "leave":
            self.members.pop(room.id, None)
        elif room:
            self.members.setdefault(room.id, set()).update({user} - {""})
        elif kind == "unfollow":
            self.blocked_by.add(user)
        elif kind == "follow":
            self.blocked_by.discard(user)
        return event | fields

    def signed(self, *events: Event) -> Signed:
        return self.sign(json.dumps({"destination": BOT_ID, "events": events}, ensure_ascii=False).encode())

    def sign(self, body: bytes) -> Signed:
        signature = b64encode(hmac.digest(self.secret.encode(), body, "sha256")).decode()
        return Signed("/line", {"Content-Type": "application/json", "x-line-signature": signature}, body)

    def _new_id(self) -> str:
        return f"{int(self.clock.now().timestamp())}{next(self._serial):08}"

    def _authorize(self) -> None:
        if request.headers.get("Authorization") != f"Bearer {self.access_token}":
            raise refusal(401, "Authentication failed. Confirm that the access token is valid.")
        if "X-Line-Retry-Key" in request.headers and not request.path.endswith("/push"):
            raise refusal(400, "The retry key is not supported by this API")

    def _reply(self) -> Event:
        token = self._tokens.get(request.json["replyToken"])
        if not token or token.used or self.clock.now() > token.expires:
            raise refusal(400, "Invalid reply token")
        self._check_messages(token.chat)
        token.used = True
        return self._show(token.chat, pushed=False)

    def _push(self) -> Event:
        chat, key, now = request.json["to"], request.headers.get("X-Line-Retry-Key"), self.clock.now()
        if key and not _is_uuid(key):
            raise refusal(400, "The value for the 'X-Line-Retry-Key' parameter is invalid")
        if self._wait_for("push", self.pushes_a_second, 1):
            raise refusal(429, "The API rate limit has been exceeded. Try again later.")
        if key in self._accepted and now - self._accepted[key][0] < timedelta(hours=24):
            body = {"message": "The retry key is already accepted", **self._accepted[key][1]}
            raise Denied(409, body, {"x-line-accepted-request-id": key})
        if not chat.startswith("U") and chat not in self.members:
            raise refusal(400, "Failed to send messages")
        self._check_messages(chat)
        cost = len(self.members.get(chat, {chat}) - self.blocked_by)
        if self.quota is not None and self.used + cost > self.quota:
            raise refusal(429, "You have reached your monthly limit.")
        self.used += cost
        sent = self._show(chat, pushed=True)
        if key:
            self._accepted[key] = now, sent
        return sent

    def _check_messages(self, chat: str) -> None:
        messages = request.json["messages"]
        line_rules.check_messages(messages, self.members.get(chat))
        if any((chat, it["quoteToken"]) not in self._quotable for it in messages if "quoteToken" in it):
            raise refusal(400, "Quote token is invalid")

    def _show(self, chat: str, *, pushed: bool) -> Event:
        sent = []
        for message in request.json["messages"]:
            sent.append({"id": (message_id := self._new_id()), "quoteToken": "quote"})
            actions = self._actions[message_id] = line_rules.actions(message)
            shown = Shown(
                message_id,
                chat,
                line_rules.rendered(message, self.names),
                name=message.get("sender", {}).get("name", ""),
                avatar_url=message.get("sender", {}).get("iconUrl", ""),
                buttons={action["label"]: action.get("data") or action["text"] for action in actions},
                links={action["label"]: action["uri"] for action in line_rules.links(message)},
                quote=self._quotable.get((chat, message.get("quoteToken", "")), ""),
                pushed=pushed,
                pings=tuple(line_rules.mentioned(message).values()),
                sound=_sound_of(message),
                pictures=(Picture(url=message["originalContentUrl"]),) if message["type"] == "image" else (),
            )
            # To someone who has blocked the bot, LINE reports success and delivers nothing.
            if chat not in self.blocked_by:
                self._shown.append(shown)
        return {"sentMessages": sent}

    def _show_loading(self) -> Response:
        if not request.json["chatId"].startswith("U") or request.json.get("loadingSeconds", 20) not in range(5, 61, 5):
            raise refusal(400, "The request body has 1 error(s)")
        self.loading.append(request.json["chatId"])
        return answer({}, 202)

    def _limit(self) -> Event:
        return {"type": "none"} if self.quota is None else {"type": "limited", "value": self.quota}

    def _content(self, message_id: str) -> Response:
        if message_id not in self.contents:
            raise refusal(404, "Not found")
        content, media_type = self.contents[message_id]
        return Response(content, content_type=media_type)

    def _profile(self, user: str, known: set[str]) -> Event:
        if user not in known:
            raise refusal(404, "Not found")
        return {"userId": user, "displayName": self.names.get(user, "")}

    def _summary(self, group: str) -> Event:
        self._members_of(group)
        return {"groupId": group, "groupName": self.names.get(group, "")}

    def _members_of(self, room: str) -> set[str]:
        if room not in self.members:
            raise refusal(404, "Not found")
        return self.members[room]


def _sound_of(message: Event) -> Sound | None:
    if message["type"] != "audio":
        return None
    return Sound(url=message["originalContentUrl"], milliseconds=message["duration"])


def _is_uuid(text: str) -> bool:
    try:
        return str(UUID(text)) == text.lower()
    except ValueError:
        return False
