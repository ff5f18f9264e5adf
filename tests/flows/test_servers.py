"""A whole Discord server at once, and what a new room starts with."""

from datetime import timedelta

import pytest

CLOSED = 1 << 10


@pytest.fixture
def channel(on_discord):
    return lambda **details: on_discord.room(admitted=False, **details)


@pytest.fixture
def host(english, on_discord):
    return on_discord.person("Host")


@pytest.fixture
def speaker(on_discord, model, clock):
    """Who answers a guest there, if anyone does."""
    guest = on_discord.person("Guest", paired=False)

    def of(room):
        clock.advance(timedelta(minutes=1))
        model.requests.clear()
        heard = guest.say("Good evening", room)
        return heard.bubbles[-1].name if model.requests else None

    return of


def test_a_server_is_admitted_for_its_open_channels_and_dismissed(host, channel, speaker, discord):
    general = channel()
    host.say("hello", general)
    assert "every channel" in host.press("Whole server", general).text
    later, staff, other = channel(), channel(denied_to_everyone=CLOSED), channel(server="other")
    assert [speaker(it) for it in (general, later, staff, other)] == ["Nimbo", "Nimbo", None, None]
    discord.channels[later.id].denied_to_everyone = CLOSED
    assert speaker(later) is None
    host.say("/admit server off", general)
    assert [speaker(general), speaker(channel())] == [None, None]


def test_a_channels_own_choices_win(host, channel, speaker, inside):
    general, out, own, plain = channel(), channel(), channel(), channel()
    host.say("/admit off", out)
    for command in ("/admit", "/cast gonroku", "/privacy off"):
        host.say(command, own)
    host.say("/admit server", general)
    host.press("Remember it all", general)
    host.say("/cast lenora", general)
    host.press("Use in whole server", general)
    assert [speaker(it) for it in (general, out, own, plain)] == ["Lenora", None, "Gonroku", "Lenora"]
    assert [inside.room(it.scope).privacy for it in (general, own, plain)] == ["full", "off", "full"]
    host.say("/cast server nimbo", plain)
    assert speaker(general) == "Nimbo"
    host.say("/admit server off", general)
    assert [speaker(plain), speaker(own)] == [None, "Gonroku"]


def test_a_closed_channel_takes_none_of_the_servers_choices(host, channel, speaker, inside):
    staff = channel(denied_to_everyone=CLOSED)
    assert "nothing changes here" in host.say("/admit server", staff).text
    assert speaker(staff) is None
    for command in ("/admit", "/cast server lenora", "/privacy server full"):
        host.say(command, staff)
    assert (speaker(staff), inside.room(staff.scope).privacy) == ("Nimbo", "light")
    assert speaker(channel()) == "Lenora"


@pytest.mark.parametrize("command", ["/admit server off", "/cast server lenora", "/privacy server full"])
def test_only_a_paired_person_chooses_for_a_server(host, on_discord, channel, speaker, inside, command):
    general, games = channel(), channel()
    host.say("/admit server", general)
    assert "paired" in on_discord.person("Other", paired=False).say(command, general).text
    assert (speaker(games), inside.room(games.scope).privacy) == ("Nimbo", "light")


@pytest.mark.parametrize(
    ("language", "join", "cast", "leave"),
    [
        ("en", "Join the whole server", "Use Lenora in the whole server", "Leave this server"),
        ("ja", "サーバー全体で話して", "サーバー全体をレノーラにして", "このサーバーから出て"),
    ],
)
def test_words_offer_a_button_for_each(on_discord, channel, speaker, inside, language, join, cast, leave):
    host, general, games = on_discord.person("Host"), channel(), channel()
    host.say("/admit", general)
    steps = {join: "servers.admit_button", cast: "requests.cast_server", leave: "servers.dismiss_button"}
    for words, button in steps.items():
        before = speaker(games)
        host.say(words, general)
        assert speaker(games) == before
        host.press(inside.text(language, button), general)
        assert speaker(games) != before


def test_a_server_holds_while_the_table_is_down(host, channel, speaker, outage):
    general = channel()
    host.say("/admit server", general)
    host.say("/cast server lenora", general)
    with outage("dynamodb"):
        assert "Lenora" in [bubble.name for bubble in host.say("Good evening", channel()).bubbles]
        assert speaker(channel(denied_to_everyone=CLOSED)) is None


def test_a_reminder_waits_while_discord_cannot_say_whether_its_channel_is_open(host, channel, discord, stack):
    general = channel()
    host.say("/admit server", general)
    host.say("/remind in 10 minutes to feed the cat", general)
    discord.fail("/roles", 500, times=3)
    stack.advance(timedelta(minutes=15))
    assert general.heard().text.count("feed the cat") == 1


def test_a_server_stays_admitted_without_the_id_of_someone_who_is_erased(host, channel, speaker, inside, stored):
    host.say("/admit server", channel())
    assert f'admitted_by\\":\\"{host.person_id}' in stored()
    inside.erase_person(inside.person(host.person_id))
    assert f'admitted_by":"{host.person_id}' not in stored().replace("\\", "")
    assert speaker(channel()) == "Nimbo"


def test_a_room_from_an_older_release_keeps_its_cast_and_its_dismissal(host, channel, speaker, inside):
    served, dismissed = channel(), channel()
    inside.change_room(served.place, admitted_by=host.person_id, inherits=())
    inside.change_room(dismissed.place, inherits=())
    for command in ("/admit server", "/cast server lenora"):
        host.say(command, channel())
    assert [speaker(served), speaker(dismissed)] == ["Past self", None]


def test_a_new_room_starts_with_a_companion_and_full_privacy_is_one_tap(aki, platform, model, inside):
    room = platform.room(admitted=False)
    assert "Nimbo" in aki.say("/admit", room).text
    aki.press("Remember it all", room)
    assert inside.room(room.scope).privacy == "full"
    assert aki.say("Good evening", room).bubbles[-1].name == "Nimbo"
    for command in ("/cast echo", "/admit off", "/admit"):
        aki.say(command, room)
    assert inside.talk(room.place).cast == ("echo",)


def test_without_a_model_a_new_room_has_the_past_self(aki, platform, inside):
    room = platform.room(admitted=False)
    aki.say("/admit", room)
    assert inside.talk(room.place).cast == ("echo",)


def test_a_mistyped_or_misplaced_command_admits_nothing(english, on_line):
    aki, room = on_line.person(), on_line.room(admitted=False)
    assert "“sever”" in aki.say("/admit sever", room).text
    assert "Discord server" in aki.say("/admit server", room).text
    assert "don't talk in this room" in aki.say("hello", room).text


def test_listening_works_under_a_servers_admission_and_ends_with_it(host, channel, discord, model, stack, inside):
    general, games = channel(), channel()
    host.say("/admit server", general)
    host.say("/listen on", games)
    discord.write(host.id, "Nimbo, good evening", games.place)
    model.script({"reply": "Evening!"})
    stack.advance(timedelta(minutes=2))
    assert games.heard().text == "Evening!"
    host.say("/admit server off", general)
    stack.advance(timedelta(minutes=5))
    assert inside.listening(games.place) is None
