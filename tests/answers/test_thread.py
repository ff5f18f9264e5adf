"""Follow-ups, quoted messages, and a visit to an earlier self."""

from datetime import timedelta

import pytest

TRIP = "函館で食べた海鮮丼が最高だった。"
OTHERS = {"2026-04-01": "歯医者に行った。", "2026-05-01": "新しい靴を買った。"}
STAYING, LEAVING = "I'm staying at the bank for good.", "I quit the bank today."


def test_a_follow_up_keeps_its_subject_and_a_new_subject_does_not(me, diary, model, prompt):
    diary({"2025-08-12": TRIP} | OTHERS)
    me.say("海鮮丼ってどこで食べた？")
    for follow_up in ("それっていつ？", "誰と？"):
        me.say(follow_up)
        assert f'2025-08-12 (火) 21:00 Aki: "{TRIP}"' in prompt()
    me.say("靴はいつ買った？")
    assert "[1] 2026-05-01" in prompt()


def test_a_follow_up_works_with_no_model_until_the_talk_goes_cold(me, diary, clock):
    diary({"2025-08-12": TRIP} | OTHERS)
    me.say("海鮮丼ってどこで食べた？")
    assert "2025年8月12日" in me.say("それっていつ？").text
    clock.advance(timedelta(hours=4))
    assert TRIP not in me.say("それっていつ？").text


@pytest.fixture
def quote(me, line):
    return lambda id_, text: me.send(line.message(me.id, {"type": "text", "text": text, "quotedMessageId": id_}))


def test_quoting_an_old_answer_brings_it_with_its_evidence(english, me, diary, model, prompt, quote, clock):
    diary({"2025-08-12": "The ferry left from Oban."})
    model.script({"reply": "From that little port.", "used": [1]})
    [answer] = me.say("Where did the ferry leave from?").messages
    clock.advance(timedelta(days=90))
    quote(answer.id, "Tell me more")
    assert "From that little port." in prompt().partition("## The new message replies to this")[2]
    assert "Oban" in prompt()


def test_quoting_ones_own_message_brings_it_unless_it_was_forgotten(english, me, model, prompt, quote, inside):
    me.say("The spare key is under the heron.")
    [memory] = inside.memories(me.scope)
    quote(memory.source_id, "Is this wise?")
    assert "heron" in prompt().partition("## The new message replies to this")[2]
    me.say(f"/forget {memory.id}")
    quote(memory.source_id, "Is this wise?")
    assert "heron" not in prompt()
    assert "(A message that you can't see.)" in prompt()


def test_a_companion_is_not_shown_a_quoted_journal_entry(english, me, model, prompt, quote, inside):
    me.say("The spare key is under the heron.")
    me.say("/cast nimbo")
    quote(inside.memories(me.scope)[0].source_id, "Is this wise?")
    assert "heron" not in prompt()


def test_a_discord_reply_brings_the_message(english, on_discord, discord, model, prompt, stack, inside, limits):
    limits.stack_sleep_seconds = 0
    aki = on_discord.person()
    inside.choose((room := on_discord.room(by=aki)).place, cast=("nimbo",))
    aki.say("/listen on", room)
    model.script({"reply": "Clouds are heavy."})
    aki.say("Tell me a fact.", room)
    discord.write(aki.id, "How heavy?", room.place, reply_to=discord.shown[-1].id)
    stack.advance(timedelta(minutes=2))
    assert "Clouds are heavy." in prompt().partition("## The new message replies to this")[2]


@pytest.fixture
def visiting(english, me, diary, model):
    diary({"2025-03-01": STAYING, "2025-09-01": LEAVING})
    return me.say("/past 2025-03-31 How do I feel about the bank?").bubbles[0].name


def test_a_visit_stays_at_its_date_and_what_is_said_is_recorded_as_todays(me, visiting, prompt, inside, clock):
    assert "31 Mar 2025" in visiting
    assert me.say("Why do you think that about the bank?").bubbles[0].name == visiting
    assert (STAYING in prompt(), LEAVING in prompt()) == (True, False)
    [said] = [memory for memory in inside.memories(me.scope) if memory.text.startswith("Why")]
    assert clock.now() - said.time < timedelta(minutes=1)


@pytest.mark.parametrize("leaving", ["button", "words", "silence", "cast"])
def test_a_visit_ends(me, visiting, prompt, clock, leaving):
    {
        "button": lambda: me.press("Back to today"),
        "words": lambda: me.say("back to today"),
        "silence": lambda: clock.advance(timedelta(minutes=31)),
        "cast": lambda: me.say("/cast echo"),
    }[leaving]()
    assert me.say("What about the bank?").bubbles[0].name == "Past self"
    assert LEAVING in prompt()


def test_a_burst_during_a_visit_is_answered_by_the_earlier_self(me, visiting, prompt, on_line, line, stack):
    for text in ("About the bank.", "Are you sure?"):
        on_line.post(line.say(me.id, text))
    stack.drain()
    assert {bubble.name for bubble in me.heard().bubbles} == {visiting}
    assert ("About the bank." in prompt(), LEAVING in prompt()) == (True, False)


def test_an_earlier_self_is_not_shown_a_later_correction_through_a_quote(
    english, me, model, prompt, quote, inside, clock
):
    me.say(STAYING)
    [memory] = inside.memories(me.scope)
    clock.advance(timedelta(days=60))
    me.say(f"/edit {memory.id} I was sacked in August.")
    me.say("/past 2026-07-01 How is work?")
    quote(memory.source_id, "Is this wise?")
    assert "sacked" not in prompt()
