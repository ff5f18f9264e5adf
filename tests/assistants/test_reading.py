"""What another assistant can read. The clock stands at Wednesday 10 June 2026, 12:05 in Tokyo."""

from pathlib import Path

import pytest

from kodama.actions import DESTROYS, Caller
from kodama.aws.keys import Shelf
from kodama.life.vault.store import Vault
from kodama.memory.facts import Fact, FactBook
from kodama.memory.reviews import Review, review_key
from kodama.texts import LANGUAGES, catalogue
from kodama_cli.mcp.table import TOOLS

MANUAL = (Path(__file__).parents[2] / "docs/mcp.md").read_text("utf-8")
SEARCHES = (("recall", "query"), ("look_up", "words"))


@pytest.fixture
def aki(english, on_line):
    return on_line.person("Aki")


@pytest.fixture
def assistant(assistant_of, aki):
    return assistant_of(aki)


def test_every_tool_is_open_to_mcp_described_and_in_the_manual_and_none_destroys():
    for name, tool in TOOLS.items():
        assert Caller.MCP in tool.action.callers, name
        assert tool.action.risk is not DESTROYS, name
        assert all(f"tool_{name}" in catalogue(language, "mcp") for language in LANGUAGES), name
        assert f"`{name}`" in MANUAL


def test_each_memory_says_whose_words_it_is(assistant, aki, wrote):
    own = wrote(aki, "I saw a zebra.", days_ago=1)
    wrote(aki, "A zebra in my diary.", days_ago=2, import_id="i")
    wrote(aki, "Was it a zebra?", days_ago=3, import_id="i", person="", speaker="Ben")
    wrote(aki, "A photo of a zebra.", days_ago=4, described=True)
    first, *others = assistant.call("look_up", words="zebra")["memories"]
    assert first == {"id": own.id, "time": "2026-06-09T12:05:00+09:00", "source": "own", "text": "I saw a zebra."}
    assert [(it["source"], it.get("speaker")) for it in others] == [
        ("imported", None),
        ("someone_else", "Ben"),
        ("model", None),
    ]


def test_a_period_takes_in_both_of_its_days_in_the_persons_zone(assistant, aki, wrote):
    for text, days_ago in (("Ran late", 2.51), ("Ran early", 2.49), ("Ran again", 0.51), ("Ran today", 0.49)):
        wrote(aki, text, days_ago=days_ago)
    period = {"since": "2026-06-08", "until": "2026-06-09"}
    assert assistant.texts("latest_memories", **period) == ["Ran again", "Ran early"]
    assert assistant.texts("look_up", words="ran", **period) == ["Ran again", "Ran early"]
    assert sorted(assistant.texts("recall", query="ran", **period)) == ["Ran again", "Ran early"]


def test_long_lists_and_long_entries_come_in_parts(assistant, aki, wrote):
    long = wrote(aki, "The road went on. " * 600 + "Then I saw a zebra.", days_ago=9)
    for day in range(1, 4):
        wrote(aki, f"Walk {day}", days_ago=day)
    assert assistant.texts("latest_memories", limit=2, skip=1) == ["Walk 2", "Walk 3"]
    counted = assistant.call("look_up", words="walk", limit=1, skip=2)
    assert (counted["count"], [it["text"] for it in counted["memories"]]) == (3, ["Walk 3"])

    for [found] in (assistant.call(tool, **{by: "zebra"})["memories"] for tool, by in SEARCHES):
        assert (found["partial"], "zebra" in found["text"], len(found["text"]) <= 600) == (True, True, True)
    first = assistant.call("get_memory", memory_id=long.id)
    rest = assistant.call("get_memory", memory_id=long.id, start=first["next_start"])
    assert (first["text"] + rest["text"], "next_start" in rest) == (long.text, False)


