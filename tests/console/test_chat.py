from kodama.memory import store


def say(console, stack, text, window="one"):
    sent = console.post("/chat/messages", data={"text": text, "window": window}).json
    stack.drain()
    return sent


def letters(console, window="one"):
    return console.post("/chat/letters", data={"window": window}).json


def test_a_message_crosses_the_queue_and_its_answer_comes_once(console, stack, seeds):
    seeds.memories("I decided to open a small bakery.")
    sent = say(console, stack, "What did I decide about the bakery?")
    assert "Past self is typing" in sent["html"]
    [letter] = letters(console)["letters"]
    assert (letter["event"], letter["final"]) == (sent["event"], True)
    assert "open a small bakery" in letter["html"]
    assert letters(console) == {"letters": []}


def test_another_tab_does_not_take_the_answer(console, stack):
    say(console, stack, "/help")
    assert letters(console, "two") == {"letters": []}
    assert "data-say" in letters(console)["letters"][0]["html"]


def test_history_comes_back_with_the_memories_behind_each_reply(console, stack, seeds, model):
    [memory] = seeds.memories("I decided to open a small bakery.")
    model.script({"reply": "A **bakery**.", "used": [1]})
    event = say(console, stack, "What did I decide about the bakery?")["event"]
    page = console.get("/").text
    assert "A <strong>bakery</strong>." in page
    assert f"/memories?id={memory.id}" in page
    assert memory.text in console.get(f"/chat/behind?event={event}").json["speakers"]["echo"]


def test_the_heading_follows_the_cast(console, stack):
    say(console, stack, "/cast gonroku nimbo")
    assert "Gonroku, Nimbo" in letters(console)["cast"]


def test_an_empty_or_overlong_message_is_refused_with_the_reason(console, stack):
    assert "Write something" in say(console, stack, " \n")["error"]
    assert "20,000" in say(console, stack, "x" * 20_001)["error"]


def test_a_message_belongs_to_the_person_in_the_address(console, stack, seeds, app):
    console.post("/chat/messages?as=aki", data={"text": "I started learning the cello today."})
    stack.drain()
    assert store.everything(app, seeds.person.id) == []
    assert "cello" in console.get("/memories?as=aki").text
