"""What people say about themselves in a room goes on their page, and is shown when they speak or are named."""

import re
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.watching import writes_to

CLOSED = 1 << 10
SUMMARY = {"summary": "They chatted."}


class Story(NamedTuple):
    name: str
    told: str
    asked: str
    note: str


ENGLISH = Story("Priya Nair", "I'm allergic to peanuts.", "What shall I bring for Priya?", "Has a peanut allergy")
JAPANESE = Story("山田花子", "実はピーナッツアレルギーなんだ。", "花子さんに何を持っていこう？", "落花生が食べられない")


@pytest.fixture(params=[ENGLISH, JAPANESE], ids=["en", "ja"])
def story(request):
    return request.param


@pytest.fixture
def prompt(model):
    """All that the character is shown when someone says this, apart from the room's own recent talk."""

    def of(user, text, room):
        model.requests.clear()
        user.say(text, room)
        shown = model.requests[0].messages[-1]["content"]
        return re.sub(
            r"## (?:Recent messages|このチャンネル|Memories|記憶|New message).*?(?:\n\n|$)", "", shown, flags=re.S
        )

    return of


@pytest.fixture
def server(english, on_discord):
    """Priya and Ken, with two open channels."""
    return on_discord.person(ENGLISH.name), on_discord.person("Ken"), on_discord.room(), on_discord.room()


def noting(note):
    answers = {"PageNotes": {"notes": [{"line": 1, "note": note}]}, "Notes": SUMMARY}
    return lambda request: answers.get(request.schema_name)


def quoting(words, **more):
    def respond(request):
        if request.schema_name == "Findings" and (line := re.search(rf"\[(\d+)\].*{words}", request.text)):
            return {"facts": [{"line": int(line[1]), "quote": words, **more}]}
        return SUMMARY if request.schema_name == "Notes" else None

    return respond


def chat_until_summarised(user, room):
    for _ in range(5):
        user.say("ok", room)


def test_a_fact_is_known_at_once_where_its_person_is_named_and_nowhere_else(platform, model, prompt, story):
    priya, ken, general = platform.person(story.name), platform.person("Ken"), platform.room()
    games = platform.room() if platform.name == "discord" else general
    elsewhere = platform.room(**({"server": "other"} if platform.name == "discord" else {}))
    priya.say(story.told, general)
    assert len(model.requests) == 1
    assert story.told not in prompt(ken, "Nice weather?", games)
    assert story.told in prompt(ken, story.asked, games)
    assert story.told in prompt(priya, "Any snacks?", games)
    assert story.told not in prompt(ken, story.asked, elsewhere) + prompt(priya, story.asked, None)


def test_what_a_line_group_only_overhears_goes_on_the_page(on_line, line, model, prompt, story):
    priya, ken, group = on_line.person(story.name), on_line.person("Ken"), on_line.room()
    assert not priya.send(line.signed(line.event("message", priya.id, group.place, message=text(story.told))), group)
    assert not model.requests
    assert story.told in prompt(ken, story.asked, group)


def text(words):
    return {"type": "text", "id": "900001", "text": words}


def test_what_discord_overhears_reaches_another_channel_by_a_mention(server, discord, stack, prompt):
    priya, ken, general, games = server
    ken.say("/listen on", general)
    discord.write(priya.id, ENGLISH.told, general.place)
    stack.advance(timedelta(minutes=2))
    shown = prompt(ken, f"What shall I bring for <@{priya.id}>?", games)
    assert f'"Priya Nair" / "<@{priya.id}>"' in shown
    assert ENGLISH.told in shown


def test_light_privacy_keeps_the_words_for_a_day_and_a_note_for_a_month(platform, model, stack, stored, prompt, story):
    priya, ken, room = platform.person(story.name), platform.person("Ken"), platform.room()
    model.respond = noting(story.note)
    priya.say(story.told, room)
    stack.advance(timedelta(hours=23, minutes=30))
    assert story.told not in stored()
    assert story.note in prompt(ken, story.asked, room)
    stack.clock.advance(timedelta(days=30))
    assert story.note not in prompt(ken, story.asked, room)


