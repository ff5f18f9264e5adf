import logging
from dataclasses import replace
from datetime import timedelta

import pytest

from kodama.channels.discord.channel import DiscordChannel
from kodama.channels.discord.places import MANAGE_WEBHOOKS
from kodama.messages.channel import ChannelDown, Delivery, Obstacle
from kodama.messages.incoming import Place
from kodama.messages.outgoing import Bubble, Button, Outgoing
from kodama_cli.standins.discord import DiscordStandIn
from tests.channels.outgoing import notice

HELLO = notice("hello")
TRIO = Outgoing(
    bubbles=[Bubble(text=name.lower(), name=name, avatar_url=f"https://a.example/{name}.png") for name in "ABC"],
    buttons=[Button(label="Why", command="/why")],
)
SPOKEN = [("A", "a"), ("B", "b"), ("C", "c")]


@pytest.fixture
def ask(discord, aki, arrive):
    return lambda text="hi", room=None: arrive(discord, discord.say(aki, text, room))


def spoken(discord):
    return [(one.name, one.text) for one in discord.shown if one.text]


def test_the_deferral_is_edited_to_the_question_and_its_answer(discord, channel, ask):
    delivery = channel.send(ask("what?\n```[a](b)"), HELLO)
    assert discord.calls[-1].json["content"] == "> what?\n> \\`\\`\\`\\[a](b)\n\nhello"
    assert [(one.quote, one.text) for one in discord.shown] == [("what?\n```[a](b)", "hello")]
    assert delivery == Delivery((discord.shown[0].id,))
    assert len(discord.calls) == 1


def test_a_command_is_not_quoted_and_our_own_quotation_is_not_taken_for_one(discord, channel, ask):
    channel.send(ask("/note secret"), notice("> you once said\n\nso"))
    assert [(one.quote, one.text) for one in discord.shown] == [("", "> you once said\n\nso")]


@pytest.mark.parametrize("question", ["*" * 6000, "a\n" * 3000, "ab\n" * 2000, "abc\n" * 1500])
def test_a_long_answer_to_a_long_question_arrives_whole(discord, channel, ask, question):
    channel.send(ask(question), Outgoing(bubbles=[Bubble(text="😀" * 5000, name="A")]))
    assert "".join(text for _, text in spoken(discord)) == "😀" * 5000
    assert len(discord.shown) == 3


def test_nothing_pings_but_the_ping(discord, channel, aki, room, ask, task):
    shouting = notice("@everyone <@1> <@&2>")
    channel.send(ask("@here <@3>", room), shouting)
    channel.send(task(room), shouting.but(ping=f"discord:{aki}"))
    assert [one.pings for one in discord.shown] == [(), (aki,)]


def test_buttons_are_fitted_to_the_limits(discord, channel, ask):
    commands = ["/" + "x" * 100, "/why", "/why", *(f"/pin {number}" for number in range(30))]
    channel.send(ask(), notice("hi", *(Button(label=command + "!" * 90, command=command) for command in commands)))
    assert list(discord.shown[0].buttons.values()) == commands[2:27]


def test_the_early_404_is_tried_again(discord, channel, ask):
    discord.fail("@original", 404, {"code": 10015}, times=3)
    channel.send(ask(), HELLO)
    assert [(one.text, one.pushed) for one in discord.shown] == [("hello", False)]


def test_a_rate_limit_is_waited_out_by_the_clock(discord, channel, room, task, clock):
    start = clock.now()
    for number in range(6):
        channel.send(task(room, str(number)), HELLO)
    assert (len(discord.shown), clock.now() - start) == (6, timedelta(seconds=5))


@pytest.mark.parametrize(("status", "body"), [(429, {"retry_after": 600}), (429, {"retry_after": 0}), (502, {})])
def test_a_lasting_failure_is_raised_and_no_token_is_shown_or_logged(discord, channel, ask, caplog, status, body):
    caplog.set_level(logging.INFO)
    incoming = ask()
    discord.fail("@original", status, body, times=99)
    with pytest.raises(ChannelDown) as down:
        channel.send(incoming, HELLO)
    assert incoming.ticket.token not in f"{down.value} {caplog.text}"


