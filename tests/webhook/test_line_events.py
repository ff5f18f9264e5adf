from datetime import UTC, datetime, timedelta

import pytest

from kodama.channels.fields import Fields
from kodama.messages.incoming import Attachment, Kind, Place
from kodama.webhook import line

NOW = datetime(2026, 6, 10, tzinfo=UTC)
USER = {"type": "user", "userId": "U1"}
GROUP = {"type": "group", "groupId": "C1", "userId": "U1"}


def read(kind, source=USER, **fields):
    body = Fields({"destination": "Ubot", "events": [{"type": kind, "source": source, **fields}]})
    return next(iter(line.read(body, NOW).incoming), None)


def text(words, source=GROUP, **more):
    return read("message", source, message={"type": "text", "id": "7", "text": words, **more})


def test_a_private_message_keeps_its_ids_time_and_reply_token():
    sent = NOW - timedelta(minutes=5)
    message = {"type": "text", "id": "7", "text": "hi", "quotedMessageId": "6"}
    found = read("message", message=message, webhookEventId="E", replyToken="T", timestamp=int(sent.timestamp() * 1000))
    assert (found.id, found.message_id, found.quoted_id, found.time) == ("E", "7", "6", sent)
    assert (found.place, found.account) == (Place("line", "U1", private=True), "line:U1")
    assert (found.ticket.token, found.ticket.expires) == ("T", NOW + timedelta(minutes=1))


@pytest.mark.parametrize("timestamp", [0, -1, 10**400, "soon", None])
def test_an_impossible_time_becomes_now(timestamp):
    assert read("follow", timestamp=timestamp).time == NOW


@pytest.mark.parametrize(
    ("words", "mention", "left", "addressed"),
    [
        ("😀😀 @Kodama 元気？", {"index": 5, "length": 7, "isSelf": True}, "😀😀 元気？", True),
        ("@Kodama hi", {"index": 0, "length": 7, "userId": "Ubot"}, "hi", True),
        ("@Kodama", {"index": 0, "length": 7, "isSelf": True}, "", True),
        ("my own words", {"index": 0, "length": 7, "isSelf": True}, "my own words", True),
        ("@Ben hi", {"index": 0, "length": 4, "isSelf": False, "userId": "U2"}, "@Ben hi", False),
        ("@All hi", {"index": 0, "length": 4, "type": "all"}, "@All hi", False),
    ],
)
def test_only_a_mention_of_us_is_stripped_and_addresses_us(words, mention, left, addressed):
    found = text(words, mention={"mentionees": [mention]})
    assert (found.text, found.addressed) == (left, addressed)


def test_our_commands_address_us_in_a_group_and_paths_do_not():
    assert [text(words).addressed for words in ("/help", "／記憶 猫", "/etc/hosts")] == [True, True, False]


def test_half_an_emoji_is_replaced_so_that_the_text_can_be_stored():
    assert text("a\ud83db").text == "a\ufffdb"


def test_a_group_message_may_come_from_nobody_in_particular():
    found = text("hi", source={"type": "room", "roomId": "R1"})
    assert (found.account, found.place) == ("", Place("line", "R1", private=False))


def test_events_with_no_id_are_told_apart():
    assert text("one").id == text("one").id != text("two").id


@pytest.mark.parametrize(
    ("message", "attachment"),
    [
        ({"type": "image"}, Attachment("image", "7")),
        ({"type": "audio"}, Attachment("audio", "7")),
        ({"type": "video", "contentProvider": {"type": "external"}}, Attachment("video")),
        ({"type": "file", "fileName": "a.pdf", "fileSize": 9}, Attachment("file", "7", "a.pdf", size=9)),
        ({"type": "sticker", "keywords": ["happy", "cat"]}, Attachment("sticker", label="happy, cat")),
        ({"type": "location", "title": "駅", "address": "京都市"}, Attachment("location", label="駅, 京都市")),
        ({"type": "location", "latitude": 35.0, "longitude": 135.7}, Attachment("location", label="35.0, 135.7")),
    ],
)
def test_other_messages_become_attachments(message, attachment):
    assert read("message", message={"id": "7", **message}).attachments == (attachment,)


def test_each_kind_of_event_has_its_kind():
    kinds = [read(name).kind for name in ("follow", "join", "unfollow", "leave")]
    assert kinds == [Kind.ARRIVE, Kind.ARRIVE, Kind.DEPART, Kind.DEPART]
    edit = read("messageEdited", GROUP, message={"type": "text", "id": "7", "text": "fixed"})
    unsend = read("unsend", unsend={"messageId": "7"})
    assert [(found.kind, found.message_id) for found in (edit, unsend)] == [(Kind.EDIT, "7"), (Kind.UNSEND, "7")]


def test_a_postback_counts_only_if_it_is_a_command():
    pressed = read("postback", GROUP, postback={"data": "/why"})
    assert (pressed.text, pressed.addressed) == ("/why", True)
    assert read("postback", postback={"data": "action=buy"}) is None


def test_what_we_do_not_know_is_ignored():
    assert read("beacon") is None
    assert read("message", message={"type": "hologram"}) is None
    assert read("follow", {"type": "square", "userId": "U1"}) is None


def test_in_standby_only_withdrawals_are_heeded():
    assert read("message", mode="standby", message={"type": "text", "text": "hi"}) is None
    assert read("unsend", mode="standby", unsend={"messageId": "7"}).kind is Kind.UNSEND