def test_a_note_that_copies_the_message_is_not_kept(platform, model, stack, stored, story):
    model.respond = noting(f"Said: {story.told}")
    platform.person(story.name).say(story.told, platform.room())
    stack.advance(timedelta(hours=23, minutes=30))
    assert any(request.schema_name == "PageNotes" for request in model.requests)
    assert story.told[:-1] not in stored()


def test_full_privacy_keeps_what_a_model_quotes_until_a_later_fact_closes_it(server, model, clock, prompt, inside):
    priya, ken, general, games = server
    for room in (general, games):
        priya.say("/privacy full", room)
    model.respond = quoting("home is York")
    priya.say("These days home is York.", general)
    chat_until_summarised(priya, general)
    clock.advance(timedelta(days=90))
    assert "home is York" in prompt(ken, "Where is Priya?", games)
    model.respond = quoting("Leeds is home now", replaces=[1])
    priya.say("Leeds is home now.", games)
    chat_until_summarised(priya, games)
    page = priya.say("/profile", general).text
    assert ("York" in page, "Leeds" in page) == (False, True)
    inside.forget(games.scope, [next(it.id for it in inside.memories(games.scope) if "Leeds" in it.text)])
    page = priya.say("/profile", general).text
    assert ("York" in page, "Leeds" in page) == (True, False)


@pytest.mark.parametrize("command", ["/privacy off", "/privacy out"])
def test_nothing_is_kept_with_privacy_off_or_after_opting_out(aki, platform, model, stored, command):
    room = platform.room()
    aki.say(command, room)
    aki.say(ENGLISH.told, room)
    assert "peanuts" not in stored()


def test_a_closed_channel_neither_gives_nor_takes_even_if_it_opens(server, on_discord, discord, model, clock, prompt):
    (priya, ken, general, _), staff = server, on_discord.room(denied_to_everyone=CLOSED)
    priya.say("I live in York.", general)
    priya.say("/privacy full", staff)
    priya.say(ENGLISH.told, staff)
    shown = prompt(ken, ENGLISH.asked, staff)
    assert ("peanuts" in shown, "York" in shown) == (True, False)
    discord.channels[staff.id].denied_to_everyone = 0
    clock.advance(timedelta(minutes=1))
    model.respond = quoting("allergic to peanuts")
    chat_until_summarised(priya, staff)
    assert "“allergic to peanuts”" in priya.say("/profile", staff).text
    assert "peanuts" not in prompt(ken, ENGLISH.asked, general)


def test_a_channel_that_is_closed_later_takes_its_facts_and_impressions_back(server, discord, model, clock, prompt):
    priya, _, general, games = server
    for room in (general, games):
        priya.say("/cast lenora", room)
    model.script({"reply": "Noted.", "topic": "nut trouble"})
    priya.say(ENGLISH.told, general)
    assert all(words in priya.say("/profile", games).text for words in ("peanuts", "nut trouble"))
    discord.channels[general.id].denied_to_everyone = CLOSED
    clock.advance(timedelta(minutes=1))
    assert "nut" not in priya.say("/profile", games).text + prompt(priya, "Any snacks?", games)
    assert "peanuts" in prompt(priya, "Any snacks?", general)


def test_another_persons_fact_is_outside_text(server, discord, model, inside):
    priya, ken, general, games = server
    priya.say(ENGLISH.told, general)
    discord.fail(f"GET /api/v10/channels/{games.id}/messages", 403, {"code": 50001}, times=9)
    ken.say("Nice weather?", games)
    ken.say(ENGLISH.asked, games)
    assert [turn.replies[0].outside for turn in inside.turns(games)] == [False, True]


@pytest.mark.parametrize("command", ["/profile clear", "/privacy out", "/privacy erase yes"])
def test_a_person_can_take_their_facts_off_their_page_for_good(aki, platform, model, stack, command):
    room, model.respond = platform.room(), noting(ENGLISH.note)
    aki.say(ENGLISH.told, room)
    assert ENGLISH.told in aki.say("/profile show", room).text
    aki.say(command, room)
    stack.advance(timedelta(hours=22))
    assert "peanut" not in aki.say("/profile show", room).text


