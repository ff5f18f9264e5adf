"""Forms as the first release's console took them."""

from io import BytesIO

from kodama.memory import store
from kodama.memory.missions import read_mission
from kodama.personas import edits


def test_a_file_is_counted_and_then_stored(console, app, seeds):
    for step, stored in (("read", []), ("store", ["I bought a cello"])):
        file = BytesIO(b"Date,Speaker,Text\n2025-03-08,Aki,I bought a cello\n"), "chat.csv"
        assert console.post("/memories/imports", data={"file": file, "me": "Aki", "step": step}).json["new"] == 1
        assert [memory.text for memory in store.everything(app, seeds.person.id)] == stored


def test_a_profile_and_a_mission_are_saved(console, app, seeds):
    console.post("/people/profile", data={"name": "Aki", "profile": "I keep bees."})
    assert "I keep bees." in console.get("/portrait").text
    for address in ("/edit/check/mission.yaml", "/edit/mission.yaml"):
        assert console.post(address, data={"text": "mission: ["}).status_code == 422
        assert console.post(address, data={"text": "mission: Sleep well"}).status_code == 200
    assert read_mission(app, seeds.person.scopes).mission == "Sleep well"


def test_going_back_needs_only_the_version(console, app):
    path = "personas/gonroku/en/core.md"
    shipped = edits.read_file(app, path)
    edits.save_file(app, path, "---\nname: Gon\n---\nYou sell chestnuts.")
    console.post(f"/edit/back/{path}", data={"version": "shipped"})
    assert edits.read_file(app, path) == shipped
