"""A request that was carried out, whose answer was lost, and which the queue brings back."""

from datetime import timedelta

import pytest

from kodama.conversation import receipts
from kodama.texts import say

MAYBE_DONE = say("en", "requests.maybe_done")


@pytest.fixture
def ask_twice(stack, model, monkeypatch):
    create = receipts.create_receipt

    def ask(user, minutes, text, do, /, **arguments):
        def lose(*_):
            monkeypatch.setattr(receipts, "create_receipt", create)
            stack.clock.advance(timedelta(minutes=minutes))
            raise RuntimeError("the answer was lost")

        monkeypatch.setattr(receipts, "create_receipt", lose)
        model.script(*[{"reply": "", "requests": [{"do": do, "said": text, **arguments}]}] * 2)
        return user.say(text)

    return ask


@pytest.mark.parametrize(("minutes", "answer"), [(5, "16:00"), (25, "16:00"), (180, MAYBE_DONE)])
def test_a_reminder_is_moved_once(aki, ask_twice, coming, minutes, answer):
    aki.say("/remind fri at 15:00 dentist")
    heard = ask_twice(aki, minutes, "as for the dentist: 1 hour later", "move", which="dentist", when="1 hour later")
    assert (coming(aki), answer in heard.text) == ({"dentist": "Fri 16:00"}, True)


def test_a_late_answer_can_still_be_undone(aki, ask_twice, coming):
    aki.say("/remind fri at 15:00 dentist")
    ask_twice(aki, 25, "as for the dentist: 1 hour later", "move", which="dentist", when="1 hour later")
    aki.press("Undo")
    assert coming(aki) == {"dentist": "Fri 15:00"}


@pytest.mark.parametrize("minutes", [5, 25, 180])
def test_one_line_leaves_the_mission(aki, ask_twice, minutes):
    for value in ("Honesty", "Sleep", "Family"):
        aki.say(f"/mission values {value}")
    ask_twice(aki, minutes, "drop value number 1", "mission_remove", which="values", text="1")
    shown = aki.say("/mission").text
    assert [value for value in ("Honesty", "Sleep", "Family") if value in shown] == ["Sleep", "Family"]


def test_the_undo_button_works_for_ten_minutes_though_its_record_lasts_longer(aki, ask, coming, stack):
    aki.say("/remind fri at 15:00 dentist")
    ask(aki, "as for the dentist: 1 hour later", "move", which="dentist", when="1 hour later")
    stack.advance(timedelta(minutes=11))
    assert aki.press("Undo").text == say("en", "memories.undo_too_late", minutes=10)
    assert coming(aki) == {"dentist": "Fri 16:00"}


def test_late_talk_that_only_looks_like_a_request_is_still_kept(aki, ask_twice, inside):
    ask_twice(aki, 70, "done", "none")
    assert [memory.text for memory in inside.memories(aki.scope)] == ["done"]
