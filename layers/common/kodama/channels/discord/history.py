"""Reads a channel's message history. Discord doesn't send ordinary messages to the webhook."""

import re
from collections.abc import Collection
from dataclasses import replace

from kodama.channels.discord import payloads
from kodama.channels.discord.api import DiscordApi, has_content_intent
from kodama.channels.discord.layout import take_label, take_quote
from kodama.channels.discord.places import READ, Places
from kodama.channels.fields import Fields, objects
from kodama.channels.quietly import quietly
from kodama.messages.channel import Blocked, Obstacle, Posted
from kodama.messages.incoming import Attachment, Place

_PAGE = 100
# Plain messages, replies and answers to commands. The rest are notices of joins, pins and the like.
_SPOKEN = (0, 19, 20, 23)
_CONTENT = ("content", "attachments", "embeds", "components", "poll")
_MENTION = re.compile(r"<@[!&]?(\d+)>( ?)")


def read_history(api: DiscordApi, places: Places, place: Place, *, limit: int, after: str) -> list[Posted]:
    messages = _fetch(api, places.channel_id(place), limit, after)
    own_id = places.own_id()
    if not place.private:
        if not messages and _history_is_withheld(places, place, after):
            raise Blocked(Obstacle.NO_PERMISSION)
        if (messages or not after) and _content_is_withheld(places, messages, own_id):
            raise Blocked(Obstacle.NO_CONTENT_INTENT)
    # People often pick the bot's role from the list in place of the bot, since the two have one name.
    own_roles = _own_roles(places, place) if any(message.raw("mention_roles") for message in messages) else ()
    posted: list[Posted] = []
    for message in messages:
        if _is_ours(message, own_id):
            # What was said with /talk has come through the webhook, so a poll must not bring it a second time.
            posted += _ours(message, with_question=not after)
        else:
            posted.append(_theirs(message, own_id, own_roles))
    return posted if after else posted[-limit:]


def _fetch(api: DiscordApi, channel_id: str, limit: int, after: str) -> list[Fields]:
    found: dict[int, Fields] = {}
    cursor = {"after": after} if after else {}
    while (wanted := min(limit - len(found), _PAGE)) > 0:
        page = objects(api.call("GET", "channels", channel_id, "messages", query={"limit": wanted, **cursor}))
        known = len(found)
        found |= {payloads.number_of(message.text("id")): message for message in page}
        if len(page) < wanted or len(found) == known:
            break
        cursor = {"after": str(max(found))} if after else {"before": str(min(found))}
    return [found[number] for number in sorted(found)]


@quietly(False)
def _history_is_withheld(places: Places, place: Place, after: str) -> bool:
    """Without the permission, Discord answers with an empty list and no error."""
    if after and payloads.number_of(places.channel(place.id).text("last_message_id")) <= payloads.number_of(after):
        return False
    return places.lacks(place, READ)


@quietly(False)
def _content_is_withheld(places: Places, messages: list[Fields], own_id: str) -> bool:
    """Without the intent, Discord blanks every message but ours and those that mention us."""
    others = [message for message in messages if not _is_ours(message, own_id) and not _mentions(message, own_id)]
    if any(message.raw(name) for message in others for name in _CONTENT):
        return False
    application = places.application()
    return application.raw("flags") is not None and not has_content_intent(application)


@quietly(())
def _own_roles(places: Places, place: Place) -> tuple[str, ...]:
    roles = places.roles(place.server) if place.server else []
    return tuple(role.text("id") for role in roles if role["tags"].text("bot_id") == places.own_id())


def _is_ours(message: Fields, own_id: str) -> bool:
    return own_id in (message["author"].text("id"), message.text("application_id"))


def _mentions(message: Fields, own_id: str) -> bool:
    return any(user.text("id") == own_id for user in message.each("mentions"))


def _ours(message: Fields, *, with_question: bool) -> list[Posted]:
    interaction = message["interaction_metadata"]
    is_first_answer = interaction and not interaction.text("original_response_message_id")
    asked, content = take_quote(message.text("content")) if is_first_answer else ("", message.text("content"))
    name, text = take_label(content)
    answer = _posted(message.text("id"), message["author"], text)
    answer = replace(answer, name=name or answer.name, ours=True, from_bot=True)
    if asked and with_question:
        return [_posted(interaction.text("id"), interaction["user"], asked), answer]
    return [answer]


def _theirs(message: Fields, own_id: str, own_roles: Collection[str]) -> Posted:
    author = message["author"]
    posted = _posted(message.text("id"), author, "")
    # A notice keeps its place, with no text, so that a poll's position moves past it.
    if message.number("type") not in _SPOKEN:
        return replace(posted, from_bot=True)
    stickers = [Attachment("sticker", label=sticker.text("name")) for sticker in message.each("sticker_items")]
    return replace(
        posted,
        text=_readable(message, (own_id, *own_roles)),
        from_bot=bool(author.raw("bot") or message.text("webhook_id")),
        addressed=_mentions(message, own_id)
        or any(role in own_roles for role in message.texts("mention_roles"))
        or _is_ours(message["referenced_message"], own_id),
        attachments=(*map(payloads.attachment_of, message.each("attachments")), *stickers),
        quoted_id=message["referenced_message"].text("id"),
    )


def _posted(message_id: str, author: Fields, text: str) -> Posted:
    name = payloads.name_of(author, Fields({}))
    return Posted(message_id, payloads.time_of(message_id), f"discord:{author.text('id')}", name, text)


def _readable(message: Fields, us: Collection[str]) -> str:
    """The text with mentions of us left out, and other people's as their names."""
    names = {user.text("id"): payloads.name_of(user, user["member"]) for user in message.each("mentions")}

    def spell(mention: re.Match[str]) -> str:
        if mention[1] in us:
            return ""
        return f"@{names[mention[1]]}{mention[2]}" if mention[1] in names else mention[0]

    return _MENTION.sub(spell, payloads.with_emoji_named(message.text("content"))).strip()
