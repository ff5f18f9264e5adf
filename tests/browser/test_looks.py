"""Every page, on a computer and on a phone. With SCREENSHOTS=FOLDER, it leaves a picture of each there."""

import os
import tomllib
from pathlib import Path
from random import Random

import pytest

from kodama.memory import store, weights
from kodama.memory.mission import parse_mission
from kodama.memory.missions import save_mission
from kodama.pages.conversation import Conversation
from kodama.people.directory import change_person
from kodama_cli.terminal.session import load_sample
from tests.browser.phone import PHONE, too_small
from tests.fixtures.console import Seeds

pytestmark = pytest.mark.browser

FICTION = tomllib.loads(Path(__file__).with_name("fiction.toml").read_text("utf-8"))
PICTURES = os.environ.get("SCREENSHOTS") and Path(os.environ["SCREENSHOTS"]).resolve()
VARIANTS = [("en", "light"), ("ja", "dark"), *([("en", "dark"), ("ja", "light")] if PICTURES else [])]
SCREENS = {"computer": {"width": 1280, "height": 880}, "phone": PHONE}
PAGES = {
    "chat": "/",
    "memories": "/memories",
    "imports": "/memories/imports",
    "personas": "/personas",
    "persona": "/edit/personas/gonroku/{language}/core.md",
    "mission": "/mission",
    "portrait": "/portrait",
    "people": "/people",
    "reminders": "/reminders",
    "life": "/life",
    "usage": "/usage",
}
NAMELESS = """[...document.querySelectorAll("a[href], button, input:not([type=hidden]), textarea, select, summary")]
    .filter((it) => !(it.textContent.trim() || it.ariaLabel || it.labels?.length)).map((it) => it.outerHTML)"""


def live_a_little(launch, model, language):
    app, story = launch.app, FICTION[language]
    seeds = Seeds(app, load_sample(app, language))
    me = seeds.person.id
    store.change(app, me, store.everything(app, me)[-3].id, lambda memory: weights.pinned(memory, True, app.now()))
    save_mission(app, [me], parse_mission(story["mission"], "mission.yaml"))
    conversation = Conversation(app, seeds.account, language)
    views = {"topic": story["topic"], "affinity": 2, "mood": 1}
    model.script({"reply": story["answer"], "used": [1, 2]})
    list(conversation.exchange(story["question"]))
    list(conversation.exchange("/cast gonroku lenora"))
    for reply, impression in zip(story["trio_answers"], story["impressions"], strict=True):
        model.script({"reply": reply, "impression": impression, **views})
    names = "Gonroku! " if language == "en" else "権六さん、"
    for text in (names + story["trio"], *story["reminders"]):
        list(conversation.exchange(text))
    change_person(app, me, lambda person: person.but(name=story["name"]))  # A message brings its account's name.
    seeds.notes("gonroku", story["notes"])
    seeds.want("gonroku", *story["want"])
    for hours_ago, (kind, text) in enumerate(reversed(story["thoughts"].items())):
        seeds.thought("gonroku", kind, text, hours_ago)
    chance = Random(0)
    for days_ago in range(30):
        size = chance.randint(2, 20)
        seeds.spending("chat", 3000 * size, 300 * size, cached=1200 * size, days_ago=days_ago)
        seeds.spending("summary", 4000, 500, days_ago=days_ago, model="gpt-6.1-terra")
    return seeds.account


def look_at_every_page(page, account, language, scheme, prefix):
    page.context.add_cookies([{"name": "kodama-language", "value": language, "url": page.url}])
    page.emulate_media(color_scheme=scheme)
    for name, path in PAGES.items():
        assert page.goto(f"{path.format(language=language)}?as={account}").ok
        assert page.locator("html").get_attribute("lang") == language
        assert page.evaluate(NAMELESS) == []
        for summary in page.locator(".behind summary").all()[:1]:
            summary.press("Enter")
            summary.blur()
        for screen, size in SCREENS.items():
            page.set_viewport_size(size)
            assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], f"{name} is too wide"
            assert screen != "phone" or too_small(page) == [], name
            if PICTURES:
                page.screenshot(path=PICTURES / f"{prefix}{name}-{language}-{scheme}-{screen}.png", full_page=True)


@pytest.mark.parametrize(("language", "scheme"), VARIANTS)
def test_every_page_fits_the_screen_and_names_its_controls(model, line, page, launch, language, scheme):
    look_at_every_page(page, live_a_little(launch, model, language), language, scheme, "")


def test_so_does_every_empty_page(page):
    look_at_every_page(page, "nobody", "ja", "light", "empty-")
