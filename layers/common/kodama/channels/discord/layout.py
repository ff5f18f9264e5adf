"""An `Outgoing` as Discord messages, and those messages read back."""

import re
from dataclasses import dataclass, replace
from typing import Any

from kodama.channels.discord.payloads import QUOTE
from kodama.channels.splitting import clip, split
from kodama.messages.incoming import Incoming
from kodama.messages.outgoing import Bubble, Button, Link, Outgoing

MAX_CONTENT = 2000
MAX_NAME = 80
_MAX_QUOTE = 600
_MAX_LABEL = 80
_MAX_CUSTOM_ID = 100
_ROW = 5
_MAX_BUTTONS = 5 * _ROW
_NOT_A_QUOTE = "\u200b"

# Markdown characters that could format the rest of the answer, or disguise a link.
_MARKUP = re.compile(r"[\\`*|\[]|~(?=~)|_(?=_)")
_ESCAPED = re.compile(r"\\([\\`*|\[~_])")
_QUOTED = re.compile(r"((?:>(?: .*)?(?:\n|\Z))+)\n?")
_LABELLED = re.compile(r"(<@\d+> )?\*\*(.+):\*\*\n")


@dataclass(frozen=True)
class Part:
    """One message's worth of a bubble, with room left for its label and, in the first, for the quote."""

    bubble: Bubble
    ping: str = ""
    buttons: tuple[Button, ...] = ()
    link: Link | None = None

    def body(self, *, labelled: bool) -> dict[str, Any]:
        content = _mention(self.ping) + (_label(self.bubble) if labelled else "") + self.bubble.text
        body = message_body(content, self.ping)
        return body | {"components": rows} if (rows := _rows(self.buttons, self.link)) else body


def message_body(content: str, ping: str = "") -> dict[str, Any]:
    return {"content": content, "allowed_mentions": {"parse": [], **({"users": [ping]} if ping else {})}}


def lay_out(incoming: Incoming, outgoing: Outgoing) -> list[Part]:
    platform, _, pinged = outgoing.ping.partition(":")
    ping = pinged if platform == "discord" and not incoming.place.private else ""
    taken = len(_mention(ping)) + len(quote_of(incoming)) + len("\n\n")
    parts: list[Part] = []
    for bubble in outgoing.bubbles:
        texts = split(bubble.text, MAX_CONTENT - len(_label(bubble)), taken=0 if parts else taken)
        parts += [Part(bubble.but(text=text)) for text in texts]
    if parts:
        parts[0] = replace(parts[0], ping=ping)
        parts[-1] = replace(parts[-1], buttons=_usable(outgoing.buttons), link=outgoing.link)
    return parts


def quote_of(incoming: Incoming) -> str:
    if not (incoming.ticket and QUOTE in incoming.ticket.detail):
        return ""
    lines = [*incoming.text.splitlines(), *(f"📎 {attachment.label}" for attachment in incoming.attachments)]
    return clip("\n".join(f"> {_escape(line)}" for line in lines if line.strip()), _MAX_QUOTE).replace("\n>…", "\n> …")


def under_quote(quote: str, content: str) -> str:
    if quote:
        return f"{quote}\n\n{content}"
    # Mark an answer that starts with ">", or `take_quote` would read it as the asker's words.
    return _NOT_A_QUOTE + content if content.startswith(">") else content


def take_quote(content: str) -> tuple[str, str]:
    """What was asked and what we answered, from an interaction's first message."""
    if not (quoted := _QUOTED.match(content)):
        return "", content.removeprefix(_NOT_A_QUOTE)
    return _ESCAPED.sub(r"\1", "\n".join(line[2:] for line in quoted[1].splitlines())), content[quoted.end() :]


def take_label(content: str) -> tuple[str, str]:
    """The speaker's name, if the message is labelled with one, and the rest."""
    if not (label := _LABELLED.match(content)):
        return "", content
    return _ESCAPED.sub(r"\1", label[2]), (label[1] or "") + content[label.end() :]


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _mention(user_id: str) -> str:
    return f"<@{user_id}> " if user_id else ""


def _label(bubble: Bubble) -> str:
    return f"**{_escape(clip(' '.join(bubble.name.split()), MAX_NAME))}:**\n" if bubble.name else ""


def _usable(buttons: tuple[Button, ...]) -> tuple[Button, ...]:
    # Discord refuses the whole message over a repeated or overlong id, and a shortened command is another command.
    by_command: dict[str, Button] = {}
    for button in buttons:
        if 0 < len(button.command) <= _MAX_CUSTOM_ID:
            by_command.setdefault(button.command, button)
    return tuple(by_command.values())[:_MAX_BUTTONS]


def _rows(buttons: tuple[Button, ...], link: Link | None) -> list[dict[str, Any]]:
    shown = [
        {"type": 2, "style": 2, "label": clip(button.label, _MAX_LABEL), "custom_id": button.command}
        for button in buttons
    ]
    if link:
        shown = [{"type": 2, "style": 5, "label": link.label, "url": link.url}, *shown][:_MAX_BUTTONS]
    return [{"type": 1, "components": shown[start : start + _ROW]} for start in range(0, len(shown), _ROW)]
