"""A character that the owner describes."""

import json
from pathlib import Path

import pytest

from kodama.personas import transfer
from kodama.personas.library import PersonaLibrary
from tests.standins.model import cut_off, refusal


def sheets(name="Maren", **changes):
    english = {
        "name": name,
        "tagline": "Keeps a lighthouse: gruffly",
        "about": f"You are {name}, who keeps the Skerry light.",
        "voice": ["Short sentences."],
        "nature": ["Kind, when nobody looks."],
        "opinions": ["Fog is honest."],
        "interests": ["lenses", "tides"],
        "greeting": "Wipe your boots.",
        "examples": [{"them": "Nice day.", "reply": "For now."}],
    }
    return {"en": english | changes, "ja": english | {"name": "マレン", "about": "あなたはマレン。岬の灯台守。"}}


def prompt(model):
    return json.dumps(model.calls[-1].json, ensure_ascii=False)


def test_one_model_call_writes_both_languages_and_a_button_adds_them(model, owner, language, text, app, added):
    model.script(sheets())
    preview = owner.say(text("requests.say_character")).text
    name = {"en": "Maren", "ja": "マレン"}[language]
    assert (name in preview, added(), len(model.calls)) == (True, [], 1)
    assert {"en": "hates small talk", "ja": "世間話が苦手な灯台守"}[language] in prompt(model)

    owner.press(text("making.add_button"))
    assert transfer.mistakes_on_stack(app) == []
    english, japanese = (app.shared(PersonaLibrary).get("maren", it) for it in ("en", "ja"))
    assert (english.tagline, english.aliases, japanese.name) == ("Keeps a lighthouse: gruffly", ("マレン",), "マレン")
    assert "Maren: For now." in english.core
    assert (name, "Wipe your boots.") in owner.press(text("making.talk_button", name=name)).bubbles


def test_buttons_alone_lead_to_a_character_and_change_it(model, owner, language, text, added):
    owner.say("/cast")
    owner.press(text("making.new_button"))
    model.script(sheets())
    first = owner.say("a lighthouse keeper").buttons[text("making.add_button")]
    owner.press(text("making.change_button"))
    model.script(sheets("Mina"))
    owner.say("call her Mina")
    assert [words in prompt(model) for words in ("a lighthouse keeper", "call her Mina", "Skerry")] == [True] * 3
    model.script(sheets("Mina Holt"))
    owner.press(text("making.again_button"))
    assert ("call her Mina" in prompt(model), "Skerry" in prompt(model)) == (True, False)
    owner.press(text("making.add_button"))
    assert owner.say(first).text == text("making.gone", hours=3)
    assert added() == ["mina-holt"]


def test_a_model_can_read_the_request_and_the_change(model, phone):
    for words, which, name in (("a gruff old sailor", "", "Maren"), ("a bit younger", "change", "Mina")):
        request = {"do": "character", "said": words, "which": which, "text": words}
        model.script({"reply": "", "requests": [request]}, sheets(name))
        assert name in phone.say(f"Could we have someone who is {words}?").text
    assert "a gruff old sailor" in prompt(model)


def test_a_change_of_mind_is_not_a_description(model, phone):
    for message in ("never mind", "show my settings"):
        phone.say("/character")
        phone.say(message)
    assert not model.calls


def test_with_no_model_it_says_so(owner, language, text):
    assert owner.say("/character a lighthouse keeper").text == text("making.no_model")
    assert text("making.no_model") in owner.say("/character").text


def test_nobody_else_can_and_it_costs_no_model_call(model, platform, language, text):
    ben = platform.person("Ben")
    for message in ("/character a pirate", text("requests.say_character"), text("requests.say_character_remove")):
        assert ben.say(message).text == text("making.owner_only")
    assert text("making.new_button") not in ben.say("/cast").buttons
    assert not model.calls


@pytest.mark.parametrize(
    "answer",
    [sheets(""), sheets(about="x " * 20_000), {"en": sheets()["en"]}, cut_off(json.dumps(sheets())[:400]), refusal()],
    ids=["no name", "too long", "one language", "cut off", "refused"],
)
def test_a_bad_answer_is_not_offered_and_the_earlier_draft_stays(model, phone, added, answer):
    model.script(sheets(), answer)
    phone.say("/character a lighthouse keeper")
    assert list(phone.press("Write it again").buttons) == ["Back to the draft"]
    phone.press("Back to the draft")
    phone.press("Add")
    assert added() == ["maren"]


@pytest.mark.parametrize("ending", ["unsend the description", "unsend the change", "erase"])
def test_a_draft_goes_with_the_words_that_it_came_from(model, phone, line, stored, added, ending):
    model.script(sheets(), sheets("Mina"))
    phone.say("/character like my aunt Hilde")
    messages = {"unsend the description": phone.last_request.message_id}
    phone.press("Change something")
    add = phone.say("younger").buttons["Add"]
    messages["unsend the change"] = phone.last_request.message_id
    assert "Hilde" in stored()
    if ending == "erase":
        phone.say("/erase")
        phone.say("/erase confirm")
    else:
        phone.send(line.signed(line.event("unsend", phone.id, unsend={"messageId": messages[ending]})))
    assert ("Hilde" in stored(), "Skerry" in stored()) == (False, False)
    phone.say(add)
    assert not added()


def test_an_added_character_is_the_stacks_and_outlasts_the_owner(model, phone, stored, added):
    model.script(sheets())
    phone.say("/character like my aunt Hilde")
    phone.press("Add")
    phone.say("/erase")
    phone.say("/erase confirm")
    assert (added(), "Hilde" in stored()) == (["maren"], False)


def test_an_added_character_is_exported_and_restored_but_a_draft_is_not(model, phone, owner_runs, new_stack, environ):
    model.script(sheets(), sheets("Mina"))
    phone.say("/character a lighthouse keeper")
    phone.press("Add")
    add = phone.say("/character her sister").buttons["Keep both"]
    owner_runs("export", "out")
    exported = b"".join(path.read_bytes() for path in Path("out").rglob("*") if path.is_file())
    assert (b"Maren" in exported, b"Mina" in exported, add.split()[-1].encode() in exported) == (True, False, False)
    empty = new_stack(environ)
    assert owner_runs("restore", "out", on=empty).status == 0
    assert "maren" in transfer.persona_ids(empty.app)


def test_a_drafts_buttons_can_be_typed(model, phone, language, text):
    model.script(sheets(), sheets("Mina"), sheets("Nora"))
    phone.say(text("requests.say_character"))
    phone.say(text("making.again_button"))
    assert phone.say(text("making.change_button")).text == text("making.what_to_change")
    assert len(model.calls) == 2
