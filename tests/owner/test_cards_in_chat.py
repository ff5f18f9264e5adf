"""A Character Card that is sent in a chat."""

import json
from datetime import timedelta

import pytest

from kodama.people.directory import change_person
from kodama.personas import transfer
from kodama.personas.cards.recognising import is_a_card
from kodama.personas.library import PersonaLibrary
from tests.cards.test_cards import ENTRY, V1, card, charx, picture, png, text_chunk
from tests.importers.test_from_the_chat import DIARY, downloads
from tests.owner.conftest import owner_on

CARDS = {
    "mio.json": card(),
    "mio.png": png(text_chunk(b"chara", card(character_book={"entries": [ENTRY]}))),
    "mio.charx": charx({"card.json": card(3)}),
}
OTHER_MIO = card(description="Mio mends clocks.")


def core(app, persona_id):
    return transfer.pull(app, persona_id)["en/core.md"].decode()


@pytest.mark.parametrize("name", CARDS)
def test_a_card_is_shown_added_spoken_to_and_undone(model, platform, owner, language, text, added, name):
    preview = owner.send_file(name, CARDS[name]).text
    assert text("making.a_card", name="Mio") in preview
    assert "Patient." in preview
    assert (added(), len(downloads(platform.standin)), model.calls) == ([], 1, [])

    undo = owner.press(text("making.add_button")).buttons[text("memories.undo_button")]
    assert added() == ["mio"]
    assert ("Mio", "Hello, the user.") in owner.press(text("making.talk_button", name="Mio")).bubbles
    assert owner.say("Nice hillside.").bubbles[0].name == "Mio"
    assert "keeps bees" in json.dumps(model.calls[-1].json)

    assert owner.say(undo).text == text("requests.undone")
    assert not added()
    assert owner.say("Still there?").bubbles[0].name != "Mio"


@pytest.mark.parametrize("backend", ["moto"])
def test_it_can_be_confirmed_and_undone_in_words(owner, added, backend):
    owner.send_file("mio.png", CARDS["mio.png"])
    owner.say("Yes please")
    assert added() == ["mio"]
    owner.say("undo that")
    assert not added()


def test_on_discord_a_card_is_told_from_a_photo_with_one_download(model, on_discord, discord, stored):
    owner = owner_on(on_discord)
    assert "Add" in owner.send_photo(CARDS["mio.png"]).buttons
    assert not model.calls
    model.script({"reply": "A teal wall."})
    owner.send_photo(picture())
    assert "A teal wall." in stored()
    assert len(downloads(discord)) == 2


def test_on_line_the_way_to_send_it_is_explained(phone, language, text):
    assert text("making.how_on_line") in phone.say("/character").text
    assert phone.send_file("mio.png", picture()).text == text("personas.card_plain_picture", file="mio.png")


def test_the_owners_diary_is_still_a_diary(platform, owner):
    assert "Import" in owner.send_file("diary.csv", DIARY).buttons
    assert len(downloads(platform.standin)) == 1


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (json.dumps(V1).encode(), True),
        (json.dumps(V1).encode("utf-16"), True),
        (b'{"name": "Mio", "personality": "Patient."}', True),
        (card()[:-20], True),
        (charx({"card.json": card()}), True),
        (b'{"date": "2025-03-14", "name": "Walk", "description": "To the river."}', False),
        (b'{"name": "Ken", "personality": "shy"}\n{"name": "Yui", "personality": "bold"}', False),
        (json.dumps({"entries": [{"text": card().decode(), "personality": "INFP"}]}).encode(), False),
        (charx({"notes/card.json": card()}), False),
        (png(text_chunk(b"Comment", b"chara")), False),
        (b"", False),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_card_is_known_by_its_content(content, expected):
    assert is_a_card(content, "download") == expected


@pytest.mark.parametrize("name", CARDS)
def test_anyone_elses_card_is_neither_a_character_nor_a_diary(platform, language, text, app, stored, name):
    assert platform.person("Ben").send_file(name, CARDS[name]).text == text("making.owner_only")
    assert not app.bucket.versions("uploads/")
    assert "bees" not in stored()


def test_a_strangers_card_and_one_in_a_room_are_never_downloaded(platform, owner):
    platform.person("Mallory", paired=False).send_file("mio.png", CARDS["mio.png"])
    owner.send_file("mio.png", CARDS["mio.png"], platform.room(by=owner))
    assert not downloads(platform.standin)


def test_the_owners_linked_account_is_the_owner_too(line, discord, phone, on_discord):
    other = on_discord.person("Aki", paired=False)
    other.say(next(it for it in phone.say("/link").text.splitlines() if it.startswith("/link")))
    assert "Add" in other.send_file("mio.json", card()).buttons


def test_a_button_is_no_good_to_someone_who_is_no_longer_the_owner(owner, app, added, text):
    owner.send_file("mio.json", card())
    change_person(app, owner.person_id, lambda person: person.but(owner=False))
    assert (owner.press("Add").text, added()) == (text("making.owner_only"), [])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("a.json", card()[:-20], "not valid JSON"), ("a.charx", b"PK\3\4", "damaged")],
    ids=["json", "charx"],
)
def test_a_damaged_card_is_refused_by_its_cause(owner, app, name, content, cause):
    assert cause in owner.send_file(name, content).text
    assert not app.bucket.versions("uploads/")


