from datetime import timedelta

import pytest

from kodama.aws import dead_letters
from kodama.chat.recording import memory_id
from kodama.conversation.talk import Claim, change_talk
from kodama.forgetting.tombstones import Tombstone, put_tombstone
from kodama.memory import store
from tests.watching import writes_to

NEWS = "I signed the lease on the shop."
TEA = "remind me in 30 minutes to make tea"
SENDS = "POST /v2/bot/message/"


@pytest.fixture
def aki(english, on_line):
    return on_line.person("Aki")


def test_a_reminder_asked_for_in_words_waits_for_the_table(aki, outage, stack):
    with outage("dynamodb"):
        assert "I've kept that" in aki.say(TEA).text
    assert "Reminder set" in aki.say("Back yet?").text
    stack.advance(timedelta(minutes=31))
    assert "make tea" in aki.heard().text


def test_a_short_message_before_a_request_for_a_reminder_has_its_own_answer(aki, on_line, line):
    on_line.post(line.say(aki.id, NEWS))
    assert [text.split(".")[0] for _, text in aki.say(TEA).bubbles] == ["Noted", "Reminder set"]


def test_a_reminder_that_the_platform_could_not_take_comes_by_itself_and_once(aki, line, stack):
    aki.say(TEA)
    line.fail(SENDS, 500, times=100)
    stack.advance(timedelta(minutes=35))
    assert not aki.heard()
    line.recover()
    stack.advance(timedelta(hours=2))
    assert aki.heard().text.count("make tea") == 1


def test_a_message_that_was_answered_but_could_not_be_saved_is_owned_up_to(aki, outage, stack):
    with outage("dynamodb", writes_to("memory"), "ValidationException", 400):
        assert "may not have been saved" in aki.say(NEWS).bubbles[-1].text
    assert [dead.text for dead in stack.dead_letters()] == [NEWS]


def test_an_apology_that_cannot_be_sent_goes_with_the_next_reply(aki, line, outage):
    line.fail(SENDS, 500, times=100)
    with outage("dynamodb", writes_to("receipt"), "ValidationException", 400):
        assert not aki.say(NEWS)
    line.recover()
    assert aki.say("Hello?").text.startswith("Sorry")


def test_a_waiting_event_that_always_fails_does_not_block_its_conversation(aki, outage, stack, app):
    with outage("dynamodb"):
        aki.say(NEWS)
    with outage("dynamodb", writes_to("memory", NEWS), "ValidationException", 400):
        aki.say("The weather is fine.")
    assert [memory.text for memory in store.everything(app, aki.scope)] == ["The weather is fine."]
    assert [dead.text for dead in stack.dead_letters()] == [NEWS]
    assert not app.bucket.versions("waiting/")


def test_a_held_answer_outlasts_the_forgetting_of_a_later_message(aki, line, model):
    model.script({"reply": "First."}, {"reply": "Second."})
    line.fail(SENDS, 500, times=100)
    aki.say(NEWS)
    aki.say("The weather is fine.")
    line.recover()
    heard = aki.say(f"/forget {memory_id(aki.place, aki.last_request.message_id)}").text
    assert ("First." in heard, "Second." in heard) == (True, False)


def test_held_text_is_left_to_the_lane_that_is_sending_it(aki, line, app, clock, model):
    model.script({"reply": "Held."}, {"reply": "Second."}, {"reply": "Third."})
    line.fail(SENDS, 500, times=100)
    aki.say(NEWS)
    line.recover()
    claim = Claim(event="a line", time=clock.now(), lane="banter", until=clock.now() + timedelta(minutes=1))
    change_talk(app, aki.place, lambda talk: talk.but(claim=claim))
    assert aki.say("Hello?").text == "Second."
    clock.advance(timedelta(minutes=1))
    assert aki.say("Anyone?").text == "Held.\nThird."


def test_held_text_shows_once_when_the_answer_that_carried_it_is_recorded_late(aki, line, stack, app, model, outage):
    model.script({"reply": "First."}, {"reply": "Second."})
    line.fail(SENDS, 500, times=100)
    aki.say(NEWS)
    with outage("dynamodb", writes_to("memory"), "ValidationException", 400):
        aki.say("The weather is fine.")
    line.recover()
    aki.say("Hello?")
    dead_letters.redrive(app.host, bool)
    stack.drain()
    aki.say("Anyone?")
    shown = " ".join(line.texts(aki.id))
    assert (shown.count("First."), shown.count("Second.")) == (1, 1)


def test_a_notice_that_discord_took_without_saying_so_is_shown_once(english, on_discord, discord, stack, inside):
    aki = on_discord.person()
    signed = discord.say(aki.id, NEWS)
    inside.forget(aki.scope, [memory_id(aki.place, signed.message_id)])
    discord.drop_answer("PATCH", times=100)
    aki.send(signed)
    stack.advance(timedelta(minutes=5))
    discord.recover()
    aki.say("Hello?")
    assert " ".join(discord.texts(aki.id)).count("taken back") == 1


def test_a_dead_letter_that_an_erasure_could_not_see_is_discarded(aki, stack, app, clock, outage):
    with outage("dynamodb"), outage("s3"):
        aki.say(NEWS)
    put_tombstone(app, Tombstone(id=aki.person_id, time=clock.now(), stage="checked"))
    stack.advance(timedelta(hours=1))
    assert not aki.heard()
    assert not stack.dead_letters()


def test_a_dead_letter_that_is_redriven_at_once_is_answered_though_the_apology_spent_its_token(
    aki, stack, app, model, monkeypatch
):
    model.script({"reply": "At last."})
    with monkeypatch.context() as broken:
        broken.setattr("kodama.runtime.sending.send", lambda *_, **__: 1 / 0)
        assert aki.say(NEWS).text.startswith("Sorry")
    dead_letters.redrive(app.host, bool)
    stack.drain()
    assert aki.heard().text == "At last."
