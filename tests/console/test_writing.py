import re
from datetime import datetime

import pytest
from markupsafe import escape

from kodama.conversation.talk import get_talk
from kodama.memory import store
from kodama.memory.model import LONGEST
from kodama.people.directory import prefer
from kodama.people.model import Privacy

TEXT = "　80000*12 は *ざっと* <b>96万</b>。\n\n  # 二行目 & _続き_"


def write(client, text=TEXT, **fields):
    return client.post("/memories/new", data={"text": text, "key": "one", **fields})


def test_an_entry_is_kept_shown_and_found_exactly_as_written(app, seeds, sign_in):
    client = sign_in("local:me")
    page = client.get(write(client, TEXT.replace("\n", "\r\n"), category="work").json["go"]).text
    [entry] = store.everything(app, seeds.person.id)
    assert (entry.text, entry.time, entry.journal) == (TEXT, app.now(), True)
    assert (entry.category, entry.category_confirmed) == ("work", True)
    assert f'verbatim">{escape(TEXT)}</p>' in page
    assert "<mark>二行目</mark>" in client.get("/memories?q=二行目").text


def test_an_entry_for_an_earlier_day_is_on_that_day(app, seeds, console):
    write(console, day="2024-02-29")
    assert store.everything(app, seeds.person.id)[0].time == datetime(2024, 2, 29, 12, tzinfo=seeds.person.zone)
    assert "二行目" in console.get("/memories?day=2024-02-29").text
    assert 'value="2024-02-29"' in console.get("/memories/new?day=2024-02-29").text


def test_sending_twice_stores_and_files_it_once(app, seeds, sign_in, model):
    model.script({"category": "hobbies"})
    client = sign_in("local:me")
    assert write(client).json["go"] == write(client).json["go"]
    assert [entry.category for entry in store.everything(app, seeds.person.id)] == ["hobbies"]
    assert len(model.requests) == 1


def test_other_words_from_the_same_form_are_not_dropped(app, seeds, console):
    write(console, "First.")
    write(console, "Second.")
    assert len(store.everything(app, seeds.person.id)) == 2


def test_a_late_retry_does_not_bring_back_a_forgotten_entry(app, seeds, console):
    write(console)
    console.post(f"/memories/{store.everything(app, seeds.person.id)[0].id}/forget")
    assert "forgotten since" in write(console).json["error"]
    assert store.everything(app, seeds.person.id) == []


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"text": " \n　"}, "no words"),
        ({"text": "あ" * (LONGEST + 1)}, "50,001 characters"),
        ({"day": "2999-01-01"}, "earlier day"),
        ({"day": "0001-01-01"}, "earlier day"),
        ({"day": "soon"}, "earlier day"),
        ({"category": "dragons"}, "dragons"),
    ],
)
def test_a_refusal_names_its_cause(app, seeds, console, fields, cause):
    assert cause in write(console, **fields).json["error"]
    assert store.everything(app, seeds.person.id) == []


def test_privacy_off_keeps_nothing_and_light_privacy_keeps_it_for_good(app, seeds, console):
    prefer(app, seeds.person, privacy=Privacy.OFF)
    assert "privacy" in write(console).json["error"]
    prefer(app, seeds.person, privacy=Privacy.LIGHT)
    write(console)
    assert [entry.expires for entry in store.everything(app, seeds.person.id)] == [None]


def test_words_of_self_harm_are_kept_reach_no_model_and_bring_the_helplines(app, seeds, console, model):
    page = console.get(write(console, "I want to kill myself.").json["go"]).text
    assert "findahelpline" in page
    assert (len(store.everything(app, seeds.person.id)), model.requests) == (1, [])
    assert get_talk(app, seeds.person.home).gentle


def test_the_longest_entry_is_cut_in_lists_and_whole_on_its_own_pages(app, seeds, console):
    text = "🌳" * (LONGEST - 3) + "おわり"
    address = write(console, text).json["go"]
    [entry] = store.everything(app, seeds.person.id)
    listed = console.get("/memories").text
    assert "おわり" not in listed
    assert "Read all 50,000 characters" in listed
    assert all(text in console.get(path).text for path in (address, f"/memories/{entry.id}/edit"))
    assert "おわり" not in console.get(f"/memories/{entry.id}/edit?as=aki").text


def test_an_edit_from_an_older_tab_shows_the_newer_text_and_replaces_it_only_when_told(app, seeds, console):
    [memory] = seeds.memories("Five.")
    address = f"/memories/{memory.id}/edit"
    seen = re.search('name="seen" value="(.*?)"', console.get(address).text)[1]
    for _ in range(2):
        assert "news" in console.post(address, data={"text": "　Eight.", "seen": seen}).json
    shown = console.post(address, data={"text": "Six.", "seen": seen}).json["html"]
    assert "Eight." in shown
    assert store.get(app, memory.scope, memory.id).text == "　Eight."
    console.post(address, data={"text": "Six.", "seen": seen, "over": re.search('"over" value="(.*?)"', shown)[1]})
    assert store.get(app, memory.scope, memory.id).text == "Six."