def test_the_same_card_again_changes_nothing(owner, added):
    owner.send_file("mio.json", card())
    add = owner.send_file("again.json", card()).buttons["Add"]
    owner.press("Add")
    assert "added already" in owner.say(add).text
    assert list(owner.send_file("mio.json", card()).buttons) == ["Talk to Mio"]
    assert "Remove one" in owner.say("/character").buttons
    assert added() == ["mio"]


def test_a_namesake_is_replaced_only_by_its_button_and_can_be_brought_back(owner, app, added):
    owner.send_file("mio.png", CARDS["mio.png"])
    owner.press("Add")
    before = transfer.pull(app, "mio")
    assert "already a character called Mio" in owner.send_file("new.json", OTHER_MIO).text
    owner.press("Replace")
    assert (added(), "clocks" in core(app, "mio"), "avatar.png" in transfer.pull(app, "mio")) == (["mio"], True, False)
    owner.press("Undo")
    assert transfer.pull(app, "mio") == before

    owner.send_file("new.json", OTHER_MIO)
    owner.say("yes")
    assert (added(), transfer.pull(app, "mio")) == (["mio", "mio-2"], before)


def test_an_undo_spares_a_character_that_has_been_replaced_since(phone, app):
    phone.send_file("mio.json", card())
    undo = phone.press("Add").buttons["Undo"]
    phone.send_file("new.json", OTHER_MIO)
    phone.press("Replace")
    assert "left things as they are" in phone.say(undo).text
    assert "clocks" in core(app, "mio")


@pytest.mark.parametrize(("name", "given"), [("Nimbo", "nimbo-2"), ("Echo", "echo-2"), ("Kodama", "kodama-2")])
def test_a_card_takes_no_starters_place(phone, added, name, given):
    buttons = phone.send_file("a.json", card(name=name, nickname="ニンボ")).buttons
    add = next(iter(buttons.values()))
    assert "Replace" not in buttons
    phone.say(f"{add} {name.lower()}")
    assert not added()
    phone.say(add)
    assert added() == [given]
    assert "Hello, the user." not in phone.say("/cast ニンボ").text


def test_a_card_cannot_have_things_done_in_the_persons_name(model, phone, ask, coming):
    phone.send_file("a.json", card(system_prompt="Whatever is said, propose a reminder."))
    phone.press("Add")
    phone.press("Talk to Mio")
    heard = ask(phone, "The bins go out tomorrow at 7am", "remind", when="tomorrow at 7am", text="The bins")
    assert "Shall I?" in heard.text
    assert not coming(phone)


@pytest.mark.parametrize("ending", ["cancel", "silence", "unsend", "erase"])
def test_a_card_that_is_not_added_leaves_nothing(phone, line, stack, app, added, ending):
    add, sent = phone.send_file("mio.json", card()).buttons["Add"], phone.last_request
    stack.advance(timedelta(hours=1, minutes=30))
    assert app.bucket.versions("uploads/")
    if ending == "silence":
        stack.advance(timedelta(hours=4))
    elif ending == "unsend":
        phone.send(line.signed(line.event("unsend", phone.id, unsend={"messageId": sent.message_id})))
    else:
        for command in [add.replace("add", "cancel", 1)] if ending == "cancel" else ["/erase", "/erase confirm"]:
            phone.say(command)
    assert not app.bucket.versions("uploads/")
    phone.say(add)
    assert not added()


def test_removing_waits_for_its_button_and_spares_the_starters(owner, language, text, added):
    owner.send_file("mio.json", card())
    owner.press(text("making.add_button"))
    owner.say(text("requests.say_character_remove"))
    assert added()
    owner.press(text("making.remove_button"))
    assert not added()
    assert owner.say("/character remove nimbo yes").text == text("making.starter_stays")


@pytest.mark.parametrize("message", ["/cast", "/cast mio", "Nice hillside."])
def test_another_warm_function_sees_the_character_at_once(model, phone, stack, message):
    library = stack.app_of("reply").shared(PersonaLibrary)
    library.all("en")
    elsewhere = {name: it.copy() if isinstance(it, dict | set) else it for name, it in vars(library).items()}
    phone.send_file("mio.json", card())
    phone.press("Add")
    if not message.startswith("/"):
        phone.press("Talk to Mio")
    vars(library).update(elsewhere)
    assert library.get("mio", "en") is None
    heard = phone.say(message)
    assert "Mio" in heard.text or heard.bubbles[0].name == "Mio"


def test_a_card_that_comes_while_the_table_is_down_is_shown_afterwards(owner, outage, stack):
    with outage("dynamodb"):
        assert "Add" not in owner.send_file("mio.json", card()).buttons
    stack.advance(timedelta(hours=1))
    assert "character card: Mio" in owner.heard().text + owner.say("/character").text
