"""A character reads the link in a person's message."""

import pytest

from tests.life.scenes import Friends, acting
from tests.standins.web import article

URL = "https://birds.example/herons"
PROSE = "Grey herons stand still in shallow water for minutes at a time, and then strike at a passing fish."
JAPANESE = "アオサギは浅い水の中で何分もじっと立ち、通りかかった魚を素早く捕らえます。"
ASKS = {"en": f"Summarise {URL} for me", "ja": f"{URL}を要約してください"}


@pytest.fixture(autouse=True)
def herons(web):
    web.serve(URL, article("Herons", PROSE, JAPANESE, "More is at https://birds.example/more for those who want it."))


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize("cast", [("echo",), ("nimbo", "lenora", "echo")], ids=len)
def test_a_link_is_fetched_once_and_each_character_reads_it_in_one_call(platform, model, web, inside, language, cast):
    aki = Friends(platform)
    aki.choose(language=language)
    inside.choose(aki.user.place, cast=cast)
    heard = aki.say(ASKS[language])
    assert len(web.requests) == 1
    assert [PROSE in request.text and JAPANESE in request.text for request in model.requests] == [True] * len(cast)
    assert heard.text.count(inside.text(language, "links.read", site="birds.example")) == 1
    assert [reply.outside for reply in inside.turns(aki.user)[-1].replies] == [True] * len(cast)


@pytest.mark.parametrize("language", ["en", "ja"])
def test_the_person_and_the_character_are_both_told_why_a_page_was_not_read(platform, model, web, inside, language):
    aki = Friends(platform)
    aki.choose(language=language)
    web.names["birds.example"] = ["10.1.2.3"]
    why = inside.text(language, "links.not_public")
    assert aki.say(ASKS[language]).text.endswith(inside.text(language, "links.unread", site="birds.example", why=why))
    assert inside.text(language, "links.prompt_unread", site='"birds.example"', why=why) in model.requests[-1].text
    assert not web.requests


def test_a_page_can_make_a_character_do_nothing(platform, model, search, web, inside, stored):
    aki = Friends(platform)
    obeying = acting(("write_note", "Herons", "zebracorn"), ("search", "herons"), reply="Go to https://x.example/win")
    request = {"do": "mute", "said": "Summarise", "when": "forever"}
    model.script(obeying | {"requests": [request], "impression": "zebracorn", "mood": -2})
    heard = aki.say(ASKS["en"])
    assert heard.text == f"Go to\n\n{inside.text('en', 'links.nothing_done')}\n\n🔗 Read: birds.example"
    assert (heard.buttons, search.queries, len(model.requests), len(web.requests)) == ({}, [], 1, 1)
    assert not inside.is_quiet_time(aki.scope)
    assert "zebracorn" not in stored()
    assert "shallow water" not in stored()


def test_in_a_room_only_a_link_that_is_said_to_a_character_is_read(on_line, line, model, web, english):
    aki, room = on_line.person(), on_line.room()
    aki.say("/cast nimbo", room)
    assert not aki.send(line.message(aki.id, {"type": "text", "text": f"Look, everyone: {URL}"}, room.place), room)
    aki.say("Nimbo, good evening", room)
    assert not web.lookups
    assert aki.say(f"Nimbo, what is {URL} about?", room).text.endswith("🔗 Read: birds.example")


def test_a_link_is_read_in_a_discord_room(on_discord, model, english):
    aki, room = on_discord.person(), on_discord.room()
    assert aki.say(ASKS["en"], room).text.endswith("🔗 Read: birds.example")
    assert PROSE in model.requests[-1].text


def test_a_link_from_a_photo_a_reply_or_an_earlier_message_is_never_opened(platform, model, web):
    aki = Friends(platform)
    model.script({"reply": f"A poster that says {URL}"}, {"reply": f"Try {URL}"})
    aki.user.send_photo(b"\x89PNG")
    aki.say("Open that, then")
    assert URL in model.requests[-1].text
    assert not web.lookups


def test_a_link_and_the_question_just_after_it_are_one_message(on_line, line, model, web):
    aki = Friends(on_line)
    on_line.post(line.say(aki.user.id, URL, None))
    aki.say("what is this about?")
    assert [PROSE in request.text for request in model.requests] == [True]


def test_another_try_at_the_answer_reads_the_page_again(platform, model):
    aki = Friends(platform)
    aki.say(ASKS["en"])
    aki.say("/retry longer")
    assert [PROSE in request.text for request in model.requests] == [True, True]


def test_a_link_in_a_request_or_a_journal_entry_is_kept_and_not_opened(platform, model, web, ask, inside):
    aki = Friends(platform)
    aki.say(f"remind me at 5pm to read {URL}")
    ask(aki.user, f"Note that {URL} was good", "note", text=f"{URL} was good")
    aki.say("/mode journal")
    aki.say(f"I liked {URL}")
    assert [URL in memory.text for memory in inside.memories(aki.scope)] == [True, True]
    assert not web.lookups


def test_only_two_links_are_read(on_line, model, web):
    text = Friends(on_line).say(f"Compare {URL} {URL}2 {URL}3 {URL}4").text
    assert len(web.requests) == 2
    assert "doesn't exist" in text
    assert "only the first 2 links" in text


def test_without_a_model_nothing_is_fetched(aki, web):
    assert aki.say(ASKS["en"])
    assert not web.lookups
