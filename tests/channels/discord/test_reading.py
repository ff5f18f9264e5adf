from datetime import timedelta

import pytest

from kodama.channels.discord.api import DiscordApi, DiscordRefusal
from kodama.channels.discord.places import READ_MESSAGE_HISTORY, SEND_MESSAGES, VIEW_CHANNEL
from kodama.channels.discord.registration import out_of_date, slash_commands
from kodama.commands import COMMANDS
from kodama.messages.channel import Blocked, Obstacle
from kodama.messages.incoming import Attachment, Place
from kodama.messages.outgoing import Bubble, Outgoing
from kodama_cli.standins.discord_state import BOT_ROLE
from tests.channels.outgoing import notice


def test_history_is_oldest_first_across_pages(discord, channel, aki, room, clock):
    ids = [discord.write(aki, str(number), room) for number in range(250)]
    assert [one.id for one in channel.history(room, limit=130)] == ids[-130:]
    assert [one.id for one in channel.history(room, limit=130, after=ids[9])] == ids[10:140]
    assert channel.history(room, limit=30, after=ids[-1]) == []
    [last] = channel.history(room, limit=1)
    assert (last.account, last.name, last.text, last.time) == (f"discord:{aki}", "Aki", "249", clock.now())


def test_mentions_of_us_and_replies_to_us_address_us(discord, channel, aki, room, task):
    [ours] = channel.send(task(room), Outgoing(bubbles=[Bubble(text="hm", name="A")])).sent_ids
    theirs = discord.write(aki, "<@7> plain", room, mentions=[{"id": "7", "username": "ben"}])
    discord.write(aki, "mention", room, mention=True)
    discord.write(aki, f"<@&{BOT_ROLE}> role", room, mention_roles=[BOT_ROLE])
    discord.write(aki, "reply", room, reply_to=ours)
    discord.write("8", "beep", room, reply_to=theirs, bot=True)
    assert [(one.text, one.ours, one.from_bot, one.addressed) for one in channel.history(room, limit=30)] == [
        ("hm", True, True, False),
        ("@ben plain", False, False, False),
        ("mention", False, False, True),
        ("role", False, False, True),
        ("reply", False, False, True),
        ("beep", False, True, False),
    ]


def test_a_talk_quote_is_the_askers_words_and_a_poll_does_not_bring_it_again(discord, channel, aki, arrive):
    incoming = arrive(discord, discord.say(aki, "my *own* words"))
    channel.send(incoming, Outgoing(bubbles=[Bubble(text="answer", name="A"), *notice("> not theirs").bubbles]))
    question, *answers = channel.history(incoming.place, limit=30)
    assert (question.id, question.account, question.text) == (incoming.id, incoming.account, "my *own* words")
    assert [(one.name, one.text, one.ours) for one in answers] == [
        ("A", "answer", True),
        ("Kodama", "> not theirs", True),
    ]
    assert channel.history(incoming.place, limit=30, after="1") == answers


def test_a_missing_intent_is_named_except_in_dms(discord, channel, aki, room):
    discord.content_intent = False
    discord.write(aki, "blanked", room)
    discord.write(aki, "readable")
    for place in (room, discord.add_room("empty")):
        with pytest.raises(Blocked, match="no_content_intent"):
            channel.history(place, limit=30)
    assert channel.history(Place("discord", aki, private=True), limit=30)[0].text == "readable"


@pytest.mark.parametrize("after", ["", "1"])
@pytest.mark.parametrize("denied", [VIEW_CHANNEL, READ_MESSAGE_HISTORY])
def test_a_missing_permission_is_not_taken_for_silence(discord, channel, aki, room, denied, after):
    assert channel.history(room, limit=30, after=after) == []
    discord.write(aki, "hi", closed := discord.add_room("closed", denied_to_bot=denied))
    with pytest.raises(Blocked, match="no_permission"):
        channel.history(closed, limit=30, after=after)


def test_a_room_where_we_cannot_speak_is_noticed(discord, channel, room):
    assert (
        channel.obstacle(room) is channel.obstacle(discord.add_room("staff", denied_to_everyone=VIEW_CHANNEL)) is None
    )
    assert channel.obstacle(discord.add_room("news", denied_to_bot=SEND_MESSAGES)) is Obstacle.NO_PERMISSION
    assert channel.obstacle(discord.add_room("friends", server="")) is Obstacle.NO_PERMISSION


@pytest.mark.parametrize(
    "details",
    [
        {"denied_to_everyone": VIEW_CHANNEL},
        {"denied_to_everyone": READ_MESSAGE_HISTORY},
        {"other_overwrites": [{"id": "3", "type": 0, "allow": "0", "deny": str(VIEW_CHANNEL)}]},
        {"type": 11},
        {"bot_is_here": False},
        {"server": ""},
    ],
)
def test_a_channel_is_not_open_unless_everyone_is_known_to_see_it(discord, channel, details):
    assert not channel.is_open(discord.add_room("other", **details))


def test_an_open_channel_is_checked_again_within_a_minute(discord, channel, room, clock):
    assert channel.is_open(room)
    discord.channels[room.id].denied_to_everyone = VIEW_CHANNEL
    clock.advance(timedelta(minutes=1))
    assert not channel.is_open(room)


def test_a_download_carries_no_token_and_stops_at_its_limit(discord, channel):
    photo = Attachment("image", discord.upload(b"12345", "image/png")["url"])
    assert channel.download(photo, max_bytes=5) == (b"12345", "image/png")
    assert "authorization" not in discord.calls[-1].headers
    with pytest.raises(Blocked, match="too_large"):
        channel.download(photo, max_bytes=4)


def test_a_download_goes_to_no_other_server_even_by_redirect(discord, line, channel):
    other = line.url.removeprefix("http://")
    for url in ("", f"{line.url}/a", f"{discord.url}@{other}/a", f"https://cdn.discordapp.com@{other}/a"):
        with pytest.raises(Blocked, match="unsupported"):
            channel.download(Attachment("image", url), max_bytes=5)
    discord.fail("/attachments", 302, headers={"Location": f"{line.url}/a"})
    with pytest.raises(Blocked, match="unreachable"):
        channel.download(Attachment("image", f"{discord.url}/attachments/1"), max_bytes=5)
    assert line.calls == []


def test_every_command_is_registered_in_both_languages(discord, app, clock):
    api = DiscordApi.of(app.settings, clock)
    assert out_of_date(api.commands()) == sorted(["talk", *(command.name for command in COMMANDS)])
    api.set_commands(slash_commands())
    assert out_of_date(api.commands()) == []
    assert all(command["description_localizations"]["ja"] != command["description"] for command in discord.commands)


def test_the_endpoint_is_accepted_only_once_the_webhook_answers(discord, stack, app, clock):
    api, url = DiscordApi.of(app.settings, clock), "https://a.example/discord"
    with pytest.raises(DiscordRefusal):
        api.edit_application(interactions_endpoint_url=url)
    discord.to_webhook = stack.request
    assert api.edit_application(interactions_endpoint_url=url).text("interactions_endpoint_url") == url
