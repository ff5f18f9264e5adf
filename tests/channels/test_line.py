import subprocess
import sys
from datetime import timedelta

import pytest

from kodama.channels.line.api import LineApi
from kodama.channels.line.channel import LineChannel
from kodama.messages.channel import Blocked, ChannelDown, Delivery, Obstacle, Quota
from kodama.messages.incoming import Attachment, Place
from kodama.messages.outgoing import Bubble, Button, Outgoing
from kodama_cli.standins.line import LineStandIn
from tests.channels.outgoing import notice

HELLO = notice("hello")


@pytest.fixture
def channel(line, app):
    return LineChannel(app)


@pytest.fixture
def aki(line):
    return line.add_user("Aki")


@pytest.fixture
def asked(line, aki, arrive):
    return arrive(line, line.say(aki, "hi"))


@pytest.fixture
def asked_in_group(line, aki, arrive):
    group = line.add_room("family")
    line.members[group.id] |= {"U2", "U3"}
    return arrive(line, line.say(aki, "hi", group))


def voices(*names):
    bubbles = [
        Bubble(text=f"{n}", speaker=name, name=name, avatar_url="https://a.example/a.png")
        for n, name in enumerate(names)
    ]
    return Outgoing(bubbles=bubbles)


def test_importing_the_channel_does_not_load_the_sdk():
    check = "import sys, kodama.channels.line.channel; sys.exit('linebot' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_a_trio_is_one_free_reply_with_names_and_icons(line, channel, asked):
    delivery = channel.send(asked, voices("A", "B", "C"))
    assert [(one.name, one.avatar_url) for one in line.shown] == [(name, "https://a.example/a.png") for name in "ABC"]
    assert delivery == Delivery(tuple(one.id for one in line.shown))
    assert line.used == 0


def test_an_expired_token_gives_one_push_however_often_it_is_sent(line, app, asked, clock):
    clock.advance(timedelta(seconds=61))
    deliveries = [LineChannel(app).send(asked, HELLO) for _ in range(2)]
    assert [(one.text, one.pushed) for one in line.shown] == [("hello", True)]
    assert deliveries[0] == deliveries[1] == Delivery((line.shown[0].id,))
    assert line.used == 1


def test_a_different_message_about_the_same_event_is_not_lost(line, channel, asked, task):
    for text in ("one", "two"):
        channel.send(task(asked.place), notice(text))
    assert line.texts(asked.place.id) == ["one", "two"]


def test_a_repeat_in_the_same_container_sends_nothing(line, channel, asked):
    assert channel.send(asked, HELLO) == channel.send(asked, HELLO)
    assert len(line.shown) == 1


@pytest.mark.parametrize("way", ["reply", "push"])
def test_a_lost_answer_makes_no_duplicate(line, channel, asked, task, way):
    line.drop_answer(way)
    assert not channel.send(asked if way == "reply" else task(asked.place), HELLO).undelivered
    assert len(line.shown) == 1


@pytest.mark.parametrize(("seconds", "copies"), [(40, 1), (61, 2)])
def test_a_marked_send_is_known_to_have_arrived_only_while_the_token_is_fresh(line, app, asked, clock, seconds, copies):
    marked = clock.now()
    LineChannel(app).send(asked, HELLO)
    clock.advance(timedelta(seconds=seconds))
    assert not LineChannel(app).send(asked, HELLO, tried_at=marked).undelivered
    assert len(line.shown) == copies


def test_a_token_that_line_no_longer_renews_proves_nothing(line, channel, aki, arrive, clock):
    signed = line.say(aki, "hi")
    clock.advance(timedelta(minutes=21))
    channel.send(arrive(line, line.redelivered(signed)), HELLO, tried_at=clock.now())
    assert [(one.text, one.pushed) for one in line.shown] == [("hello", True)]


def test_text_is_held_when_it_may_not_be_pushed(line, channel, asked, clock):
    clock.advance(timedelta(minutes=2))
    assert channel.send(asked, HELLO, may_push=False) == Delivery(undelivered=HELLO.bubbles)
    assert not line.calls_to("push")


def test_the_quota_counts_each_recipient_and_holds_text_when_spent(line, channel, asked_in_group, task):
    group = asked_in_group.place
    line.quota = 5
    channel.send(task(group), HELLO)
    assert channel.quota(group) == Quota(limit=5, used=3, cost=3)
    assert channel.obstacle(group) is Obstacle.QUOTA_SPENT
    assert channel.send(task(group, "next"), HELLO) == Delivery((), HELLO.bubbles, Obstacle.QUOTA_SPENT)
    line.quota = None
    assert channel.quota(group) is channel.obstacle(group) is None


def test_a_rate_limit_is_waited_out(line, channel, asked, task):
    line.pushes_a_second = 1
    for text in ("one", "two"):
        assert channel.send(task(asked.place, text), notice(text)).sent_ids
    assert len(line.calls_to("push")) > 2


def test_an_outage_spends_no_push_and_shows_no_token(line, channel, asked):
    line.fail("reply", 500, {"message": asked.ticket.token}, times=3)
    with pytest.raises(ChannelDown, match=r"^LINE answered 500$") as down:
        channel.send(asked, HELLO)
    assert down.value.__context__ is None
    assert channel.send(asked, HELLO).sent_ids
    assert line.used == 0


