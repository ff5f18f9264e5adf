"""invite, people, usage and dlq."""

from datetime import timedelta

import pytest

from kodama.memory import store
from kodama.people.directory import get_person

pytestmark = pytest.mark.usefixtures("english")


def test_only_the_first_code_makes_an_owner_unless_asked(on_line, owner_runs, app, clock):
    codes = [owner_runs("invite", "--json", *flags).rows[0] for flags in ((), (), ("--owner",))]
    assert [code["owner"] for code in codes] == [True, False, True]
    friend, first, late = (on_line.person(name, paired=False) for name in ("Friend", "First", "Late"))
    friend.say(codes[1]["command"])
    first.say(codes[0]["command"])
    clock.advance(timedelta(hours=25))
    late.say(codes[2]["command"])
    assert get_person(app, late.scope) is None
    listed = {row["account"]: row["access"] for row in owner_runs("people", "list", "--json").rows}
    assert listed == {first.account: "owner", friend.account: "member"}
    assert "owner" not in owner_runs("invite").out


def test_a_blocked_person_gets_no_answer_until_unblocked(on_line, owner_runs):
    aki = on_line.person("Aki\x1b[2J")
    aki.say("Hello there, past self.")
    owner_runs("people", "block", aki.account)
    assert not aki.say("Is anyone there at all?")
    table = owner_runs("people", "list").out
    assert "blocked" in table
    assert "\x1b" not in table
    owner_runs("people", "unblock", aki.account)
    assert aki.say("Is anyone there at all?")


def test_removing_takes_one_clear_name_and_a_yes(on_line, on_discord, owner_runs, stored):
    aki, namesake = on_line.person("Aki"), on_discord.person("Aki")
    aki.say("I saw a zebra today.")
    namesake.say("I keep a cactus.")
    assert "Several people" in owner_runs("people", "remove", "Aki", "--yes").err
    assert "nobody called Ben" in owner_runs("people", "remove", "Ben", "--yes").err
    assert "--yes" in owner_runs("people", "remove", aki.account).err
    assert owner_runs("people", "remove", aki.account, typing=["n"]).status == 1
    assert "zebra" in stored()
    owner_runs("people", "remove", aki.account, typing=["y"])
    assert ("zebra" in stored(), "cactus" in stored()) == (False, True)


def test_usage_adds_up_the_same_by_day_purpose_and_person(model, on_line, owner_runs, clock):
    assert "No model calls" in owner_runs("usage").out
    aki, ben = on_line.person("Aki"), on_line.person("Ben")
    for user in (aki, ben, aki):
        user.say("What did I do last spring?")
        clock.advance(timedelta(hours=7))
    owner_runs("people", "remove", ben.account, "--yes")
    rows = {by: owner_runs("usage", "--by", by, "--json").rows for by in ("day", "purpose", "person")}
    assert [(row["day"], row["calls"]) for row in rows["day"]] == [("2026-06-10", 2), ("2026-06-11", 1)]
    assert [(row["person"], row["calls"]) for row in rows["person"]] == [(aki.account, 2), ("", 1)]
    assert len({sum(row["micro_dollars"] for row in table) for table in rows.values()} - {0}) == 1
    assert owner_runs("usage", "--as", aki.account).out.splitlines()[3].split()[:2] == ["Total", "2"]


@pytest.fixture
def failed(on_line, outage):
    def say(*texts):
        aki = on_line.person()
        with outage("dynamodb", code="ValidationException", status=400):
            for text in texts:
                aki.say(text)
        return aki

    return say


def test_dead_letters_are_listed_without_their_text_and_stay(failed, owner_runs):
    aki = failed("A private zebra.")
    listed = owner_runs("dlq", "list").out
    assert aki.account in listed
    assert "zebra" not in listed + owner_runs("dlq", "list", "--json").out
    assert owner_runs("dlq", "list", "--text", "--json").rows[0]["text"] == "A private zebra."


def test_a_redrive_at_once_answers_every_message_in_order(failed, owner_runs, app, stack):
    texts = [f"This is note number {number}, and it is long enough to stand alone." for number in range(11)]
    aki = failed(*texts)
    listed = owner_runs("dlq", "list", "--json")
    assert (len(listed.rows), listed.err[:6]) == (10, "1 more")
    assert "has the id nope" in owner_runs("dlq", "redrive", "nope").err
    assert owner_runs("dlq", "redrive", listed.rows[0]["id"], "--json").rows == [{"redriven": 1}]
    assert owner_runs("dlq", "redrive", "--json").rows == [{"redriven": 10}]
    assert [memory.text for memory in store.everything(app, aki.scope)] == texts
    assert stack.dead_letters() == []
