"""LINE's webhook: its signature, and its events as `Incoming`."""

import hmac
from base64 import b64encode
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from kodama.channels.fields import Fields
from kodama.commands import find_command
from kodama.ids import digest
from kodama.messages.incoming import QUOTE_TOKEN, Attachment, Incoming, Kind, PhotoSet, Place, Ticket
from kodama.webhook.http import Malformed, Parsed, Request
from kodama.webhook.line_text import read_text

SECRET = "LINE_CHANNEL_SECRET"

_TOKEN_LIFE = timedelta(minutes=1)
_BEFORE_THE_API = datetime(2016, 1, 1, tzinfo=UTC)
_KINDS = {
    "message": Kind.MESSAGE,
    "postback": Kind.MESSAGE,
    "messageEdited": Kind.EDIT,
    "unsend": Kind.UNSEND,
    "follow": Kind.ARRIVE,
    "join": Kind.ARRIVE,
    "unfollow": Kind.DEPART,
    "leave": Kind.DEPART,
}
# In standby another channel has the chat and we must stay silent. These events need no answer.
_HEEDED_IN_STANDBY = (Kind.UNSEND, Kind.DEPART)


def is_signed(request: Request, secret: str) -> bool:
    expected = b64encode(hmac.digest(secret.encode(), request.body, "sha256"))
    return hmac.compare_digest(expected, request.headers.get("x-line-signature", "").encode(errors="replace"))


def read(body: Fields, now: datetime) -> Parsed:
    events = body.raw("events")
    if not isinstance(events, list) or not all(isinstance(event, dict) for event in events):
        raise Malformed("events is not a list of objects")
    found = (_incoming(event, body.text("destination"), now) for event in body.each("events"))
    return Parsed(tuple(incoming for incoming in found if incoming))


def _incoming(event: Fields, bot_id: str, now: datetime) -> Incoming | None:
    kind, place = _KINDS.get(event.text("type")), _place(event["source"])
    if not kind or not place or (event.text("mode") == "standby" and kind not in _HEEDED_IN_STANDBY):
        return None
    user, token = event["source"].text("userId"), event.text("replyToken")
    incoming = Incoming(
        id=event.text("webhookEventId") or _made_up_id(event),
        kind=kind,
        place=place,
        time=_time(event.number("timestamp"), now),
        account=user and f"line:{user}",
        ticket=Ticket(token, now + _TOKEN_LIFE) if token else None,
    )
    match event.text("type"):
        case "message" | "messageEdited":
            return _with_message(incoming, event["message"], bot_id)
        case "postback":
            command = event["postback"].text("data")
            return replace(incoming, text=command, addressed=True) if command.startswith("/") else None
        case "unsend":
            message_id = event["unsend"].text("messageId")
            return replace(incoming, message_id=message_id) if message_id else None
    return incoming


def _place(source: Fields) -> Place | None:
    if room := source.text("groupId") or source.text("roomId"):
        return Place("line", room, private=False)
    # A kind of source that we don't know may be shared, so it is not taken for a private chat.
    if source.text("type") in ("user", "") and source.text("userId"):
        return Place("line", source.text("userId"), private=True)
    return None


def _made_up_id(event: Fields) -> str:
    """An id made from the fields that stay the same when an event is redelivered."""
    return digest(*(event.raw(name) for name in ("type", "timestamp", "source", "replyToken", "message", "unsend")))


def _time(milliseconds: int, now: datetime) -> datetime:
    if _BEFORE_THE_API.timestamp() * 1000 < milliseconds < (now + timedelta(days=1)).timestamp() * 1000:
        return datetime.fromtimestamp(milliseconds / 1000, UTC)
    return now


def _with_message(incoming: Incoming, message: Fields, bot_id: str) -> Incoming | None:
    incoming = replace(incoming, message_id=message.text("id"), quoted_id=message.text("quotedMessageId"))
    # In a group, other messages may come between a question and its answer.
    if incoming.ticket and not incoming.place.private and (quote_token := message.text("quoteToken")):
        incoming = replace(incoming, ticket=replace(incoming.ticket, detail={QUOTE_TOKEN: quote_token}))
    if message.text("type") != "text":
        attachment = _attachment(message)
        return replace(incoming, attachments=(attachment,), arguments=_set_of(message)) if attachment else None
    mentions = [
        mention
        for mention in message["mention"].each("mentionees")
        if mention.raw("isSelf") is True or (bot_id and mention.text("userId") == bot_id)
    ]
    text, emoji = read_text(message.text("text"), mentions, message.each("emojis"))
    if emoji and not text and incoming.kind is Kind.MESSAGE:
        # LINE itself shows emoji with no words as a sticker.
        return replace(incoming, attachments=(Attachment("sticker", label=_listed(*emoji)),), addressed=bool(mentions))
    if not text and not mentions:
        return None
    # A group has only one bot, so one of our commands can be meant for nobody else.
    return replace(incoming, text=text, addressed=bool(mentions or find_command(text)))


def _attachment(message: Fields) -> Attachment | None:
    match kind := message.text("type"):
        case "image" | "audio" | "video" | "file":
            # External content is at an address of the sender's choosing, which we don't fetch.
            ref = "" if message["contentProvider"].text("type") == "external" else message.text("id")
            return Attachment(kind, ref, label=message.text("fileName"), size=message.number("fileSize"))
        case "sticker":
            return Attachment(kind, label=_listed(message.text("text"), *message.texts("keywords")))
        case "location":
            position = _listed(message.text("latitude"), message.text("longitude"))
            return Attachment(kind, label=_listed(message.text("title"), message.text("address")) or position)
    return None


def _set_of(message: Fields) -> dict[str, str]:
    """Old versions of the Android app leave out the index and the total, and each photo then stands alone."""
    found = message["imageSet"]
    one = PhotoSet(found.text("id"), found.number("index"), found.number("total"))
    return one.as_arguments() if one.id and 1 <= one.index <= one.total else {}


def _listed(*parts: str) -> str:
    return ", ".join(part for part in parts if part)