def test_with_no_ticket_the_bot_writes_once_however_often_it_is_asked(discord, app, aki, task):
    discord.drop_answer("/messages")
    for _ in range(2):
        DiscordChannel(app).send(task(Place("discord", aki, private=True)), TRIO)
    assert spoken(discord) == SPOKEN
    assert {(one.chat, one.pushed) for one in discord.shown} == {(aki, True)}


def test_after_the_token_expires_the_bot_answers_if_it_may(discord, channel, room, ask, clock):
    incoming = ask("hi", room)
    clock.advance(timedelta(minutes=16))
    assert channel.send(incoming, HELLO, may_push=False).undelivered == HELLO.bubbles
    channel.send(incoming, HELLO)
    assert [(one.chat, one.pushed) for one in discord.shown] == [(room.id, True)]


def test_a_closed_dm_is_noticed_beforehand_and_holds_the_text(discord, channel, aki, task):
    dm = Place("discord", aki, private=True)
    assert channel.obstacle(dm) is None
    discord.closed_dms.add(aki)
    assert channel.obstacle(dm) is Obstacle.UNREACHABLE
    assert channel.send(task(dm), HELLO) == Delivery((), HELLO.bubbles, Obstacle.UNREACHABLE)
    assert discord.shown == []


def test_with_no_bot_token_only_interactions_are_answered(app, clock, stack, arrive, task):
    with DiscordStandIn(clock) as discord:
        stack.webhook_secrets.write({"DISCORD_PUBLIC_KEY": discord.public_key})
        app.secrets.write({"KODAMA_DISCORD_API_URL": discord.url})
        channel, room = DiscordChannel(app), discord.add_room("general")
        assert channel.send(task(room), HELLO).obstacle is channel.obstacle(room) is Obstacle.NOT_CONFIGURED
        channel.send(arrive(discord, discord.say("5", "hi", room)), TRIO)
    assert spoken(discord) == SPOKEN


def test_characters_speak_under_their_own_names_through_one_webhook(discord, app, room, ask):
    for question in ("first", "/cast a b c"):
        DiscordChannel(app).send(ask(question, room), TRIO)
    assert spoken(discord) == SPOKEN * 2
    assert [one.quote for one in discord.shown if not one.text] == ["first"]
    assert (discord.shown[-1].avatar_url, discord.shown[-1].buttons) == ("https://a.example/C.png", {"Why": "/why"})
    assert (len(discord.channels[room.id].webhooks), discord.thinking) == (1, [])


def test_a_thread_uses_its_parents_webhook(discord, channel, room, ask):
    thread = discord.add_room("thread", type=11, parent=room.id)
    channel.send(ask("hi", thread), TRIO)
    assert [one.chat for one in discord.shown if one.avatar_url] == [thread.id] * 3


@pytest.mark.parametrize("details", [{"denied_to_bot": MANAGE_WEBHOOKS}, {"bot_is_here": False}, {"server": ""}])
def test_without_a_webhook_characters_are_labelled(discord, channel, ask, details):
    channel.send(ask("hi", discord.add_room("elsewhere", **details)), TRIO)
    assert spoken(discord) == SPOKEN
    assert not any(one.avatar_url or one.pushed for one in discord.shown)


def test_a_refused_name_or_a_deleted_webhook_costs_no_message(discord, channel, room, ask):
    channel.send(ask("/cast", room), Outgoing(bubbles=[Bubble(text="hi", name="Clyde")]))
    discord.channels[room.id].webhooks.clear()
    for _ in range(2):
        channel.send(ask("hi", room), TRIO)
    assert spoken(discord) == [("Clyde", "hi"), *SPOKEN, *SPOKEN]
    assert discord.shown[-1].avatar_url


@pytest.mark.parametrize("in_room", [True, False])
def test_a_lost_answer_and_a_repeat_from_another_container_make_no_duplicate(discord, app, room, ask, in_room):
    incoming = ask("hi", room if in_room else None)
    discord.drop_answer("POST /api/v10/webhooks")
    first, second = (DiscordChannel(app).send(incoming, TRIO, tried_at=at) for at in (None, incoming.time))
    assert spoken(discord) == SPOKEN
    assert first == second