@pytest.mark.parametrize("how", ["forget", "erase here", "erase"])
def test_forgetting_reaches_the_page_and_what_was_said_from_it_elsewhere(server, model, stored, inside, how):
    priya, ken, general, games = server
    model.respond = noting(ENGLISH.note)
    priya.say(ENGLISH.told, general)
    chat_until_summarised(priya, general)
    model.script({"reply": "No peanuts for her."})
    ken.say(ENGLISH.asked, games)
    assert all(words in stored() for words in (ENGLISH.note, "No peanuts"))
    if how == "forget":
        priya.say(f"/forget {inside.memories(general.scope)[0].id}", general)
    elif how == "erase here":
        priya.say("/privacy erase yes", general)
    else:
        inside.erase_person(inside.person(priya.person_id))
    assert "peanut" not in stored()


def test_erasing_reaches_a_reply_that_outlived_the_fact(server, model, stack, stored):
    priya, ken, general, games = server
    ken.say("/privacy full", games)
    priya.say(ENGLISH.told, general)
    model.script({"reply": "No peanuts for her."})
    ken.say(ENGLISH.asked, games)
    stack.advance(timedelta(hours=24))
    assert "No peanuts" in stored()
    priya.say("/privacy erase yes", general)
    assert "peanut" not in stored()


def test_unsending_takes_the_note_that_outlived_the_message(english, on_line, line, model, stack, stored):
    priya, group, model.respond = on_line.person(), on_line.room(), noting(ENGLISH.note)
    priya.say(ENGLISH.told, group)
    message = priya.last_request.message_id
    stack.advance(timedelta(hours=24))
    assert ENGLISH.note in stored()
    priya.send(line.signed(line.event("unsend", priya.id, group.place, unsend={"messageId": message})), group)
    assert "peanut" not in stored()


def test_a_fact_that_could_not_be_written_is_written_once_later(aki, platform, model, stack, outage):
    room = platform.room()
    with outage("dynamodb", writes_to("page-fact")):
        assert len(aki.say(ENGLISH.told, room).bubbles) == 1
    stack.advance(timedelta(hours=1))
    assert not aki.heard(room)
    assert aki.say("/profile show", room).text.count("peanuts") == 1


def test_an_edited_message_replaces_its_fact(english, on_line, line):
    priya, group = on_line.person(), on_line.room()
    priya.send(line.signed(line.event("message", priya.id, group.place, message=text(ENGLISH.told))), group)
    edited = text("I'm allergic to walnuts.")
    priya.send(line.signed(line.event("messageEdited", priya.id, group.place, message=edited)), group)
    page = priya.say("/profile show", group).text
    assert ("peanuts" in page, "walnuts" in page) == (False, True)


def test_a_page_and_its_server_are_exported_and_restored(on_discord, owner_runs, new_stack, environ, inside):
    priya, ken, general = on_discord.person("Priya"), on_discord.person("Ken"), on_discord.room(admitted=False)
    for words in ("/admit server", "/privacy server full", "I live in York."):
        ken.say(words, general)
    priya.say(ENGLISH.told, general)
    owner_runs("export", "priya", "--as", priya.account)
    hers = "".join(path.read_text() for path in Path("priya").rglob("impressions.md"))
    assert ("peanuts" in hers, "York" in hers) == (True, False)
    owner_runs("export", "all")
    restored = inside.of(empty := new_stack(environ))
    assert owner_runs("restore", "all", on=empty).status == 0
    assert [fact.text for fact in restored.page_facts(general.place, priya.person_id)] == [ENGLISH.told]
    assert restored.outage_copy_of_server(general.place).admitted_by == ken.person_id
    priya.say("/privacy out", general)
    assert owner_runs("restore", "all").status == 0
    assert inside.page_facts(general.place, priya.person_id) == []
