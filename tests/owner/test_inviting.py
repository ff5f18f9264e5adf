"""/invite."""

import re
from datetime import timedelta
from urllib.parse import unquote

import pytest

from kodama.aws.keys import STACK, Shelf
from kodama.people.directory import get_person


def code_in(heard):
    return re.search(r"^(?:/pair )?(\w{5}-\w{5})$", heard.text, re.MULTILINE)[1]


def codes(app):
    return list(app.table.items(Shelf.CODE.of(STACK)))


def test_an_invitation_lets_one_person_in_and_makes_no_owner(platform, owner, language, text, app, stored):
    invitation = owner.say("/invite")
    code, ben, cy = code_in(invitation), platform.person("Ben", paired=False), platform.person("Cy", paired=False)
    assert "12:05 (Asia/Tokyo)" in invitation.text
    assert code not in stored()
    assert ben.say(f"/pair {code}").text == text("pairing.paired")
    assert cy.say(f"/pair {code}").text == text("pairing.bad_code")
    assert not get_person(app, ben.person_id).owner
    assert ben.say("/invite").text == ben.say(text("requests.say_invite")).text == text("inviting.owner_only")


def test_in_words_it_waits_for_a_button(owner, language, text, app):
    owner.say(text("requests.say_invite"))
    assert not codes(app)
    assert code_in(owner.press(text("inviting.button"))) != code_in(owner.say("/invite"))


def test_on_line_the_link_types_the_code(phone, on_line, text):
    _, message = phone.say("/invite").bubbles
    typed = re.search(r"https://line\.me/R/oaMessage/%40stand-in/\?(\S+)", message.text)[1]
    assert on_line.person("Ben", paired=False).say(unquote(typed)).text == text("pairing.paired")


def test_without_the_bots_id_there_is_still_a_code(phone, line):
    line.fail("/v2/bot/info", 403)
    invitation = phone.say("/invite")
    assert code_in(invitation)
    assert "https" not in invitation.text


def test_a_room_never_sees_a_code(platform, owner):
    room = platform.room(by=owner)
    heard = owner.say("/invite", room)
    assert heard.ephemeral or "/pair" not in heard.text


@pytest.mark.parametrize("ending", ["a day", "erasure"])
def test_it_lapses(phone, on_line, clock, text, ending):
    code = code_in(phone.say("/invite"))
    if ending == "erasure":
        phone.say("/erase")
        phone.say("/erase confirm")
    else:
        clock.sleep(timedelta(hours=24).total_seconds())
    assert on_line.person("Ben", paired=False).say(code).text == text("pairing.bad_code")
