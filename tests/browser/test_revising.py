"""The mission's form and the editor on a phone: nothing typed is lost, and nothing newer is overwritten."""

import pytest
from playwright.sync_api import expect

from kodama.memory.mission import Mission
from kodama.memory.missions import read_mission, save_mission
from kodama.personas import edits

pytestmark = pytest.mark.browser

CORE = "personas/gonroku/en/core.md"


@pytest.fixture
def asked(page):
    """The kinds of dialog that the page has opened. Each is refused unless "accept" is in the list."""
    page.set_viewport_size({"width": 360, "height": 740})
    kinds = []
    page.on("dialog", lambda it: (kinds.append(it.type), it.accept() if "accept" in kinds else it.dismiss()))
    return kinds


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def press_and_load(page, name):
    with page.expect_navigation():
        press(page, name)


def test_added_and_removed_rows_outlive_a_change_of_language_and_are_saved(page, asked, app, seeds):
    save_mission(app, seeds.person.scopes, Mission(values=("Rest", "Bread"), roles=("Baker",)))
    page.goto("/mission")
    press(page, "Remove this row")
    press(page, "Add a value")
    page.keyboard.type("Be the #1 dad\nyes: 1.10")
    press_and_load(page, "日本語")
    expect(page.locator("[name=values]:visible")).to_have_count(2)
    press_and_load(page, "保存")
    assert read_mission(app, seeds.person.scopes) == Mission(
        values=("Bread", "Be the #1 dad\nyes: 1.10"), roles=("Baker",)
    )
    assert asked == []


def test_an_older_tab_keeps_its_text_and_chooses_after_comparing(page, asked, app, seeds):
    page.goto("/mission")
    page.get_by_label("In a sentence").fill("Mine")
    save_mission(app, seeds.person.scopes, Mission(mission="Newer"))
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("saved elsewhere")
    press(page, "Compare with what is saved")
    expect(page.locator("#editor del")).to_contain_text("Newer")
    press_and_load(page, "Save mine in its place")
    assert read_mission(app, seeds.person.scopes).mission == "Mine"


def test_going_back_asks_about_unsaved_text_before_it_acts(page, asked, app):
    edits.save_file(app, CORE, saved := b"---\nname: Gon\n---\nChestnuts.")
    page.goto(f"/edit/{CORE}")
    box = page.locator("#editor textarea")
    box.fill("Unsaved")
    press(page, "Compare")
    press(page, "Go back to this version")
    assert (asked, edits.read_file(app, CORE), box.input_value()) == (["confirm"], saved, "Unsaved")
    asked.append("accept")
    press_and_load(page, "Go back to this version")
    assert (asked, box.input_value()) == (
        ["confirm", "accept", "confirm"],
        edits.read_file(app, CORE, "shipped").decode(),
    )


def test_only_closing_the_tab_warns_about_restored_text(page, asked):
    page.goto(f"/edit/{CORE}")
    page.locator("#editor textarea").fill("Unsaved")
    press_and_load(page, "日本語")
    expect(page.locator("#editor textarea")).to_have_value("Unsaved")
    assert asked == []
    page.locator("#editor textarea").click()
    with page.expect_event("dialog"):
        page.close(run_before_unload=True)
    assert asked == ["beforeunload"]


def test_go_to_the_line_shows_it_among_wrapped_lines(page, asked):
    path, filler = "prompts/en/rules.md", ["A line that wraps several times on a phone. " * 3] * 40
    page.goto(f"/edit/{path}")
    box = page.locator("#editor textarea")
    box.fill("\n".join(filler))
    above = box.evaluate("it => it.scrollHeight")
    box.fill("\n".join((*filler, "Hello {{nobody}}", *filler)))
    press(page, "Go to the line")
    top, height, chosen = box.evaluate(
        "it => [it.scrollTop, it.clientHeight, it.value.slice(it.selectionStart, it.selectionEnd)]"
    )
    assert (chosen, top + 40 < above < top + height - 40) == ("Hello {{nobody}}", True)
    expect(box).to_be_in_viewport(ratio=0.9)
