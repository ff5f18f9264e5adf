"""Which reminder is meant, and what becomes of it."""

from datetime import timedelta

import pytest

STANDING = {"dentist": "Fri 15:00", "call Mum": "Sun 18:00", "call the bank": "Thu 10:00", "pills": "Wed 21:00"}


@pytest.fixture
def aki(aki, stack):
    for reminder in (
        "fri at 15:00 dentist",
        "sunday at 18:00 call Mum",
        "tomorrow 10:00 call the bank",
        "daily at 21:00 pills",
    ):
        aki.say(f"/remind {reminder}")
    stack.advance(timedelta(hours=1))
    return aki


@pytest.mark.parametrize(
    ("do", "which", "when", "changes"),
    [
        ("move", "the dentist one", "4", {"dentist": "Fri 16:00"}),
        ("move", "dentist", "4:30", {"dentist": "Fri 16:30"}),
        ("move", "dentist", "2日あと", {"dentist": "Sun 15:00"}),
        ("move", "dentist", "the next day", {"dentist": "Sat 15:00"}),
        ("move", "dentist", "in 2 hours", {"dentist": "Wed 15:05"}),
        ("move", "dentist", "04:30", {"dentist": "Fri 04:30"}),
        ("move", "dentist", "1日遅く", {"dentist": "Sat 15:00"}),
        ("move", "dentist appointment", "Monday", {"dentist": "Mon 15:00"}),
        ("move", "bank", "30 minutes earlier", {"call the bank": "Thu 09:30"}),
        ("move", "pills", "1 hour later", {"pills": "Wed 22:00"}),
        ("move", "pills", "8", {"pills": "Wed 20:00"}),
        ("move", "number 2", "a day later", {"call Mum": "Mon 18:00"}),
        ("snooze", "dentist", "for an hour", {"dentist": "Fri 16:00"}),
        ("skip", "pills", "", {"pills": "Thu 21:00"}),
        ("skip", "pills", "until Saturday", {"pills": "Sat 21:00"}),
        ("done", "pills", "", {"pills": "Thu 21:00"}),
        ("done", "bank", "", {"call the bank": None}),
        ("cancel", "6pm", "", {"call Mum": None}),
        ("cancel", "pills", "tonight", {"pills": "Thu 21:00"}),
        ("cancel", "all", "Friday", {"dentist": None}),
        ("move", "pills", "weekends only", {"pills": "Sat 21:00"}),
        ("cancel", "all", "", dict.fromkeys(STANDING)),
    ],
)
def test_a_change_is_made_and_undone(aki, ask, coming, model, do, which, when, changes):
    ask(aki, f"as for {which}: {when}", do, which=which, when=when)
    assert coming(aki) == {words: time for words, time in (STANDING | changes).items() if time}
    assert len(model.requests) == 1
    aki.press("Undo")
    assert coming(aki) == STANDING


@pytest.mark.parametrize(
    ("which", "choices"),
    [("call", ["3. call the bank", "2. call Mum"]), ("call the plumber", ["3. call the bank", "2. call Mum"])],
)
def test_when_several_fit_or_none_does_it_asks(aki, ask, coming, which, choices):
    question = ask(aki, f"put {which} off until 7pm", "move", which=which, when="7pm")
    assert (list(question.buttons), coming(aki)) == (choices, STANDING)
    aki.press("2. call Mum")
    assert coming(aki) == STANDING | {"call Mum": "Sun 19:00"}
    assert "no longer good" in aki.say(question.buttons["2. call Mum"]).text


def test_a_position_counts_in_the_list_that_was_just_shown(aki, ask, coming):
    aki.say("show my reminders")
    ask(aki, "drop the second one", "cancel", which="the second one")
    assert STANDING.keys() - coming(aki).keys() == {"call the bank"}


def test_after_a_list_that_is_asked_about(aki, coming):
    aki.say("show my reminders")
    assert len(aki.say("cancel that").buttons) == len(STANDING)
    assert coming(aki) == STANDING


def test_a_later_day_is_skipped_and_today_still_comes(aki, ask, stack):
    ask(aki, "no pills tomorrow", "skip", which="pills", when="tomorrow")
    days = []
    for _ in range(3):
        stack.advance(timedelta(days=1))
        days.append("pills" in aki.heard().text)
    assert days == [True, False, True]


