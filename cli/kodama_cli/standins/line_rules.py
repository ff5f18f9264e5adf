"""What LINE refuses in a message, worded as LINE words it."""

import re
from collections.abc import Iterator
from typing import Any

import regex

from kodama_cli.standins.platform import Denied

_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\w+)\}|[{}]")


def refusal(status: int, message: str) -> Denied:
    return Denied(status, {"message": message})


def check_messages(messages: list[dict[str, Any]], members: set[str] | None) -> None:
    """`members` is None in a one-to-one chat."""
    faults = [] if 1 <= len(messages) <= 5 else ["messages"]
    for number, message in enumerate(messages):
        faults += [f"messages[{number}].{name}" for name in _faults(message, members)]
    if faults:
        details = [{"message": "invalid", "property": fault} for fault in faults]
        raise Denied(400, {"message": f"The request body has {len(faults)} error(s)", "details": details})


def mentioned(message: dict[str, Any]) -> dict[str, str]:
    """From each placeholder to the user that it stands for."""
    return {name: target["mentionee"]["userId"] for name, target in message.get("substitution", {}).items()}


def rendered(message: dict[str, Any], names: dict[str, str]) -> str:
    if message["type"] != "textV2":
        return str(message.get("template", message).get("text", ""))
    users = mentioned(message)
    return _PLACEHOLDER.sub(lambda found: f"@{names[users[found[1]]]}" if found[1] else found[0][0], message["text"])


def actions(message: dict[str, Any]) -> list[dict[str, str]]:
    return [item["action"] for item in message.get("quickReply", {}).get("items", [])]


def links(message: dict[str, Any]) -> list[dict[str, str]]:
    return list(message.get("template", {}).get("actions", []))


def _faults(message: dict[str, Any], members: set[str] | None) -> Iterator[str]:
    text, sender = message.get("text", ""), message.get("sender", {})
    name, icon = sender.get("name", ""), sender.get("iconUrl", "https://")
    others = {"audio": _audio_faults, "image": _image_faults, "template": _template_faults}
    if message["type"] in others:
        yield from others[message["type"]](message)
    elif not text.strip() or _units(text) > 5000:
        yield "text"
    if _units(name) > 20 or "LINE" in name.upper():
        yield "sender.name"
    if not icon.startswith("https://") or len(icon) > 2000:
        yield "sender.iconUrl"
    if message["type"] == "textV2":
        users = mentioned(message)
        if any(found[0] not in ("{{", "}}") and found[1] not in users for found in _PLACEHOLDER.finditer(text)):
            yield "text"
        if not set(users.values()) <= (members or set()):
            yield "substitution"
    if len(actions(message)) > 13:
        yield "quickReply.items"
    for action in actions(message):
        if not 1 <= graphemes(action["label"]) <= 20 or not 1 <= len(action.get("data") or action["text"]) <= 300:
            yield "quickReply.items.action"


def _audio_faults(message: dict[str, Any]) -> Iterator[str]:
    url = message.get("originalContentUrl", "")
    if not url.startswith("https://") or len(url) > 2000:
        yield "originalContentUrl"
    if message.get("duration", 0) <= 0:
        yield "duration"
    if "quoteToken" in message:
        yield "quoteToken"


def _image_faults(message: dict[str, Any]) -> Iterator[str]:
    for name in ("originalContentUrl", "previewImageUrl"):
        if not message.get(name, "").startswith("https://") or len(message[name]) > 2000:
            yield name
    if "quoteToken" in message:
        yield "quoteToken"


def _template_faults(message: dict[str, Any]) -> Iterator[str]:
    if not 1 <= _units(message.get("altText", "")) <= 400:
        yield "altText"
    if not 1 <= graphemes(message["template"]["text"]) <= 160:
        yield "template.text"
    for action in links(message):
        if not (1 <= graphemes(action["label"]) <= 20 and re.fullmatch(r"https?://\S{1,992}", action["uri"])):
            yield "template.actions"
    if "quoteToken" in message:
        yield "quoteToken"


def _units(text: str) -> int:
    return sum(2 if ord(character) > 0xFFFF else 1 for character in text)


def graphemes(text: str) -> int:
    return len(regex.findall(r"\X", text))
