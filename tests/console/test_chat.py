import pytest

from kodama.memory import store
from tests.fixtures.chat_page import Tab


def test_a_message_crosses_the_queue_and_its_answer_comes_once(tab, stack, seeds):
    seeds.memories("I decided to open a small bakery.")
    tab.send("What did I decide about the bakery?")
    assert "Past self is typing" in tab.text
    stack.drain()
    tab.poll()
    assert tab.text.count("I said:\n“I decided to open a small bakery") == 1
    assert "typing" not in tab.text
    assert [block["html"] for block in tab.poll()["blocks"]] == ["", ""]


def test_another_tab_does_not_take_the_answer(tab, console, stack, clock):
    other = Tab(console, stack, clock)
    tab.send("/help")
    stack.drain()
    other.poll()
    tab.poll()
    assert "data-say" in tab.html
    assert other.html == tab.html


def test_history_comes_back_with_the_memories_behind_each_reply(console, tab, seeds, model):
    [memory] = seeds.memories("I decided to open a small bakery.")
    model.script({"reply": "A **bakery**.", "used": [1]})
    tab.say("What did I decide about the bakery?")
    page = console.get("/").text
    assert "A <strong>bakery</strong>." in page
    assert f"/memories?id={memory.id}" in page
    assert memory.text in tab.text
    assert memory.text in console.get(f"/chat/behind?event={tab.sent[0]}").json["speakers"]["echo"]


def test_the_heading_follows_the_cast(tab):
    assert "Gonroku, Nimbo" in tab.say("/cast gonroku nimbo")["cast"]


@pytest.mark.parametrize(
    ("text", "reason"), [(" \n", "Write something"), ("x" * 20_001, "20,000")], ids=["empty", "long"]
)
def test_an_empty_or_overlong_message_is_refused_with_the_reason(console, text, reason):
    assert reason in console.post("/chat/messages", data={"text": text}).json["error"]


def test_a_message_belongs_to_the_person_in_the_address(console, stack, seeds, app):
    console.post("/chat/messages?as=aki", data={"text": "I started learning the cello today."})
    stack.drain()
    assert store.everything(app, seeds.person.id) == []
    assert "cello" in console.get("/memories?as=aki").text
