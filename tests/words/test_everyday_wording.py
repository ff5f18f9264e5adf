"""Requests that a model passes on in the person's own, less tidy, words."""

import pytest

from kodama.texts import say


@pytest.mark.parametrize(
    ("which", "when", "then"),
    [
        ("pills", "9pm from here on", "Wed 21:00"),
        ("pills", "going forward, 7:15am", "Thu 07:15"),
        ("pills", "これからはずっと朝7時15分", "Thu 07:15"),
        ("dentist", "11:20 that morning", "Fri 11:20"),
        ("dentist", "7 that evening", "Fri 19:00"),
        ("dentist", "5pm on the same day", "Fri 17:00"),
        ("dentist", "同じ日の17時", "Fri 17:00"),
    ],
)
def test_a_new_time_may_say_what_stays_the_same(aki, ask, coming, which, when, then):
    aki.say("/remind daily at 8:00 pills")
    aki.say("/remind fri at 15:00 dentist")
    ask(aki, f"as for {which}: {when}", "move", which=which, when=when)
    assert coming(aki) == {"pills": "Thu 08:00", "dentist": "Fri 15:00"} | {which: then}


@pytest.mark.parametrize(
    "when", ["June 11 through 13", "June 11-13", "June 11 to the 13th", "6月11日から13日", "6/11-13"]
)
def test_a_run_of_days_names_its_month_once(aki, ask, coming, when):
    aki.say("/remind daily at 8:00 pills")
    ask(aki, f"as for pills: {when}", "skip", which="pills", when=when)
    assert coming(aki) == {"pills": "Sun 08:00"}


def test_a_daily_reminder_that_is_left_some_weekdays_reads_as_weekly(aki, ask):
    aki.say("/remind daily at 8:00 pills")
    heard = ask(aki, "as for pills: Monday and Friday", "move", which="pills", when="Monday and Friday")
    assert "every week on Monday" in heard.text


@pytest.mark.parametrize(
    ("when", "hours"),
    [
        ("start at 9pm", "21:00–07:00"),
        ("starting from 9 pm", "21:00–07:00"),
        ("21時開始", "21:00–07:00"),
        ("end at 8am", "23:00–08:00"),
        ("8時に終了", "23:00–08:00"),
    ],
)
def test_one_end_of_the_quiet_hours_moves(aki, ask, when, hours):
    assert hours in ask(aki, f"quiet time: {when}", "quiet_hours", when=when).text


def test_a_character_is_found_by_what_it_is_or_else_all_are_offered(aki, ask, inside):
    ask(aki, "put the crow on", "cast", which="the crow")
    heard = ask(aki, "put the grumpy one on", "cast", which="the grumpy one")
    assert inside.talk(aki.place).cast == ("lenora",)
    assert say("en", "cast.which_is_that", name="the grumpy one") in heard.text
    assert heard.buttons["Gonroku"] == "/cast gonroku"


def test_the_way_into_a_group_names_its_button(aki, ask):
    assert "“Let Kodama in”" in ask(aki, "how do I get you into our group", "help", which="group").text


def test_sharing_says_first_that_nothing_is_shared(aki, ask):
    assert ask(aki, "revoke whatever is shared", "share", text="off").text.startswith(say("en", "guests.with_nobody"))


@pytest.mark.parametrize("text", ["ok you can start answering me again", "talk to me again", "また返事していいよ"])
def test_journal_mode_is_left_by_asking_for_answers_which_is_otherwise_talk(aki, model, inside, text):
    assert aki.say(text).text == "(scripted reply)"
    aki.say("/mode journal")
    aki.say(text)
    assert inside.talk(aki.place).mode == "reply"


def test_one_undo_takes_back_a_filing_and_a_pin_and_confirms_no_guess(aki, model, inside):
    aki.say("/note I walk for twenty minutes each morning")
    [before] = inside.memories(aki.scope)
    requests = [{"do": "file", "said": "file that under family", "text": "family"}, {"do": "pin", "said": "pin it"}]
    model.script({"reply": "", "requests": requests})
    aki.say("Right, file that under family and pin it")
    [changed] = inside.memories(aki.scope)
    assert (changed.category, changed.category_confirmed, changed.pinned) == ("family", True, True)
    aki.press("Undo")
    [after] = inside.memories(aki.scope)
    assert (after.category, after.category_confirmed, after.pinned) == (before.category, False, False)


@pytest.mark.parametrize(
    ("said", "do", "which", "when"),
    [
        ("I'm off on Monday, so move the dentist to 5pm that day", "move", "dentist", "5pm that day"),
        ("月曜が休みだから、dentistはその日の17時にして", "move", "dentist", "その日の17時"),
        ("move the pills to 9 that evening", "move", "pills", "9 that evening"),
        ("skip the pills June 11-10", "skip", "pills", "June 11-10"),
        ("skip the pills Friday to 5", "skip", "pills", "Friday to 5"),
    ],
)
def test_a_day_that_is_in_doubt_changes_nothing(aki, ask, coming, said, do, which, when):
    aki.say("/remind daily at 8:00 pills")
    aki.say("/remind fri at 15:00 dentist")
    assert "Undo" not in ask(aki, said, do, which=which, when=when).buttons
    assert coming(aki) == {"pills": "Thu 08:00", "dentist": "Fri 15:00"}


@pytest.mark.parametrize(
    ("said", "do", "when", "then"),
    [
        ("cancel tomorrow's pills, the surgery is going forward", "cancel", "tomorrow", "Fri 08:00"),
        ("skip the pills until 2026-06-13", "skip", "until 2026-06-13", "Sat 08:00"),
        ("skip the pills 2026-06-11 to 2026-06-13", "skip", "2026-06-11 to 2026-06-13", "Sun 08:00"),
    ],
)
def test_a_named_day_leaves_the_rest_of_the_series(aki, ask, coming, said, do, when, then):
    aki.say("/remind daily at 8:00 pills")
    ask(aki, said, do, which="pills", when=when)
    assert coming(aki) == {"pills": then}


@pytest.mark.parametrize("when", ["stop at 10pm", "22時に終了", "start at 8am", "until 10pm"])
def test_one_end_that_would_silence_most_of_the_day_is_asked_about(aki, ask, when):
    assert ask(aki, f"messages: {when}", "quiet_hours", when=when).text == say("en", "manners.ask_hours")


@pytest.mark.parametrize("which", ["anyone but the crow", "not the crow"])
def test_a_character_who_is_ruled_out_is_not_chosen(aki, ask, inside, which):
    ask(aki, f"I want {which}", "cast", which=which)
    assert inside.talk(aki.place).cast == ("echo",)