def test_a_group_that_we_left_is_unreachable(line, channel, asked_in_group, task):
    line.members.clear()
    assert channel.send(task(asked_in_group.place), HELLO).obstacle is Obstacle.UNREACHABLE
    assert channel.obstacle(asked_in_group.place) is Obstacle.UNREACHABLE


def test_keys_are_read_at_use(app, clock, task):
    channel, due = LineChannel(app), task(Place("line", "U1", private=True))
    assert channel.send(due, HELLO) == Delivery((), HELLO.bubbles, Obstacle.NOT_CONFIGURED)
    assert channel.obstacle(due.place) is Obstacle.NOT_CONFIGURED
    with LineStandIn(clock) as line:
        for token in ("first", "rotated"):
            line.access_token = token
            app.secrets.write(line.environ())
            channel.send(due, notice(token))
        assert line.texts("U1") == ["first", "rotated"]


def test_what_five_messages_cannot_hold_waits_for_the_next_reply(line, channel, asked):
    delivery = channel.send(asked, notice("😀" * 13_000))
    assert [len(text) for text in line.texts(asked.place.id)] == [2500] * 5
    assert [bubble.text for bubble in delivery.undelivered] == ["😀" * 500]
    assert line.used == 0


@pytest.mark.parametrize(
    ("speakers", "first"), [("AABCDE", ("A", "0\n\n1")), ("ABCDEFG", ("", "A: 0\n\nB: 1\n\nC: 2"))]
)
def test_many_short_bubbles_are_merged_without_mixing_up_who_spoke(line, channel, asked, speakers, first):
    assert not channel.send(asked, voices(*speakers)).undelivered
    assert (line.shown[0].name, line.shown[0].text) == first
    assert [one.name for one in line.shown[1:]] == list(speakers[-4:])


def test_a_refused_sender_becomes_a_label_in_the_same_free_reply(line, channel, asked):
    channel.send(asked, voices("Caroline"))
    assert [(one.name, one.text, one.pushed) for one in line.shown] == [("", "Caroline: 0", False)]


def test_names_and_buttons_are_fitted_to_the_limits(line, channel, asked):
    buttons = [Button(label=f"{number} " + "長" * 30, command=f"/pin {number}") for number in range(15)]
    bubble = Bubble(text="hi", name="😀" * 20, avatar_url="http://127.0.0.1/a.png")
    channel.send(asked, Outgoing(bubbles=[bubble, bubble], buttons=buttons))
    assert [(one.name, len(one.buttons)) for one in line.shown] == [("😀" * 9 + "…", 0), ("😀" * 9 + "…", 13)]


def test_only_the_ping_mentions_anyone_and_braces_stay_text(line, channel, aki, asked_in_group, task):
    channel.send(asked_in_group, notice("{who} " + "{" * 4990).but(ping=f"line:{aki}"))
    assert [one.pings for one in line.shown] == [(aki,), (), ()]
    assert "".join(one.text for one in line.shown) == "@Aki {who} " + "{" * 4990


def test_a_reminder_still_arrives_when_its_owner_has_left_the_group(line, channel, asked_in_group, task):
    channel.send(task(asked_in_group.place), HELLO.but(ping="line:Ugone"))
    assert [(one.text, one.pings) for one in line.shown] == [("hello", ())]


def test_the_side_calls_work_and_never_raise(line, app, channel, aki, asked, asked_in_group):
    for incoming in (asked, asked_in_group):
        channel.show_typing(incoming)
        assert channel.name_of(incoming) == "Aki"
    assert [call.json["chatId"] for call in line.calls_to("loading")] == [aki]
    line.fail("/v2/", 500, times=99)
    channel.show_typing(asked)
    assert LineChannel(app).name_of(asked) == ""
    assert channel.obstacle(asked.place) is None


def test_a_download_stops_at_its_limit(line, channel, aki, arrive):
    [photo] = arrive(line, line.attach(aki, b"12345", "image/jpeg")).attachments
    assert channel.download(photo, max_bytes=5) == (b"12345", "image/jpeg")
    for attachment, obstacle in (
        (photo, "too_large"),
        (Attachment("image", "0"), "unreachable"),
        (Attachment("video"), "unsupported"),
    ):
        with pytest.raises(Blocked, match=obstacle):
            channel.download(attachment, max_bytes=4)


def test_the_webhook_and_a_rich_menu_can_be_set_up(line, stack, app, clock):
    api = LineApi.of(app.settings, clock)
    assert api.bot_info().text("chatMode") == "bot"
    assert not api.webhook_endpoint()
    api.set_webhook_endpoint("https://a.example/line")
    assert api.test_webhook_endpoint().raw("success") is False
    line.to_webhook = stack.request
    assert api.test_webhook_endpoint().raw("success") is True

    size = {"width": 800, "height": 400}
    area = {"bounds": {"x": 0, "y": 0, **size}, "action": {"type": "postback", "data": "/help"}}
    menu = api.install_rich_menu({"size": size, "name": "k", "chatBarText": "menu", "areas": [area]}, b"png")
    assert (api.default_rich_menu(), line.account.images) == (menu, {menu: b"png"})
    api.delete_rich_menu(menu)
    assert (api.rich_menus(), api.default_rich_menu()) == ([], "")
