from datetime import UTC, datetime, timedelta

import pytest

from kodama.channels.discord.payloads import EPOCH
from kodama.channels.fields import Fields
from kodama.messages.incoming import Attachment, Place
from kodama.webhook import discord

NOW = datetime(2026, 6, 10, tzinfo=UTC)
USER = {"id": "5", "username": "aki", "global_name": "Aki"}
DM = {"user": USER, "context": 1}
SERVER = {"member": {"user": USER, "nick": "あき"}, "guild_id": "9", "context": 0}
PUBLIC, HIDDEN = {"type": 5}, {"type": 5, "data": {"flags": 64}}


def read(data, where=DM, **fields):
    body = {"type": 2, "id": "1", "token": "T", "channel_id": "8", "data": data, **where, **fields}
    return discord.read(Fields(body), NOW)


def command(name, **options):
    return {"name": name, "options": [{"name": option, "value": value} for option, value in options.items()]}


@pytest.mark.parametrize(
    ("data", "text", "deferral"),
    [
        (command("talk", message="hello"), "hello", PUBLIC),
        (command("talk", message="／メモ secret"), "／メモ secret", HIDDEN),
        (command("note", text="secret"), "/note secret", HIDDEN),
        ({"name": "why"}, "/why", HIDDEN),
        (command("cast", text="echo"), "/cast echo", PUBLIC),
        ({"custom_id": "/forget abc"}, "/forget abc", HIDDEN),
    ],
)
def test_in_a_room_the_command_decides_who_sees_the_answer(data, text, deferral):
    reading = read(data, SERVER)
    [found] = reading.incoming
    assert (found.text, found.addressed, reading.acknowledgement) == (text, True, deferral)
    assert found.ticket.ephemeral == (deferral == HIDDEN)
    assert read(data, DM).acknowledgement == PUBLIC


def test_a_button_on_a_hidden_message_gets_a_hidden_answer():
    assert read({"custom_id": "/remind done"}, SERVER, type=3, message={"flags": 64}).acknowledgement == HIDDEN


@pytest.mark.parametrize(
    ("where", "place"),
    [
        (DM, Place("discord", "5", private=True)),
        ({"user": USER}, Place("discord", "5", private=True)),
        ({"user": USER, "context": 2, "channel": {"type": 1}}, Place("discord", "8", private=False)),
        ({"user": USER, "channel": {"type": 3}}, Place("discord", "8", private=False)),
        ({"member": {"user": USER}}, Place("discord", "8", private=False)),
        (SERVER, Place("discord", "8", private=False, server="9")),
    ],
)
def test_only_the_bots_dm_is_private(where, place):
    assert read(command("talk", message="hi"), where).incoming[0].place == place


def test_the_sender_is_named_as_the_room_knows_them():
    assert [read(command("help"), where).incoming[0].name for where in (DM, SERVER)] == ["Aki", "あき"]


def test_the_time_comes_from_the_id_only_where_that_is_plausible():
    sent = NOW - timedelta(seconds=2)
    snowflake = str((sent - EPOCH) // timedelta(milliseconds=1) << 22)
    times = [read(command("help"), id=one).incoming[0].time for one in (snowflake, "1", "abc", "9" * 5000)]
    assert times == [sent, NOW, NOW, NOW]


def test_an_attachment_comes_with_its_address():
    file = {"url": "https://cdn.discordapp.com/a", "filename": "a.jpg", "content_type": "image/jpeg", "size": 3}
    data = command("talk", message="look", attachment="4") | {"resolved": {"attachments": {"4": file}}}
    assert read(data).incoming[0].attachments == (Attachment("image", file["url"], "a.jpg", "image/jpeg", 3),)


def test_other_interactions_enqueue_nothing():
    assert read(command("help"), type=4).acknowledgement == {"type": 8, "data": {"choices": []}}
    assert read(command("help"), type=4).incoming == read({}, type=99).incoming == ()
