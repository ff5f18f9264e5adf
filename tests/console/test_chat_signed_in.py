"""The chat of the stack's own pages gives a person what their own chat does, and no more."""

import re
from datetime import timedelta

import pytest

from kodama.aws.keys import STACK, Shelf
from kodama.forgetting import erasure
from kodama.memory import store
from kodama.pages.conversation import Conversation
from kodama.pages.routes import reminders
from kodama.people.directory import change_person, get_person
from kodama.schedules.ritual_store import rituals_in
from tests.fixtures.chat_page import Tab, text_of
from tests.simulation.faulting.holdings import everything, on_shelf


@pytest.fixture
def aki(platform, app):
    user = platform.person("Aki")
    change(app, user, language="en", language_chosen=True)
    return user


@pytest.fixture
def phone(aki, sign_in, stack, clock):
    return Tab(sign_in(aki.account), stack, clock)


def change(app, user, **changes):
    change_person(app, user.person_id, lambda person: person.but(**changes))


def test_a_reminder_reaches_their_own_chat_and_is_changed_from_either_side(aki, phone, clock, stack):
    phone.say("remind me in 5 minutes to stretch")
    phone.say("remind me in 6 minutes to call Ren")
    aki.say("/remind in 7 minutes water the fern")
    aki.say("/reminders cancel 2")
    phone.say("/reminders cancel 3")
    stack.advance(timedelta(minutes=10))
    heard = aki.heard().text
    assert [words in heard for words in ("stretch", "Ren", "fern")] == [True, False, False]
    assert on_shelf(stack.app, Shelf.OUTBOX, aki.person_id) == "[]"


def test_a_ritual_is_set_for_their_own_chat(aki, phone, app):
    phone.say("/rituals question 21:00")
    assert [ritual.place for ritual in rituals_in(app, [aki.person_id])] == [aki.place]
    phone.say("/rituals")
    assert "other chat" not in phone.last + aki.say("/rituals").text
    aki.say("/rituals question off")
    assert not rituals_in(app, [aki.person_id])


def test_an_export_reaches_their_own_chat(aki, phone):
    phone.say("/export")
    assert "https://" in aki.heard().text
    assert "https://" not in phone.text


def test_the_console_sends_nothing_to_their_phone(aki, console, stack, clock):
    tab = Tab(console, stack, clock, f"?as={aki.account}")
    tab.say("remind me in 5 minutes to stretch")
    stack.advance(timedelta(minutes=5))
    tab.poll()
    assert "10 min" in tab.last
    assert not aki.heard()


def test_they_have_none_of_the_owners_commands_and_get_no_advice_for_a_computer(phone):
    for command in ("/invite", "/character a cheerful fox"):
        phone.say(command)
        assert "owner" in phone.last
        assert "shown once" not in phone.reloaded()
    phone.say("/import")
    assert "Import a file" in phone.last
    assert not any(f"kodama {it}" in phone.client.get("/chat").text for it in ("import", "doctor"))


@pytest.mark.parametrize("environ", [{"KODAMA_BLOCKED_WORDS": "durian"}])
def test_refusals_on_either_side_count_towards_one_pause(aki, phone):
    aki.say("durian")
    phone.say("durian")
    phone.say("durian")
    phone.say("I baked bread.")
    assert "talk again in 30" in phone.last
    assert "talk again in 30" in aki.say("I baked a cake.").text


@pytest.mark.parametrize("ending", [{"blocked": True}, {"paired": False}])
def test_a_message_that_was_queued_before_their_access_ended_is_not_served(aki, phone, app, stack, ending):
    phone.send("I hid a xylophone.")
    change(app, aki, **ending)
    stack.drain()
    assert not any("xylophone" in text for text in everything(app).values())
    assert on_shelf(app, Shelf.OUTBOX, aki.person_id) == "[]"


@pytest.mark.parametrize("text", ["/link", "/link ABCDE-23456", "/erase", "/erase confirm"])
def test_a_browser_can_neither_link_an_account_nor_erase(aki, phone, app, text):
    phone.say(text)
    assert "private chat on LINE or Discord" in phone.reloaded()
    assert get_person(app, aki.person_id)
    assert on_shelf(app, Shelf.CODE, STACK) == "[]"


def test_a_message_that_races_an_erasure_goes_with_the_second_wipe(aki, phone, platform, app, stack):
    aki.say("/erase")
    platform.post(platform.standin.say(aki.id, "/erase confirm", None))
    phone.send("I hid a xylophone.")
    stack.advance(timedelta(hours=2))
    assert get_person(app, aki.person_id) is None
    assert not any("xylophone" in text for text in everything(app).values())


def test_messages_on_their_way_do_not_bring_back_someone_who_is_erased(aki, phone, app, stack, clock):
    phone.send("I hid a xylophone.")
    clock.advance(timedelta(seconds=1))
    erasure.begin(app, [aki.person_id])
    erasure.finish(app, [aki.person_id])
    stack.drain()
    # A request that had passed the door just before.
    Conversation(app, aki.account, "en").send_from_a_page("I hid another xylophone.", signed_in=True)
    stack.drain()
    assert get_person(app, aki.person_id) is None
    assert not any("xylophone" in text for text in everything(app).values())


@pytest.mark.parametrize("text", ["hello", "/help", "/pair", "/admit", "/link", "ABCDE-23456"])
def test_a_blocked_person_is_never_told_to_pair_or_admit(aki, platform, console, app, stack, text):
    room = platform.room(admitted=False)
    change(app, aki, blocked=True)
    assert not aki.say(text)
    assert not aki.say(text, room)
    terminal = Conversation(app, aki.account, "en")
    terminal.send(text)
    stack.drain()
    [letter] = terminal.collect()
    assert "is blocked" in letter.outgoing.bubbles[0].text
    assert not letter.outgoing.buttons
    assert "is blocked" in console.post(f"/chat/messages?as={aki.account}", data={"text": text}).json["error"]
    assert store.everything(app, aki.person_id) == []


def test_the_reminders_page_has_only_their_own_and_names_the_room(aki, phone, platform, sign_in, monkeypatch):
    ren = platform.person("Ren")
    room = platform.room(by=aki)
    aki.say("/remind tomorrow 9:00 book the hall", room)
    ren.say("/remind tomorrow 9:00 buy a xylophone", room)
    aki.say("/remind tomorrow 10:00 stretch")
    page = phone.client.get("/reminders").text
    assert "book the hall" in page
    assert "xylophone" not in page
    assert room.place.id not in page
    owner = sign_in(ren.account, owner=True)
    for address in re.findall(r'action="([^"]*/cancel)"', page):
        assert owner.post(address).status_code == 422
    monkeypatch.setattr(reminders, "_SHOWN", 1)
    assert "The soonest 1 of 2" in text_of(phone.client.get("/reminders").text)


def test_a_follow_up_is_asked_in_their_own_chat(model, aki, phone, app, stack):
    phone.say("/followups first")
    model.script({"reply": "Good luck.", "upcoming": [{"words": "job interview", "when": "tomorrow at 3pm"}]})
    phone.say("I have a job interview tomorrow at 3pm.")
    stack.advance(timedelta(days=2))
    assert "interview" in aki.heard().text
    assert on_shelf(app, Shelf.OUTBOX, aki.person_id) == "[]"
