"""The commonest requests, in words and with no model, on both platforms. It is Wednesday, 12:05."""

from datetime import timedelta

import pytest


@pytest.fixture
def aki(platform):
    return platform.person("Aki")


@pytest.mark.parametrize(
    ("asked", "changed", "cancelled", "words", "undo"),
    [
        (
            "明日の朝7時にゴミ出しって言って",
            "やっぱ8時にして",
            "さっきのリマインダー取り消して",
            "ゴミ出し",
            "元に戻す",
        ),
        ("Remind me tomorrow at 7am to run", "Actually, make it 8", "Cancel that reminder", "run", "Undo"),
    ],
)
def test_the_last_reminder_is_moved_cancelled_and_brought_back(
    aki, coming, inside, asked, changed, cancelled, words, undo
):
    aki.say("/remind every day at 22:00 other")
    aki.say(asked)
    aki.say(changed)
    assert coming(aki) == {"other": "Wed 22:00", words: "Thu 08:00"}
    aki.say(cancelled)
    assert coming(aki) == {"other": "Wed 22:00"}
    aki.press(undo)
    assert coming(aki) == {"other": "Wed 22:00", words: "Thu 08:00"}
    assert inside.memories(aki.scope) == []


@pytest.mark.parametrize("again", ["あと10分したらもう一回言って", "remind me again in 10 minutes", "snooze"])
def test_again_after_a_reminder_brings_the_same_words(aki, stack, again):
    aki.say("5分後に白湯って言って")
    stack.advance(timedelta(minutes=6))
    aki.heard()
    aki.say(again)
    stack.advance(timedelta(minutes=9))
    assert not aki.heard()
    stack.advance(timedelta(minutes=2))
    assert aki.heard().text == "⏰ 白湯"


def test_the_agenda_silence_and_another_character(aki, inside, app):
    for request in ("今日の18時に買い物って言って", "毎日9時に薬って言って", "金曜の10時に歯医者って言って"):
        aki.say(request)
    assert list(aki.say("明日の予定は？").buttons) == ["2. 薬"]
    assert list(aki.say("今日の予定は？").buttons) == ["1. 買い物"]
    assert "6月11日(木) 00:00" in aki.say("今日は静かにしてて").text
    assert inside.is_quiet_time(aki.person_id)
    aki.say("ニンボと話したい")
    assert inside.talk(aki.place).cast == ("nimbo",)
    assert inside.memories(aki.scope) == []


def test_forget_that_waits_for_its_button(aki, stored):
    aki.say("I like the river.")
    aki.say("My locker code is 4821.")
    assert "4821" in aki.say("forget that").text
    assert "4821" in stored()
    aki.press("Forget")
    assert "4821" not in stored()
    assert "river" in stored()


def test_forget_that_means_the_message_that_it_quotes(on_line, line, inside):
    aki = on_line.person()
    aki.say("My locker code is 4821.")
    first = aki.last_request.message_id
    for day in range(6):
        aki.say(f"I walked for {day + 1} hours.")
    aki.send(line.message(aki.id, {"type": "text", "text": "forget that", "quotedMessageId": first}))
    aki.press("Forget")
    assert sorted(memory.text[:8] for memory in inside.memories(aki.scope)) == ["I walked"] * 6


def test_a_request_can_be_forgotten_though_it_is_no_memory(aki, coming, stored):
    aki.say("remind me every day at 9pm to feed the zebra")
    aki.say("forget that")
    aki.press("Forget")
    assert coming(aki) == {}
    assert "zebra" not in stored()


def test_a_voice_message_sets_a_reminder_and_answers_its_question(aki, model, coming, inside):
    for model.transcript in ("明日ゴミ出しをリマインドして", "朝7時", "やっぱ8時にして"):
        aki.send_voice(b"a recording")
    assert coming(aki) == {"ゴミ出し": "Thu 08:00"}
    assert (model.requests, inside.memories(aki.scope)) == ([], [])


@pytest.mark.parametrize("shape", ["{}", "pair {}", "ペア {}", "Pairing code: {}"])
def test_a_pairing_code_needs_no_command(platform, inside, shape):
    newcomer = platform.person("New", paired=False)
    newcomer.say("hello")
    assert "Which language?" in newcomer.say(shape.format(inside.invite())).text
    assert inside.person(newcomer.person_id).paired


def test_a_word_or_a_booking_is_not_taken_for_a_code(english, aki, platform, inside):
    stranger = platform.person("New", paired=False)
    assert "private Kodama" in stranger.say("strawberry").text
    assert "wrong" in stranger.say("ABCDE-23456").text
    aki.say("ABCDE-23456")
    assert [memory.text for memory in inside.memories(aki.scope)] == ["ABCDE-23456"]


def test_they_work_with_the_budget_spent(aki, model, inside, coming):
    aki.say("/cast lenora")
    inside.spend_tokens(aki.person_id, 10**9)
    aki.say("I have a cold. Remind me at 7pm to take the pill")
    aki.say("make it 8")
    assert list(coming(aki).values()) == ["Wed 20:00"]
    assert "I haven't done it" in aki.say("add honesty to my values").text
    assert model.requests == []


def test_in_a_room_words_can_do_no_more_than_commands(english, platform, coming, inside):
    aki, ben, room = platform.person("Aki"), platform.person("Ben"), platform.room()
    aki.say("remind me at 6pm to book a table", room)
    assert "Only the person who set" in ben.say("cancel the table reminder", room).text
    ben.say("make it 7", room)
    assert "Only the person who set" in ben.say("move the table reminder to tomorrow at 8pm", room).text
    # While a conversation carries on, it only ends that, as anyone's /join off would.
    assert "only when they are called" in ben.say("be quiet today", room).text
    assert "private chat" in ben.say("be quiet today", room).text
    assert not inside.is_quiet_time(ben.person_id)
    assert coming(room) == {"book a table": "Wed 18:00"}
    undo = aki.say("Kodama, make it 7", room).buttons["Undo"]
    assert "can't be undone" in ben.say(undo, room).text
    assert coming(room) == {"book a table": "Wed 19:00"}
