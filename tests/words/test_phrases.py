"""What code reads by itself, and the tables that must agree."""

import re

import pytest

from kodama.commands import COMMANDS
from kodama.features.reminders.moving import is_a_time
from kodama.personas.templates import shipped
from kodama.requests.cues import claims_a_change
from kodama.requests.phrases import is_a_request, read_requests
from kodama.requests.table import REQUESTS, Asked
from kodama.runtime import registry
from kodama.texts import LANGUAGES, catalogue


@pytest.mark.parametrize(
    ("text", "do", "arguments"),
    [
        ("Oops, can you make it 8:30 please?", "move", {"when": "8:30"}),
        ("move my dentist reminder to Friday", "move", {"which": "dentist", "when": "Friday"}),
        ("ごめん、やっぱり８時半にしてください", "move", {"when": "8時半"}),
        ("歯医者のリマインダーを消して", "cancel", {"which": "歯医者"}),
        ("Stop reminding me to stretch.", "cancel", {"which": "stretch"}),
        ("cancel all my reminders", "cancel", {"which": "all"}),
        ("what do I have tomorrow", "agenda", {"when": "tomorrow"}),
        ("今週の予定教えて", "agenda", {"when": "今週"}),
        ("be quiet for 2 hours", "mute", {"when": "for 2 hours"}),
        ("3時間黙ってて", "mute", {"when": "3時間"}),
        ("Can I talk to Lenora?", "cast", {"which": "Lenora"}),
        ("もっと短く", "redo", {"text": "shorter"}),
        ("go long", "redo", {"text": "longer"}),
    ],
)
def test_a_phrase_gives_its_arguments(text, do, arguments):
    [asked] = read_requests(text)
    assert asked.but(tentative=False) == Asked(do=do, said=text, **arguments)


def test_every_sentence_must_be_a_request():
    assert [it.do for it in read_requests("明日7時に薬って言って。あと、今日は静かにしてて")] == ["remind", "mute"]
    assert [it.do for it in read_requests("Remind me at 5 to call and remind me at 6 to go")] == ["remind", "remind"]
    assert read_requests("What a day. Be quiet today") == []
    assert read_requests("remind me at 5pm to ring the gym and cancel it") == []


@pytest.mark.parametrize(
    "text",
    [
        "I forgot my umbrella",
        "I can't forget that",
        "She told me to be quiet",
        "They cancelled the reminder service",
        "静かにしててほしいって言われた",
        "さっきの話、忘れてた",
        "予定を取り消してもらった",
        "明日の予定はまだ決めてない",
    ],
)
def test_talk_that_sounds_like_a_request_is_not_one(text):
    assert not read_requests(text)
    assert not is_a_request(text)


@pytest.mark.parametrize(
    "text", ["母と話したい", "I want to talk to my sister", "make it 8", "やっぱ8時にして", "done", "shorter"]
)
def test_a_phrase_that_does_not_fit_the_moment_is_talk(aki, inside, coming, text):
    aki.say("remind me at 7pm to cook")
    aki.say("/note Something else.")
    assert "Undo" not in aki.say(text).buttons
    assert text in [memory.text for memory in inside.memories(aki.scope)]
    assert coming(aki) == {"cook": "Wed 19:00"}


@pytest.mark.parametrize(
    ("reply", "claims"),
    [
        ("Done! I've cancelled it.", True),
        ("Consider it forgotten.", True),
        ("I'll stay quiet.", True),
        ("取り消しておいたよ", True),
        ("I can't do that, sorry.", False),
        ("それはできないんだ", False),
    ],
)
def test_a_claim_is_noticed(reply, claims):
    assert claims_a_change(reply) == claims


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_request_has_a_handler_a_label_an_example_and_a_place_in_the_guide(language):
    texts, guide = catalogue(language, "requests"), set(re.findall("[a-z_]+", shipped("requests", language)))
    assert [name for name in REQUESTS if not {name, f"say_{name}"} <= texts.keys() or name not in guide] == []
    assert all(callable(registry.request(Asked(do=name))) for name in REQUESTS.keys() - {"undo"})


def test_every_command_can_be_asked_for_in_words():
    assert {it.name for it in COMMANDS} - {it.name for it in REQUESTS.values()} == {"pair"}  # It needs only its code.


@pytest.mark.parametrize("language", LANGUAGES)
def test_an_example_that_code_reads_is_read_as_what_it_teaches(language):
    read = {name: read_requests(catalogue(language, "requests")[f"say_{name}"]) for name in REQUESTS}
    # A move is tentative until its time has been read.
    read = {name: [it for it in found if it.do != "move" or is_a_time(it.when)] for name, found in read.items()}
    assert {name: found[0].do for name, found in read.items() if found and found[0].do != name} == {}
    assert all(read[name] for name in ("move", "cancel", "agenda", "mute", "cast", "forget", "redo", "help"))
