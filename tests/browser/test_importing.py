import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from kodama.ids import person_id
from kodama.memory import store
from kodama.pages.requests import texts_of_the_pages
from tests.browser.phone import too_small
from tests.importers.helpers import zipped

pytestmark = pytest.mark.browser

CHAT = (
    "2024/06/10(月)\n9:05\tKen Sato\tHow is the garden?\n21:07\t森 ゆい\t門のそばに無花果を植えた。\n"
    "\n2025/03/15(土)\n8:00\t森 ゆい\tBought new shoes.\n8:01\tKen Sato\t[Sticker]\n"
)
DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def choose(page, name, data):
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": data})


def fits_a_phone(page, name):
    assert too_small(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"importing-{name}.png", full_page=True)


@pytest.mark.parametrize("language", ["ja", "en"])
def test_a_chat_too_large_for_a_function_is_imported_on_a_phone(browser, served, new_link, app, language):
    words, me = texts_of_the_pages(language), person_id("local:me")
    with browser.new_context(viewport={"width": 360, "height": 740}) as context:
        context.add_cookies([{"name": "kodama-language", "value": language, "url": served}])
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"{served}/web/enter#{new_link('local:me')}")
        page.get_by_role("button").first.click()
        page.wait_for_url(lambda url: "/enter" not in url)
        page.goto(f"{served}/web/memories/imports")
        page.get_by_text(words["import_how"]).click()
        fits_a_phone(page, f"{language}-how")

        choose(page, "LINE Ken Sato.zip", zipped({"chat.txt": CHAT, "video.mp4": os.urandom(7 << 20)}))
        page.get_by_text(words["import_not_listed"]).click()
        fits_a_phone(page, f"{language}-asking")
        page.get_by_role("button", name="森 ゆい").click()
        page.get_by_text("門のそばに無花果を植えた。").wait_for()
        page.reload()
        fits_a_phone(page, f"{language}-ready")
        page.get_by_role("button", name=words["import_store"], exact=True).click()
        page.get_by_text(words["imported"].format(count=3)).wait_for()
        fits_a_phone(page, f"{language}-done")
        assert [it.speaker for it in store.everything(app, me) if it.person == me] == ["森 ゆい"] * 2
        assert not app.bucket.versions("uploads/")

        page.get_by_role("button", name=words["import_undo"]).first.click()
        page.get_by_text(words["import_undone"]).wait_for()
        assert not store.everything(app, me)
    assert not faults


def test_the_console_sends_a_dropped_file_to_a_bucket_at_another_origin(browser, launch):
    with browser.new_context(locale="en-GB") as context:
        page = context.new_page()
        page.goto(f"http://localhost:{launch.port}/memories/imports?token={launch.token}")
        with page.expect_request(f"http://127.0.0.1:{launch.port}/bucket/"):
            page.evaluate(DROP, ["diary.csv", "Date,Text\n2025-03-08,I bought a cello\n"])
        page.get_by_role("button", name="Import", exact=True).click()
        page.get_by_role("link", name="See the memories").click()
        expect(page.get_by_text("I bought a cello").first).to_be_visible()


def test_a_broken_connection_is_said_and_leaves_nothing_waiting(page):
    page.goto("/memories/imports")
    page.route("**/bucket/", lambda route: route.abort())
    choose(page, "diary.csv", b"Date,Text\n2025-03-08,I bought a cello\n")
    expect(page.get_by_role("alert")).to_contain_text("couldn't be sent")
    page.reload()
    expect(page.locator(".upload")).to_have_count(0)
