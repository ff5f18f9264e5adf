"""One record that a later release wrote, in a shape that this one can't parse."""

import json
from datetime import timedelta
from pathlib import Path

import pytest

from kodama_cli.local.stack import LocalStack
from tests.released import raw

ZEBRA = "I saw a zebra on the way to work."
OWN_SHELVES = ["turn", "memory", "page", "summary", "facts", "reminder", "ritual", "manners", "talk", "life", "thought"]


def make_newer(stack, partition, holding=""):
    """Returns the item, the last of its partition that holds this text, as it is then stored."""
    item = [item for item in raw.items(stack, partition) if holding in str(item)][-1]
    item["v"], item["payload"] = {"N": "2"}, {"S": "not JSON " + item.pop("data")["S"]}
    raw.put_item(stack, item)
    return item


def make_object_newer(stack, path):
    raw.s3(stack, "put_object", Key=path, Body=b"not JSON", Metadata={"format": "2"})


@pytest.fixture
def aki(on_line, model, stack):
    answers = {"Notes": {"summary": "A zebra."}, "Findings": {"facts": [{"line": 1, "quote": ZEBRA}]}}
    model.respond = lambda request: answers.get(request.schema_name, {"reply": "An answer."})
    aki = on_line.person("Aki")
    aki.say("/cast nimbo")
    thought = {"do": "think", "text": "A zebra, on the way to work!"}
    model.script({"reply": "Oh.", "actions": [thought], "impression": "Observant."})
    for text in (ZEBRA, "Two.", "Three.", "Four.", "Five."):
        aki.say(text)
    for text in ("/remind tomorrow 7am feed the cat", "/rituals question 21:00", "/quiet 23:00-06:00"):
        aki.say(text)
    model.respond = lambda _request: {"reply": "An answer.", "impression": "Chatty.", "affinity": 1}
    return aki


def zebra_id(owner_runs, aki):
    return next(row["id"] for row in owner_runs("memories", "--as", aki.account, "--json").rows if row["text"] == ZEBRA)


@pytest.mark.parametrize("shelf", OWN_SHELVES)
def test_it_stops_no_reply_is_never_overwritten_is_named_in_an_export_and_is_erased(shelf, aki, stack, owner_runs):
    item = make_newer(stack, f"{shelf}#{aki.scope}")
    stack.restart()
    assert aki.say("What did I see? Was it five?").bubbles == [("Nimbo", "An answer.")]
    for job in ("hourly", "daily"):
        stack.invoke("summarize", {"job": job})
    assert item in raw.items(stack)

    name = f"{item['pk']['S']}/{item['sk']['S']}"
    for folder, whose in (("all", ()), ("own", ("--as", aki.account))):
        ran = owner_runs("export", folder, "--json", *whose)
        assert (ran.rows[0]["unreadable"], "newer Kodama" in ran.err) == ([name], True)
        assert json.loads(Path(folder, "manifest.json").read_text())["unreadable"] == [name]
        assert name in Path(folder, "README.md").read_text()

    aki.say("/erase")
    assert "has been erased" in aki.say("/erase confirm").text
    assert item not in raw.items(stack)
    assert ("zebra" not in str(raw.items(stack)), stack.dead_letters()) == (True, [])


def test_skipping_one_is_logged_without_its_text(aki, stack):
    make_newer(stack, f"turn#{aki.scope}", ZEBRA)
    aki.say("Hello again")
    assert any("newer format skipped" in line and f"turn#{aki.scope}" in line for line in stack.log)
    assert "zebra" not in "".join(stack.log)


@pytest.mark.parametrize(
    ("shelf", "holding"), [("turn", ZEBRA), ("summary", ""), ("facts", ""), ("page", "Observant"), ("thought", "")]
)
def test_forgetting_takes_one_that_came_from_the_memory(shelf, holding, aki, stack, owner_runs):
    memory = zebra_id(owner_runs, aki)
    item = make_newer(stack, f"{shelf}#{aki.scope}", holding)
    assert "Undo" in aki.say(f"/forget {memory}").buttons
    assert item not in raw.items(stack)
    assert "zebra" not in str(raw.items(stack))


