"""“What did I miss?”"""

from datetime import timedelta

import pytest

TALK = ("Pizza on Friday at seven", "Bring the dice", "The venue is upstairs", "Who has a car?")


@pytest.fixture
def evening(platform):
    """Aki speaks and leaves, and Ken goes on."""
    aki, ken, room = platform.person("Aki"), platform.person("Ken"), platform.room()
    ken.say("EARLIER talk", room)
    aki.say("Off to the shops", room)
    for line in TALK:
        ken.say(line, room)
    return aki, ken, room


@pytest.mark.parametrize("words", ["What did I miss?", "Kodama, catch me up", "何の話してた？", "/あらすじ"])
def test_the_digest_covers_what_was_said_since_the_asker_last_spoke(model, evening, words):
    aki, _, room = evening
    aki.say("Hi, I'm back", room)
    for _ in range(2):
        model.requests.clear()
        model.script({"digest": "Ken plans pizza."})
        assert "Ken plans pizza." in aki.say(words, room).text
        asked = model.requests[0]
        assert list(asked.schema["properties"]) == ["digest"]
        assert [asked.text.count(line) for line in (*TALK, "EARLIER", "shops")] == [1, 1, 1, 1, 0, 0]


def test_without_a_model_it_quotes_a_few_lines_and_counts_the_rest(english, evening):
    aki, ken, room = evening
    for number in range(7):
        ken.say(f"ok {number}", room)
    heard = aki.say("What did I miss?", room).text
    assert all(f"Ken: “{line}”" in heard for line in TALK)
    assert heard.endswith("Other messages: 3")
    assert "nothing new" in ken.say("/catchup", room).text


def test_a_failing_model_costs_only_the_wording(english, model, evening):
    aki, _, room = evening
    model.respond = lambda _: {"digest": ""}
    assert TALK[0] in aki.say("/catchup", room).text


def test_forgotten_and_opted_out_words_are_left_out(english, platform, evening, inside):
    (aki, ken, room), shy = evening, platform.person("Shy")
    ken.say(f"/forget {inside.memories(room.scope)[2].id}", room)
    shy.say("SHY has a plan", room)
    shy.say("/privacy out", room)
    heard = aki.say("/catchup", room).text
    assert [words in heard for words in (TALK[0], TALK[1], "SHY")] == [False, True, False]


def test_discords_history_is_read_within_a_bound_and_not_stored(english, on_discord, discord, model, stored):
    aki, ken, room = on_discord.person(), on_discord.person("Ken"), on_discord.room()
    for number in range(130):
        discord.write(ken.id, f"line{number}. " + "la " * 300, room.place)
    discord.write(ken.id, "BOT speaks", room.place, bot=True)
    model.script({"digest": "Ken sang."})
    assert aki.say("/catchup", room).ephemeral
    asked = model.requests[0].text
    assert [words in asked for words in ("line129.", "line20.", "BOT")] == [True, False, False]
    assert len(asked) < 30_000
    assert not any(words in stored() for words in ("line129", "Ken sang"))


def test_days_whose_messages_have_expired_come_from_their_notes(english, on_line, model, stack):
    aki, ken, room = on_line.person(), on_line.person("Ken"), on_line.room()
    model.respond = lambda request: {"summary": "Ken planned pizza."} if request.schema_name == "Notes" else None
    ken.say(TALK[0], room)
    stack.advance(timedelta(hours=24))
    aki.say("What did I miss?", room)
    assert "Ken planned pizza." in model.requests[-1].text


def test_a_room_that_keeps_nothing_says_so(english, platform):
    aki, ken, room = platform.person(), platform.person("Ken"), platform.room()
    aki.say("/privacy off", room)
    ken.say(TALK[0], room)
    assert "keeps nothing" in aki.say("What did I miss?", room).text


def test_in_private_the_words_are_talk(aki, model):
    model.script({"reply": "Your tortoise."})
    assert aki.say("何の話してた？").text == "Your tortoise."
    assert "in a group" in aki.say("/catchup").text


def test_a_few_words_on_coming_back_do_not_count_as_having_been_there(english, evening, clock):
    aki, ken, room = evening
    clock.advance(timedelta(minutes=30))
    aki.say("just got off shift. 55 messages??", room)
    ken.say("ha", room)
    assert TALK[0] in aki.say("What did I miss?", room).text
