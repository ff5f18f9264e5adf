import re
from datetime import timedelta

import pytest

from kodama.aws.keys import Shelf
from kodama.conversation.friend_book import Impression, Page
from kodama.conversation.page_facts import PageFact, put_facts
from kodama.forgetting.memories import forget
from kodama.ids import server_id
from kodama.memory import store
from kodama.memory.facts import Fact, FactBook, read_facts
from kodama.people.directory import admit_room, change_person
from kodama.people.model import Privacy
from tests.fixtures.console import Seeds

CLOSED = 1 << 10


def tell(seeds, said, line, **fields):
    """Store a memory, and a line of the portrait that quotes it."""
    [memory], me = seeds.memories(said), seeds.person.id
    fact = Fact(text=line, time=memory.time, sources=(memory.id,), **{"topic": "home"} | fields)
    seeds.app.table.update(Shelf.FACTS.key(me, me), FactBook, lambda book: (book or FactBook()).learning(fact, []))
    return fact


def open_form(client, query=""):
    """The profile form's fields, as a tab that was opened now holds them."""
    page = client.get(f"/portrait{query}").text
    fields = dict(re.findall(r'name="(name|\w+_version)" value="(.*?)"', page))
    return fields | {"profile": re.search(r'name="profile".*?>(.*?)</textarea>', page, re.S)[1]}


@pytest.fixture
def aki(app):
    return Seeds(app, "line:U1")


@pytest.fixture
def client(sign_in, aki, english):
    return sign_in(aki.account)


def stored(seeds):
    page = seeds.app.table.get(Shelf.PAGE.key(seeds.person.id, seeds.person.id), Page)
    return page.name, page.profile


def test_a_line_comes_with_the_words_around_it_and_a_link_to_its_memory(client, aki):
    fact = tell(aki, "Boxes everywhere. I pay 80000*12 a *year* in Kobe. So tired.", "I pay 80000*12 a *year* in Kobe")
    page = client.get("/portrait").text
    assert "Boxes everywhere. <mark>I pay 80000*12 a *year* in Kobe</mark>. So tired." in page
    assert f"/memories?id={fact.sources[0]}" in page


def test_a_correction_is_a_memory_that_closes_the_line_until_it_is_forgotten(client, aki, app):
    old, me = tell(aki, "I live in Kobe", "I live in Kobe"), aki.person.id
    assert client.post(f"/portrait/lines/{old.id}", data={"text": "I live in Nara"}).status_code == 200
    assert client.post(f"/portrait/lines/{old.id}", data={"text": "I live in Ise"}).status_code == 422
    assert "<s>I live in Kobe</s>" in client.get("/portrait").text
    [new] = [fact for fact in read_facts(app, [me], [me]) if not fact.closed]
    assert [(it.text, it.person) for it in store.get_many(app, me, new.sources)] == [("I live in Nara", me)]
    forget(app, me, new.sources)
    assert read_facts(app, [me], [me]) == [old]


@pytest.mark.parametrize(("text", "privacy"), [(" ", Privacy.FULL), ("x" * 201, Privacy.FULL), ("Nara", Privacy.OFF)])
def test_a_correction_that_cannot_be_kept_changes_nothing(client, aki, app, text, privacy):
    old, me = tell(aki, "I live in Kobe", "I live in Kobe"), aki.person.id
    change_person(app, me, lambda person: person.but(privacy=privacy))
    assert client.post(f"/portrait/lines/{old.id}", data={"text": text}).status_code == 422
    assert (read_facts(app, [me], [me]), len(store.everything(app, me))) == ([old], 1)


def test_only_its_own_person_sees_corrects_or_strikes_a_line(client, aki, app, sign_in):
    fact, owner, me = tell(aki, "I live in Kobe", "I live in Kobe"), sign_in("line:U2", owner=True), aki.person.id
    assert "Kobe" not in owner.get(f"/portrait?as={aki.account}").text
    for path in (f"/portrait/lines/{fact.id}", f"/portrait/lines/{fact.id}/strike"):
        assert owner.post(path, data={"text": "Nara"}).status_code == 422
    assert read_facts(app, [me], [me]) == [fact]
    client.post(f"/portrait/lines/{fact.id}/strike")
    assert (read_facts(app, [me], [me]), len(store.everything(app, me))) == ([], 1)


