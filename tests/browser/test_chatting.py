"""The chat and the due reminder, in a browser."""

import os
from datetime import timedelta
from pathlib import Path
from queue import Queue

import pytest
from playwright.sync_api import expect

from kodama.people import sign_ins
from kodama.people.directory import change_person, enrol
from kodama.schedules import reminder_store
from tests.browser.phone import too_small

pytestmark = pytest.mark.browser
expect.set_options(timeout=20_000)

PICTURES = os.environ.get("SCREENSHOTS") and Path(os.environ["SCREENSHOTS"]).resolve()


def say(page, text):
    before = page.locator(".mine").count()
    page.locator("#composer textarea").fill(text)
    page.locator("#composer button").click()
    expect(page.locator(".mine")).to_have_count(before + 1)
    expect(page.locator("[data-awaited]")).to_have_count(0)


def log(page):
    return page.locator("#log").inner_text()


def bring_the_reminder(app, scope):
    [reminder] = reminder_store.kept_in(app, [scope])
    reminder_store.change(app, reminder, lambda it: it.but(due=app.now().replace(microsecond=0) + timedelta(seconds=1)))


def test_a_mixed_conversation_is_the_same_live_in_a_second_tab_and_after_a_reload(page, app, seeds):
    other = page.context.new_page()
    other.goto("/")
    for text in (
        "hello",
        "My salary is 80000*12, or 2*3*4.",
        "What is my salary?",
        "/help",
        "remind me in 3 hours to run",
    ):
        say(page, text)
    bring_the_reminder(app, seeds.person.id)
    page.get_by_role("button", name="10 min").click()
    expect(page.locator(".mine").last).to_contain_text("10 min")
    say(page, "/cast gonroku")
    live = log(page)
    assert live.count("80000*12, or 2*3*4") == 2
    expect(other.locator("#log")).to_have_text(live, use_inner_text=True)
    page.reload()
    assert log(page) == live


def test_a_reload_during_an_answer_keeps_the_message_and_brings_the_answer(model, page):
    replies = Queue()
    model.respond = lambda _: {"reply": replies.get(timeout=20)}
    page.keyboard.type("What shall I cook?\n")
    expect(page.locator(".typing")).to_be_visible()
    page.reload()
    expect(page.locator(".mine")).to_contain_text("What shall I cook?")
    expect(page.locator(".typing")).to_be_visible()
    replies.put("Soup.")
    expect(page.locator(".prose")).to_have_text("Soup.")


def test_what_is_not_kept_stays_on_the_page_until_it_is_left(page):
    for text in ("/link", "/privacy off", "I hid a xylophone.", "/timezone"):
        say(page, text)
    assert "••••" not in log(page)
    expect(page.locator(".mine .bubble")).to_have_text(["/link", "/privacy off", "I hid a xylophone.", "/timezone"])
    expect(page.locator(".message:not(.mine)")).to_have_count(4)
    page.reload()
    expect(page.locator(".mine .bubble")).to_have_text(["/link", "/privacy off"])
    assert "••••" in log(page)


def test_a_reminder_comes_to_an_open_page_and_is_snoozed_there(page, app, seeds):
    say(page, "remind me in 3 hours to run")
    page.clock.install()
    page.goto("/usage")
    bring_the_reminder(app, seeds.person.id)
    for _ in range(40):
        page.clock.fast_forward(60_000)
        page.wait_for_timeout(250)
        if page.locator("#due .card").count():
            break
    page.locator("#due").get_by_role("button", name="10 min").click()
    expect(page.locator("#due .card")).to_have_count(0)
    page.goto("/")
    expect(page.locator(".mine").last).to_contain_text("10 min")


def signed_in(context, app, origin, language):
    person = enrol(app, "line:U1")
    change_person(app, person.id, lambda it: it.but(language=language, language_chosen=True))
    sign_ins.offer(app, person.id, "request")
    cookie = sign_ins.trade(app, sign_ins.link_token(app, person.id, "request"), source="")
    page = context.new_page()
    context.set_extra_http_headers({"Cookie": f"__Host-kodama={cookie}"})
    page.goto(f"{origin}/web/chat")
    return page


def test_the_stacks_own_page_stops_asking_when_nothing_is_awaited(line, browser, served, app):
    with browser.new_context() as context:
        context.clock.install()
        page, polls = signed_in(context, app, served, "en"), []
        page.on("request", lambda request: "/letters" in request.url and polls.append(request))
        say(page, "hello")
        counts = []
        for _ in range(12):
            page.clock.fast_forward(60_000)
            page.wait_for_timeout(400)
            counts.append(len(polls))
        assert 0 < counts[-5] == counts[-1]


@pytest.mark.parametrize(
    ("language", "texts"),
    [
        ("en", ("I bought a cello for 80000*12.", "remind me every day at 9 to practise", "What did I buy?")),
        ("ja", ("チェロを80000*12円で買った。", "毎日9時に練習するのをリマインドして", "何を買った？チェロ？")),
    ],
)
def test_both_pages_and_a_due_reminder_suit_a_phone(page, app, seeds, language, texts):
    page.set_viewport_size({"width": 360, "height": 740})
    page.context.add_cookies([{"name": "kodama-language", "value": language, "url": page.url}])
    page.reload()
    for text in texts:
        say(page, text)

    def look(name):
        if PICTURES:
            page.screenshot(path=PICTURES / f"{name}-{language}.png")
        assert too_small(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

    look("chatting")
    page.goto("/reminders")
    bring_the_reminder(app, seeds.person.id)
    for _ in range(40):
        page.wait_for_timeout(250)
        if page.reload() and page.locator("#due .card").count():
            break
    expect(page.locator("#due .card")).to_be_visible()
    look("due")


def test_on_a_phone_enter_starts_a_line_and_a_sign_out_empties_the_chat(line, browser, served, app):
    with browser.new_context(is_mobile=True, has_touch=True) as context:
        page = signed_in(context, app, served, "en")
        page.locator("#composer textarea").press_sequentially("One\nTwo")
        expect(page.locator("#composer textarea")).to_have_value("One\nTwo")
        say(page, "I hid a xylophone.")
        sign_ins.end_all(app, [enrol(app, "line:U1").id])
        page.evaluate("dispatchEvent(new Event('focus'))")
        expect(page.locator("#composer .error")).to_contain_text("aren't signed in")
        assert log(page) == ""
