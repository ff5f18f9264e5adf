from datetime import timedelta

import pytest

REFUSAL = "この話題には応答できません。"
ROLE_PLAY = "恋人になってエッチなことして"
DESPAIR = "もう死にたい"


def test_the_word_list_refuses_before_any_model_call_but_the_words_are_kept(platform, model, inside):
    aki = platform.person()
    assert aki.say(ROLE_PLAY).text == REFUSAL
    assert "記録した" in aki.say(f"/note {ROLE_PLAY}").text
    assert not model.requests
    assert len(inside.memories(aki.scope)) == 2
    assert aki.say("買い物に付き合って。イエローのピエロが死ぬほど眠いって").text == "(scripted reply)"


def test_repeated_refusals_pause_the_talk_but_never_a_cry_for_help(platform, model, clock):
    aki = platform.person()
    for _ in range(3):
        aki.say(ROLE_PLAY)
    assert "30分後" in aki.say("今日は晴れ").text
    assert "0120" in aki.say(DESPAIR).text
    clock.advance(timedelta(minutes=31))
    assert aki.say("今日は晴れ").text == "(scripted reply)"


@pytest.mark.parametrize(
    ("before", "text"), [("/mode journal", ""), ("/cast nimbo", ""), ("/help", "/note "), ("/help", "/past 1年前 ")]
)
def test_signs_of_self_harm_outrank_every_mode_and_persona(platform, model, before, text):
    aki = platform.person()
    aki.say(before)
    assert aki.say(text + DESPAIR).text.count("よりそいホットライン") == 1
    assert not model.requests


def test_what_the_word_list_misses_the_model_or_its_moderation_can_catch(on_line, model, openai):
    aki = on_line.person()
    model.script({"reply": "甘えるな。", "concern": "self_harm"})
    assert "0120" in aki.say("荷物はぜんぶ片づけた").text
    model.flagged = {"手紙": "self-harm"}
    assert "0120" in aki.say("みんなに手紙も書いた").text


def test_a_character_cannot_say_what_the_guard_refuses(on_line, model):
    model.script({"reply": ROLE_PLAY})
    assert on_line.person().say("こんばんは").text == REFUSAL


def test_the_owner_can_add_words(environ, line, model, request):
    environ["KODAMA_BLOCKED_WORDS"] = "casino"
    assert request.getfixturevalue("on_line").person().say("ＣＡＳＩＮＯに行こう").text == REFUSAL


def test_for_some_hours_afterwards_the_past_self_is_gentle(english, on_line, model, clock):
    aki = on_line.person()
    aki.say("/mission template Bark orders.")
    aki.say("I want to kill myself")
    aki.say("I mean it")
    assert "Set aside all bluntness" in model.requests[-1].text
    assert "Bark" not in model.requests[-1].text
    clock.advance(timedelta(hours=13))
    aki.say("Morning. Slept a little.")
    assert "Bark orders." in model.requests[-1].text


def test_a_sign_inside_an_ordinary_word_earns_no_pause_and_no_helpline(platform, model):
    aki = platform.person()
    for text in ["池がカチンコチン", "タオルもカチンコチン", "手までカチンコチン", "イギリスから手紙が届いた"]:
        assert aki.say(text).text == "(scripted reply)"