def test_moving_one_day_of_a_repeat_leaves_the_series(aki, ask, stack, inside):
    ask(aki, "tomorrow do pills at 7pm", "move", which="pills", when="tomorrow at 7pm")
    hours = []
    for _ in range(57):
        stack.advance(timedelta(hours=1))
        hours += [f"{stack.clock.now() + timedelta(hours=9):%a %H}"] * ("pills" in aki.heard().text)
    assert hours == ["Wed 21", "Thu 19", "Fri 21"]


def test_a_quote_chooses_among_them(aki, line, coming):
    confirmation = aki.say("remind me at 5pm to water").messages[0]
    aki.say("remind me at 6pm to cook")
    aki.send(line.message(aki.id, {"type": "text", "text": "cancel that", "quotedMessageId": confirmation.id}))
    assert coming(aki) == STANDING | {"cook": "Wed 18:00"}


def test_with_privacy_off_there_is_no_thread_and_that_still_works(aki, coming):
    aki.say("/privacy off")
    aki.say("remind me at 5pm to water")
    aki.say("make it 6")
    assert coming(aki) == STANDING | {"water": "Wed 18:00"}


def test_the_model_sees_the_reminders_only_when_they_may_be_meant(aki, model):
    aki.say("/language en")
    for text, seen in (("move the bank thing", True), ("Lovely weather", False)):
        aki.say(text)
        assert ("## Their reminders" in model.requests[-1].text) == seen


def test_a_time_that_the_model_worked_out_is_shown_before_it_is_set(aki, ask, coming):
    question = ask(aki, "nudge me before the dentist", "remind", when="Friday 14:17", text="the dentist")
    assert "Friday 14:17" in question.text
    assert coming(aki) == STANDING
    aki.press("Set a reminder")
    assert coming(aki) == STANDING | {"the dentist": "Fri 14:17"}


def test_editing_the_message_on_line_rewords_its_reminder(aki, line, coming, stored):
    aki.say("remind me at 5pm to take blod pills")
    edited = {"id": aki.last_request.message_id, "type": "text", "text": "remind me at 5pm to take blood pills"}
    aki.send(line.signed(line.event("messageEdited", aki.id, message=edited)))
    assert coming(aki) == STANDING | {"take blood pills": "Wed 17:00"}
    assert "blod" not in stored()


def test_a_day_in_the_sentence_keeps_a_change_off_the_series(aki, ask, inside):
    aki.say("cancel today's pills reminder")
    ask(aki, "make tomorrow's pills 10pm", "move", which="pills", when="10pm")
    pills = [it for it in inside.coming_reminders([aki.scope]) if it.words == "pills"]
    assert [(f"{it.next.astimezone(it.zone):%a %H}", bool(it.rule)) for it in pills] == [
        ("Thu 22", False),
        ("Fri 21", True),
    ]


@pytest.mark.parametrize(
    "text",
    ["cancel Saturday's reminder", "cancel next Monday's pills reminder", "あさっての pills のリマインダー取り消して"],
)
def test_cancelling_one_days_leaves_the_series(aki, coming, inside, text):
    aki.say(text)
    assert coming(aki) == STANDING
    assert [len(it.skipped) for it in inside.coming_reminders([aki.scope]) if it.rule] == [1]


@pytest.mark.parametrize(("choice", "left"), [("Just that once", {"gym": "Thu 07:00"}), ("Every time", {})])
def test_a_weekday_of_a_weekly_one_is_asked_about(aki, coming, choice, left):
    aki.say("/remind every monday and thursday at 7am gym")
    aki.say("cancel the Monday gym reminder")
    aki.press(choice)
    assert coming(aki) == STANDING | left


@pytest.mark.parametrize("text", ["cancel all but the dentist reminder", "cancel tomorrow's dentist reminder"])
def test_words_beside_its_name_are_not_passed_over(aki, coming, text):
    aki.say(text)
    assert coming(aki) == STANDING


def test_the_last_one_is_not_an_earlier_one_while_a_question_is_open(aki, coming):
    aki.say("remind me at 5pm to cook")
    aki.say("remind me tomorrow to shop")
    aki.say("cancel the last reminder")
    assert coming(aki) == STANDING | {"cook": "Wed 17:00"}


