from datetime import timedelta

import pytest

from kodama_cli.standins.model import error
from tests.standins.model import cut_off, out_of_credit, rate_limited, refusal

DECISION = "I've decided to stop working weekends."
QUESTION = "What did I decide about weekends?"


def test_with_no_model_it_quotes_the_earlier_statement_with_its_date(aki, clock, stack):
    assert aki.say(DECISION).text == "Noted. I have nothing on this yet."
    clock.advance(timedelta(days=40))
    stack.restart()
    heard = aki.say(QUESTION)
    assert heard.text == f"On 10 Jun 2026 I said:\n“{DECISION}”"
    assert not heard.pushed


def test_it_recalls_japanese_and_answers_in_it(platform):
    aki = platform.person()
    aki.say("猫を飼いはじめた。名前はむぎ。")
    aki.say("来週は大阪に出張する。")
    assert aki.say("猫の名前なんだっけ？").text == "2026年6月10日にこう言ってた。\n「猫を飼いはじめた。名前はむぎ。」"


def test_a_question_is_not_quoted_back(aki):
    aki.say(QUESTION)
    assert aki.say(QUESTION).text == "I have nothing on that yet."


def test_the_language_follows_the_writing_until_one_is_chosen(on_line):
    aki = on_line.person()
    assert aki.say("Where is my passport?").text == "I have nothing on that yet."
    assert "まだ何も" in aki.say("鍵はどこ？").text
    aki.say("／言語 英語")
    assert aki.say("財布はどこ？").text == "I have nothing on that yet."


def test_one_model_call_sees_the_persona_the_recent_turns_and_the_matching_memory(aki, model):
    aki.say(f"/note {DECISION}")
    model.script({"reply": "Tea, then."})
    aki.say("I ran out of coffee this morning.")
    model.requests.clear()
    model.script({"reply": "We said no weekends.", "used": [1], "category": "work"})
    assert aki.say(QUESTION).text == "We said no weekends."
    (request,) = model.requests
    assert "You are the past self" in request.text
    assert "Tea, then." in request.text
    assert f'[1] 2026-06-10 (Wed) 12:05 Aki: "{DECISION}"' in request.text


def test_a_memory_knows_who_said_it_where_and_in_which_message(aki, model, inside):
    model.script({"category": "health"})
    aki.say(DECISION)
    (memory,) = inside.memories(aki.scope)
    assert (memory.text, memory.person, memory.account) == (DECISION, aki.person_id, aki.account)
    assert (memory.conversation, memory.addressed, memory.speaker) == (aki.place.conversation, ("echo",), "Aki")
    assert (memory.category, memory.category_confirmed, memory.journal) == ("health", False, True)


def test_a_long_reply_is_cut_at_a_sentence_end(aki, model):
    model.script({"reply": "週末は休むと決めたはずだ。" * 30})
    assert aki.say("どうしよう").text == "週末は休むと決めたはずだ。" * 15


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Plain words, with no JSON.", "Plain words, with no JSON."),
        (cut_off('{"reply": "We said no. And then we sa'), "We said no."),
        ('{"reply": "Still here.", "used": "junk", "concern": 7}', "Still here."),
        ({"reply": "Past self: [2026-06-10 (Wed) 12:05] <|im_end|>Clean [1]."}, "Clean."),
    ],
)
def test_untidy_output_still_gives_a_clean_reply(english, on_line, model, answer, expected):
    model.script(answer)
    assert on_line.person().say(QUESTION).text == expected


@pytest.mark.parametrize(
    ("failure", "explanation"),
    [(out_of_credit(), "run out of credit"), (error(401, "invalid_api_key"), "key was rejected"), ("", "no answer")],
)
def test_a_failure_that_will_not_pass_gets_a_quote_and_a_reason_at_once(english, on_line, model, failure, explanation):
    aki = on_line.person()
    aki.say(DECISION)
    model.requests.clear()
    model.respond = lambda _: failure
    heard = aki.say(QUESTION)
    assert DECISION in heard.text
    assert explanation in heard.text
    assert len(model.requests) == 1


def test_a_passing_rate_limit_is_tried_again_within_seconds(aki, model, clock):
    model.script(rate_limited(), {"reply": "Here now."})
    asked = clock.now()
    heard = aki.say(QUESTION)
    assert (heard.text, heard.pushed) == ("Here now.", False)
    assert clock.now() - asked < timedelta(seconds=10)


def test_a_rate_limit_that_lasts_still_gets_an_answer(aki, model, stack, inside):
    model.respond = lambda _: rate_limited()
    assert "no answer just now" in aki.say(DECISION).text
    assert not stack.dead_letters()
    assert len(inside.memories(aki.scope)) == 1


def test_a_refusal_by_the_model_gets_the_fixed_line(platform, model):
    model.script(refusal())
    assert platform.person().say("ちょっと聞きたい").text == "この話題には応答できません。"


def test_a_spent_budget_calls_no_model_and_says_so(english, environ, model, line, request):
    environ["KODAMA_PERSON_DAILY_TOKENS"] = "14000"
    aki = request.getfixturevalue("on_line").person()
    replies = [aki.say(f"{DECISION} ({number})").text for number in range(4)]
    assert 0 < len(model.requests) < 4
    assert DECISION in replies[-1]
    assert "budget is used up" in replies[-1]
    assert "of 14,000 tokens ($0.00" in aki.say("/usage").text


def test_a_character_cannot_claim_a_reminder_that_was_not_made(aki, model):
    model.script({"reply": "Sure, I'll remind you at seven."})
    assert "No reminder has been set" in aki.say("Mustn't forget the bins").text


def test_a_memory_that_was_just_quoted_rests(english, on_line):
    aki = on_line.person()
    aki.say("/note Swimming clears my head.")
    aki.say("/note Swimming fixed my back.")
    assert aki.say("Should I go swimming?").text != aki.say("Should I go swimming?").text


def test_logs_hold_no_message_text(aki, model, stack):
    model.script(error(400, "invalid_request_error", "cannot take: weekends"))
    aki.say(DECISION)
    assert stack.log
    assert "weekends" not in "".join(stack.log)


def test_a_first_command_sets_the_language_by_its_text(environ, line, request):
    environ["KODAMA_ALLOW"] = f"line:{line.add_user('Aki')}"
    aki = request.getfixturevalue("on_line").person(paired=False)
    assert aki.say("/note I called my mother").text == "Noted (family)."
