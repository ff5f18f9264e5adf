import json
from datetime import UTC, datetime

import pytest
from click.testing import CliRunner

from kodama.memory import index_loader, store
from kodama.people.directory import enrol
from kodama_cli.main import cli
from kodama_cli.options import Invocation
from tests.memory.remembering import calls, said


@pytest.fixture
def kodama(app, monkeypatch):
    me = enrol(app, "local:me").id
    rows = [
        said("猫を飼った\n\x1b[2Jかわいい", id="cat", scope=me, person=me, source_id="7", speaker="自分"),
        said("Nice piano.", time=datetime(2025, 3, 8, 15, 0, 0, 12, UTC), scope=me, person="", speaker="Ren"),
        said("A photo of a tree.", 5, scope=me, person=me, described=True),
    ]
    store.add(app, rows)
    monkeypatch.setattr(Invocation, "app", app)

    def run(*arguments, stdin=None):
        result = CliRunner().invoke(cli, arguments, input=stdin, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return [json.loads(line) for line in result.stdout.splitlines()] if "--json" in arguments else result.stdout

    return run


@pytest.fixture
def environ():
    return {"KODAMA_TIMEZONE": "Asia/Tokyo"}


def test_memories_lists_what_people_wrote_oldest_first_in_the_persons_zone(kodama):
    assert [(row["time"], row["speaker"], row["source_id"], row["mine"]) for row in kodama("memories", "--json")] == [
        ("2025-03-09T00:00:00+09:00", "Ren", "", False),
        ("2026-06-09T12:05:00+09:00", "自分", "7", True),
    ]


def test_readable_output_names_other_speakers_and_cannot_act_on_the_terminal(kodama):
    assert kodama("memories").splitlines() == [
        "2025-03-09 00:00  Ren: Nice piano.",
        "2026-06-09 12:05  猫を飼った",
        "                  [2Jかわいい",
    ]


def test_recall_answers_each_line_with_one_line_and_writes_nothing(stack, kodama):
    with calls(stack) as made:
        answers = kodama("recall", "--json", "-", stdin="猫\r\n\nopera\n")
    assert [(one["query"], [row["id"] for row in one["memories"]]) for one in answers] == [
        ("猫", ["cat"]),
        ("", []),
        ("opera", []),
    ]
    assert all("Get" in operation or operation == "Query" for operation in made)


def test_an_unknown_person_has_no_memories(kodama):
    assert kodama("memories", "--as", "nobody", "--json") == []
    assert kodama("recall", "--as", "nobody", "--json", "猫") == [{"query": "猫", "memories": []}]
    assert kodama("recall", "--as", "nobody", "猫") == "No memory fits.\n"


def test_the_command_waits_for_an_index_that_a_reply_would_not(kodama, app, monkeypatch):
    me = enrol(app, "local:me").id
    store.add(app, [said(f"word{number}", scope=me, person=me) for number in range(9)])
    monkeypatch.setattr(index_loader, "READ_BY_A_REPLY", 2)
    assert "word4" in str(kodama("recall", "word4"))
