from datetime import UTC, datetime

import pytest

from kodama.actions import Caller, context_for
from kodama.memory import store
from kodama.memory.outline import Dates
from kodama.pages.timeline import PAGE, Filter, browse
from kodama.schedules import reminder_store


def test_pages_hold_every_memory_once_even_when_times_are_equal(app, seeds):
    texts = {f"entry {number}" for number in range(PAGE + 5)}
    seeds.memories(*texts)
    first, second, beyond = (browse(context_for(app, seeds.person, Caller.PAGE), Filter(), page) for page in (1, 2, 99))
    assert sorted(memory.text for memory in first.memories + second.memories) == sorted(texts)
    assert beyond.memories == second.memories


def test_the_timeline_counts_months_in_the_persons_zone(app, seeds):
    seeds.memories("new year in Tokyo", time=datetime(2024, 12, 31, 16, tzinfo=UTC))
    seeds.memories("yesterday")
    sheet = browse(context_for(app, seeds.person, Caller.PAGE), Filter(dates=Dates(2025, 1)), 1)
    assert (sheet.calendar.years, sheet.calendar.counts) == ([2026, 2025], [1] + [0] * 30)
    for year, months in {2026: [0] * 5 + [1] + [0] * 6, 2025: [1] + [0] * 11}.items():
        whole_year = browse(context_for(app, seeds.person, Caller.PAGE), Filter(dates=Dates(year)), 1)
        assert whole_year.calendar.counts == months
    assert [memory.text for memory in sheet.memories] == ["new year in Tokyo"]


@pytest.mark.parametrize(
    ("query", "shown"),
    [("q=パン屋", "<mark>パン屋</mark>"), ("category=work", "パン屋"), ("pinned=1", "パン屋"), ("q=(パン", "パン")],
)
def test_search_and_filters_leave_the_rest_out(console, seeds, query, shown):
    seeds.memories("小さなパン屋を開くと決めた。", category="work", pinned=True)
    seeds.memories("川沿いを走った。", days_ago=9)
    page = console.get(f"/memories?{query}").text
    assert shown in page
    assert "川沿い" not in page


@pytest.mark.parametrize("query", ["page=-1", "page=x", "month=9999-99", "month=2999-12", "category=none", "id=x"])
def test_a_mistyped_address_still_gives_a_page(console, seeds, query):
    seeds.memories("one")
    assert console.get(f"/memories?{query}").status_code == 200


def test_pinning_twice_counts_once(console, seeds, app):
    [memory] = seeds.memories("Sleep on every request.")
    for _ in range(2):
        console.post(f"/memories/{memory.id}/pin", data={"pinned": "yes"})
    assert store.get(app, memory.scope, memory.id).weight == 2


def test_an_edit_can_be_undone(console, seeds, app):
    [memory] = seeds.memories("I ran five kilometres.")
    assert console.post(f"/memories/{memory.id}/edit", data={"text": " "}).status_code == 422
    edited = console.post(f"/memories/{memory.id}/edit", data={"text": "I ran\r\neight."})
    assert store.get(app, memory.scope, memory.id).text == "I ran\neight."
    console.post(edited.json["undo"])
    assert store.get(app, memory.scope, memory.id).text == memory.text


def test_forgetting_reaches_the_chat_and_can_be_undone_once(console, stack, seeds, app):
    [memory] = seeds.memories("I decided to open a small bakery.")
    console.post("/chat/messages", data={"text": "What did I decide about the bakery?"})
    stack.drain()
    assert "small bakery" in console.get("/").text
    link = console.post(f"/memories/{memory.id}/forget").json["undo"]
    assert "small bakery" not in console.get("/").text + console.get("/memories").text
    assert [console.post(link).status_code for _ in range(2)] == [200, 422]
    assert store.get(app, memory.scope, memory.id) == memory


def test_the_page_says_which_memory_a_reminder_would_go_with(console, stack, seeds):
    [memory] = seeds.memories("I decided to open a small bakery.")
    assert "cancels its reminder" not in console.get("/memories").text
    console.post("/chat/messages", data={"text": "remind me every day at 9pm to feed the starter"})
    stack.drain()
    [reminder] = reminder_store.kept_in(stack.app, [memory.scope])
    store.add(stack.app, [memory.but(id=reminder.sources[0], text="The starter is alive. Remind me to feed it.")])
    assert console.get("/memories").text.count("cancels its reminder") == 1


def test_one_persons_page_cannot_touch_anothers_memory(console, seeds, app):
    [memory] = seeds.memories("Mine alone.")
    assert console.post(f"/memories/{memory.id}/forget?as=aki").status_code == 422
    assert "Mine alone" not in console.get(f"/memories?as=aki&id={memory.id}").text
    assert store.get(app, memory.scope, memory.id)
