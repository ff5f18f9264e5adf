"""What every page shares: drafts, Undo, the bar of news, and a busy server."""

import pytest
from playwright.sync_api import expect

from kodama.memory import store
from tests.browser.phone import PHONE

pytestmark = pytest.mark.browser
expect.set_options(timeout=20_000)

TYPED = 'Be the #1 dad, "80000*12"\nand <b>more</b>'
IS_ON_TOP = """(it) => {
    const box = it.getBoundingClientRect();
    return [box.top + 2, box.bottom - 2].every((y) => it.contains(document.elementFromPoint(box.x + box.width / 2, y)));
}"""


def press_and_wait(page, control):
    with page.expect_navigation():
        control.click()


def test_a_half_made_edit_outlives_a_pin_a_change_of_language_and_another_page(page, seeds):
    seeds.memories("I ran five kilometres.", "Baked a rye loaf.")
    page.goto("/memories")
    edited, other = (page.locator(".memory", has_text=words) for words in ("kilometres", "rye loaf"))
    edited.get_by_role("button", name="Edit").click()
    edited.locator("textarea").fill(TYPED)
    press_and_wait(page, other.get_by_role("button", name="Pin"))
    press_and_wait(page, page.locator("#language"))
    page.goto("/usage")
    page.goto("/memories")
    expect(edited.locator("textarea")).to_be_visible()
    expect(edited.locator("textarea")).to_have_value(TYPED)


def test_a_draft_is_not_shown_for_another_person_nor_once_it_is_sent(page):
    page.get_by_label("Message").fill(TYPED)
    page.goto("/chat?as=aki")
    expect(page.get_by_label("Message")).to_have_value("")
    page.goto("/")
    expect(page.get_by_label("Message")).to_have_value(TYPED)
    page.get_by_label("Message").press("Enter")
    expect(page.locator(".mine .bubble")).to_have_text(TYPED)
    page.reload()
    expect(page.get_by_label("Message")).to_have_value("")


def test_undo_stays_through_other_actions_and_pages_for_its_ten_minutes(page, seeds, app):
    first, second, _ = seeds.memories("I ran five kilometres.", "Baked a rye loaf.", "Planted garlic.")
    page.clock.install()
    page.goto("/memories")
    for words, button in (("kilometres", "Forget"), ("rye loaf", "Forget"), ("garlic", "Pin")):
        press_and_wait(page, page.locator(".memory", has_text=words).get_by_role("button", name=button))
    page.clock.fast_forward("09:00")
    page.goto("/usage")
    undo = page.get_by_role("button", name="Undo")
    expect(undo).to_have_count(2)
    press_and_wait(page, undo.last)
    assert [store.get(app, it.scope, it.id) for it in (first, second)] == [first, None]
    expect(undo).to_have_count(1)
    page.clock.fast_forward("01:00")
    expect(undo).to_have_count(0)


def test_the_news_never_covers_the_button_that_was_pressed(page, seeds):
    seeds.memories(*(f"Entry {number}" for number in range(12)))
    page.set_viewport_size(PHONE)
    page.goto("/memories")
    pin = page.locator(".memory").nth(6).locator(".pin")
    pin.evaluate("(it) => scrollBy(0, it.getBoundingClientRect().bottom - innerHeight + 75)")
    press_and_wait(page, pin)
    expect(page.locator(".toast")).to_be_visible()
    expect(pin).to_be_focused()
    page.wait_for_function(IS_ON_TOP, arg=pin.element_handle(), timeout=4000)


def test_a_request_that_the_throttle_turned_away_is_made_again(page, seeds, app):
    [memory] = seeds.memories("I ran five kilometres.")
    page.goto("/memories")
    page.route("**/pin", lambda route: route.fulfill(status=429, json={"message": "Too Many Requests"}), times=2)
    press_and_wait(page, page.get_by_role("button", name="Pin"))
    assert store.get(app, memory.scope, memory.id).pinned


def test_the_gateways_own_error_is_not_taken_for_success(page, seeds):
    seeds.memories("I ran five kilometres.")
    page.goto("/memories")
    page.route("**/pin", lambda route: route.fulfill(status=503, json={"message": "Service Unavailable"}))
    page.get_by_role("button", name="Pin").click()
    expect(page.get_by_role("alert")).to_contain_text("doesn't answer")
