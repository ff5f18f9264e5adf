"""The Portrait, People, Usage and Inner life pages on a phone, through the stack's own function."""

import os
from pathlib import Path
from uuid import uuid4

import pytest
from playwright.sync_api import expect

from kodama.messages.incoming import Place
from kodama.people import sign_ins
from kodama.people.directory import admit_room, change_person, enrol
from tests.browser.phone import too_small
from tests.console.test_portrait import stored, tell
from tests.fixtures.console import Seeds

pytestmark = pytest.mark.browser


@pytest.fixture
def aki(stack):
    app, room = stack.app, Place("line", "C1", private=False)
    me = enrol(app, "line:U1").id
    change_person(app, me, lambda person: person.but(owner=True, name="Aki", rooms=(room.scope,)))
    change_person(app, enrol(app, "discord:2").id, lambda person: person.but(name="山田 花子", rooms=(room.scope,)))
    admit_room(app, room, me)
    return Seeds(app, "line:U1")


@pytest.fixture
def phone(browser, served, aki):
    request, me, faults = uuid4().hex, aki.person.id, []
    sign_ins.offer(aki.app, me, request)
    token = sign_ins.link_token(aki.app, me, request)
    size = {"width": 360, "height": 740}
    with browser.new_context(base_url=f"{served}/web/", viewport=size, has_touch=True) as context:
        context.grant_permissions(["clipboard-read", "clipboard-write"])
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto("enter")
        assert "error" not in page.evaluate(
            "async (token) => (await fetch('enter', {method: 'POST', body: new URLSearchParams({token})})).json()",
            token,
        )
        yield page
    assert not faults


@pytest.mark.parametrize("language", ["en", "ja"])
def test_everything_is_large_enough_to_read_and_tap(phone, aki, language):
    tell(aki, "Boxes everywhere. I live in Kobe now, by the harbour.", "I live in Kobe now")
    tell(aki, "姉の美咲は看護師をしている。", "姉の美咲は看護師をしている", topic="people", about="美咲")
    tell(aki, "I live in Sendai", "I live in Sendai", closed=aki.app.now())
    aki.impression("nimbo", "Fond of goats, and slow to ask for help.", "moving house")
    aki.notes("gonroku", {f"research/Miso {number}.md": f"Needs [[Miso {number % 3}]]." for number in range(14)})
    aki.want("gonroku", "Koji", "A note on it", "Search", "Write")
    aki.spending("chat", 1_000_000, 200_000)
    aki.spending("chat", 10, 10, model="home-made")
    phone.context.add_cookies([{"name": "kodama-language", "value": language, "url": phone.url}])
    for name in ("portrait", "people", "usage", "life"):
        assert phone.goto(name).ok
        if name == "people":
            phone.tap("#make-invitation")
            phone.wait_for_selector(".invitation")
        phone.evaluate(
            "document.querySelectorAll('#past, .card:first-of-type .line details').forEach((it) => it.open = true)"
        )
        if folder := os.environ.get("SCREENSHOTS"):
            phone.screenshot(path=Path(folder) / f"signed-in-{name}-{language}.png", full_page=True)
        assert too_small(phone) == []
        assert phone.evaluate("document.documentElement.scrollWidth") <= 360


def test_an_older_tab_keeps_what_was_typed_and_can_replace_the_newer_text(phone, aki):
    phone.goto("portrait")
    phone.fill("[name=profile]", "I keep bees.")
    newer = phone.context.new_page()
    newer.goto(phone.url)
    newer.fill("[name=profile]", "I keep goats.")
    with newer.expect_navigation():
        newer.tap("#save-profile")
    phone.tap("#save-profile")
    expect(phone.locator(".newer")).to_contain_text("I keep goats.")
    expect(phone.locator("[name=profile]")).to_have_value("I keep bees.")
    assert stored(aki) == ("", "I keep goats.")
    with phone.expect_navigation():
        phone.tap("[name=over]")
    assert stored(aki) == ("", "I keep bees.")


def test_a_line_is_corrected_and_a_note_is_opened_by_tapping(phone, aki):
    tell(aki, "I live in Kobe", "I live in Kobe")
    aki.notes("gonroku", {"research/Miso.md": "Needs [[Koji]].", "research/Koji.md": "A useful mould."})
    phone.goto("portrait")
    phone.tap(".line summary")
    phone.fill(".line [name=text]", "I live in Nara")
    phone.press(".line [name=text]", "Enter")
    expect(phone.locator("#past s")).to_have_text("I live in Kobe")
    phone.goto("life")
    phone.locator(".note-list a", has_text="Koji").tap()
    expect(phone.locator("#note .prose", has_text="A useful mould.")).to_be_in_viewport()


def test_an_invitation_is_copied_and_someone_is_blocked(phone):
    phone.goto("people")
    phone.tap("#make-invitation")
    phone.tap("[data-pass-on=copy]")
    expect(phone.locator(".invitation [role=status]")).not_to_be_empty()
    assert f"/pair {phone.inner_text('#invitation-code')}" in phone.evaluate("navigator.clipboard.readText()")
    phone.tap("[id^=block-]")
    expect(phone.locator(".tag.warning")).to_be_visible()
