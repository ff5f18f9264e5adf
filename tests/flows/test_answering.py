"""Every message is answered, once and in order, or its person is told why not."""

from contextlib import contextmanager
from datetime import timedelta

import pytest

from kodama_cli.local.stack import Killed
from tests.watching import writes_to

NEWS = "I signed the lease on the shop."
LINE_SENDS = "POST /v2/bot/message/"
HOUR = timedelta(hours=1)


@pytest.fixture
def phone(english, on_line):
    return on_line.person("Aki")


@pytest.fixture
def desk(english, on_discord):
    return on_discord.person("Aki")


def die_before_recording_the_send(stack):
    @contextmanager
    def watcher(call):
        if writes_to("receipt", '"stage":"sent"')(call):
            stack.watchers.remove(watcher)
            stack.restart()
            raise Killed
        yield

    stack.watchers.append(watcher)


def test_a_death_between_the_send_and_its_record_repeats_nothing(aki, platform, stack, inside):
    die_before_recording_the_send(stack)
    aki.say(NEWS)
    assert len(stack.crashes) == len(platform.standin.texts(aki.id)) == len(inside.turns(aki)) == 1
    stack.crashes.clear()


def test_an_answered_message_that_comes_again_while_the_table_is_down_gets_no_second_answer(
    aki, platform, stack, clock, outage, model
):
    model.script({"reply": "First."}, {"reply": "Second."})
    aki.say(NEWS)
    clock.advance(timedelta(minutes=6))
    stack.restart()
    with outage("dynamodb"):
        aki.send(aki.last_request)
    stack.advance(HOUR)
    assert platform.standin.texts(aki.id) == ["First."]


def test_an_answer_that_waits_in_s3_is_not_given_again_while_s3_is_down(aki, platform, stack, clock, outage, model):
    model.script({"reply": "First."}, {"reply": "Second."})
    with outage("dynamodb"):
        aki.say(NEWS)
    clock.advance(timedelta(minutes=6))
    with outage("s3"):
        aki.send(aki.last_request)
    stack.advance(HOUR)
    shown = " ".join(platform.standin.texts(aki.id))
    assert (shown.count("First."), shown.count("Second.")) == (1, 0)


def test_the_answer_to_a_burst_sees_all_of_it_when_the_table_fails_halfway(
    aki, platform, model, outage, stack, clock, inside
):
    model.respond = lambda _: clock.sleep(1) or {"reply": "Well done."}
    platform.post(platform.standin.say(aki.id, "I got the job"))
    with outage("dynamodb", lambda call: call.function == "reply" and inside.turns(aki)):
        heard = aki.say("starting in May")
    assert "can't reach my memories" in heard.text
    (request,) = model.requests
    assert "I got the job" in request.text
    stack.advance(HOUR)
    first, last = inside.turns(aki)
    assert (first.text, last.text) == ("I got the job", "starting in May")
    assert first.memories[0] in last.replies[0].sources


def test_a_short_message_before_a_command_in_words_has_its_own_answer(aki, platform):
    platform.post(platform.standin.say(aki.id, "I got the job"))
    assert aki.say("help").text.startswith("Noted")


def test_held_text_goes_before_a_reminder_in_the_same_push(phone, line, stack, model):
    phone.say("remind me in 30 minutes to make tea")
    model.script({"reply": "Held."})
    line.fail(LINE_SENDS, 500, times=100)
    assert not phone.say(NEWS)
    line.recover()
    stack.advance(HOUR)
    held, reminder = phone.heard().bubbles
    assert (held.text, "make tea" in reminder.text, line.used) == ("Held.", True, 1)
    assert "Held." not in phone.say("Thanks.").text


def test_held_text_goes_to_the_room_before_a_hidden_answer(desk, on_discord, discord, model):
    room = on_discord.room(by=desk)
    model.script({"reply": "Held."})
    discord.fail("PATCH", 500, times=100)
    assert not desk.say(NEWS, room)
    discord.recover()
    desk.say("/memories", room)
    assert [one.only_for for one in discord.shown if "Held." in one.text] == [""]


@pytest.mark.parametrize("taken", [True, False])
def test_held_text_shows_once_when_the_reminder_that_carries_it_fails(phone, line, stack, model, taken):
    phone.say("remind me in 30 minutes to make tea")
    model.script({"reply": "Held."})
    line.fail(LINE_SENDS, 500, times=100)
    phone.say(NEWS)
    line.recover()
    for _ in range(18):
        line.drop_answer("push") if taken else line.fail("push", 500)
    stack.advance(timedelta(minutes=35))
    phone.say("Are you there?")
    line.recover()
    phone.say("Hello?")
    stack.advance(HOUR)
    shown = " ".join(line.texts(phone.id))
    assert (shown.count("Held."), shown.count("⏰ make tea")) == (1, 1)


def test_a_push_that_was_never_confirmed_is_not_shown_again_with_the_next_reply(
    phone, on_line, line, clock, stack, model
):
    model.script({"reply": "Late."}, {"reply": "Prompt."})
    on_line.post(line.say(phone.id, NEWS))
    clock.advance(timedelta(minutes=2))
    for _ in range(9):
        line.drop_answer("push")
    stack.drain()
    phone.say("Are you there?")
    assert line.texts(phone.id) == ["Late.", "Prompt."]


def test_a_dead_letter_is_apologised_for_within_the_hour_and_once(phone, line, stack, outage):
    line.fail(LINE_SENDS, 500, times=100)
    with outage("dynamodb"), outage("s3"):
        assert not phone.say(NEWS)
    line.recover()
    stack.advance(3 * HOUR)
    (apology,) = phone.heard().bubbles
    assert apology.text.startswith("Sorry")
    assert [dead.text for dead in stack.dead_letters()] == [NEWS]


def test_someone_who_had_the_apology_at_once_gets_no_other(phone, stack, outage):
    with outage("dynamodb", writes_to("receipt", NEWS), "ValidationException", 400):
        assert phone.say(NEWS).text.startswith("Sorry")
    stack.advance(HOUR)
    assert not phone.heard()


def test_a_dead_letter_that_a_later_copy_finished_is_discarded(phone, stack, clock, outage):
    with outage("dynamodb"), outage("s3"):
        phone.say(NEWS)
    clock.advance(timedelta(minutes=6))
    assert phone.send(phone.last_request).text.startswith("Noted")
    assert stack.dead_letters()
    stack.advance(HOUR)
    assert not phone.heard()
    assert not stack.dead_letters()


def test_a_hidden_answer_that_could_not_be_sent_is_apologised_for_in_private(desk, on_discord, discord, stack):
    room = on_discord.room(by=desk)
    discord.fail("/api/", 500, times=100)
    desk.say("/memories", room)
    discord.recover()
    stack.advance(HOUR)
    assert [(one.chat, one.text[:5]) for one in discord.shown] == [(desk.id, "Sorry")]
