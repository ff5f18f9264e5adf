import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from kodama.features.research.actions import lives_of
from kodama.pages.graph import drawing_of
from kodama.people.directory import enrol, get_person
from kodama_cli.main import cli
from kodama_cli.options import Invocation
from tests.life.scenes import Friends, acting
from tests.standins.model import out_of_credit

CAT = Path("notes/nimbo/memory/Cat.md")


@pytest.fixture
def aki(on_line):
    aki = Friends(on_line)
    aki.plant("memory/Cat.md", "Mugi")
    return aki


@pytest.fixture
def run(aki, monkeypatch):
    monkeypatch.setattr(Invocation, "app", aki.app)
    return lambda *arguments: CliRunner().invoke(cli, arguments, catch_exceptions=False)


@pytest.fixture
def carry(aki, run):
    def carry(direction):
        result = run("vault", direction, "notes", "--as", aki.user.account, "--json")
        carried = {row["path"]: row["result"] for row in map(json.loads, result.stdout.splitlines())}
        assert bool(result.exit_code) == ("conflict" in carried.values())
        return carried

    carry("pull")
    return carry


def change_on_the_stack(aki, text):
    aki.vault.write("memory/Cat.md", text.encode(), etag=aki.vault.file("memory/Cat.md")[1])


def test_changes_are_carried_both_ways(aki, carry):
    CAT.write_text("Mugi, aged 3")
    CAT.with_name("お茶.md").write_text("ほうじ茶", "utf-8")
    assert carry("pull") == {}
    assert set(carry("push").values()) == {"copied"}
    assert [card.gist for card in aki.vault.cards()] == ["Mugi, aged 3", "ほうじ茶"]
    change_on_the_stack(aki, "Mugi, aged 4")
    CAT.with_name("お茶.md").unlink()
    assert carry("push") == {"nimbo/memory/お茶.md": "removed"}
    assert carry("pull") == {"nimbo/memory/Cat.md": "copied"}
    assert CAT.read_text() == "Mugi, aged 4"


def test_a_change_on_both_sides_overwrites_neither(aki, carry):
    CAT.write_text("mine")
    change_on_the_stack(aki, "theirs")
    assert carry("pull") == carry("push") == {"nimbo/memory/Cat.md": "conflict"}
    assert (CAT.read_text(), aki.note("memory/Cat.md").body) == ("mine", "theirs")
    CAT.rename(CAT.with_name("Mine.md"))
    assert carry("push")["nimbo/memory/Cat.md"] == "conflict"
    assert carry("pull") == {"nimbo/memory/Cat.md": "copied"}


@pytest.mark.parametrize("edited", [False, True])
def test_a_forgotten_note_is_never_pushed_back(aki, carry, edited):
    if edited:
        CAT.write_text("mine")
    aki.vault.remove(["memory/Cat.md"])
    carry("push")
    carry("pull")
    assert aki.paths == []
    assert CAT.exists() == edited


def test_a_folder_that_was_moved_deletes_nothing_and_is_pulled_again(aki, carry):
    Path("notes/nimbo").rename("elsewhere")
    assert carry("push") == {"nimbo/memory/Cat.md": "missing"}
    assert carry("pull") == {"nimbo/memory/Cat.md": "copied"}
    CAT.rename(CAT.with_name(".Cat.md.icloud"))
    assert carry("push") == {"nimbo/memory/Cat.md": "missing"}
    CAT.with_name(".Cat.md.icloud").rename("Cat.md")
    CAT.symlink_to(Path("Cat.md").absolute())
    assert carry("push") == {"nimbo/memory/Cat.md": "missing"}
    assert aki.paths == ["memory/Cat.md"]


def test_a_note_may_be_called_interests(aki, carry):
    CAT.with_name("interests.md").write_text("Go")
    CAT.parents[1].joinpath("interests.md").write_text("Mine")
    assert carry("push") == {"nimbo/memory/interests.md": "copied"}


def test_what_cannot_be_a_note_is_named_and_left(aki, carry):
    CAT.with_name("what?.md").write_text("x")
    CAT.with_name("Latin.md").write_bytes(b"caf\xe9")
    Path("notes/Loose.md").write_text("x")
    assert list(carry("push").values()) == ["skipped"] * 3
    assert aki.paths == ["memory/Cat.md"]


def test_a_folder_belongs_to_one_person(aki, carry, run):
    enrol(aki.app, "local:me")
    assert "another person" in run("vault", "pull", "notes").stderr
    assert CAT.exists()


def test_lasting_interests_are_a_file_that_the_owner_can_read(aki, carry):
    for day in (1, 5, 9):
        aki.plant(f"research/Note {day}.md", f"---\ncreated: 2026-06-0{day}\nupdated: 2026-06-0{day}\n---\n[[moss]]")
    carry("pull")
    assert "- [[moss]] (3)" in Path("notes/nimbo/interests.md").read_text()
    aki.vault.remove(["research/Note 1.md"])
    aki.vault.refresh()
    assert carry("pull")["nimbo/interests.md"] == "removed"


def test_the_graph_joins_notes_and_shows_open_links(aki):
    aki.plant("research/Whiskers.md", "[[cat]] and [[touch|feeling]]")
    drawing = drawing_of(lives_of(aki.app, get_person(aki.app, aki.scope))[0])
    joined = sorted(sorted(drawing.nodes[end].title for end in edge) for edge in drawing.edges)
    assert joined == [["Cat", "Whiskers"], ["Whiskers", "touch"]]
    paths = {node.title: node.card and node.card.path for node in drawing.nodes}
    assert paths == {"Cat": "memory/Cat.md", "Whiskers": "research/Whiskers.md", "touch": None}


def test_life_and_wishes_show_what_is_going_on(model, search, aki, run):
    model.script(acting(("wish", "", "To hear birdsong.")))
    aki.say("The birdsong is loud today")
    aki.say("/research on")
    aki.tick()
    row = json.loads(run("life", "--as", aki.user.account, "--json").stdout)
    assert row["want"]["steps"] == list(aki.life.want.steps)
    assert row["spending"]["tokens"] > 0
    assert aki.life.want.topic in run("life", "--as", aki.user.account).stdout
    assert run("wishes").stdout == "2026-06-10  nimbo: To hear birdsong.\n"


def test_a_simulation_changes_and_sends_nothing(model, aki, run):
    result = run("life", "simulate", "--days", "1", "--as", aki.user.account, "--persona", "lenora", "--json")
    assert "note" in [json.loads(line)["kind"] for line in result.stdout.splitlines()]
    assert [view.character for view in lives_of(aki.app, get_person(aki.app, aki.scope))] == ["nimbo"]
    assert not aki.user.heard()


def test_a_simulation_in_which_the_model_fails_says_so(model, aki, run):
    model.respond = lambda _: out_of_credit()
    result = run("life", "simulate", "--as", aki.user.account)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "kodama doctor" in result.stderr
