import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image

from kodama.personas.avatars import png_size, read_avatar
from kodama.personas.library import PersonaLibrary
from kodama_cli.main import cli
from kodama_cli.options import Invocation


@pytest.fixture
def run(app, monkeypatch):
    monkeypatch.setattr(Invocation, "app", app)
    return lambda *arguments: CliRunner().invoke(cli, ["persona", *arguments], catch_exceptions=False)


def rows(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def get(app, persona_id):
    return app.shared(PersonaLibrary).get(persona_id, "en")


def card(name, description="Keeps bees."):
    Path("card.json").write_text(json.dumps({"name": name, "description": description}))
    return "card.json"


@pytest.mark.parametrize("language", ["ja", "en"])
def test_a_new_persona_can_be_pushed_as_it_is(run, app, language):
    assert run("new", "mio", "--name", "澪: #1", "--language", language).exit_code == 0
    Image.new("RGB", (900, 600)).save("mio/avatar.png", "JPEG")
    assert run("check", "mio").stdout == "No mistakes.\n"
    assert run("push", "mio").exit_code == 0
    listed = {row["id"]: row for row in rows(run("list", "--json"))}
    assert (listed["mio"]["name"], listed["mio"]["facets"], listed["echo"]["name"]) == ("澪: #1", 1, "Past self")
    assert png_size(read_avatar(app.bucket, "mio")) == (480, 480)
    assert "already has files" in run("new", "mio").stderr


def test_a_broken_folder_is_refused_whole_with_every_mistake(run, app):
    run("new", "mio")
    Path("mio/en/facets/tea.md").write_text("---\nkeys: [tea]\norder: soon\n---\nx")
    Path("mio/core.md").write_text("misplaced")
    result = run("push", "mio", "--json")
    assert result.exit_code == 1
    assert [(row["file"], row["line"]) for row in rows(result)] == [("mio/core.md", None), ("mio/en/facets/tea.md", 3)]
    assert "tea.md, line 3: order must be a whole number" in result.stderr
    assert app.bucket.listing("") == []


def test_pushing_a_pulled_starter_stores_only_the_changes(run, app):
    run("pull", "nimbo")
    assert rows(run("push", "nimbo", "--json")) == [{"id": "nimbo", "changed": []}]
    Path("nimbo/en/facets/space.md").unlink()
    Path("nimbo/en/core.md").write_text("---\nname: Cirro\n---\nx")
    assert rows(run("push", "nimbo", "--json"))[0]["changed"] == ["en/core.md", "en/facets/space.md"]
    assert (get(app, "nimbo").name, get(app, "nimbo").facets_for("Mars")) == ("Cirro", [])
    assert rows(run("push", ".", "--json")) == [{"id": "nimbo", "changed": []}]

    run("remove", "nimbo", "--yes")
    assert (get(app, "nimbo").name, len(get(app, "nimbo").facets_for("Mars"))) == ("Nimbo", 1)


def test_pull_keeps_local_edits_unless_forced(run):
    run("pull", "echo")
    Path("echo/en/core.md").write_text("mine")
    assert run("pull", "echo").exit_code == 1
    assert Path("echo/en/core.md").read_text() == "mine"
    run("pull", "echo", "--force")
    assert "Past self" in Path("echo/en/core.md").read_text()


def test_check_finds_edits_made_straight_in_the_bucket(run, app):
    assert run("check").exit_code == 0
    app.bucket.put("personas/echo/ja/core.md", b"oops")
    app.bucket.put("prompts/en/rules.md", b"{{oops}}")
    assert [row["file"] for row in rows(run("check", "--json"))] == ["personas/echo/ja/core.md", "prompts/en/rules.md"]
    assert [run("check", each).exit_code for each in ("echo", "nimbo", "nobody")] == [1, 0, 1]


def test_a_bad_pattern_is_pointed_out_but_allowed(run):
    run("new", "mio")
    Path("mio/en/facets/tea.md").write_text("---\nkeys: /(tea/\n---\nx")
    result = run("check", "mio")
    assert (result.exit_code, "never match" in result.stderr) == (0, True)


def test_a_folder_must_be_named_as_an_id(run):
    run("new", "mio")
    shutil.move("mio", "My Mio")
    assert "cannot be a character's id" in run("push", "My Mio").stderr


def test_an_import_never_takes_another_characters_place(run, app):
    def imported(*arguments):
        return rows(run("import", *arguments, "--json"))[0]["id"]

    assert imported(card("Echo")) == "echo-2"
    assert imported(card("Zoë")) == "zoe"
    assert imported(card("Zoë", "Keeps wasps.")) == "zoe-2"
    assert "already a character" in run("import", "card.json", "--id", "zoe").stderr
    assert "starter" in run("import", "card.json", "--id", "echo", "--replace").stderr
    assert "bees" in get(app, "zoe").core
    assert imported("card.json", "--id", "zoe", "--replace") == "zoe"
    assert "wasps" in get(app, "zoe").core


def test_importing_a_card_again_keeps_the_edits_made_since(run, app):
    first = rows(run("import", card("澪"), "--json"))[0]
    assert (first["name"], first["id"].isascii(), first["changed"]) == ("澪", True, True)
    app.bucket.put(f"personas/{first['id']}/en/core.md", edit := b"---\nname: Edited\n---\nx")
    assert rows(run("import", "card.json", "--json")) == [first | {"changed": False}]
    assert app.bucket.get(f"personas/{first['id']}/en/core.md").body == edit
