"""Every route of the web function, asked for Aki's things by everyone who is not Aki.

A new route needs a line in one of the three tables, aimed at something of hers.
"""

import json
from datetime import timedelta

import pytest
from flask import url_for

from kodama.aws.keys import Shelf
from kodama.memory import store
from kodama.memory.facts import Fact, FactBook
from kodama.memory.mission import Mission
from kodama.memory.missions import history, save_mission
from kodama.people.directory import change_person
from kodama.schedules import reminder_store
from kodama_cli.local.server import web_app
from tests.fixtures.console import Seeds
from tests.importers.pages import Importer
from tests.simulation.faulting.holdings import everything

SECRET = "zqsecret"
CORE = {"path": "personas/gonroku/en/core.md"}

# For each endpoint, the values in its address and its form. A value in braces is one of Aki's.
OPEN = {
    "static": {"filename": "kodama.svg"},
    "assets.joined": {"name": "chat", "kind": "js"},
    "door.entrance": {},
}
EVERYONES = {
    "door.enter": {"token": "{used_link}"},
    "chat.page": {"turns": 100},
    "chat.send": {"text": "/memories {memory}"},
    "chat.letters": {"sent": "{event}"},
    "chat.behind": {"event": "{event}"},
    "chat.due": {},
    "chat.answer_due": {"event": "{event}", "command": "/forget {memory}"},
    "memories.page": {"id": "{memory}"},
    "memories.new": {},
    "memories.write": {"key": "{memory}", "text": "Mine"},
    "memories.editor": {"memory_id": "{memory}"},
    "memories.edit": {"memory_id": "{memory}", "text": "Mine", "seen": "older"},
    "memories.pin": {"memory_id": "{memory}", "pinned": "yes"},
    "memories.forget": {"memory_id": "{memory}"},
    "memories.undo": {"key": "{undo}"},
    "imports.page": {},
    "imports.status": {},
    "imports.begin": {"name": "../{person}/diary.csv", "size": 10},
    "imports.carry_on": {"upload_id": "{upload}"},
    "imports.choose": {"upload_id": "{upload}", "round": "{round}", "date_order": "dmy"},
    "imports.confirm": {"upload_id": "{upload}", "round": "{round}"},
    "imports.cancel": {"upload_id": "{upload}"},
    "imports.dismiss": {"upload_id": "{upload}"},
    "imports.undo": {"import_id": "{imported}"},
    "mission.page": {},
    "mission.old_address": {},
    "mission.save": {"mission": "Mine", "compare": "yes"},
    "mission.compare": {"version": "{mission_version}"},
    "mission.go_back": {"version": "{mission_version}"},
    "mission.forget_history": {},
    "portrait.page": {},
    "portrait.save_profile": {"name": "Mine", "profile": "Mine"},
    "portrait.clear": {},
    "portrait.correct_line": {"line_id": "{line}", "text": "Mine"},
    "portrait.strike_line": {"line_id": "{line}"},
    "reminders.page": {},
    "reminders.skip": {"reminder_id": "{reminder}", "due": "{due}"},
    "reminders.cancel": {"reminder_id": "{reminder}"},
    "life.page": {"character": "gonroku", "note": "research/Miso.md"},
    "usage.page": {"of": "stack"},
    "personas.avatar": {"persona_id": "gonroku"},
    "door.leave": {},  # Last, since it ends the visitor's own sign-in.
}
HER_NOTE = {"path": "vaults/{person}/gonroku/research/Miso.md"}
THE_OWNERS = {
    "mission.preview": {"mission": "Mine", "message": SECRET[:5]},
    "personas.page": {},
    "personas.create": {"id": "../vaults/{person}"},
    "personas.remove": {"persona_id": "gonroku", **HER_NOTE},
    "personas.restore": {"persona_id": "{person}"},
    "personas.change_avatar": {"persona_id": "gonroku"},
    "personas.add_facet": {"persona_id": "gonroku", "language": "en", "name": "../../../vaults/{person}/x"},
    "editor.page": HER_NOTE,
    "editor.save": {**HER_NOTE, "text": "Mine", "compare": "yes"},
    "editor.check": {**HER_NOTE, "text": "Mine"},
    "editor.preview": {**CORE, "text": "---\nname: Gon\n---\nHello.", "message": "What about the bakery?"},
    "editor.compare": {**HER_NOTE, "version": "{note_version}"},
    "editor.go_back": {**HER_NOTE, "version": "{note_version}"},
    "editor.remove": HER_NOTE,
    "editor.restore": HER_NOTE,
    "people.page": {},
    "people.block": {"person_id": "{person}", "blocked": "no"},
    "people.invite": {},
}
ROUTES = OPEN | THE_OWNERS | EVERYONES


