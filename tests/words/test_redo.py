"""The last answer again."""

import pytest

from tests.standins.model import out_of_credit


@pytest.fixture(params=["echo", "lenora"])
def aki(aki, model, request):
    aki.say(f"/cast {request.param}")
    model.script({"reply": "The first answer."})
    aki.say("I went to the lake.")
    return aki


@pytest.mark.parametrize(
    ("text", "instruction"),
    [
        ("Say that again, differently", "in other words"),
        ("shorter", "half the words"),
        ("go long", "up to 1000 characters"),
        ("/retry", "in other words"),
        ("/retry longer", "two or three times"),
    ],
)
def test_the_new_answer_takes_the_old_ones_place(aki, model, inside, text, instruction):
    model.script({"reply": "The second answer."})
    assert aki.say(text).text == "The second answer."
    assert instruction in model.requests[-1].text
    assert "The first answer." in model.requests[-1].text
    aki.say("And then I swam.")
    assert "The first answer." not in model.requests[-1].text
    assert "The second answer." in model.requests[-1].text
    assert (len(model.requests), len(inside.memories(aki.scope))) == (3, 2)


def test_if_the_model_fails_the_old_answer_stays(aki, model, inside):
    model.script(out_of_credit())
    assert "run out of credit" in aki.say("shorter").text
    assert [reply.text for turn in inside.turns(aki) for reply in turn.replies] == ["The first answer."]


def test_forgetting_the_message_takes_the_new_answer(aki, model, stored):
    model.script({"reply": "The second answer."})
    aki.say("/retry")
    aki.say("forget that")
    aki.press("Forget")
    assert "second answer" not in stored()
    assert "no answer to say again" in aki.say("/retry").text
