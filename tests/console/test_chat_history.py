"""What the chat page shows again, and what is stored to that end."""

import re
from datetime import timedelta

import pytest

from kodama.aws.items import key_of
from kodama.aws.keys import Shelf
from kodama.commands import COMMANDS
from kodama.memory import store
from kodama.pages import history
from kodama.pages.conversation import Conversation
from tests.fixtures.chat_page import Tab, text_of
from tests.simulation.faulting.holdings import everything, on_shelf

AWKWARD = "80000*12 and 2*3*4 for a_b_c _x_ <b> &amp;\n# 1\n1. `q` [a](b) \\*"


def holding(app, words):
    return [where for where, text in everything(app).items() if words in text]


def drop_the_transcript(app, scope):
    app.table.delete_many(map(key_of, app.table.items(Shelf.TRANSCRIPT.of(scope))))


def test_a_mixed_conversation_is_the_same_after_a_reload(tab, stack, clock):
    seen = []
    for text in ("hello", "I bought a cello.", "/help", "/nonsense", "/memories", "remind me in 5 minutes to stretch"):
        tab.say(text)
        seen.append(tab.last)
    stack.advance(timedelta(minutes=5))
    tab.poll()
    seen.append(tab.last)
    tab.press("10 min")
    seen.append(tab.last)
    tab.say("/cast gonroku")
    assert "10 min" in seen[-2]
    assert "/reminders snooze" not in seen[-1]
    assert tab.reloaded() == tab.html
    assert "".join(seen) in text_of(tab.reloaded())


def test_a_reload_during_an_answer_shows_the_message_and_that_an_answer_is_coming(tab):
    tab.send("I bought a cello.")
    assert re.search("I bought a cello.*Past self is typing", text_of(tab.reloaded()), re.DOTALL)


def test_the_terminal_leaves_a_pages_answer_alone_and_its_own_talk_shows_on_the_page(tab, app, stack, clock):
    terminal = Conversation(app, "local:me", "en")
    tab.send("/link")
    terminal.send("/timezone")
    stack.drain()
    clock.advance(timedelta(minutes=1))
    assert [letter.event[:6] for letter in terminal.collect()] == ["typed-"]
    tab.poll()
    assert re.search(r"/link \w{5}-", tab.text)
    assert "/timezone" in tab.text


@pytest.mark.parametrize(("command", "secret"), [("/link", r"/link (\w+-\w+)"), ("/invite", r"\b(\w{5}-\w{5})\b")])
def test_a_code_is_shown_once_and_not_kept(tab, app, command, secret):
    tab.say(command)
    code = re.search(secret, tab.last)[1]
    assert "shown once" in tab.reloaded()
    tab.say(f"/link {code}")
    assert holding(app, code) == []


def test_an_undo_key_is_not_kept_in_the_answer_its_button_or_the_press(tab, app, seeds):
    [memory] = seeds.memories("I bought a cello.")
    tab.say("/language en")
    tab.say(f"/forget {memory.id}")
    key = re.search(r"/undo (\w+)", tab.last)[1]
    assert holding(app, key) == []
    assert "Forgotten" in tab.reloaded()
    tab.send(f"/undo {key}")
    assert holding(app, key) == []
    tab.stack.drain()
    assert holding(app, key) == []
    assert store.get(app, memory.scope, memory.id)


def test_an_exports_link_is_not_kept(tab, app, seeds):
    seeds.memories("I bought a cello.")
    tab.say("/export")
    link = re.search(r"https://\S+", tab.text)[0]
    assert holding(app, link) == []


def test_a_code_that_no_page_collects_goes_by_itself(tab, stack, clock):
    tab.send("/link")
    stack.drain()
    clock.advance(timedelta(minutes=16))
    assert not re.search(r"/link \w{5}-", tab.reloaded())


@pytest.mark.parametrize("imported", [False, True])
def test_forgetting_takes_the_words_out_of_whatever_any_command_showed(tab, app, seeds, imported):
    [memory] = seeds.memories("I hid a xylophone.", import_id="file" if imported else "")
    for command in COMMANDS:
        if command.name not in ("erase", "export"):
            tab.say(f"/{command.name}")
            tab.say("/help")
    for text in ("/memories hid", f"/pin {memory.id}", "What did I hide?", "/why", f"/edit {memory.id}"):
        tab.say(text)
    tab.say("I hid a xylophone in the shed.")
    tab.say(f"/memories {memory.id}")
    tab.say("/language en")
    assert "xylophone" in tab.reloaded()
    tab.say(f"/forget {memory.id}")
    assert holding(app, "xylophone") == []
    assert "xylophone" not in tab.text
    assert "/language en" in tab.text


