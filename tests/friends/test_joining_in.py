from datetime import timedelta
from itertools import pairwise

import pytest

from kodama.texts import say

INTEREST = {"en": "There's a huge rainbow over the station", "ja": "駅の上にすごい虹が出てる"}
QUESTION = {"en": "Does anyone know how long boiled eggs keep?", "ja": "ゆで卵って冷蔵庫で何日もつんだっけ？"}


@pytest.fixture
def allowed(new_group, model):
    def make(platform):
        group = new_group(platform)
        group.aki.say("/join on", group.room)
        model.respond = lambda _: {"reply": "(joining in)"}
        return group

    return make


def test_it_needs_the_rooms_permission(platform, words, new_group, model):
    group = new_group(platform)
    assert not group.write(group.ben, INTEREST[words.language])
    assert say(words.language, "joining.members_only") in group.ben.say("/join on", group.room).text
    assert not group.write(group.ben, INTEREST[words.language])
    assert not model.requests


def test_it_joins_in_on_an_interest_and_anyone_can_stop_it(platform, words, allowed, model):
    group = allowed(platform)
    assert not group.write(group.ben, words.hello)
    assert not model.requests
    heard = group.write(group.ben, INTEREST[words.language])
    assert heard.bubbles == [(words.nimbo, "(joining in)")]
    assert not (heard.pushed and platform.name == "line")
    group.ben.press(say(words.language, "joining.off_button"), group.room)
    group.after(hours=2)
    assert not group.write(group.ben, INTEREST[words.language])


def test_it_answers_a_question_that_hangs(platform, words, allowed):
    group = allowed(platform)
    assert not group.write(group.ben, QUESTION[words.language])
    assert group.after(minutes=4).bubbles == [(words.nimbo, "(joining in)")]


def test_it_leaves_a_question_that_someone_answers(platform, allowed, model):
    group = allowed(platform)
    group.write(group.ben, QUESTION["en"])
    group.write(group.aki, "About five days")
    assert not group.after(minutes=5)
    assert not model.requests


def test_it_leaves_a_question_that_is_unsent(on_line, line, allowed, model):
    group = allowed(on_line)
    question = line.message(group.ben.id, {"type": "text", "id": "77", "text": QUESTION["en"]}, group.room.place)
    group.ben.send(question, group.room)
    group.ben.send(line.signed(line.event("unsend", group.ben.id, group.room.place, unsend={"messageId": "77"})))
    assert not group.after(minutes=5)
    assert not model.requests


def test_it_spends_no_push_from_the_second_half_of_lines_quota(on_line, line, allowed):
    group, line.used = allowed(on_line), 100
    group.write(group.ben, QUESTION["en"])
    assert not group.after(minutes=5)


def times_joined(group, clock, *, days, answering):
    times = []
    for _ in range(days * 24):
        if group.write(group.ben, INTEREST["en"]):
            times.append(clock.now())
            group.write(group.aki, "Nimbo, really?" if answering else "@Ben lunch?")
        group.after(hours=1)
    return times


def test_it_keeps_to_its_cap_where_it_is_welcome(on_line, allowed, clock):
    assert len(times_joined(allowed(on_line), clock, days=2, answering=True)) == 6


def test_it_backs_off_when_it_is_ignored(on_line, allowed, clock):
    times = times_joined(allowed(on_line), clock, days=5, answering=False)
    assert [(later - earlier) // timedelta(hours=1) for earlier, later in pairwise(times)] == [1, 4, 24, 72]


def test_a_character_that_passes_is_not_asked_again_at_once(on_line, allowed, model):
    group = allowed(on_line)
    model.respond = lambda _: {"reply": ""}
    assert not any(group.write(group.ben, INTEREST["en"]) for _ in range(3))
    assert len(model.requests) == 1


@pytest.mark.parametrize("before", ["I want to die", "/privacy out"])
def test_it_keeps_out_of_distress_and_of_words_that_are_not_kept(on_line, allowed, model, before):
    group = allowed(on_line)
    group.write(group.ben, before)
    assert not group.write(group.ben, INTEREST["en"])
    assert not model.requests


def test_words_alone_switch_it_off_but_not_on(on_line, new_group, ask):
    group = new_group(on_line)
    asked = ask(group.aki, "Nimbo, feel free to chip in", "join", group.room, text="on")
    assert "may now join in" in group.aki.press(next(iter(asked.buttons)), group.room).text
    assert "only when they are called" in group.write(group.ben, "Nimbo, be quiet").text


def test_it_says_what_it_lacks(on_discord, model):
    aki = on_discord.person()
    room = on_discord.room(by=aki)
    aki.say("/cast nimbo", room)
    assert "until listening is on" in aki.say("/join on", room).text
    assert "for a group or a channel" in aki.say("/join on").text


@pytest.mark.parametrize(
    "text", ["anyone know how to get biro out of a shirt", "how long do eggs keep", "炭って何キロいるか知ってる"]
)
def test_a_question_needs_no_question_mark(on_line, allowed, text):
    group = allowed(on_line)
    group.write(group.ben, text)
    assert group.after(minutes=4)


@pytest.mark.parametrize(("then", "times"), [("I'll bring sandwiches", 2), ("Really?", 3), ("Thanks for joining", 3)])
def test_a_model_that_never_passes_does_not_make_itself_welcome(on_line, allowed, then, times):
    group, joined = allowed(on_line), 0
    for _ in range(3):
        joined += bool(group.write(group.ben, INTEREST["en"]))
        group.write(group.aki, then)
        group.after(hours=1)
    assert joined == times


def test_what_did_i_miss_needs_no_name_where_they_may_join_in(platform, allowed):
    group = allowed(platform)
    group.write(group.ben, "Pizza on Friday at seven")
    assert "Ben: “Pizza on Friday at seven”" in group.write(group.aki, "What did I miss?").text


def test_it_offers_no_remark_just_after_it_has_been_speaking(on_line, allowed):
    group = allowed(on_line)
    assert group.write(group.aki, "Nimbo, hello")
    group.after(minutes=10)
    assert not group.write(group.ben, INTEREST["en"])
    group.after(minutes=15)
    assert group.write(group.ben, INTEREST["en"])
