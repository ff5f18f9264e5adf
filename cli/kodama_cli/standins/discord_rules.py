"""What Discord refuses in a request, with Discord's error codes."""

import re
from typing import Any

from kodama_cli.standins.platform import Denied

Json = dict[str, Any]

_ERRORS = {
    10003: (404, "Unknown Channel"),
    10008: (404, "Unknown Message"),
    10015: (404, "Unknown Webhook"),
    30007: (400, "Maximum number of webhooks reached"),
    40094: (400, "This interaction has hit the maximum number of follow up messages"),
    40333: (403, "Cloudflare is blocking your request"),
    50001: (403, "Missing Access"),
    50005: (403, "Cannot edit a message authored by another user"),
    50006: (400, "Cannot send an empty message"),
    50007: (403, "Cannot send messages to this user"),
    50013: (403, "Missing Permissions"),
    50027: (401, "Invalid Webhook Token"),
    50035: (400, "Invalid Form Body"),
    0: (401, "401: Unauthorized"),
}


def refusal(code: int) -> Denied:
    status, message = _ERRORS[code]
    return Denied(status, {"code": code, "message": message})


def require(condition: object, code: int = 50035) -> None:
    if not condition:
        raise refusal(code)


def rate_limited(seconds: float, *, everywhere: bool) -> Denied:
    body = {"message": "You are being rate limited.", "retry_after": seconds, "global": everywhere}
    headers = {"Retry-After": str(int(seconds) + 1), "X-RateLimit-Scope": "global" if everywhere else "user"}
    return Denied(429, body, headers)


def check_message(body: Json) -> None:
    rows = body.get("components", [])
    ids = [button["custom_id"] for button in buttons(body)]
    require(body.get("content", "").strip(), 50006)
    require(len(body["content"]) <= 2000 and len(str(body.get("nonce", ""))) <= 25)
    require(len(rows) <= 5 and all(1 <= len(row["components"]) <= 5 for row in rows))
    require(len(set(ids)) == len(ids) and all(1 <= len(custom_id) <= 100 for custom_id in ids))
    require(all(1 <= len(button["label"]) <= 80 for button in (*buttons(body), *links(body))))
    require(all(re.fullmatch(r"https?://\S{1,504}", link["url"]) and "custom_id" not in link for link in links(body)))


def check_webhook_name(name: str) -> None:
    require(1 <= len(name) <= 80 and not re.search("clyde|discord", name, re.IGNORECASE))


def buttons(body: Json) -> list[Json]:
    return [button for row in body.get("components", []) for button in row["components"] if button["style"] != 5]


def links(body: Json) -> list[Json]:
    return [button for row in body.get("components", []) for button in row["components"] if button["style"] == 5]


def pings(body: Json, *, from_the_bot: bool) -> tuple[str, ...]:
    """Who is notified. With nothing said, that is everyone whom the text names."""
    allowed = body.get("allowed_mentions", {"parse": ["users", "roles", "everyone"] if from_the_bot else ["users"]})
    patterns = {"users": r"<@!?(\d+)>", "roles": r"<@&(\d+)>", "everyone": r"@(everyone|here)"}
    return tuple(
        target
        for kind, pattern in patterns.items()
        for target in re.findall(pattern, body["content"])
        if kind in allowed.get("parse", ()) or target in allowed.get(kind, ())
    )