def test_forgetting_a_message_leaves_the_rest_of_the_conversation(tab, app, seeds):
    for text in ("I hid a xylophone.", "/help", "remind me tomorrow at 9 to stretch", "I baked bread."):
        tab.say(text)
    memory = next(it for it in store.everything(app, seeds.person.id) if "xylophone" in it.text)
    tab.say(f"/forget {memory.id}")
    assert holding(app, "xylophone") == []
    assert all(words in tab.text for words in ("/help", "at 9 to stretch", "Cancel", "I baked bread."))


def test_with_privacy_off_an_answer_is_shown_and_nothing_stays(tab, app):
    tab.say("/privacy off")
    tab.send("/memories xylophone")
    assert "xylophone" in tab.reloaded()
    tab.stack.drain()
    assert tab.poll()["blocks"][-1]["passing"]
    tab.say("I hid a xylophone.")
    assert holding(app, "xylophone") == []


def test_with_light_privacy_it_is_deleted_within_a_day(tab, app, stack, clock):
    for text in ("/privacy light", "I hid a xylophone.", "/memories xylophone", "/nonsense xylophone"):
        tab.say(text)
    assert tab.reloaded().count("xylophone") > 3
    clock.advance(timedelta(hours=23))
    stack.invoke("summarize", {"job": "hourly"})
    stack.drain()
    assert holding(app, "xylophone") == []


def test_it_is_exported_and_erased(tab, app, seeds):
    tab.say("/nonsense xylophone")
    tab.say("/export")
    assert any(".zip" in where for where in holding(app, "xylophone"))
    scope = seeds.person.id
    tab.say("/erase")
    tab.say("/erase confirm")
    assert holding(app, "xylophone") == []
    assert on_shelf(app, Shelf.TRANSCRIPT, scope) == on_shelf(app, Shelf.OUTBOX, scope) == "[]"


def test_after_a_month_the_turns_remain(tab, clock):
    tab.say("I bought a cello.")
    tab.say("/help")
    clock.advance(timedelta(days=31))
    assert "I bought a cello." in tab.reloaded()
    assert "/help" not in tab.reloaded()


def test_history_comes_in_parts_and_says_where_it_stops(tab, console, stack, clock, monkeypatch):
    for number in range(3):
        tab.say(f"/nonsense{number}")
    short = Tab(console, stack, clock, "?turns=2").reloaded()
    assert "nonsense0" not in short
    assert "turns=42" in short
    monkeypatch.setattr(history, "_MOST_CHARACTERS", 1)
    assert "Only the latest 1 " in tab.reloaded()
    assert "Show earlier" not in tab.reloaded()


@pytest.mark.parametrize("from_turns", [False, True])
def test_what_code_quotes_is_shown_exactly(tab, app, seeds, stack, clock, from_turns):
    seeds.memories(f"My salary is {AWKWARD}")
    tab.say("What is my salary?")
    tab.say("/remind in 5 minutes check 2*3*4 and _x_")
    stack.advance(timedelta(minutes=5))
    tab.poll()
    if from_turns:
        drop_the_transcript(app, seeds.person.id)
    answers = re.findall(r'data-speaker=.*?<div class="bubble \w+">(.*?)</div>', tab.reloaded(), re.DOTALL)
    assert AWKWARD in text_of(answers[0])
    assert "2*3*4 and _x_" in text_of(answers[-1])


def test_a_due_reminder_shows_on_every_page_until_it_is_answered(tab, console, stack, clock):
    tab.say("remind me in 5 minutes to stretch <b>")
    stack.advance(timedelta(minutes=5))
    for path in ("/memories", "/personas", "/people", "/reminders", "/life", "/usage"):
        assert "stretch &lt;b&gt;" in re.search(r'<aside id="due".*?</aside>', console.get(path).text, re.DOTALL)[0]
    card = console.get("/chat/due").json["html"]
    event, snooze = (re.search(f'value="({it}[^"]*)"', card)[1] for it in ("", "/reminders snooze"))
    console.post("/chat/due", data={"event": event, "command": snooze})
    stack.drain()
    assert console.get("/chat/due").json["html"].strip() == ""
    assert "Snoozed" in console.get("/reminders").text
    assert "10 min" in tab.reloaded()


def test_a_reminder_that_the_chat_has_shown_is_no_longer_due(tab, console, stack, clock):
    tab.say("remind me in 5 minutes to stretch")
    stack.advance(timedelta(minutes=5))
    assert "10 min" in tab.reloaded()
    assert "stretch" in console.get("/chat/due").json["html"]
    tab.poll()
    assert "stretch" not in console.get("/chat/due").json["html"]


def test_a_restore_does_not_bring_back_what_was_forgotten_since(tab, app, seeds, owner_runs, tmp_path):
    [memory] = seeds.memories("I hid a cello.")
    tab.say(f"/edit {memory.id} I hid a xylophone.")
    owner_runs("export", str(tmp_path / "copy"))
    assert "transcript" in (tmp_path / "copy" / "items.jsonl").read_text()
    tab.say(f"/forget {memory.id}")
    owner_runs("restore", str(tmp_path / "copy"))
    assert holding(app, "xylophone") == []
