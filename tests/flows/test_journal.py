from datetime import timedelta

import pytest

from kodama.aws.keys import Folder


def test_journal_mode_records_and_files_without_answering(aki, model, inside):
    aki.say("/settings")
    aki.press("Journal mode")
    model.script({"category": "hobbies"})
    assert aki.say("Spent the evening at the wheel.").text == "Noted (hobbies)."
    aki.press("Set category")
    aki.press("feelings")
    (memory,) = inside.memories(aki.scope)
    assert (memory.category, memory.category_confirmed) == ("feelings", True)
    aki.say("/mode reply")
    assert aki.say("How was it?").text == "(scripted reply)"


def test_a_wrong_category_loses_nothing(aki):
    aki.say("/note #money My daughter lost her first tooth.")
    aki.say("/categories money 0.1")
    assert "first tooth" in aki.say("When did my daughter lose a tooth?").text


def test_a_person_has_categories_of_their_own(english, on_line):
    aki = on_line.person()
    assert "pottery: 0" in aki.say("/categories add Pottery").text
    assert aki.say("/note Pottery class was cancelled.").text == "Noted (pottery)."
    assert "money" not in aki.say("/categories remove money").text
    assert "from 0.1 to 3" in aki.say("/categories work nan").text


def test_japanese_commands_take_a_full_width_slash_and_space(on_line):
    assert on_line.person().say("／メモ　＃家族　母に電話した").text == "記録した（家族）。"


def test_the_interview_drafts_a_mission_that_the_past_self_then_holds(aki, model):
    aki.say("/mission")
    aki.press("Start")
    aki.say("Feed people well.")
    aki.say("Honesty\nMornings")
    aki.press("Skip")
    assert "2. Mornings" in aki.say("Never borrow money").text
    assert "Honesty" not in aki.say("/mission remove values 1").text
    assert not model.requests
    aki.say("Should I take the loan?")
    assert "Mission: Feed people well.\nValues: Mornings\nWhat I won't do: Never borrow money" in model.requests[0].text


def test_the_role_label_and_template_follow_the_category(english, on_line, model):
    aki = on_line.person()
    aki.say("/mission role Old me")
    aki.say("/mission role work Strict coach")
    aki.say("/mission template work Bark as {{role}}.")
    assert aki.say("My boss wants overtime.").bubbles[0].name == "Strict coach"
    assert "Bark as Strict coach." in model.requests[-1].text
    assert aki.say("It rained.").bubbles[0].name == "Old me"
    assert "Bark" not in model.requests[-1].text


def test_a_mission_file_put_in_the_bucket_is_used_and_a_broken_one_is_explained(english, on_line, app, model):
    aki = on_line.person()
    path = Folder.MISSIONS.path(aki.person_id, "mission.json")
    app.bucket.put(path, b'{"user_id": "U1", "mission": "Go gently", "categories": {"work": "Leave at six"}}')
    aki.say("Hello")
    assert "Policy on work: Leave at six" in model.requests[-1].text
    app.bucket.put(path, b'{"misson": "typo"}')
    assert aki.say("Hello").text == "(scripted reply)"
    assert '"misson" is not a known key' in aki.say("/mission").text


def test_past_sees_nothing_that_came_later(aki, model, clock):
    model.respond = lambda request: {"summary": "LATER summary"} if request.schema_name == "Notes" else None
    aki.say("/mission mission Stay at the bank")
    aki.say("/note The bank job is for life.")
    clock.advance(timedelta(days=100))
    aki.say("/mission mission LATER mission")
    for number in range(5):
        aki.say(f"LATER I quit the bank job ({number}).")
    model.script({"reply": "Never.", "used": [1]})
    assert aki.say("/past 2026-06-30 Will I quit the bank job?").bubbles == [("Me, 30 Jun 2026", "Never.")]
    prompt = model.requests[-1].text
    assert all(text in prompt for text in ("is for life", "Stay at the bank", "Today is 30 Jun 2026"))
    assert "LATER" not in prompt
    assert "2026-09" not in prompt
    assert "10 Jun 2026" in aki.say("/why").text


