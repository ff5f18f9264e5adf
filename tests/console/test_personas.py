"""Who may edit personas, and what can be removed and brought back."""

import re
from datetime import timedelta
from html import unescape
from io import BytesIO

import pytest

from kodama.actions import Action, Caller, context_for, invoke
from kodama.conversation.talk import choose, get_talk
from kodama.features.characters.making import actions, editing
from kodama.memory.mission import Mission
from kodama.memory.missions import save_mission
from kodama.people.directory import enrol
from kodama.personas import edits, layout, transfer
from kodama.personas.library import PersonaLibrary
from kodama.texts import Problem
from tests.fixtures.console import Seeds

CORE, FACET = "personas/mio/en/core.md", "personas/mio/en/facets/tea.md"
FILES = {
    "en/core.md": b"---\nname: Mio Tanaka\n---\nYou sell tea.",
    "en/facets/tea.md": b"---\nkeys: [tea]\n---\nGreen.",
    "en/facets/pot.md": b"---\nkeys: [pot]\n---\nIron.",
    "card.json": b"{}",
}


@pytest.fixture
def owner(sign_in, app):
    transfer.push(app, "mio", FILES)
    client = sign_in("line:U1", owner=True)
    client.set_cookie("kodama-language", "en", domain="pages.test")
    return client


def opened(client, path):
    return {"path": path, "base": re.search(r'name="base" value="(\w+)"', client.get(f"/edit/{path}").text)[1]}


def test_someone_who_is_not_the_owner_gets_only_avatars(owner, sign_in, served_site):
    member, found = sign_in("line:U2"), {}
    for rule in served_site.url_map.iter_rules():
        if rule.endpoint.startswith(("editor.", "personas.")):
            address = rule.rule.replace("<path:path>", CORE).replace("<persona_id>", "nimbo")
            found[rule.endpoint] = member.open(address, method="POST" if "POST" in rule.methods else "GET").status_code
    assert found.pop("personas.avatar") == 200
    assert len(found) > 10
    assert set(found.values()) == {404}


@pytest.mark.parametrize(
    "action", [actions.remove, *(it for it in vars(editing).values() if isinstance(it, Action))], ids=lambda it: it.name
)
def test_each_action_checks_for_the_owner_itself(app, action):
    given = {name: {"language": "en", "picture": b"x"}.get(name, CORE) for name in action.arguments.model_fields}
    with pytest.raises(Problem) as raised:
        invoke(action, context_for(app, enrol(app, "line:U2"), Caller.WEB), **given)
    assert raised.value.key == "making.owner_only"


def test_the_console_edits_personas_whomever_it_shows(console):
    assert console.post("/personas?as=line:U2", data={"id": "moth"}).status_code == 200


@pytest.mark.parametrize("route", ["", "check/", "preview/", "compare/", "back/", "remove/", "restore/"])
def test_no_path_or_version_reaches_anything_else_in_the_bucket(owner, app, route):
    note = "vaults/p1/echo/memory/a.md"
    app.bucket.put(note, b"---\nname: Secret\n---\nSecret")
    before = app.bucket.versions("")
    data = {"text": FILES["en/core.md"].decode(), "version": app.bucket.versions(note)[0].version}
    tricks = (f"personas/../{note}", f"personas/mio/en/facets/..%2F..%2F..%2F..%2F{note}", f"prompts/en/../../{note}")
    for path in (note, *tricks, "personas/mio/card.json", "personas/nimbo/avatar.png", "personas/.md", "a.md"):
        answer = owner.post(f"/edit/{route}{path}", data=data | {"base": editing.base_of(b"")})
        assert (answer.status_code, owner.get(f"/edit/{path}").status_code) == (422, 422), path
        assert "Secret" not in answer.text
    if route in ("compare/", "back/"):
        assert owner.post(f"/edit/{route}{CORE}", data=data | opened(owner, CORE)).status_code == 422
    assert app.bucket.versions("") == before


def test_a_preview_holds_only_the_viewers_own_data(owner, app):
    for account, words in (("line:U1", "my oboe"), ("line:U2", "their oboe")):
        Seeds(app, account).memories(f"I played {words}.")
        save_mission(app, Seeds(app, account).person.scopes, Mission(mission=f"Master {words}."))
    path = "personas/echo/en/core.md"
    data = {"text": edits.read_file(app, path).decode(), "message": "oboe"}
    html = owner.post(f"/edit/preview/{path}?as=line:U2", data=data).json["html"]
    assert ("played my oboe" in html, "Master my oboe" in html, "their oboe" in html) == (True, True, False)


