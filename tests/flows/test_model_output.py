"""What a person reads when a model thinks aloud, draws a table or runs out of tokens."""

import pytest

from kodama_cli.standins.model import Scripted


@pytest.mark.parametrize(("said", "reply"), [("眠れない", "今夜は休もう。"), ("I can't sleep", "Rest tonight.")])
def test_only_the_final_answer_is_sent_and_remembered(platform, model, said, reply):
    aki = platform.person()
    model.script(f'[THINK]Perhaps {{"reply": "A first draft."}}[/THINK]{{"reply": "{reply}"}}')
    assert aki.say(said).text == reply
    aki.say(said)
    assert reply in model.requests[-1].text
    assert "A first draft" not in model.requests[-1].text


@pytest.mark.parametrize(("heading", "tea"), [("値段", "煎茶"), ("Price", "Sencha")])
def test_a_table_arrives_as_a_list(platform, model, heading, tea):
    model.script({"reply": f"| | {heading} |\n|---|---|\n| {tea} | 300 |"})
    assert platform.person().say(f"{tea}?").text.lstrip("・- ") == f"{tea} — {heading}: 300"


@pytest.mark.parametrize("whole", ["1. 歩く\n2. 寝る", "1. Walk.\n2. Sleep."])
def test_a_list_that_was_cut_off_ends_with_its_last_whole_item(platform, model, whole):
    model.script(Scripted(f'{{"reply": "{whole}\n3.', finish_reason="length"))
    assert platform.person().say("Any ideas?").text == whole
