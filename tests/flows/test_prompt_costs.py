"""What keeps a day with three characters within the default budget. benchmarks/bill.py measures the whole."""

import pytest

from kodama_cli.standins.model import Scripted
from tests.flows.test_companions import chats
from tests.life.scenes import Friends, acting

TRIO = "/cast lenora nimbo gonroku"


@pytest.fixture
def aki(english, on_line, model):
    return on_line.person()


@pytest.mark.sqlite(reason="fifteen turns of three answers")
@pytest.mark.parametrize(("answers", "kept"), [(1, 10), (2, 6), (3, 5)])
def test_the_thread_holds_twenty_lines_of_what_is_summarised(aki, model, answers, kept):
    model.respond = lambda request: {"summary": "Notes."} if request.schema_name == "Notes" else None
    aki.say(TRIO)
    for number in range(15):
        model.script(*({"reply": f"Answer {n}." if n < answers else ""} for n in range(3)))
        aki.say(f"The w{number}x is here.")
    aki.say("Lenora, hello")
    assert [number for number in range(15) if f"w{number}x" in chats(model)[-1].text] == list(range(15 - kept, 15))


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("The heron was back today.", [5, 2, 2]),
        ("The heron was back today, everyone.", [5, 5, 5]),
        ("Where did I see the heron?", [5, 5, 5]),
    ],
)
def test_only_an_aside_to_small_talk_is_shown_fewer_memories(aki, model, message, shown):
    places = ("weir", "old bridge", "school roof", "car park", "rice field")
    aki.say("/cast lenora")
    for place in places:
        aki.say(f"A heron on the {place}.")
    aki.say(TRIO)
    aki.say(message)
    evidence = [request.messages[-1]["content"].partition("## Memories")[2] for request in chats(model)[-3:]]
    assert [sum(place in lines for place in places) for lines in evidence] == shown


def test_what_a_character_did_lately_is_in_the_part_that_is_cached(on_line, model):
    aki = Friends(on_line)
    model.script(acting(("think", "", "Moss is underrated.")))
    aki.say("I found some moss on the wall")
    aki.say("Nice weather")
    cached, *_, changing = model.requests[-1].messages
    assert ("Moss is underrated." in cached["content"], "Moss is underrated." in changing["content"]) == (True, False)


@pytest.mark.parametrize(("spent", "summarised"), [(450_000, True), (545_000, False)])
def test_a_summary_outlives_other_background_work_but_not_chat(aki, model, inside, spent, summarised):
    model.respond = lambda request: {"summary": "Notes."} if request.schema_name == "Notes" else None
    aki.say("/cast lenora")
    model.script(Scripted(usage={"prompt_tokens": spent, "completion_tokens": 1}))
    for number in range(5):
        aki.say(f"Turn {number} is here.")
    assert len(chats(model)) == 5
    assert bool(inside.summaries(aki.place, ["lenora"])) == summarised
