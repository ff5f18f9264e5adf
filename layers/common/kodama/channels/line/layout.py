"""An `Outgoing` as the messages of one LINE request."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from kodama.channels.splitting import clip, graphemes, split, utf16_length
from kodama.messages.incoming import Place
from kodama.messages.outgoing import Audio, Bubble, Button, Link, Outgoing, Picture

MAX_MESSAGES = 5
MAX_TEXT = 5000
_MAX_BUTTONS = 13
_MAX_LABEL = 20
_MAX_NAME = 20
_MAX_URL = 2000
# Room for the name that a mention turns into.
_MENTION = 100
# Enough of a bubble to find it by.
_OPENING = 40


@dataclass(frozen=True)
class Layout:
    messages: list[dict[str, Any]]
    left_over: tuple[Bubble, ...]
    """What one request has no room for. It waits for the next free reply, since a push would spend quota."""
    identity: list[dict[str, Any]]
    """The messages without the quote, link and media. A repeat may lack those, and must still be known for a repeat."""


def ways_to_send(outgoing: Outgoing, place: Place, quote_token: str) -> list[Layout]:
    """Best first. Each does without something that LINE may have refused in the one before."""
    ways: list[Layout] = []
    for plain in (False, True):
        bare = lay_out(outgoing, place, plain=plain)
        whole = _messages(outgoing, place, plain=plain, quote_token=quote_token, with_media=True)[0]
        for way in (replace(bare, messages=whole), bare):
            if way not in ways:
                ways.append(way)
    return ways


def lay_out(outgoing: Outgoing, place: Place, *, plain: bool = False) -> Layout:
    """`plain` does without what LINE may refuse: senders, whose names go into the text instead, and the mention."""
    messages, left_over = _messages(outgoing, place, plain=plain)
    return Layout(messages, left_over, identity=messages)


def _messages(
    outgoing: Outgoing, place: Place, *, plain: bool, quote_token: str = "", with_media: bool = False
) -> tuple[list[dict[str, Any]], tuple[Bubble, ...]]:
    platform, _, pinged = outgoing.ping.partition(":")
    mention = pinged if platform == "line" and not place.private and not plain else ""
    measure, limit = (_escaped_length, MAX_TEXT - _MENTION) if mention else (utf16_length, MAX_TEXT)
    bubbles = [_labelled(bubble) if plain else bubble for bubble in outgoing.bubbles if bubble.text.strip()]
    pieces = [bubble.but(text=text) for bubble in bubbles for text in split(bubble.text, limit, measure)]
    audio, pictures = (outgoing.audio, outgoing.pictures) if with_media else (None, ())
    link = outgoing.link if with_media else None
    # Audio, a link and each picture take a message of their own, but never one that the text needs.
    fit = partial(_joined_to_fit, pieces, lambda text: measure(text) <= limit)
    rooms = range(max(1, MAX_MESSAGES - bool(audio) - bool(link) - len(pictures)), MAX_MESSAGES)
    pieces = fit(next((room for room in rooms if len(fit(room)) <= room), MAX_MESSAGES))
    messages = [_message(piece) for piece in pieces[:MAX_MESSAGES]]
    if quote_token and (start := _start_of_the_answer(outgoing, messages)):
        start["quoteToken"] = quote_token
    if messages and mention:
        messages[0] |= _mentioning(mention, messages[0]["text"])
    if link and 0 < len(messages) < MAX_MESSAGES:
        messages.append(_link_message(link))
    if audio and 0 < len(messages) < MAX_MESSAGES:
        messages.append(_audio_message(audio, pieces))
    if messages:
        messages += [_image_message(picture, pieces) for picture in pictures[: MAX_MESSAGES - len(messages)]]
    if messages and outgoing.buttons:
        items = [{"type": "action", "action": _action(button, place)} for button in outgoing.buttons[:_MAX_BUTTONS]]
        messages[-1]["quickReply"] = {"items": items}
    return messages, tuple(pieces[MAX_MESSAGES:])


def _start_of_the_answer(outgoing: Outgoing, messages: list[dict[str, Any]]) -> dict[str, Any] | None:
    """The first message with any of the answer in it. Held text stands before it, and may have been joined to it."""
    answer = "".join(bubble.text for bubble in outgoing.bubbles[outgoing.held_bubbles :][:1])
    opening = answer.strip().partition("\n")[0][:_OPENING]
    return next((message for message in messages if opening and opening in message["text"]), None)


def _joined_to_fit(pieces: list[Bubble], fits: Callable[[str], bool], most: int) -> list[Bubble]:
    """Join one speaker's neighbouring bubbles; then different speakers', but only if that makes everything fit."""
    pieces = _joined(pieces, fits, most, across_speakers=False)
    mixed = _joined(pieces, fits, most, across_speakers=True)
    return mixed if len(mixed) <= most else pieces


def _joined(pieces: list[Bubble], fits: Callable[[str], bool], most: int, *, across_speakers: bool) -> list[Bubble]:
    pieces, at = list(pieces), 0
    while len(pieces) > most and at + 1 < len(pieces):
        first, second = pieces[at : at + 2]
        if across_speakers and first.name != second.name:
            first, second = _labelled(first), _labelled(second)
        text = f"{first.text}\n\n{second.text}"
        if (across_speakers or (first.speaker, first.name) == (second.speaker, second.name)) and fits(text):
            pieces[at : at + 2] = [first.but(text=text)]
        else:
            at += 1
    return pieces


def _labelled(bubble: Bubble) -> Bubble:
    return bubble.but(text=f"{bubble.name}: {bubble.text}" if bubble.name else bubble.text, name="", avatar_url="")


def _message(bubble: Bubble) -> dict[str, Any]:
    return {"type": "text", "text": bubble.text, **_sender(bubble)}


def _link_message(link: Link) -> dict[str, Any]:
    """A quick reply would vanish at the next message, and LINE on a computer shows none."""
    action = {"type": "uri", "label": link.label, "uri": link.url}
    template = {"type": "buttons", "text": link.title, "actions": [action]}
    return {"type": "template", "altText": link.title, "template": template}


def _audio_message(audio: Audio, pieces: list[Bubble]) -> dict[str, Any]:
    return {"type": "audio", "originalContentUrl": audio.url, "duration": audio.milliseconds, **_sender_of_all(pieces)}


def _image_message(picture: Picture, pieces: list[Bubble]) -> dict[str, Any]:
    addresses = {"originalContentUrl": picture.url, "previewImageUrl": picture.url}
    return {"type": "image", **addresses, **_sender_of_all(pieces)}


def _sender_of_all(pieces: list[Bubble]) -> dict[str, Any]:
    """The character if only one speaks, and otherwise the bot."""
    speakers = {piece.name: piece for piece in pieces if piece.name}
    return _sender(*speakers.values()) if len(speakers) == 1 else {}


def _sender(bubble: Bubble) -> dict[str, Any]:
    sender = {}
    if bubble.name:
        sender["name"] = clip(bubble.name, _MAX_NAME, utf16_length)
    if bubble.avatar_url.startswith("https://") and len(bubble.avatar_url) <= _MAX_URL:
        sender["iconUrl"] = bubble.avatar_url
    return {"sender": sender} if sender else {}


def _mentioning(user_id: str, text: str) -> dict[str, Any]:
    mention = {"type": "mention", "mentionee": {"type": "user", "userId": user_id}}
    return {"type": "textV2", "text": "{who} " + _escaped(text), "substitution": {"who": mention}}


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _escaped_length(text: str) -> int:
    return utf16_length(_escaped(text))


def _action(button: Button, place: Place) -> dict[str, str]:
    shown = graphemes(button.label)
    label = button.label if len(shown) <= _MAX_LABEL else "".join(shown[: _MAX_LABEL - 1]) + "…"
    if place.private and button.command.startswith("/"):
        return {"type": "postback", "label": label, "data": button.command, "displayText": label}
    # In a group, LINE promises to say who sent a message, but not who sent a postback.
    return {"type": "message", "label": label, "text": button.command}
