"""A reminder follows the message that asked for it, when that is also a memory."""

from datetime import timedelta

import pytest


@pytest.fixture
def aki(on_line):
    return on_line.person()


def ask(aki, inside, text):
    aki.say(text)
    inside.remember_request(aki, text)


@pytest.mark.parametrize(
    ("asked", "edited", "words"),
    [
        (
            "remind me every day at 9pm to take blod pills",
            "remind me every day at 9pm to take blood pills",
            "take blood pills",
        ),
        ("remind me every day at 9pm to take my pill", "remind me every day at 9pm to take my pills", "take my pills"),
        ("毎日21時に血厚の薬って言って", "毎日21時に血圧の薬って言って", "血圧の薬"),
        ("毎日21時に薬って言って", "毎日21時に薬って教えて", "薬"),
        ("remind me every day at 9pm to take blod pills", "blood pills", "blood pills"),
        ("remind me every day at 9pm to call Bob", "remind me every day at 8pm to call Rob", "call Rob"),
    ],
)
def test_an_edit_corrects_the_words_and_its_undo_puts_them_back(aki, inside, stack, asked, edited, words):
    ask(aki, inside, asked)
    [memory], [before] = inside.memories(aki.scope), inside.coming_reminders([aki.scope])
    [undo] = aki.say(f"/edit {memory.id} {edited}").buttons.values()
    assert inside.coming_reminders([aki.scope]) == [before.but(words=words)]
    aki.say(undo)
    assert inside.coming_reminders([aki.scope]) == [before]
    stack.advance(timedelta(hours=9))
    assert before.words in aki.heard().text


def test_a_reminder_that_comes_just_after_an_edit_comes_again(aki, inside, stack):
    ask(aki, inside, "remind me every day at 12:10 to take blod pills")
    aki.say(f"/edit {inside.memories(aki.scope)[0].id} remind me every day at 12:10 to take blood pills")
    for wait in (timedelta(minutes=6), timedelta(days=1)):
        stack.advance(wait)
        assert "take blood pills" in aki.heard().text


@pytest.mark.parametrize("language", ["en", "ja"])
def test_forget_warns_of_the_reminder_and_undo_brings_it_back_with_a_free_number(aki, inside, stored, language):
    aki.say(f"/language {language}")
    aki.say("I like the river.")
    ask(aki, inside, "remind me every day at 9pm to feed the zebra")
    warning, choices = inside.text(language, "memories.cancels_reminder"), aki.say("/forget")
    assert choices.text.count(warning) == 1
    assert f"zebra\n{warning}" in choices.text
    [undo] = aki.say(choices.buttons[next(label for label in choices.buttons if "remind" in label)]).buttons.values()
    assert "zebra" not in stored()
    aki.say("/remind every day at 10pm lock up")
    aki.say(undo)
    assert [(it.number, it.words) for it in inside.coming_reminders([aki.scope])] == [
        (2, "feed the zebra"),
        (1, "lock up"),
    ]


def test_an_edit_says_that_the_time_stays_and_keeps_to_the_limit(aki, inside):
    ask(aki, inside, "remind me every day at 9pm to call Bob")
    assert "keeps its time" in aki.say(f"/edit {inside.memories(aki.scope)[0].id} {'la ' * 2000}").text
    [reminder] = inside.coming_reminders([aki.scope])
    assert 4000 < len(reminder.words) <= 5000


def test_undoing_an_edit_leaves_a_cancelled_reminder_cancelled(aki, inside):
    ask(aki, inside, "remind me every day at 9pm to call Bob")
    [undo] = aki.say(f"/edit {inside.memories(aki.scope)[0].id} call Rob").buttons.values()
    aki.say("/reminders cancel 1")
    assert "call Bob" in aki.say(undo).text
    assert inside.coming_reminders([aki.scope]) == []


def test_a_forgetting_that_was_retried_can_still_bring_the_reminder_back(aki, inside, outage):
    ask(aki, inside, "remind me every day at 9pm to call Bob")
    failures = iter([True])
    with outage("s3", lambda call: call.params.get("Prefix") == "exports/" and next(failures, False)):
        [undo] = aki.say(f"/forget {inside.memories(aki.scope)[0].id}").buttons.values()
    assert (list(failures), inside.coming_reminders([aki.scope])) == ([], [])
    aki.say(undo)
    assert [reminder.words for reminder in inside.coming_reminders([aki.scope])] == ["call Bob"]