def test_it_sees_nothing_of_other_people_or_of_rooms(assistant, aki, on_line, wrote, inside):
    room = on_line.room(by=aki)
    aki.say("Kodama, a zebra is in the room.", room)
    aki.say("/remind tomorrow 9am feed the zebra", room)
    bens = wrote(on_line.person("Ben"), "My zebra is a secret.")
    assert inside.memories(room.place.scope)
    assert inside.coming_reminders([room.place.scope])
    assert assistant.texts("recall", query="zebra") == assistant.texts("latest_memories") == []
    assert assistant.call("list_reminders")["reminders"] == []
    assert "can't find" in assistant.refusal("get_memory", memory_id=bens.id)


def test_forgetting_blocking_and_erasing_reach_a_server_that_is_running(assistant, aki, wrote, inside):
    memory = wrote(aki, "I saw a zebra.")
    assert assistant.texts("recall", query="zebra")
    aki.say(f"/forget {memory.id}")
    assert assistant.texts("recall", query="zebra") == []
    inside.change_person(aki.person_id, blocked=True)
    assert "blocked" in assistant.refusal("get_mission")
    inside.erase_person(inside.person(aki.person_id))
    assert "nobody called" in assistant.refusal("get_mission")


def test_it_reads_the_mission_profile_rituals_settings_and_usage(assistant, aki, app):
    for command in ("/mission values Be kind", "/rituals question 21:00", "/quiet 22:00-08:00"):
        aki.say(command)
    fact = Fact(text="I live in Kobe", time=app.now().replace(second=0), topic="home", sources=("m",))
    app.table.put(Shelf.FACTS.key(aki.scope, aki.scope), FactBook(facts=(fact,)))
    assert assistant.call("get_mission")["values"] == ["Be kind"]
    profile = assistant.call("get_profile")
    assert (profile["name"], profile["timezone"]) == ("Aki", "Asia/Tokyo")
    assert profile["portrait"] == [{"topic": "home", "time": "2026-06-10T12:05:00+09:00", "text": "I live in Kobe"}]
    [ritual] = assistant.call("list_rituals")["rituals"]
    assert (ritual["kind"], ritual["next"]) == ("question", "2026-06-10T21:00:00+09:00")
    assert assistant.call("get_quiet_settings")["quiet_hours"] == {"from": "22:00", "until": "08:00"}
    assert [day["day"] for day in assistant.call("get_usage", days=2)["days"]] == ["2026-06-09", "2026-06-10"]


def test_reviews_and_notes_are_marked_as_a_models(assistant, aki, app, inside):
    review = Review(kind="weekly", time=app.now(), text="A busy week.")
    app.table.put(review_key(aki.scope, review.id), review)
    inside.begin_life(aki.scope, "nimbo")
    for name, text in (("Moss", "Moss drinks through its leaves."), ("Rain", "Rain has a smell.")):
        Vault(app, aki.scope, "nimbo").write(f"memory/{name}.md", f"---\nid: {name}\n---\n{text}".encode(), etag=None)
    assert [(it["source"], it["text"]) for it in assistant.call("list_reviews")["reviews"]] == [("model", review.text)]
    assert len(assistant.call("list_notes")["notes"]) == 2
    [listed] = assistant.call("list_notes", query="moss")["notes"]
    note = assistant.call("get_note", note_id=listed["id"])
    assert (note["source"], note["character"], note["text"]) == ("model", "nimbo", "Moss drinks through its leaves.")
    assert assistant.refusal("get_note", note_id="other")


def test_a_bad_argument_is_named_in_the_persons_language(assistant, aki):
    for name, given in (("limit", 51), ("since", "last year"), ("from", "2026-01-01")):
        assert name in assistant.refusal("recall", query="zebra", **{name: given})
    assert "before" in assistant.refusal("latest_memories", since="2026-02-01", until="2026-01-01")
    aki.say("/language ja")
    assert assistant.refusal("recall") == "query の値を読み取れませんでした。"


def test_a_bug_is_reported_and_logged_without_its_message(assistant, stack, monkeypatch, caplog):
    def broken(*_):
        raise RuntimeError("zebra")

    monkeypatch.setattr("kodama.memory.missions.read_mission", broken)
    told = assistant.refusal("get_mission") + caplog.text + "".join(stack.log)
    assert ("RuntimeError" in told, "zebra" in told) == (True, False)