def test_moving_a_repeat_to_a_time_that_it_has_anyway_skips_the_earlier_one(aki, ask, inside, coming):
    ask(aki, "leave the pills to tomorrow", "move", which="pills", when="tomorrow")
    assert (coming(aki)["pills"], len(inside.coming_reminders([aki.scope]))) == ("Thu 21:00", len(STANDING))


def test_snoozing_a_repeat_before_it_has_come_leaves_the_series(aki, ask, inside):
    ask(aki, "snooze pills", "snooze", which="pills")
    pills = [it for it in inside.coming_reminders([aki.scope]) if it.words == "pills"]
    assert [f"{it.next.astimezone(it.zone):%a %H:%M}" for it in pills] == ["Wed 21:10", "Thu 21:00"]


@pytest.mark.parametrize(
    "texts",
    [("remind me at 5pm to cook", "remind me at 6pm instead"), ("Remind me at 5pm to cook. Actually make it 6",)],
)
def test_a_change_of_mind_makes_no_second_reminder(aki, coming, texts):
    for text in texts:
        aki.say(text)
    assert coming(aki) == STANDING | {"cook": "Wed 18:00"}


def test_a_day_that_the_model_left_out_is_asked_about(aki, ask, coming):
    heard = ask(aki, "tomorrow at 3pm is the vet, give me a shout", "remind", when="at 3pm", text="the vet")
    assert ("tomorrow" in heard.text, coming(aki)) == (True, STANDING)


@pytest.mark.parametrize(("when", "time"), [("40 mins", "Wed 13:45"), ("4:30", "Wed 16:30")])
def test_a_time_means_what_it_did_in_its_sentence(aki, ask, coming, when, time):
    ask(aki, f"laundry, {when}, give me a shout", "remind", when=when, text="laundry")
    assert coming(aki)["laundry"] == time


@pytest.mark.parametrize("said", ["全部取り消していただけますか", "悪いんだけど全部消して"])
def test_politeness_is_not_taken_for_only_once(aki, ask, coming, said):
    ask(aki, said, "cancel", which="all")
    assert coming(aki) == {}


def test_a_one_off_that_is_made_weekly_keeps_its_day(aki, ask, inside):
    ask(aki, "have the dentist every week", "move", which="dentist", when="every week")
    assert [it.rule.weekdays for it in inside.coming_reminders([aki.scope]) if it.words == "dentist"] == [(4,)]


def test_a_day_that_is_only_part_of_the_reason_is_asked_about(aki, ask, coming):
    assert "Every time" in ask(aki, "I finished them today so drop the pills", "cancel", which="pills").buttons
    assert coming(aki) == STANDING


def test_a_series_is_never_turned_into_a_one_off_in_silence(aki, ask, inside):
    ask(aki, "from now on do pills at 8pm, tomorrow too", "move", which="pills", when="tomorrow at 8pm")
    assert [it.rule.minutes for it in inside.coming_reminders([aki.scope]) if it.words == "pills"] == [(20 * 60,)]


def test_an_hour_of_the_morning_is_not_one_of_the_evening(aki, ask, coming):
    ask(aki, "drop the 6am one", "cancel", which="6am")
    assert coming(aki) == STANDING


def test_a_length_that_could_count_from_either_time_is_asked_about(aki, ask, coming):
    assert list(ask(aki, "dentist 3日後で", "move", which="dentist", when="3日後").buttons) == [
        "06/15 15:00",
        "06/13 13:05",
    ]
    aki.press("06/15 15:00")
    assert coming(aki)["dentist"] == "Mon 15:00"


def test_next_week_keeps_its_day(aki, ask):
    assert (
        "Fri 19 Jun 2026, 15:00"
        in ask(aki, "dentist same time next week", "move", which="dentist", when="same time next week").text
    )


def test_a_clause_that_the_grammar_cannot_read_goes_to_the_model(aki, model, coming):
    asked = {
        "pills は今日だけパスで": {"do": "skip", "which": "pills"},
        "土曜の9時に古紙ってリマインドして": {"do": "remind"},
    }
    model.script({"requests": [{"said": said, **rest} for said, rest in asked.items()]})
    aki.say("、あと".join(asked))
    assert coming(aki) == STANDING | {"pills": "Thu 21:00", "古紙": "Sat 09:00"}
