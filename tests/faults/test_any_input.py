"""Parsers whose own tests give only examples. Each must answer in words, whatever it is given."""

import json
from contextlib import suppress
from datetime import date
from random import Random

import pytest

from kodama.channels.terminal import collect
from kodama.chat.polish import polished
from kodama.commands import COMMANDS
from kodama.memory.days import read_day
from kodama.memory.mission import parse_mission
from kodama.messages.incoming import Incoming, Kind, Place
from kodama.personas.parsing import parse_core, parse_facet
from kodama.texts import Problem

AWKWARD = [
    *(
        "",
        " ",
        "\n",
        "\t",
        "\0",
        "\u202e",
        "\u3000",
        "👨‍👩‍👧",
        "İ",
        "ß",
        "ﷺ",
        "²",
        "①",
        "٣",
        "９",
        "{",
        "}",
        "{0}",
        "{{x}}",
        "%s",
    ),
    *("#", "-1", "0", "1.5", "1e999", "nan", "9" * 30, "9" * 4400, "../..", "\\", "'", '"', "(", "[", "*", "x" * 1100),
]
ARGUMENTS = [
    *("on", "off", "add", "remove", "cancel", "set", "file", "strength", "done", "snooze", "skip", "edit", "answer"),
    *("light", "full", "journal", "echo", "lenora", "daily", "weekly", "monthly", "every", "day", "in", "at", "days"),
    *(
        "minutes",
        "years",
        "ago",
        "1",
        "2",
        "10m",
        "99999h",
        "23:00",
        "25:61",
        "23:00-07:00",
        "2025-02-30",
        "0000-01-01",
    ),
    *("9999-12-31", "Asia/Tokyo", "UTC+99", "#abcdef", "work", "明日", "毎週", "月末", "30分", "取消", "オン", "ja"),
]
YAML = [
    *("name: ", "keys: ", "values: ", "categories: ", "voice: ", "mission: ", "template: ", "max_chars: ", "order: "),
    *("aliases: ", "regex: ", "\n", "\n", "\n  ", "\n- ", "[", "]", ", ", "? ", ": ", "&a ", "*a", "<<: ", "|", "---"),
    *("!!binary ", "!!int ", "!!set ", "!!python/name:os.getcwd ", "~", "yes", "2025-02-30", "tea", '"\\ud800"', "/(/"),
]


def jumbles(words, count, *, joints=("", " "), most=6):
    random = Random(count)
    for _ in range(count):
        parts = (random.choice(random.choice((words, words, words, AWKWARD))) for _ in range(random.randint(1, most)))
        yield random.choice(joints).join(parts)


def any_json(random, depth=0):
    names = ("mission", "values", "categories", "voice", "policy", "max_chars", "template", "\ud800", "")
    if depth < 4 and (kind := random.randrange(3)):
        values = [any_json(random, depth + 1) for _ in range(random.randint(0, 2))]
        return values if kind == 1 else {random.choice(names): value for value in values}
    return random.choice([None, True, 40, -1.5, "\ud800", *AWKWARD])


def read_or_refused(read, *arguments):
    try:
        return read(*arguments)
    except Problem as problem:
        assert all(problem.say(language).encode(errors="replace") for language in ("en", "ja"))  # noqa: PT017
        return None


def test_any_arguments_to_any_command_get_an_answer(stack, app, clock):
    place, random = Place("terminal", "local:me", private=True), Random(0)
    texts = jumbles(ARGUMENTS, 2 * len(COMMANDS), joints=(" ", " ", ""), most=3)
    for number, arguments in enumerate(texts):
        command = COMMANDS[number % len(COMMANDS)]
        text = f"/{random.choice((command.name, command.alias))} {arguments}"
        app.queue.send(Incoming(str(number), Kind.MESSAGE, place, clock.now(), account=place.id, text=text))
        stack.drain(jobs=False)
        assert not [line for line in stack.log if "not handled" in line], text[:200]
        assert collect(app, place), text[:200]


def test_any_mission_file_is_refused_in_words_or_can_be_stored_and_read_back():
    random = Random(0)
    texts = [*jumbles(YAML, 500, joints=("",), most=8), *(json.dumps(any_json(random)) for _ in range(1500))]
    missions = [mission for text in texts if (mission := read_or_refused(parse_mission, text, "mission.yaml"))]
    assert sum(mission.says_something for mission in missions) > 20
    for mission in missions:
        assert mission.model_dump_json()
        assert parse_mission(mission.to_yaml(), "mission.yaml").says_something == mission.says_something


def test_any_persona_file_is_read_or_refused_in_words():
    read = 0
    for settings in jumbles(YAML, 600, joints=("",), most=5):
        core = f"---\nname: Tama\n{settings}\n---\nA cat.".encode()
        facet = f"---\nkeys: {settings}\n---\nLikes tea.".encode()
        for found in (read_or_refused(parse_core, core, "f", "tama", "en"), read_or_refused(parse_facet, facet, "f")):
            read += bool(found and repr(found).encode())
    assert read > 20


def test_any_words_give_a_day_that_has_come_and_the_rest_of_them():
    words = [
        "2025",
        "0000",
        "9999",
        "-",
        "/",
        "年",
        "月",
        "日",
        "13",
        "02",
        "31",
        "999",
        "半",
        "前",
        " ago",
        "a",
        "may",
    ]
    today, read = date(2026, 6, 10), 0
    for text in jumbles([*words, "years", "週間", "ヶ月", "last year", "昨日", "の自分へ", "1st"], 4000):
        with suppress(Problem):
            day, rest = read_day(text, today)
            assert (day <= today, text.endswith(rest)) == (True, True), text
            read += 1
    assert read > 100


@pytest.mark.parametrize("markdown", [True, False])
def test_any_reply_is_polished_to_fit(markdown):
    words = [
        "**",
        "`",
        "```",
        "# ",
        "> ",
        "[[",
        "]]",
        "|",
        "[1]",
        "](",
        ")",
        "<|",
        "|>",
        "Tama:",
        "。",
        ". ",
        "word",
        "…",
    ]
    for text in jumbles(words, 1000, most=30):
        assert len(polished(text, speaker="Tama", max_chars=40, markdown=markdown)) <= 40