def test_past_can_be_reached_by_buttons(platform, clock):
    aki = platform.person()
    aki.say("/メモ 銀行は一生続ける。")
    clock.advance(timedelta(days=400))
    aki.say("/メモ 銀行を辞めた。")
    aki.say("/過去")
    aki.press("1年前")
    assert "一生続ける" in aki.say("銀行どうする？").text


@pytest.fixture
def guest(aki, platform, model):
    guest = platform.person("Mika Guest")
    guest.say("/help")
    aki.say("/mission mission HIDDEN mission")
    aki.say("/mission policy work Leave at six")
    aki.say("/mission policy health HIDDEN policy")
    aki.say("/note #work The launch taught me to say no.")
    aki.say("/note #health HIDDEN: the launch gave me ulcers.")
    model.script({"category": "work", "reply": "HIDDEN reply"})
    aki.say("HIDDEN: the launch was filed under work by the model alone.")
    aki.say("/share Mika Guest work")
    return guest


def test_a_guest_gets_only_what_was_confirmed_to_be_in_a_shared_category(aki, guest, model, inside):
    assert guest.say("/ask Aki How was the launch?").bubbles == [("Past Aki", "(scripted reply)")]
    prompt = model.requests[-1].text
    assert "taught me to say no" in prompt
    assert "Leave at six" in prompt
    assert "HIDDEN" not in prompt
    assert not any("How was" in memory.text for memory in inside.memories(aki.scope))


def test_sharing_can_be_taken_back_with_what_was_already_said(aki, guest, model, stored):
    model.script({"reply": "It taught me plenty."})
    guest.say("/ask Aki How was the launch?")
    aki.press("Stop sharing")
    assert "Nobody has shared" in guest.say("/ask Aki And then?").text
    assert "taught me plenty" not in stored()


@pytest.mark.parametrize("change_of_mind", ["Cancel", "やっぱやめた。", "remind me in an hour to stretch"])
def test_a_change_of_mind_is_not_stored_as_the_answer(english, on_line, change_of_mind):
    aki = on_line.person()
    aki.say("/mission mission Feed people well")
    aki.say("/mission mission")
    aki.say(change_of_mind)
    assert "Feed people well" in aki.say("/mission").text


def test_a_private_question_in_a_channel_waits_for_no_public_answer(english, on_discord):
    aki = on_discord.person()
    assert "would be public" in aki.say("/mission interview", on_discord.room()).text
    aki.say("What is for dinner?")
    assert "no mission yet" in aki.say("/mission").text


def test_the_missions_history_can_be_deleted(english, on_line, stored):
    aki = on_line.person()
    aki.say("/mission values Revenge")
    aki.say("/mission values Calm")
    aki.say("/mission remove values 1")
    aki.say("/mission remove history")
    assert "Revenge" not in stored()
    assert "Calm" in aki.say("/mission").text


def test_past_leaves_out_what_was_edited_later(english, on_line, clock, inside):
    aki = on_line.person()
    aki.say("/note The shop is doing well.")
    clock.advance(timedelta(days=100))
    aki.say(f"/edit {inside.memories(aki.scope)[0].id} The shop went bankrupt in September.")
    assert "bankrupt" not in aki.say("/past 2026-06-11 How is the shop?").text


def test_a_memory_that_is_filed_elsewhere_leaves_a_guests_talk(aki, guest, model, inside):
    model.script({"reply": "It taught me plenty."})
    guest.say("/ask Aki How was the launch?")
    aki.say(f"/categories file {inside.memories(aki.scope)[0].id} money")
    guest.say("/ask Aki And the launch?")
    assert "taught me" not in model.requests[-1].text


@pytest.mark.parametrize("typed", ["／メモ母に電話した", "/メモ：母に電話した"])
def test_a_japanese_note_needs_no_space(on_line, typed, inside):
    aki = on_line.person()
    aki.say(typed)
    assert [memory.text for memory in inside.memories(aki.scope)] == ["母に電話した"]
