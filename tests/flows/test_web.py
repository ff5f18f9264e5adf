"""From a chat to the pages: who gets a link, and what ends a sign-in."""

import json
import re
from contextlib import contextmanager
from datetime import timedelta

import pytest

from kodama.aws.keys import Shelf
from kodama.people.sign_ins import SignIns


@pytest.fixture
def aki(platform):
    return platform.person("Aki")


def token_in(heard):
    [address] = heard.links.values()
    path, _, token = address.partition("#")
    assert path.endswith("/web/enter")
    return token


def enter(client, token):
    return client.post("/enter", data={"token": token})


@pytest.fixture
def browser(aki, sign_in):
    client = sign_in()
    enter(client, token_in(aki.say("/web")))
    assert client.get("/reminders").status_code == 200
    return client


@pytest.mark.parametrize(
    "words", ["/web", "/ページ", "Open my pages", "can I read my diary in a browser?", "ページを開いて", "マイページ"]
)
def test_a_button_leads_in_once(aki, sign_in, inside, words):
    heard = aki.say(words)
    first, second, token = sign_in(), sign_in(), token_in(heard)
    assert token not in heard.text
    assert [enter(client, token).status_code for client in (first, second)] == [200, 422]
    assert [client.get("/reminders").status_code for client in (first, second)] == [200, 401]
    assert inside.memories(aki.scope) == []


def test_a_preview_sees_nothing_and_uses_nothing_up(aki, sign_in, browser):
    token, preview = token_in(aki.say("/web")), sign_in()
    fetched = preview.get("/enter", query_string={"token": token}, headers={"Sec-Fetch-Site": "cross-site"})
    assert (fetched.status_code, "Set-Cookie" in fetched.headers) == (200, False)
    assert fetched.text == sign_in().get("/enter").text == browser.get("/enter").text
    cookie = enter(preview, token).headers["Set-Cookie"]
    assert {"Secure", "HttpOnly", "SameSite=Strict", "Path=/", "Max-Age=604800"} <= set(cookie.split("; "))


def test_a_link_lasts_ten_minutes_and_a_sign_in_a_week(aki, sign_in, clock, browser):
    early, late = token_in(aki.say("/web")), token_in(aki.say("/web"))
    clock.set(clock.now() + timedelta(minutes=9, seconds=50))
    assert enter(sign_in(), early).status_code == 200
    clock.set(clock.now() + timedelta(seconds=20))
    assert enter(sign_in(), late).status_code == 422
    clock.set(clock.now() + timedelta(days=6, hours=23))
    assert browser.get("/reminders").status_code == 200
    clock.set(clock.now() + timedelta(hours=1))
    assert browser.get("/reminders").status_code == 401


def test_a_used_button_still_leads_back_in_its_own_browser(aki, sign_in):
    client, token = sign_in(), token_in(aki.say("/web"))
    assert [enter(client, token).status_code for _ in range(2)] == [200, 200]


def test_a_link_is_no_cookie_and_a_cookie_no_link(aki, sign_in, browser):
    client = sign_in()
    assert enter(client, browser.get_cookie("__Host-kodama", "pages.test").value).status_code == 422
    client.set_cookie("__Host-kodama", token_in(aki.say("/web")), domain="pages.test")
    assert client.get("/reminders").status_code == 401


def test_a_room_and_a_stranger_get_no_link(aki, platform, app):
    room = platform.room()
    for heard in (
        aki.say("/web", room),
        aki.say("open my pages", room),
        platform.person("Eve", paired=False).say("/web"),
    ):
        assert not heard.links
    assert not aki.heard().links
    assert not list(app.table.items(Shelf.SIGN_INS.of(aki.person_id)))


@pytest.mark.parametrize("environ", [{"KODAMA_PAGES": "off"}])
def test_with_the_pages_off_it_says_so(aki):
    heard = aki.say("open my pages")
    assert (heard.links, heard.text) == ({}, "The owner has turned the pages off.")


def test_the_pages_own_chat_cannot_renew_a_sign_in(aki, browser, stack, app):
    browser.post("/chat/messages", data={"text": "/web"})
    stack.drain()
    assert app.table.get(Shelf.SIGN_INS.key(aki.person_id), SignIns).links == ()


@pytest.mark.parametrize("words", ["/web off", "sign me out of the pages", "ログアウトして"])
def test_off_ends_every_sign_in_and_unused_link(aki, browser, sign_in, words):
    unused = token_in(aki.say("/web"))
    aki.say(words)
    assert (browser.get("/reminders").status_code, enter(sign_in(), unused).status_code) == (401, 422)


def test_signing_out_ends_only_that_browser_and_for_good(aki, browser, sign_in):
    other, copy = sign_in(), sign_in()
    enter(other, token_in(aki.say("/web")))
    copy.set_cookie("__Host-kodama", browser.get_cookie("__Host-kodama", "pages.test").value, domain="pages.test")
    browser.post("/leave")
    assert [client.get("/reminders").status_code for client in (browser, copy, other)] == [401, 401, 200]


def test_unlinking_ends_the_sign_ins_of_both_sides(aki, platform, browser, sign_in):
    phone, theirs = platform.person("Aki's other", paired=False), sign_in()
    phone.say("/link " + re.search(r"[0-9A-Z]{5}-[0-9A-Z]{5}", aki.say("/link").text)[0])
    assert enter(theirs, token_in(phone.say("/web"))).status_code == 200
    phone.say("/link off")
    assert [client.get("/reminders").status_code for client in (browser, theirs)] == [401, 401]


def test_erasing_ends_a_sign_in(aki, browser):
    aki.say("/erase")
    aki.say("/erase confirm")
    assert browser.get("/reminders").status_code == 401


def test_no_token_is_stored_or_logged(aki, sign_in, stack):
    sent = []

    @contextmanager
    def watch(call):
        sent.append(json.dumps(call.params, default=str))
        yield

    stack.watchers.append(watch)
    client, token = sign_in(), token_in(aki.say("/web"))
    enter(client, token)
    client.get("/reminders")
    secrets = [it.partition(".")[2] for it in (token, client.get_cookie("__Host-kodama", "pages.test").value)]
    assert any("sign-ins#" in call for call in sent)
    assert not [text for text in (*sent, *map(str, stack.log)) for secret in secrets if secret in text]


def test_wrong_tries_are_limited_for_each_network(aki, sign_in, clock):
    guesser, token = sign_in(), token_in(aki.say("/web"))
    guesser.environ_base["REMOTE_ADDR"] = "192.0.2.1"
    for guess in ["", "トークン", *[f"{aki.person_id}.{'a' * 43}"] * 8]:
        assert "used or has expired" in enter(guesser, guess).json["error"]
    assert "Too many" in enter(guesser, token).json["error"]
    assert enter(sign_in(), token).status_code == 200


def test_another_site_can_neither_read_nor_write_nor_sign_someone_in(aki, browser, stack):
    del browser.environ_base["HTTP_ORIGIN"]
    token = token_in(aki.say("/web"))
    for origin in ("https://example.test", "https://pages.test.example.test", "https://pages.test:8", "null", None):
        for path in ("/chat/messages", "/enter", "/leave"):
            data, headers = {"text": "hello", "token": token}, {"Origin": origin} if origin else {}
            assert (browser.post(path, data=data, headers=headers).status_code, stack.pending()) == (403, 0)
    assert browser.get("/memories", headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
