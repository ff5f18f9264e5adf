"""The console's main paths, as an owner takes them."""

from queue import Queue

import pytest
from playwright.sync_api import expect

from kodama.memory import store

pytestmark = pytest.mark.browser
expect.set_options(timeout=20_000)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_reply_comes_with_its_memories_as_text_and_survives_a_reload(model, page, seeds):
    seeds.memories("I decided to open a small <b>bakery</b>.")
    model.script({"reply": "A **bakery**. <img src=x onerror=alert(1)> ![](https://example.test/a.png)", "used": [1]})
    page.keyboard.type("What did I decide about the bakery?\n")
    for _ in ("as it arrives", "after a reload"):
        expect(page.locator(".prose strong")).to_have_text("bakery")
        expect(page.locator(".bubble img")).to_have_count(0)
        page.get_by_text("1 memory behind this").click()
        expect(page.get_by_text("a small <b>bakery</b>.")).to_be_visible()
        page.reload()
    assert "token" not in page.url


def test_enter_during_japanese_composition_does_not_send(page):
    box, keyboard = page.get_by_label("Message"), page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "きょう", "selectionStart": 3, "selectionEnd": 3})
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13})
    keyboard.send("Input.insertText", {"text": "今日"})
    # Safari's way: the composition has ended by the time the key is reported.
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    page.keyboard.press("Shift+Enter")
    page.keyboard.insert_text("晴れ")
    expect(box).to_have_value("今日\n晴れ")
    page.keyboard.press("Enter")
    expect(page.locator(".mine .bubble")).to_have_text(["今日\n晴れ"])


def test_each_of_a_trio_appears_as_it_is_written_while_the_next_is_typing(model, page):
    page.get_by_text("Cast", exact=True).click()
    for name in ("Gonroku", "Nimbo"):
        page.get_by_role("checkbox", name=name).check()
    expect(page.get_by_role("checkbox", name="Lenora")).to_be_disabled()
    press(page, "Talk with them")
    expect(page.get_by_role("heading", level=1)).to_have_text("Past self, Gonroku, Nimbo")
    replies = Queue()
    model.respond = lambda _: {"reply": replies.get(timeout=20)}
    replies.put("First.")
    page.keyboard.type("Gonroku, Nimbo, and everyone else: what shall I cook?\n")
    turn = page.locator(".turn").last
    expect(turn.locator(".prose")).to_have_text(["First."])
    expect(turn.locator(".typing")).to_contain_text("Nimbo is typing")
    replies.put("Second.")
    replies.put("Third.")
    expect(turn.locator(".prose")).to_have_text(["First.", "Second.", "Third."])
    expect(page.locator(".typing")).to_have_count(0)


def test_a_message_that_cannot_be_sent_comes_back_to_the_box(page):
    page.context.set_offline(True)
    page.keyboard.type("Do not lose this\n")
    expect(page.get_by_role("alert")).to_contain_text("doesn't answer")
    expect(page.get_by_label("Message")).to_have_value("Do not lose this")


def test_a_memory_is_found_pinned_edited_forgotten_and_brought_back_by_keyboard(page, seeds, app):
    memory, _ = seeds.memories("I ran five kilometres.", "Baked a rye loaf.")
    page.goto("/memories")
    page.get_by_role("searchbox").press_sequentially("kilometres\n")
    expect(page.locator(".memory")).to_have_count(1)
    page.get_by_role("button", name="Pin").press("Enter")
    expect(page.get_by_role("button", name="Unpin")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("I ran eight kilometres.")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".words")).to_have_text("I ran eight kilometres.")
    page.wait_for_load_state()
    page.get_by_role("button", name="Forget").press("Enter")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    expect(page.get_by_role("button", name="Undo").first).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".words")).to_have_text("I ran eight kilometres.")
    assert store.get(app, memory.scope, memory.id).pinned


def test_a_persona_is_checked_previewed_saved_and_taken_back(page):
    page.goto("/edit/personas/gonroku/en/core.md")
    box = page.locator("#editor textarea")
    box.fill("---\nname: Gon\nnmae: x\n---\nYou sell chestnuts.")
    expect(page.locator("#verdict")).to_contain_text("nmae")
    box.fill("---\nname: Gon\n---\nYou sell chestnuts.")
    press(page, "Preview")
    expect(page.locator("#preview output")).to_contain_text("You sell chestnuts.")
    box.press("ControlOrMeta+s")
    expect(page.get_by_role("heading", level=1)).to_have_text("Gon")
    page.wait_for_load_state()
    press(page, "Compare")
    press(page, "Go back to this version")
    expect(page.get_by_role("heading", level=1)).to_have_text("Gonroku")


def test_a_note_opens_from_the_graph(page, seeds):
    seeds.notes("gonroku", {"research/Miso.md": "Needs [[Koji]].", "research/Koji.md": "A useful mould."})
    page.goto("/life")
    page.locator("#graph a", has_text="Koji").locator("circle").last.click()
    expect(page.locator("#note")).to_contain_text("A useful mould.")


def test_the_person_language_and_colours_are_switched(page):
    page.locator(".person summary").press("Enter")
    page.get_by_label("Someone else").press_sequentially("aki\n")
    expect(page.locator(".person summary")).to_have_text("aki")
    for button in ("#language", "#theme", "#theme"):
        page.wait_for_load_state()
        with page.expect_navigation():
            page.click(button)
    page.get_by_role("link", name="記憶").click()
    expect(page.locator(".person summary")).to_have_text("aki")
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 26, 24)")