@pytest.fixture
def aki(stack, app, sign_in, new_link, english):
    """Her browser, and the ids of all that she has. Each thing holds the secret."""
    client, seeds = sign_in("line:Uaki"), Seeds(app, "line:Uaki")
    me, importer = seeds.person.id, Importer(stack, client)
    memory, forgotten = seeds.memories(f"The bakery {SECRET}", f"Better forgotten {SECRET}")
    fact = Fact(text=memory.text, time=memory.time, sources=(memory.id,), topic="work")
    app.table.put(Shelf.FACTS.key(me, me), FactBook().learning(fact, []))
    seeds.notes("gonroku", {"research/Miso.md": SECRET})
    save_mission(app, [me], Mission(mission=SECRET))
    seeds.spending("chat", 987_654, 0)
    undo = client.post(f"/memories/{forgotten.id}/forget").json["undo"].rpartition("/")[2]
    for text in (f"/remind every day at 9am {SECRET}", "What about the bakery?"):
        event = client.post("/chat/messages", data={"text": text}).json["event"]
        stack.drain()
    importer.send(f"{SECRET}.csv", f"date,text\n2025-03-14,Imported {SECRET}")
    importer.press("Import")
    importer.press("Close")
    waiting = importer.send(f"{SECRET}-2.csv", f"date,text\n2025-03-15,Waiting {SECRET}")
    [reminder] = reminder_store.set_by(app, seeds.person)
    used_link = new_link("line:Uaki")
    assert sign_in().post("/enter", data={"token": used_link}).status_code == 200
    return client, {
        "person": me,
        "used_link": used_link,
        "event": event,
        "memory": memory.id,
        "undo": undo,
        "upload": waiting["cancel"].split("/")[-2],
        "round": importer.form("Import")[1]["round"],
        "imported": next(it.import_id for it in store.everything(app, me) if it.import_id),
        "mission_version": history(app, [me])[0].id,
        "line": fact.id,
        "reminder": reminder.id,
        "due": reminder.next.isoformat(),
        "note_version": app.bucket.versions(HER_NOTE["path"].format(person=me))[0].version,
    }


@pytest.fixture
def visitor(request, stack, clock, app, aki, new_link):
    """A browser on the real function, which has tried to come in."""
    client, who = web_app(stack).test_client(), request.param
    client.environ_base["HTTP_ORIGIN"] = "http://localhost"
    token = {"nobody": "", "a used link": aki[1]["used_link"], "an expired link": new_link("line:Uaki")}.get(who)
    if who == "an expired link":
        clock.set(clock.now() + timedelta(minutes=10))
    is_let_in = token is None
    token = new_link("line:Uben", owner=who == "the owner") if is_let_in else token
    assert client.post("/web/enter", data={"token": token}).status_code == (200 if is_let_in else 422)
    if who == "a blocked person":
        change_person(app, Seeds(app, "line:Uben").person.id, lambda person: person.but(blocked=True))
    if not is_let_in and token:
        client.set_cookie("__Host-kodama", token)
    return client


def walk(site, client, hers):
    """Each route's answers: as it is meant, with no values, and with parameters that name Aki."""
    for endpoint, aim in ROUTES.items():
        values = {name: str(value).format(**hers) for name, value in aim.items()}
        naming_her = {"as": "line:Uaki", "person": hers["person"], "scope": hers["person"], "account": "line:Uaki"}
        for rule in site.url_map.iter_rules(endpoint):
            in_the_path = {name: values[name] for name in rule.arguments}
            with site.test_request_context():
                address = "/web" + url_for(endpoint, **in_the_path)
            [method] = rule.methods & {"GET", "POST"}
            for given in (values | naming_her, naming_her)[: 1 if endpoint == "door.leave" else 2]:
                yield endpoint, client.open(address, method=method, query_string=given, data=given)


def what_is_hers(app, hers):
    return {where: held for where, held in everything(app).items() if hers["person"] in where}


def test_every_route_has_its_line(served_site):
    assert {rule.endpoint for rule in served_site.url_map.iter_rules()} == ROUTES.keys()


def test_aki_herself_is_shown_the_secret_and_can_use_her_ids(aki):
    client, hers = aki
    for path in ("/chat", "/memories", "/memories/imports", "/mission", "/portrait", "/reminders", "/life"):
        assert SECRET in client.get(path).text, path
    assert "987,654" in client.get("/usage").text
    for endpoint in (
        *("memories.undo", "memories.pin", "mission.compare", "portrait.strike_line", "reminders.skip"),
        *("imports.confirm", "imports.undo"),
    ):
        values = {name: str(value).format(**hers) for name, value in ROUTES[endpoint].items()}
        with client.application.test_request_context():
            assert client.post(url_for(endpoint, **values), data=values).status_code == 200, endpoint


@pytest.mark.parametrize("visitor", ["nobody", "a used link", "an expired link", "a blocked person"], indirect=True)
def test_whoever_is_not_let_in_gets_only_the_door(served_site, visitor, aki, app, stack):
    before = what_is_hers(app, aki[1])
    for endpoint, answer in walk(served_site, visitor, aki[1]):
        assert answer.status_code == (200 if endpoint in OPEN else 422 if endpoint == "door.enter" else 401), endpoint
        assert (SECRET in answer.text, "Set-Cookie" in answer.headers) == (False, False), endpoint
    assert (what_is_hers(app, aki[1]), stack.pending()) == (before, 0)


@pytest.mark.parametrize("visitor", ["another person", "the owner"], indirect=True)
def test_another_person_can_neither_see_nor_change_anything_of_hers(request, served_site, visitor, aki, app, stack):
    stack.drain()
    before, is_owner = what_is_hers(app, aki[1]), request.node.callspec.params["visitor"] == "the owner"
    for endpoint, answer in walk(served_site, visitor, aki[1]):
        assert answer.status_code in (200, 302, 400, 404, 422), endpoint
        assert SECRET.encode() not in answer.data, endpoint
        if not is_owner:
            assert b"987,654" not in answer.data, endpoint
            assert answer.status_code == 404 or endpoint not in THE_OWNERS, endpoint
        stack.drain()
    after = what_is_hers(app, aki[1])
    # The owner's unblocking writes a copy of her record, the same as the last.
    assert {where: held for where, held in after.items() if where in before or held not in before.values()} == before
    his = {where: held for where, held in everything(app).items() if where not in after}
    assert SECRET not in json.dumps(his)
    assert not stack.crashes
