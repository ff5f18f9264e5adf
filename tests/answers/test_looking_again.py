import pytest

VIOLA = "Restrung the viola."


def looking(do, what, text=""):
    return {"reply": "Let me think.", "actions": [{"do": do, "what": what, "text": text}]}


@pytest.fixture(autouse=True)
def _entries(english, model, diary):
    diary({"2025-02-03": VIOLA, "2026-02-03": "Sold the viola.", "2026-03-03": "Rain."})


@pytest.mark.parametrize(
    "look",
    [
        looking("look_for", "viola"),
        looking("survey", "viola | cello", "2025"),
        looking("read_period", "2025-02-01 to 2025-02-07"),
    ],
    ids=lambda look: look["actions"][0]["do"],
)
def test_what_a_second_look_finds_can_be_used_and_explained(me, model, look):
    model.script(look, {"reply": "I looked after it.", "used": [1]})
    assert me.say("What did I mend?").text == "I looked after it."
    assert [VIOLA in request.text for request in model.requests] == [False, True]
    assert "viola" in me.say("/why").text


def test_a_whole_entry_can_be_read(me, diary, model):
    diary({"2026-01-01": f"Tuned the harp. {'Then nothing much happened for a while. ' * 100}Snow fell."})
    model.script(looking("read_entry", "1"))
    me.say("The harp is out again.")
    assert ["Snow fell." in request.text for request in model.requests] == [False, True]


def test_it_looks_again_at_most_twice(me, model):
    model.respond = lambda _: looking("look_for", ["viola", "rain", "sold"][len(model.requests) % 3])
    assert me.say("What did I mend?")
    assert len(model.requests) == 3


@pytest.mark.parametrize(
    "look", [looking("look_for", "viola"), looking("survey", "viola"), looking("read_period", "2026")]
)
def test_an_earlier_self_cannot_look_ahead(me, model, look):
    model.script(look)
    me.say("/past 2025-06-01 What did I mend?")
    assert len(model.requests) == 2
    assert "Sold" not in model.requests[-1].text


@pytest.mark.parametrize(
    "look", [looking("look_for", "viola"), looking("survey", "viola"), looking("read_period", "2025")]
)
def test_a_guest_cannot_look_beyond_what_is_shared(me, on_line, diary, model, look):
    diary({"2025-04-04": "Played the viola in town."}, category="hobbies", category_confirmed=True)
    ben = on_line.person("Ben")
    ben.say("/usage")
    me.say(f"/share {ben.person_id} hobbies")
    model.script(look)
    ben.say(f"/ask {me.person_id} What did you mend?")
    assert ("in town" in model.requests[-1].text, VIOLA in model.requests[-1].text) == (True, False)


def test_a_reply_goes_with_a_memory_that_only_its_second_look_read(me, model, inside, stored):
    model.script(looking("look_for", "restrung"), {"reply": "That fiddle of ours."})
    me.say("What did I mend?")
    me.say(f"/forget {next(it.id for it in inside.memories(me.scope) if it.text == VIOLA)}")
    assert "fiddle" not in stored()