def test_an_older_tab_erases_nothing_until_the_person_has_seen_the_newer_text(client, aki):
    older = open_form(client) | {"profile": "I keep bees."}
    client.post("/portrait/profile", data=open_form(client) | {"profile": "I keep goats."})
    warning = client.post("/portrait/profile", data=older).json["html"]
    assert "I keep goats." in warning
    assert stored(aki) == ("", "I keep goats.")
    over = {"over": re.search(r'name="over" value="(.*?)"', warning)[1]}
    client.post("/portrait/profile", data=open_form(client) | {"profile": "I keep hens."})
    warning = client.post("/portrait/profile", data=older | over).json["html"]
    client.post("/portrait/profile", data=older | {"over": re.search(r'name="over" value="(.*?)"', warning)[1]})
    assert stored(aki) == ("", "I keep bees.")


def test_a_field_that_an_older_tab_left_alone_keeps_what_the_chat_wrote(on_line, sign_in, app):
    aki = on_line.person()
    client = sign_in(aki.account)
    older = open_form(client)
    aki.say("/profile about I keep goats.")
    assert "news" in client.post("/portrait/profile", data=older | {"name": "Akko"}).json
    assert stored(Seeds(app, aki.account)) == ("Akko", "I keep goats.")


def test_clearing_takes_the_profile_and_impressions_and_leaves_the_lines(client, aki):
    tell(aki, "I live in Kobe", "I live in Kobe")
    aki.impression("nimbo", "Fond of goats.")
    client.post("/portrait/profile", data={"name": "Akko"})
    assert all(part in client.get("/portrait").text for part in ("Akko", "Fond of goats.", "Written by a model"))
    client.post("/portrait/clear")
    page = client.get("/portrait").text
    assert [part for part in ("Akko", "Fond of goats.", "Kobe") if part in page] == ["Kobe"]


def test_a_rooms_page_shows_only_what_profile_would_there(english, on_discord, sign_in, app):
    aki, ben = on_discord.person("Aki"), on_discord.person("Ben")
    hall, closed = on_discord.room(), on_discord.room(denied_to_everyone=CLOSED)
    for person in (aki, ben):
        person.say("hello", hall)
    realm, now = server_id("discord", hall.place.server), app.now()
    for who, character, text, room in (
        (aki.person_id, "nimbo", "Cheerful.", hall),
        (aki.person_id, "lenora", "SECRET plotter", closed),
        (ben.person_id, "nimbo", "SECRET of Ben", hall),
        ("gonroku", "nimbo", "SECRET view", hall),
    ):
        new = {character: Impression(text=text, time=now, said_in=room.place)}
        key = Shelf.PAGE.key(realm, who)
        app.table.put(key, Page(impressions=(app.table.get(key, Page) or Page()).impressions | new))
    said = {"time": now - timedelta(hours=1), "person": aki.person_id, "part": "0", "shared": True}
    facts = [("Keeps bees", hall), ("SECRET fact", closed)]
    put_facts(app, [PageFact(text=text, message=text[:4], said_in=it.place, **said) for text, it in facts], None)
    client = sign_in(aki.account)
    page = client.get(f"/portrait?room={hall.scope}").text
    assert [part for part in ("Cheerful.", "Keeps bees", "SECRET") if part in page] == ["Cheerful.", "Keeps bees"]
    assert client.get(f"/portrait?room={closed.scope}").status_code == 404
    assert client.post(f"/portrait/clear?room={closed.scope}").status_code == 404
    client.post(f"/portrait/clear?room={hall.scope}")
    assert "Keeps bees" not in aki.say("/profile", hall).text
    admit_room(app, hall.place, by="")
    assert client.get(f"/portrait?room={hall.scope}").status_code == 422


def test_the_portrait_asks_no_platform_about_its_rooms(on_discord, sign_in):
    aki, room = on_discord.person(), on_discord.room("general", admitted=False)
    aki.say("/admit", room)
    client, before = sign_in(aki.account, owner=True), len(on_discord.standin.calls)
    assert all("#general" in client.get(path).text for path in ("/portrait", "/people"))
    assert len(on_discord.standin.calls) == before