def test_a_send_with_no_quote_is_found_again_though_its_deferral_is_untouched(discord, app, room, ask):
    incoming = ask("/cast", room)
    discord.fail("DELETE", 500, times=100)
    with pytest.raises(ChannelDown):
        DiscordChannel(app).send(incoming, TRIO)
    discord.recover()
    DiscordChannel(app).send(incoming, TRIO, tried_at=incoming.time)
    assert spoken(discord) == SPOKEN


@pytest.mark.parametrize("outgoing", [HELLO, TRIO])
def test_a_marked_send_is_found_again_after_its_interaction_has_ended(discord, app, room, ask, clock, outgoing):
    incoming = ask("hi", room)
    clock.advance(timedelta(seconds=30))
    marked = clock.now()
    DiscordChannel(app).send(incoming, outgoing)
    before = spoken(discord)
    clock.advance(timedelta(hours=1))
    DiscordChannel(app).send(incoming, outgoing, tried_at=marked)
    assert spoken(discord) == before


def test_another_questions_answer_is_not_taken_for_a_marked_send(discord, app, room, ask, clock):
    first, second = ask("one", room), ask("two", room)
    DiscordChannel(app).send(second, HELLO)
    clock.advance(timedelta(hours=1))
    DiscordChannel(app).send(first, HELLO, tried_at=first.time)
    assert spoken(discord) == [("", "hello")] * 2


def test_a_notice_never_takes_the_place_of_an_answer(discord, channel, ask):
    assert channel.send_if_unanswered(incoming := ask(), HELLO)
    assert channel.send_if_unanswered(incoming, notice("sorry")) is None
    assert spoken(discord) == [("", "hello")]


def test_the_same_answer_to_two_waiting_questions_is_given_twice(discord, app, room, ask):
    for incoming in [ask("one", room), ask("two", room)]:
        DiscordChannel(app).send(incoming, TRIO)
    assert spoken(discord) == SPOKEN * 2


def test_a_user_install_stops_at_five_follow_ups_and_holds_the_rest(discord, channel, ask):
    bubbles = tuple(Bubble(text=str(number)) for number in range(8))
    delivery = channel.send(ask("hi", discord.add_room("friends", server="")), Outgoing(bubbles=bubbles))
    assert (len(discord.shown), delivery.undelivered, delivery.obstacle) == (6, bubbles[6:], Obstacle.TOO_LARGE)


def test_every_part_of_a_hidden_answer_is_hidden(discord, channel, aki, room, ask):
    channel.send(ask("/memories", room), TRIO)
    assert [one.only_for for one in discord.shown] == [aki] * 3


def test_a_late_hidden_answer_goes_to_the_askers_dm_or_nowhere(discord, channel, aki, room, ask, clock):
    incoming = ask("/memories", room)
    clock.advance(timedelta(minutes=16))
    channel.send(incoming, TRIO)
    assert {one.chat for one in discord.shown} == {aki}
    discord.closed_dms.add(aki)
    assert channel.send(incoming, HELLO) == Delivery(obstacle=Obstacle.UNREACHABLE)


def test_no_deferral_is_left_thinking(discord, channel, ask):
    channel.dismiss(ask())
    channel.send(ask(), notice(" "))
    discord.fail("PATCH", 400, {"code": 200000})
    assert channel.send(ask(), HELLO).obstacle is Obstacle.REJECTED
    assert discord.thinking == discord.shown == []


def test_dismissing_does_not_take_back_an_answer(discord, channel, ask):
    channel.send(incoming := ask(), HELLO)
    channel.dismiss(incoming)
    assert spoken(discord) == [("", "hello")]


def test_an_outage_of_reading_does_not_stop_sending(discord, channel, room, ask):
    discord.fail("GET /", 500, times=99)
    channel.send(ask("hi", room), TRIO)
    assert spoken(discord) == SPOKEN


def test_typing_is_shown_only_where_no_deferral_is(discord, channel, room, ask):
    incoming = ask("hi", room)
    channel.show_typing(incoming)
    channel.show_typing(replace(incoming, ticket=None))
    assert discord.typing == [room.id]