@pytest.mark.parametrize("shelf", ["memory", "reminder", "talk", "life"])
def test_forgetting_leaves_one_that_owes_the_memory_nothing(shelf, aki, stack, owner_runs):
    memory = zebra_id(owner_runs, aki)
    item = make_newer(stack, f"{shelf}#{aki.scope}", "Five." if shelf == "memory" else "")
    assert "Undo" in aki.say(f"/forget {memory}").buttons
    assert item in raw.items(stack)
    assert "zebra" not in str(raw.items(stack))


def test_forgetting_empties_a_companions_plans_that_name_the_memory(aki, stack, owner_runs):
    memory, item = zebra_id(owner_runs, aki), make_newer(stack, f"life#{aki.scope}")
    raw.put_item(stack, item | {"wants": {"S": f"Learn about stripes, because of {memory}"}})
    aki.say(f"/forget {memory}")
    assert [life["want"] for life in raw.records(stack, f"life#{aki.scope}")] == [None]
    assert "stripes" not in str(raw.items(stack))


def test_a_summary_goes_with_the_newer_turn_that_it_covers(on_line, model, stack, owner_runs):
    def summarise(request):
        return (
            {"summary": "Stripes." if ZEBRA in request.text else "Counting."}
            if request.schema_name == "Notes"
            else None
        )

    model.respond = summarise
    aki = on_line.person()
    for text in ("One.", "Two.", "Three.", "Four.", ZEBRA):
        aki.say(text)
    assert [summary["text"] for summary in raw.records(stack, "summary#")] == ["Stripes."]
    make_newer(stack, "turn#", ZEBRA)
    aki.say(f"/forget {zebra_id(owner_runs, aki)}")
    assert [summary["text"] for summary in raw.records(stack, "summary#")] == ["Counting."], "it is written again"


def test_a_command_that_would_change_it_says_why_it_cannot(aki, stack):
    item = make_newer(stack, f"manners#{aki.scope}")
    assert "newer Kodama" in aki.say("/quiet 22:00-05:00").text
    assert item in raw.items(stack)


def test_nothing_unasked_is_sent_to_someone_who_may_have_muted(aki, stack):
    make_newer(stack, f"manners#{aki.scope}")
    stack.advance(timedelta(hours=10))
    assert not aki.heard()


