"""From a message on a phone to the pages, through the real functions."""

import os
from pathlib import Path
from time import monotonic, sleep

import pytest
from playwright.sync_api import expect

from kodama.memory import store
from kodama.pages.requests import texts_of_the_pages
from kodama.people.directory import change_person
from kodama.texts import say
from tests.browser.phone import PHONE, too_small
from tests.fixtures.console import Seeds

pytestmark = pytest.mark.browser
expect.set_options(timeout=20_000)

STORIES = {
    "en": ("Open my pages", "I ran five kilometres.", "kilometres", "I ran 2*4*1 km.", "Be the #1 dad.", "A cello!"),
    "ja": (
        "ページを開いて",
        "川沿いを5キロ走った。",
        "川沿い",
        "川沿いを2*4*1キロ走った。",
        "#1の父になる。",
        "チェロを買った。",
    ),
}


@pytest.fixture
def phone(browser):
    faults = []
    with browser.new_context(viewport=PHONE, is_mobile=True, has_touch=True, locale="fr-FR") as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield page
    assert not faults


def link_for(person, words):
    heard, give_up = person.say(words), monotonic() + 20
    while not heard.links and monotonic() < give_up:  # The stack's own threads may have taken the message.
        sleep(0.05)
        heard = person.heard()
    [address] = heard.links.values()
    return address


@pytest.mark.parametrize("language", ["ja", "en"])
def test_a_person_comes_in_searches_edits_writes_and_imports(platform, served, phone, app, language):
    def press(text, role="button"):
        phone.get_by_role(role, name=words[text], exact=True).first.tap()

    def look(name):
        assert (too_small(phone), phone.evaluate("document.documentElement.scrollWidth")) == ([], PHONE["width"])
        if folder := os.environ.get("SCREENSHOTS"):
            phone.screenshot(path=Path(folder, f"served-{name}-{language}.png"))

    asking, said, search, edited, written, imported = STORIES[language]
    aki, words = platform.person("Aki"), texts_of_the_pages(language)
    change_person(app, aki.person_id, lambda person: person.but(name="Aki", language=language))
    Seeds(app, aki.account).memories(said, "Baked a rye loaf.")

    phone.goto(link := link_for(aki, asking))
    look("entrance")
    phone.get_by_role("button").tap()
    expect(phone.locator(".words")).to_have_count(2)
    assert [(it["secure"], it["httpOnly"]) for it in phone.context.cookies()] == [(True, True)]
    look("memories")

    phone.get_by_role("searchbox").fill(search)
    press("search")
    expect(phone.locator(".words")).to_have_text([said])
    press("edit")
    phone.locator(".editing textarea").fill(edited)
    press("save")
    expect(phone.get_by_role("button", name=words["undo"])).to_be_visible()
    look("edited")

    press("nav_memories", "link")
    press("write_entry", "link")
    phone.get_by_label(words["entry_text"], exact=True).fill(written * 400)
    look("writing")
    press("save")
    expect(phone.locator(".words")).to_have_text(written * 400)

    press("nav_memories", "link")
    press("import", "link")
    phone.wait_for_load_state()
    diary = f"Date,Text\n2025-03-08,{imported}\n".encode()
    phone.locator("input[type=file]").set_input_files({"name": "diary.csv", "mimeType": "text/csv", "buffer": diary})
    press("import_store")
    expect(phone.get_by_text(words["imported"].format(count=1))).to_be_visible()
    look("imported")
    stored = {memory.text for memory in store.everything(app, aki.person_id)}
    assert stored == {imported, "Baked a rye loaf.", edited, written * 400}

    press("nav_more")
    look("menu")
    press("sign_out")
    phone.wait_for_url("**/enter*")
    phone.goto(link)
    phone.get_by_role("button").tap()
    expect(phone.get_by_role("alert")).to_have_text(say("en", "web.bad_link"))
