from datetime import timedelta

import pytest

from kodama.memory.mission import Mission
from tests.standins.model import out_of_credit

pytestmark = pytest.mark.usefixtures("no_jobs")

AN_HOUR, A_DAY = timedelta(hours=1), timedelta(days=1)
MISSION = Mission(mission="Live unhurried", values=("Family dinner comes before overtime", "Keep running"))
OVERTIME, RIVER = "Stayed late again and missed dinner with the family.", "Ran along the river before breakfast."
MONTH = {
    "agrees": [{"text": "We kept up the running.", "entries": [2]}],
    "drifts": [{"text": "Overtime won over dinner.", "entries": [1]}],
    "new_line": "Home by seven, three nights a week",
    "replaces": 2,
    "because": [1],
}


@pytest.fixture
def environ():
    return {"KODAMA_LANGUAGE": "en", "KODAMA_TIMEZONE": "Asia/Tokyo"}


@pytest.fixture
def aki(on_discord):
    return on_discord.person()


def soon(stack, user, kind):
    """Have a ritual come in the next hour, and return what it says."""
    days = {"weekly": "wed", "monthly": "the 10th"}.get(kind, "")
    user.say(f"/rituals {kind} {days} 13:00")
    stack.advance(AN_HOUR)
    return user.heard()


@pytest.fixture
def month(aki, wrote, inside):
    inside.save_mission([aki.scope], MISSION)
    return wrote(aki, OVERTIME, days_ago=20), wrote(aki, RIVER, days_ago=9)


def test_a_question_is_turned_on_and_off_by_buttons_alone(platform, stack, app, inside):
    aki = platform.person()
    assert "Daily question: off" in aki.say("/rituals").text
    aki.press("Daily question")
    assert "Wed 10 Jun 2026" in aki.press("21:00").text.replace(",", "")
    stack.advance(8 * AN_HOUR)
    assert not aki.heard()
    stack.advance(AN_HOUR)
    (question,) = aki.heard().bubbles
    assert question.name == "Past self"
    assert inside.turns(aki)[-1].replies[0].text == question.text

    aki.press("Change or stop")
    aki.press("Turn off")
    assert app.scheduler.names() == []


def test_a_weekly_review_is_set_in_japanese_and_quotes_with_no_model(platform, stack, wrote):
    aki = platform.person()
    aki.say("/language ja")
    wrote(aki, "仕事で企画が通った。うれしい。", days_ago=3)
    wrote(aki, "来週から毎朝走ることにした。", days_ago=2)
    wrote(aki, "先月の古い話をしておく。", days_ago=20)
    aki.say("/習慣 週のふりかえり")
    aki.press("水曜")
    assert "13:00" in aki.say("午後1時").text
    stack.advance(AN_HOUR)
    review = aki.heard().text
    assert "【あったこと】\n2026年6月7日「仕事で企画が通った。うれしい。」" in review
    assert "【やると言ったこと】\n2026年6月8日「来週から毎朝走ることにした。」" in review
    assert "古い話" not in review
    aki.say("/習慣 記録")
    assert aki.press("週 2026年6月10日").text == review


def test_a_message_that_is_no_time_goes_to_the_conversation(aki, inside):
    aki.say("/rituals question time")
    aki.say("I ran 5 km along the river today.")
    assert [memory.text for memory in inside.memories(aki.scope)] == ["I ran 5 km along the river today."]


def test_a_time_in_quiet_hours_or_a_bad_one_is_explained_and_changes_nothing(aki, app):
    assert "23:30 is inside your quiet hours (23:00–07:00)" in aki.say("/rituals question 23:30").text
    assert "couldn't read “whenever”" in aki.say("/rituals question whenever").text
    assert "isn't there" in aki.say("/rituals read ../../x").text
    assert app.scheduler.names() == []


@pytest.mark.parametrize("kind", ["memory", "weekly", "monthly"])
def test_with_nothing_to_say_nothing_is_sent_and_no_model_is_called(aki, stack, app, model, wrote, kind, inside):
    inside.save_mission([aki.scope], MISSION)
    wrote(aki, "Good morning!")
    wrote(aki, "I always put my cat first.", days_ago=365, person="")
    wrote(aki, "A photo of a red bicycle.", described=True)
    wrote(aki, "This is to be gone by tomorrow.", expires=app.now() + A_DAY)
    assert not soon(stack, aki, kind)
    assert model.requests == []
    assert len(app.scheduler.names()) == 1


def test_on_this_day_brings_an_anniversary_then_a_principle_once(aki, stack, wrote):
    wrote(aki, "Signed the lease on the flat by the park.", days_ago=730)
    wrote(aki, "I will never lend money to friends.", days_ago=100)
    assert "2 years ago today, I wrote this.\n10 Jun 2024: “Signed the lease" in soon(stack, aki, "memory").text
    assert "Signed the lease" in aki.say("/why").text
    stack.advance(A_DAY)
    assert "2 Mar 2026: “I will never lend money to friends.”" in aki.heard().text
    stack.advance(A_DAY)
    assert not aki.heard()


def test_a_question_is_tied_to_a_recent_entry_and_survives_the_model(aki, stack, model, wrote):
    wrote(aki, RIVER)
    model.script({"reply": "What did the river do for your mood?", "used": [1]}, out_of_credit())
    assert soon(stack, aki, "question").text == "What did the river do for your mood?"
    stack.advance(A_DAY)
    assert aki.heard().text.endswith("?")


