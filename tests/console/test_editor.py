import re
from html import unescape
from io import BytesIO

import pytest

from kodama.personas import edits
from kodama.personas.library import PersonaLibrary

CORE = "personas/gonroku/en/core.md"
TEXT = "---\nname: Gon\n---\nYou sell roasted chestnuts.\n"


def base_of(console, path):
    return re.search(r'name="base" value="(\w+)"', console.get(f"/edit/{path}").text)[1]


def save(console, path, text):
    return console.post(f"/edit/{path}", data={"text": text.replace("\n", "\r\n"), "base": base_of(console, path)})


def test_a_saved_persona_is_in_force_and_can_go_back_to_how_it_ships(console, app):
    save(console, CORE, TEXT)
    assert edits.read_file(app, CORE).decode() == TEXT
    assert app.shared(PersonaLibrary).get("gonroku", "en").name == "Gon"
    changes = console.post(f"/edit/compare/{CORE}", data={"version": "shipped"}).json["html"]
    assert "<del>-name: Gon</del>" in changes
    console.post(f"/edit/back/{CORE}", data={"version": "shipped", "base": base_of(console, CORE)})
    assert app.shared(PersonaLibrary).get("gonroku", "en").name == "Gonroku"


@pytest.mark.parametrize(
    ("path", "text", "named"),
    [
        (CORE, "---\nname: Gon\nnmae: x\n---\nHello", "nmae"),
        ("prompts/en/rules.md", "Hello {{nobody}}", "nobody"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_saved(console, path, text, named):
    before = base_of(console, path)
    assert named in console.post(f"/edit/check/{path}", data={"text": text}).json["error"]
    assert named in save(console, path, text).json["error"]
    assert base_of(console, path) == before


def test_a_save_never_overwrites_a_change_made_elsewhere(console, app):
    opened = base_of(console, CORE)
    edits.save_file(app, CORE, TEXT)
    assert console.post(f"/edit/{CORE}", data={"text": TEXT + "More.", "base": opened}).status_code == 422
    assert edits.read_file(app, CORE).decode() == TEXT


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (CORE, TEXT),
        ("personas/gonroku/en/facets/new.md", "---\nkeys: [autumn]\n---\nYou sell roasted chestnuts."),
        ("prompts/en/rules.md", "{shipped}\nYou sell roasted chestnuts."),
        ("prompts/en/companion.md", "{shipped}\nYou sell roasted chestnuts."),
    ],
)
def test_the_preview_holds_the_draft_and_saves_nothing(console, app, path, text):
    before = base_of(console, path)
    text = text.format(shipped=edits.read_file(app, path).decode()) if "{shipped}" in text else text
    html = console.post(f"/edit/preview/{path}", data={"text": text, "message": "It is autumn"}).json["html"]
    assert "roasted chestnuts" in html
    assert "It is autumn" in html
    assert base_of(console, path) == before
    assert "chestnuts" not in repr(app.shared(PersonaLibrary).get("gonroku", "en"))


def test_a_new_persona_keeps_an_awkward_name_and_cannot_take_an_id(console, app):
    assert console.post("/personas", data={"id": "moth", "name": 'No: "#1"'}).json["go"].endswith("moth/en/core.md")
    assert app.shared(PersonaLibrary).get("moth", "en").name == 'No: "#1"'
    assert 'No: "#1"' in unescape(console.get("/personas").text)
    assert [console.post("/personas", data={"id": id_}).status_code for id_ in ("echo", "../x")] == [422, 422]


def test_an_avatar_is_replaced_only_by_a_picture(console):
    address, picture = "/personas/nimbo/avatar.png", console.get("/personas/echo/avatar.png").data
    assert console.post(address, data={"file": (BytesIO(b"<svg/>"), "a.png")}).status_code == 422
    console.post(address, data={"file": (BytesIO(picture), "a.png")})
    assert console.get(address).data == picture


def test_a_facet_is_added_and_removed(console, app):
    address = console.post("/personas/nimbo/facets", data={"language": "en", "name": "雲 50%"}).json["go"]
    path = address.removeprefix("/edit/")
    save(console, path, "---\ntitle: Mist\nkeys: [mist]\n---\nDamp.")
    assert "Mist" in [facet.title for facet in app.shared(PersonaLibrary).get("nimbo", "en").facets]
    console.post(f"/edit/remove/{path}", data={"base": base_of(console, path)})
    assert "Mist" not in [facet.title for facet in app.shared(PersonaLibrary).get("nimbo", "en").facets]


@pytest.mark.parametrize(
    "path", ["access/x/person.json", "vaults/p/echo/memory/a.md", "personas/echo/../../x.md", "x.md"]
)
def test_the_editor_opens_nothing_else_in_the_bucket(console, path):
    assert console.get(f"/edit/{path}").status_code == 422
    assert console.post(f"/edit/{path}", data={"text": "x"}).status_code == 422
