import os
from datetime import timedelta
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from kodama.memory import photos, store
from tests.browser.phone import too_small

pytestmark = pytest.mark.browser

DAYS = {
    "en": ["Ran along the river before work.", "I decided to open a small bakery. Told Mum first.", "Made curry."],
    "ja": ["仕事の前に川沿いを走った。", "小さなパン屋を開くと決めた。最初に母に話した。", "カレーを作った。"],
}


@pytest.fixture
def phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    return page


@pytest.mark.parametrize("language", ["en", "ja"])
def test_every_view_fits_a_phone_and_a_kept_photo_loads(phone, seeds, app, language):
    for days in (*range(1, 70, 2), 400, 800):
        text, category = f"{DAYS[language][days % 3]} ({days})", ("health", "work", "family")[days % 3]
        seeds.memories(text, days_ago=days, category=category, pinned=days == 1)
    [river] = seeds.memories("A river at dusk.", days_ago=0, described=True)
    Image.new("RGB", (800, 600), "steelblue").save(jpeg := BytesIO(), "JPEG")
    photos.keep(app, river.scope, river.id, jpeg.getvalue())
    phone.context.add_cookies([{"name": "kodama-language", "value": language, "url": phone.url}])
    then = (app.now() - timedelta(days=35)).astimezone(seeds.person.zone)
    views = {"all": "", "month": f"?month={then:%Y-%m}", "day": f"?day={then:%Y-%m-%d}", "write": "/new"}
    for name, view in (views | {"one": f"?id={river.id}"}).items():
        phone.goto(f"/memories{view}")
        if folder := os.environ.get("SCREENSHOTS"):
            phone.screenshot(path=Path(folder, f"journal-{name}-{language}.png"))
        assert too_small(phone) == []
        assert phone.evaluate("document.documentElement.scrollWidth") == 360
    expect(phone.locator(".photo")).to_have_js_property("naturalWidth", 800)


def test_a_long_entry_survives_a_reload_and_a_lost_answer_and_is_then_edited(phone, seeds, app):
    text = "A long day. " * 80 + "The end."
    phone.goto("/memories/new")
    phone.get_by_label("Entry", exact=True).fill(text)
    phone.route("**/memories/new", lambda route: (route.fetch(), route.abort()), times=1)
    phone.get_by_role("button", name="Save").click()
    expect(phone.locator("form .error")).to_be_visible()
    phone.reload()
    expect(phone.locator("#length")).to_have_text("968 of 50,000 characters")
    expect(phone.locator("#new-entry button")).to_have_count(1)
    phone.get_by_role("button", name="Save").click()
    phone.get_by_role("link", name="Edit").click()
    phone.get_by_role("textbox").fill(f"{text} Not quite.")
    phone.get_by_role("button", name="Save").click()
    expect(phone.locator(".words")).to_have_text(f"{text} Not quite.")
    assert len(store.everything(app, seeds.person.id)) == 1


def test_a_draft_survives_pinning_another_memory_and_replaces_a_newer_text_only_when_told(phone, seeds, app):
    [run], [loaf] = seeds.memories("I ran five."), seeds.memories("Baked a loaf.", days_ago=2)
    phone.goto("/memories")
    phone.get_by_role("button", name="Edit").first.click()
    phone.locator(f"#edit-{run.id} textarea").fill("I ran eight.")
    store.change(app, run.scope, run.id, lambda it: it.but(text="I ran six."))
    phone.locator(f"#pin-{loaf.id}").click()
    expect(phone.get_by_role("button", name="Unpin")).to_be_visible()
    expect(phone.locator(f"#edit-{run.id} textarea")).to_have_value("I ran eight.")
    phone.get_by_role("button", name="Save").click()
    expect(phone.locator(".newer blockquote")).to_have_text("I ran six.")
    phone.get_by_role("button", name="Replace that with my text").click()
    expect(phone.locator(".words").first).to_have_text("I ran eight.")


def test_a_saved_entry_is_not_offered_again_on_going_back(phone, app):
    phone.goto("/memories")
    phone.get_by_role("link", name="Write an entry").click()
    phone.get_by_label("Entry", exact=True).fill("A secret.")
    phone.get_by_role("button", name="Save").click()
    expect(phone.locator(".memory")).to_contain_text("A secret.")
    phone.go_back()
    phone.goto("/memories/new")
    expect(phone.get_by_label("Entry", exact=True)).to_have_value("")


def test_closing_the_tab_on_an_unsaved_entry_asks_first(phone):
    tab = phone.context.new_page()
    tab.goto("/memories/new")
    tab.get_by_label("Entry", exact=True).click()
    tab.keyboard.type("Half a thought")
    with tab.expect_event("dialog") as asked:
        tab.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"
    asked.value.accept()


def test_words_left_in_the_search_box_do_not_bring_their_month_along(phone, seeds):
    seeds.memories("Made curry.")
    phone.goto("/memories?month=2020-11")
    phone.get_by_role("searchbox").fill("curry")
    phone.goto("/memories?month=2020-12")
    expect(phone.get_by_role("searchbox")).to_have_value("curry")
    expect(phone.locator("form [name=month]").first).to_have_value("2020-12")


def test_an_undo_names_its_entry_and_is_offered_in_another_tab(phone, seeds):
    [memory] = seeds.memories("Made curry.", days_ago=3)
    phone.goto("/memories")
    phone.get_by_role("button", name="Forget").click()
    expect(phone.locator("#news")).to_contain_text(f"{memory.time.astimezone(seeds.person.zone):%H:%M}: forgotten")
    other = phone.context.new_page()
    other.goto("/memories")
    other.get_by_role("button", name="Undo").click()
    expect(other.locator(".memory")).to_contain_text("Made curry.")