def test_an_avatars_address_is_kept_for_good_and_changes_with_the_picture(owner):
    def address():
        return unescape(re.search(r'src="(/personas/nimbo/avatar.png.*?)"', owner.get("/personas").text)[1])

    shipped, picture = address(), layout.starter_file("echo", layout.AVATAR)
    assert "immutable" in owner.get(shipped).headers["Cache-Control"]
    owner.post("/personas/nimbo/avatar.png", data={"file": (BytesIO(picture), "a.png")})
    assert "immutable" not in owner.get(shipped).headers["Cache-Control"]
    assert "immutable" in owner.get(address()).headers["Cache-Control"]
    assert owner.get(address()).data == picture


def test_checking_names_a_comment_that_may_be_words_and_saving_refuses_a_broken_pattern(owner, app):
    verdict = owner.post(f"/edit/check/{CORE}", data={"text": "---\nname: Mio\ntagline: We are # 1\n---\nHi"}).json
    assert ("# 1" in verdict["note"], "No mistakes" in verdict["note"], verdict["line"]) == (True, False, 3)
    for route in ("check/", ""):
        data = opened(owner, FACET) | {"text": "---\ntitle: Tea\nkeys: /(tea/\n---\nGreen."}
        answer = owner.post(f"/edit/{route}{FACET}", data=data).json
        assert ("/(tea/" in answer["error"], answer["line"]) == (True, 3)
    assert transfer.pull(app, "mio") == FILES


@pytest.mark.parametrize("address", [f"/edit/back/{FACET}", f"/edit/remove/{FACET}", "/personas/mio/remove"])
def test_going_back_and_removing_are_refused_after_a_save_elsewhere(owner, app, address):
    data = opened(owner, FACET) | {"version": edits.versions(app, FACET)[0].id}
    edits.save_file(app, FACET, newer := b"---\nkeys: [tea]\n---\nBlack.")
    assert owner.post(address, data=data).status_code == 422
    assert edits.read_file(app, FACET) == newer


@pytest.mark.parametrize("character", ["mio", "nimbo"])
def test_a_removed_facet_is_listed_and_brought_back(owner, app, character):
    before = transfer.pull(app, character)
    name = next(name for name in before if name.startswith("en/facets/"))
    path, core = f"personas/{character}/{name}", f"/edit/personas/{character}/en/core.md"
    owner.post(f"/edit/remove/{path}", data=opened(owner, path))
    assert name not in transfer.pull(app, character)
    assert f"/edit/restore/{path}" in owner.get(core).text
    owner.post(f"/edit/restore/{path}")
    assert transfer.pull(app, character) == before
    assert "/edit/restore/" not in owner.get(core).text
    assert owner.post(f"/edit/restore/{path}").status_code == 422


def test_a_removed_persona_comes_back_as_it_was(owner, app, clock):
    home = enrol(app, "line:U1").home
    choose(app, home, cast=("mio",))
    owner.post(f"/edit/remove/{FACET}", data=opened(owner, FACET))
    before = transfer.pull(app, "mio")
    clock.advance(timedelta(seconds=5))
    owner.post("/personas/mio/remove", data=opened(owner, CORE))
    assert (app.shared(PersonaLibrary).get("mio", "en"), get_talk(app, home).cast_at) == (None, app.now())
    assert "Mio Tanaka" in owner.get("/personas").text.partition("Removed personas")[2]
    owner.post("/personas/mio/restore")
    assert transfer.pull(app, "mio") == before
    assert owner.post("/personas/mio/restore").status_code == 422


@pytest.mark.parametrize("character", ["echo", "nimbo"])
def test_a_starter_stays(owner, character):
    path = f"personas/{character}/en/core.md"
    assert f"/personas/{character}/remove" not in owner.get(f"/edit/{path}").text
    for address in (f"/personas/{character}/remove", f"/edit/remove/{path}"):
        assert owner.post(address, data=opened(owner, path)).status_code == 422


def test_a_second_language_is_added_and_removed_but_the_last_one_stays(owner, app):
    japanese = "personas/mio/ja/core.md"
    assert f'href="/edit/{japanese}"' in owner.get(f"/edit/{CORE}").text
    assert "You sell tea." in owner.get(f"/edit/{japanese}").text
    owner.post(f"/edit/{japanese}", data=opened(owner, japanese) | {"text": "---\nname: 澪\n---\nお茶屋。"})
    assert app.shared(PersonaLibrary).get("mio", "ja").name == "澪"
    statuses = [owner.post(f"/edit/remove/{path}", data=opened(owner, path)).status_code for path in (japanese, CORE)]
    assert (statuses, transfer.pull(app, "mio")) == ([200, 422], FILES)
