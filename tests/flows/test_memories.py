import json
from datetime import timedelta

import pytest

SECRET = "I hid the zebrafish money in the attic."


def parrot(request):
    """A model that copies the secret into everything that it writes, whenever it can see it."""
    seen = SECRET if "zebrafish" in request.text else "nothing"
    if request.schema_name == "Findings":
        lines = [line for line in request.text.splitlines() if SECRET in line and "2026" in line]
        return {"facts": [{"line": int(line[1 : line.index("]")]), "quote": SECRET, "replaces": []} for line in lines]}
    fields = ("reply", "summary", "impression", "topic")
    return {name: f"So: {seen}".upper().lower() for name in fields if name in json.dumps(request.schema)}


@pytest.fixture
def confided(aki, model):
    model.respond = parrot
    aki.say("/cast lenora nimbo")
    aki.say(SECRET)
    aki.confession = aki.last_request
    for number in range(6):
        aki.say(f"The weather is mild today, take {number}.")
    return aki


def test_why_shows_the_memories_that_the_reply_used_with_their_dates(aki, model, clock):
    aki.say("/note The bakery opens in spring.")
    aki.say("/note The bakery needs an oven.")
    clock.advance(timedelta(days=30))
    model.respond = lambda request: {
        "used": [int(request.text.split('] 2026-06-10 (Wed) 12:05 Aki: "The bakery opens')[0][-1]), 99]
    }
    aki.say("What about the bakery?")
    why = aki.say("/why").text
    assert "10 Jun 2026" in why
    assert "opens in spring" in why
    assert "oven" not in why


def test_pinning_and_repeating_raise_the_weight_and_leave_a_history(aki):
    aki.say("I never work on Sundays.")
    aki.say("I never work on Sundays!")
    aki.say("/memories")
    aki.press("2. I never work…")
    detail = aki.press("Pin").text
    assert "Weight: 2.3" in detail
    assert "said again → 1.1" in detail
    assert "pinned → 2.3" in detail
    assert "Weight: 1.1" in aki.press("Unpin").text


def test_forgetting_removes_the_text_from_everything_that_was_derived(confided, stored, model):
    assert all(f'{field}\\":\\"so: i hid' in stored() for field in ("text", "topic"))
    assert SECRET in confided.say("/profile").text
    confided.say("/forget zebrafish")
    assert "Forgotten" in confided.press("1. I hid the zeb…").text
    assert "zebrafish" not in stored()
    confided.say("What is in the attic?")
    assert "zebrafish" not in model.requests[-1].text
    assert "take 5" in model.requests[-1].text


@pytest.mark.parametrize("platform", ["line"], indirect=True)
def test_unsend_forgets(confided, line, stored):
    confided.send(line.signed(line.event("unsend", confided.id, unsend={"messageId": confided.confession.message_id})))
    assert "zebrafish" not in stored()


def test_an_unsend_that_overtakes_its_message_still_wins(on_line, line, stored):
    aki = on_line.person()
    message = line.say(aki.id, SECRET)
    aki.send(line.signed(line.event("unsend", aki.id, unsend={"messageId": message.message_id})))
    aki.send(message)
    assert "zebrafish" not in stored()


def test_a_summary_that_was_being_written_cannot_bring_forgotten_text_back(english, on_line, model, stored, inside):
    aki = on_line.person()
    aki.say(SECRET)
    (secret,) = inside.memories(aki.scope)

    def forget_meanwhile(request):
        if request.schema_name == "Notes":
            inside.forget(aki.scope, [secret.id])
        return parrot(request)

    model.respond = forget_meanwhile
    for number in range(4):
        aki.say(f"Mild today, take {number}.")
    assert any(request.schema_name == "Notes" and SECRET in request.text for request in model.requests)
    assert "zebrafish" not in stored()


def test_undo_brings_a_memory_back_for_a_short_while(aki, clock, inside):
    aki.say(SECRET)
    (memory,) = inside.memories(aki.scope)
    aki.say(f"/forget #{memory.id[:6]}")
    aki.press("Undo")
    assert inside.memories(aki.scope) == [memory]
    aki.say(f"/forget {memory.id}")
    clock.advance(timedelta(minutes=11))
    assert "can't be undone" in aki.press("Undo").text
    assert not inside.memories(aki.scope)


def test_editing_replaces_the_text_everywhere(aki, stored):
    aki.say(SECRET)
    aki.say("/edit attic")
    aki.press("1. I hid the zeb…")
    aki.say("I hid the savings in the attic.")
    assert "zebrafish" not in stored()
    assert "the savings" in aki.say("What is in the attic?").text


def test_a_message_edited_on_line_changes_its_memory(on_line, line, stored):
    aki, room = on_line.person(), on_line.room()
    aki.say(SECRET, room)
    edited = {"id": aki.last_request.message_id, "type": "text", "text": "Nothing is in the attic."}
    aki.send(line.signed(line.event("messageEdited", aki.id, room.place, message=edited)), room)
    assert "zebrafish" not in stored()
    assert "Nothing is in the attic." in stored()


def test_nobody_can_reach_another_persons_memory_by_its_id(aki, platform, inside):
    other, room = platform.person("Other"), platform.room()
    aki.say(SECRET)
    aki.say("I will bring the cake.", room)
    (private,), (public,) = inside.memories(aki.scope), inside.memories(room.scope)
    for command in ("memories", "forget", "pin"):
        assert "can't find" in other.say(f"/{command} {private.id}").text
        assert "can't find" in other.say(f"/{command} {public.id}", room).text
        assert "can't find" in aki.say(f"/{command} {private.id}", room).text


def test_forgetting_something_recent_keeps_the_summary_of_the_weeks_before(english, on_line, model, clock, stored):
    aki = on_line.person()

    def summarise(request):
        kept = [word for word in ("kiln", "zebrafish") if word in request.text]
        return {"summary": f"About {kept}"} if request.schema_name == "Notes" else None

    def chat(first, turns=5):
        for text in (first, *(f"Mild, take {number}." for number in range(turns - 1))):
            aki.say(text)

    model.respond = summarise
    chat("I built a kiln.")
    clock.advance(timedelta(days=8))
    chat(SECRET)
    aki.say("/forget zebrafish")
    aki.press("1. I hid the zeb…")
    chat("Hello again.")
    last = [request for request in model.requests if request.schema_name == "Notes"][-1]
    assert "About ['kiln']" in last.text
    assert "zebrafish" not in stored()


def test_a_reply_says_so_while_the_index_is_being_built_and_not_afterwards(on_line, line, stack, limits, inside):
    aki, notice = on_line.person(), inside.text("en", "recall.still_indexing")
    for animal in ("zebra", "giraffe", "okapi", "tapir", "lemur"):
        aki.say(f"/note I saw a {animal}.")
    limits.memories_indexed_by_a_reply = 2
    stack.restart()

    def asked(text):
        on_line.post(line.say(aki.id, text))
        stack.drain(jobs=False)
        stack.clock.sleep(1)
        return aki.heard().text

    answer = asked("Did I see a lemur?")
    assert "I saw a lemur" in answer
    assert notice in answer
    assert notice not in asked("/help")
    stack.drain()
    answer = asked("/memories zebra")
    assert "I saw a zebra" in answer
    assert notice not in answer