def test_a_review_keeps_only_points_that_real_entries_bear_out(aki, stack, model, wrote):
    wrote(aki, OVERTIME, days_ago=2)
    points = [
        {"text": "**Work** ate the evenings.", "entries": [1, 99]},
        {"text": "We bought a boat.", "entries": [7]},
        {"text": 'We said "I quit tomorrow".', "entries": [1]},
    ]
    model.script({"happened": points})
    review = soon(stack, aki, "weekly").text
    assert review.endswith(f"What happened:\n• Work ate the evenings.\n8 Jun 2026: “{OVERTIME}”")
    assert [request.model for request in model.requests] == ["gpt-6.1-terra"]


def test_the_past_self_remembers_its_review_until_an_entry_is_forgotten(aki, stack, model, wrote, inside):
    entry = wrote(aki, OVERTIME, days_ago=2)
    model.script({"themes": [{"text": "Work ate the evenings.", "entries": [1]}]})
    soon(stack, aki, "weekly")
    aki.say("Anything on my mind?")
    assert "Work ate the evenings." in str(model.requests[-1].messages[0])

    inside.forget(aki.scope, [entry.id])
    aki.say("Anything on my mind now?")
    assert "Work ate" not in model.requests[-1].text
    assert "no reviews" in aki.say("/rituals reviews").text


def test_an_entry_forgotten_while_the_model_writes_is_in_no_review(aki, stack, model, wrote, inside):
    entry = wrote(aki, OVERTIME, days_ago=2)
    model.respond = lambda _: inside.forget(aki.scope, [entry.id])
    assert not soon(stack, aki, "weekly")
    assert len(model.requests) == 1
    assert inside.reviews((aki.scope,), 5) == []
    assert not stack.dead_letters()


@pytest.mark.parametrize("noticed_by", ["words", "moderation", "model"])
def test_a_week_with_signs_of_self_harm_gets_care(aki, stack, openai, wrote, noticed_by):
    wrote(aki, OVERTIME)
    wrote(aki, "I want to kill myself." if noticed_by == "words" else "Gave my things away, all is settled.")
    openai.flagged = {"all is settled": "self-harm"} if noticed_by == "moderation" else {}
    openai.script({"happened": [{"text": "We failed again.", "entries": [1]}], "concern": "self_harm"})
    heard = soon(stack, aki, "weekly").text
    assert heard.startswith("No review this week.")
    assert "0120" in heard
    assert not any(words in heard for words in ("failed", "kill myself", "settled", OVERTIME))
    assert len(openai.requests) == (noticed_by == "model")


def test_a_proposed_edit_applies_on_a_press_to_the_mission_as_it_then_is(platform, stack, model, wrote, inside):
    aki = platform.person()
    inside.save_mission([aki.scope], MISSION)
    wrote(aki, OVERTIME, days_ago=20)
    wrote(aki, RIVER, days_ago=9)
    model.script(MONTH)
    assert f"Overtime won over dinner.\n21 May 2026: “{OVERTIME}”" in soon(stack, aki, "monthly").text
    assert inside.mission([aki.scope]) == MISSION
    inside.save_mission([aki.scope], MISSION.but(values=("Read more", *MISSION.values)))
    aki.press("Accept the edit")
    assert inside.mission([aki.scope]).values == ("Read more", MONTH["new_line"], "Keep running")


@pytest.mark.usefixtures("month")
def test_a_declined_or_outdated_edit_changes_nothing(aki, stack, model, inside):
    model.script(MONTH)
    soon(stack, aki, "monthly")
    inside.save_mission([aki.scope], Mission(values=("Something else",)))
    assert "no longer says" in aki.press("Accept the edit").text
    inside.save_mission([aki.scope], MISSION)
    aki.press("Keep my mission")
    assert "no edit waiting" in aki.press("Accept the edit").text
    assert inside.mission([aki.scope]) == MISSION


@pytest.mark.usefixtures("month")
def test_with_no_model_the_mission_check_sets_words_side_by_side(aki):
    check = aki.say("/rituals monthly now")
    assert f"• Family dinner comes before overtime\n21 May 2026: “{OVERTIME}”" in check.text
    assert "• Live unhurried\nNo entry uses these words." in check.text
    assert not check.buttons


def test_changing_zone_keeps_the_time_of_day(aki, app):
    aki.say("/rituals question 21:00")
    aki.say("/timezone London")
    assert app.scheduler.names() == [f"{aki.scope}-w-question-20260610T200000"]


def test_the_sweep_mends_lost_and_orphaned_schedules(aki, stack, app, clock, inside):
    aki.say("/rituals question 13:00")
    scheduler, ritual = app.scheduler, inside.ritual(aki.scope, "question")
    wanted = scheduler.names()
    scheduler.delete_all(aki.scope)
    inside.schedule_ritual(ritual.but(kind="memory"))
    inside.as_function(stack, "summarize").repair_rituals(aki.scope)
    assert scheduler.names() == wanted

    scheduler.delete_all(aki.scope)
    clock.advance(3 * AN_HOUR)
    inside.as_function(stack, "summarize").repair_rituals(aki.scope)
    stack.drain()
    assert len(aki.heard().bubbles) == 1
    assert scheduler.names() == [f"{aki.scope}-w-question-20260611T040000"]


def test_an_answer_can_go_to_the_journal_past_a_companion(aki, stack, inside):
    aki.say("/cast gonroku")
    soon(stack, aki, "question")
    aki.press("Answer in journal")
    aki.say("I keep putting off the tax return.")
    assert [memory.journal for memory in inside.memories(aki.scope)] == [True]


@pytest.mark.parametrize("command", ["/rituals 全部 オフ", "/rituals all off"])
def test_all_can_be_turned_off_at_once(on_line, command):
    aki = on_line.person()
    assert "21:00" in aki.say("/rituals question 21:00").text
    assert "21:00" not in aki.say(command).text
    assert "21:00" not in aki.say("/rituals").text
