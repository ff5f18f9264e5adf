"""A pretend format 2, whose steps leave a visible mark, reads the format 1 fixtures."""

import json
import pkgutil
import sys
from datetime import timedelta
from importlib import import_module
from pathlib import Path

import pytest

import kodama
from kodama import records
from kodama_cli.standins.players import Platform
from tests.released import raw

FORMAT1 = Path(__file__).parent / "format1"
ZEBRA = "I saw a zebra on the way to work."


def exclaiming(memory):
    """Not safe to apply twice, so a record that is upgraded twice shows it."""
    return memory | {"text": memory["text"] + "!"}


@pytest.fixture
def become_format(monkeypatch):
    def become(number, steps):
        for name, module in list(sys.modules.items()):
            if name.startswith("kodama.") and hasattr(module, "FORMAT"):
                monkeypatch.setattr(module, "FORMAT", number)
        for key, step in steps.items():
            monkeypatch.setitem(records.UPGRADES, key, step)

    # A module that was first imported afterwards would keep the pretend format for every later test.
    for module in pkgutil.walk_packages(kodama.__path__, "kodama."):
        import_module(module.name)
    return become


@pytest.fixture
def who(released, line):
    return lambda name: Platform(line, released).person(name, paired=False)


def texts(owner_runs, stack, user):
    return [row["text"] for row in owner_runs("memories", "--as", user.account, "--json", on=stack).rows]


def test_items_are_upgraded_on_reading_and_stored_in_the_new_format_when_next_changed(
    released, who, become_format, owner_runs
):
    aki = who("Aki")
    become_format(2, {(1, "memory"): exclaiming})
    assert f"{ZEBRA}!" in texts(owner_runs, released, aki)
    zebra = owner_runs("recall", "zebra", "--as", aki.account, "--json", on=released).rows[0]["memories"][0]
    assert zebra["text"] == f"{ZEBRA}!"
    assert {item["v"]["N"] for item in raw.items(released, f"memory#{aki.scope}")} == {"1"}

    aki.say(f"/pin {zebra['id']}")
    [item] = [item for item in raw.items(released, f"memory#{aki.scope}") if ZEBRA in item["data"]["S"]]
    assert (item["v"]["N"], json.loads(item["data"]["S"])["text"]) == ("2", f"{ZEBRA}!")
    assert f"{ZEBRA}!" in texts(owner_runs, released, aki)


def test_steps_run_in_order_and_a_format_may_leave_a_kind_as_it_is(released, who, become_format, owner_runs):
    become_format(
        4, {(3, "memory"): lambda memory: memory | {"text": f"({memory['text']})"}, (1, "memory"): exclaiming}
    )
    assert f"({ZEBRA}!)" in texts(owner_runs, released, who("Aki"))


def test_a_sealed_memory_is_upgraded_once_when_it_is_opened(on_line, stack, become_format, owner_runs):
    aki = on_line.person()
    aki.say(f"/note {ZEBRA}")
    [memory] = owner_runs("memories", "--as", aki.account, "--json").rows
    aki.say(f"/forget {memory['id']}")
    become_format(2, {(1, "memory"): exclaiming})
    aki.press("Undo")
    assert texts(owner_runs, stack, aki) == [f"{ZEBRA}!"]
    aki.say(f"/forget {memory['id']}")
    aki.press("Undo")
    assert texts(owner_runs, stack, aki) == [f"{ZEBRA}!"]


def test_a_waiting_event_is_upgraded(released, who, become_format, owner_runs):
    become_format(2, {(1, "waiting"): lambda waiting: waiting | {"event": waiting["event"].replace("Put off", "Kept")}})
    who("Waiting").say("/help")
    assert "Kept while the table was down." in texts(owner_runs, released, who("Waiting"))


def test_the_copies_in_the_bucket_are_upgraded_by_their_shelves_steps(on_line, model, become_format, outage):
    aki, ben = on_line.person("Aki"), on_line.person("Ben")
    aki.say("/cast nimbo")
    steps = {
        (1, "talk"): lambda talk: talk | {"cast": ["lenora"]},
        (1, "person"): lambda person: person | {"blocked": person["id"] == ben.person_id},
    }
    become_format(2, steps)
    with outage("dynamodb"):
        assert "Lenora" in [name for name, _ in aki.say("Good afternoon").bubbles]
        model.requests.clear()
        ben.say("Good afternoon")
    assert not model.requests


def test_an_export_is_written_in_the_new_format(released, become_format, owner_runs):
    become_format(2, {(1, "memory"): exclaiming})
    owner_runs("export", "backup", on=released)
    rows = [json.loads(line) for line in Path("backup/items.jsonl").read_text().splitlines()]
    assert {row["format"] for row in rows} == {2}
    assert f"{ZEBRA}!" in [row["data"]["text"] for row in rows if row.get("shelf") == "memory"]


@pytest.mark.parametrize("export", ["stack", "person.zip"])
def test_an_old_export_is_upgraded_as_it_is_restored(export, stack, on_line, become_format, owner_runs):
    become_format(2, {(1, "memory"): exclaiming})
    assert owner_runs("restore", FORMAT1 / export).status == 0
    assert {item["v"]["N"] for item in raw.items(stack)} == {"2"}
    assert f"{ZEBRA}!" in texts(owner_runs, stack, on_line.person("Aki", paired=False))


def test_after_a_rollback_people_are_answered_and_after_the_next_upgrade_nothing_is_missing(
    on_line, stack, model, become_format, owner_runs
):
    aki = on_line.person()
    aki.say("/cast nimbo")
    aki.say("Before the upgrade.")
    become_format(2, {})
    aki.say("During the upgrade.")
    aki.say("/remind tomorrow 7am feed the cat")
    aki.say("/rituals question 21:00")
    stack.invoke("summarize", {"job": "hourly"})

    become_format(1, {})
    stack.restart()
    assert aki.say("After the rollback.").bubbles == [("Nimbo", "(scripted reply)")]
    for job in ("hourly", "daily"):
        stack.invoke("summarize", {"job": job})

    become_format(2, {})
    stack.restart()
    assert texts(owner_runs, stack, aki) == ["Before the upgrade.", "During the upgrade.", "After the rollback."]
    stack.advance(timedelta(hours=19))
    assert aki.heard().text.count("feed the cat") == 1
    assert raw.records(stack, "roster#rituals")
    assert stack.dead_letters() == []