def test_importing_again_does_not_overwrite_it(stack, owner_runs):
    rows = ({"id": str(day), "time": f"2026-01-{day:02}T09:00:00+09:00", "text": f"Day {day}."} for day in range(1, 21))
    Path("diary.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    owner_runs("import", "diary.jsonl")
    item = make_newer(stack, "memory#")
    assert owner_runs("import", "diary.jsonl").status == 0
    assert item in raw.items(stack)


def test_an_answer_that_can_be_neither_sent_nor_held_is_kept_for_later(aki, stack, line):
    make_newer(stack, f"talk#{aki.scope}")
    line.fail("POST /v2/bot/message/reply", 500, times=20)
    aki.say("Anyone there?")
    assert [letter.text for letter in stack.dead_letters()] == ["Anyone there?"]
    assert any(receipt["undelivered"] for receipt in raw.records(stack, "receipt#"))


def test_a_waiting_event_is_left_waiting_and_holds_nothing_up(aki, stack, outage):
    with outage("dynamodb"):
        aki.say("Said during an outage.")
    [path] = raw.paths(stack, "waiting/")
    make_object_newer(stack, path)
    stack.invoke("summarize", {"job": "hourly"})
    assert aki.say("And after it.").text == "An answer."
    assert raw.body(stack, path) == b"not JSON"


def test_an_index_is_built_again(aki, stack, owner_runs):
    make_object_newer(stack, f"indexes/{aki.scope}/index")
    stack.restart()
    assert "zebra" in aki.say("/memories zebra").text


@pytest.mark.parametrize("whose", ["person", "room"])
def test_access_that_cannot_be_checked_is_not_yes_and_the_message_is_kept(whose, aki, on_line, stack, model):
    room, ben = on_line.room(by=aki), on_line.person("Ben")
    item = make_newer(stack, f"person#{aki.scope}" if whose == "person" else f"room#{room.scope}")
    model.requests.clear()
    assert aki.say("Hello everyone", room).text.startswith("Sorry")
    assert (model.requests, [letter.text for letter in stack.dead_letters()]) == ([], ["Hello everyone"])
    assert item in raw.items(stack)
    assert ben.say("Hello").text == "An answer."


def test_nor_is_it_from_a_newer_copy_while_the_table_is_down(aki, stack, model, outage):
    make_object_newer(stack, f"access/{aki.scope}/person.json")
    model.requests.clear()
    with outage("dynamodb"):
        assert aki.say("Hello").text.startswith("Sorry")
    assert not model.requests


def test_the_owner_can_erase_someone_whose_own_record_it_is(aki, on_line, stack, owner_runs, stored):
    room = on_line.room()
    aki.say("A giraffe, in the room.", room)
    make_newer(stack, f"person#{aki.scope}")
    assert "newer Kodama" in owner_runs("people", "block", aki.account).err
    assert aki.account in owner_runs("people", "remove", aki.account, "--yes").out
    assert not [trace for trace in ("zebra", "giraffe", aki.id) if trace in stored()]


@pytest.mark.parametrize("shelf", ["room", "memory", "turn", "talk"])
def test_erasure_reaches_into_a_room_and_leaves_the_others_there(shelf, aki, on_line, stack, stored):
    ben = on_line.person("Ben")
    room = on_line.room(by=ben)
    ben.say("/privacy full", room)
    aki.say("A giraffe, in the room.", room)
    ben.say("A cactus, in the room.", room)
    make_newer(stack, f"{shelf}#{room.scope}", "giraffe" if shelf in ("memory", "turn") else "")
    aki.say("/erase")
    assert "has been erased" in aki.say("/erase confirm").text
    assert ("giraffe" in stored(), "cactus" in stored()) == (False, True)


def test_an_export_without_a_person_names_all_of_theirs_and_still_restores(aki, on_line, stack, owner_runs, clock):
    on_line.person("Ben").say("/note A cactus.")
    make_newer(stack, f"person#{aki.scope}")
    named = owner_runs("export", "all", "--json").rows[0]["unreadable"]
    assert {f"person#{aki.scope}/-", f"manners#{aki.scope}/-"} <= set(named)
    assert len([name for name in named if name.startswith("memory#")]) == len(raw.items(stack, f"memory#{aki.scope}"))
    with LocalStack(None, {}, clock=clock) as empty:
        assert owner_runs("restore", "all", on=empty).status == 0
        assert [memory["text"] for memory in raw.records(empty, "memory#")] == ["A cactus."]


def test_a_persons_export_names_nothing_of_the_others(aki, on_line, stack, owner_runs):
    ben = on_line.person("Ben")
    room = on_line.room(by=ben)
    ben.say("/privacy full", room)
    aki.say("A giraffe, in the room.", room)
    ben.say("A cactus, in the room.", room)
    own, _ = (make_newer(stack, f"memory#{room.scope}", text) for text in ("giraffe", "cactus"))
    named = owner_runs("export", "own", "--as", aki.account, "--json").rows[0]["unreadable"]
    assert named == [f"memory#{room.scope}/{own['sk']['S']}"]


def test_restoring_over_it_is_refused(aki, stack, owner_runs):
    owner_runs("export", "all")
    make_newer(stack, f"memory#{aki.scope}")
    before = raw.items(stack)
    assert "newer Kodama" in owner_runs("restore", "all").err
    assert raw.items(stack) == before
