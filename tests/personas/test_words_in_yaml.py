"""In the YAML that people write, words are kept, or else their line is named."""

import pytest

from kodama import safe_yaml
from kodama.memory import mission
from kodama.memory.mission import Mission, Voice, parse_mission
from kodama.personas.doubts import doubts_about
from kodama.personas.parsing import parse_markdown
from kodama.texts import Problem

CORE, FACET = "en/core.md", "en/facets/a.md"


def file_of(settings):
    return f"---\n{settings}\n---\nHello".encode()


def parsed(settings, name=CORE):
    return parse_markdown(file_of(settings), name, "mio", name)


def doubts(settings, name=CORE):
    found = doubts_about("mio", {name: file_of(settings)}, "mio")
    assert all(f" {it.values['line']} 行目" in it.say("ja") for it in found)
    return [(it.key.removeprefix("personas."), it.values["line"]) for it in found]


@pytest.mark.parametrize("words", ["The #1 dad", "#1 dad", "Loves #running and #tea", "C# fan", "猫 #1"])
def test_prose_keeps_all_its_words(words):
    settings = f"name: {words}\ntagline: {words}\ngreeting: {words}\ninterests:\n  - {words}"
    persona = parsed(settings)
    assert (persona.name, persona.tagline, persona.greeting, *persona.interests) == (words,) * 4
    assert parsed(f"title: {words}\nkeys: [a]", FACET).title == words
    assert doubts(settings) == []
    text = f"mission: {words}\r\nvalues:\r\n- {words}\r\ncategories:\r\n  work: {words}"
    assert parse_mission(text, "m") == Mission(mission=words, values=(words,), categories={"work": Voice(policy=words)})


def test_an_ampersand_is_a_word_unless_an_alias_names_it():
    assert parsed("name: &more tea").name == "&more tea"
    assert parsed("name: &same Mio\ntagline: *same").tagline == "Mio"


def test_an_opening_exclamation_mark_is_kept():
    assert parsed("name: Mio\ntagline: ! wow dad").tagline == "! wow dad"


def test_comments_are_still_comments():
    persona = parsed("#top\nname: 'Mio' #quoted\nmax_chars: 90 #short\nmodel: small #cheap\ninterests: #some\n- tea")
    assert (persona.name, persona.max_chars, persona.model, persona.interests) == ("Mio", 90, "small", ("tea",))
    text = "# mine\nvalues: #few\n- Rest # daily\ncategories: #none\nvoice:\n  max_chars: 90 #short"
    assert parse_mission(text, "m") == Mission(values=("Rest",), voice=Voice(max_chars=90))


def test_a_comment_that_may_have_been_words_is_named_with_its_line():
    settings = "name: Mio\ntagline: The #1 dad # 2 kids\naliases: Dad #1\nmax_chars: 90 # short\n# a note"
    assert parsed(settings).tagline == "The #1 dad"
    assert doubts(settings) == [("yaml_comment", 3), ("yaml_comment", 4)]
    [doubt] = mission.doubts_about("roles: [Dad]\nmission: Be # 1", "m")
    assert (doubt.values["line"], doubt.values["comment"]) == (2, "# 1")


def test_a_file_that_is_valid_only_without_its_comment_still_loads_and_is_doubted():
    settings = "name: Mio #" + "long " * 30
    assert (parsed(settings).name, doubts(settings)) == ("Mio", [("want_line", 2)])
    text = "voice:\n  template: Be brief #no {{name}} here"
    assert parse_mission(text, "m").voice.template == "Be brief"
    assert [doubt.key for doubt in mission.doubts_about(text, "m")] == ["mission.unknown_placeholder"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('b: "x\\d"', "escape"),
        ("\tb: 2", "tab"),
        ("b: 'x", "quote"),
        ("b: [the #1 dad]", "bracket"),
        ("b: x: y", "colon"),
        ("b\nc: 1", "no_colon"),
        ("b: @x", "symbol"),
        ("b: *x", "symbol"),
        ("b: !x y", "symbol"),
        ("b: - x", "symbol"),
        ('b: "x" y', "shape"),
        ("b: 2025-02-30", "value"),
        ("b: \x01", "character"),
    ],
)
def test_broken_yaml_is_explained_in_the_readers_language(line, cause):
    with pytest.raises(Problem) as raised:
        safe_yaml.load(f"a: 1\n{line}", "設定")
    assert (raised.value.values["cause"], raised.value.values["line"]) == (cause, 2)
    assert not any(char.isascii() and char.isalpha() for char in raised.value.say("ja").replace("YAML", ""))


@pytest.mark.parametrize(
    ("keys", "fault"),
    [
        ("['/(tea/']", "bad_regex"),
        ("[/tea,pot/]", "pattern_unclosed"),
        ("tea, /a{1,2}/", "pattern_unclosed"),
        ("/teas?", "pattern_unclosed"),
        ("/tea/x", "pattern_unclosed"),
        ("/tea/, pot", "pattern_unclosed"),
        ("/tea/, /pot/", "pattern_joined"),
        ("/お茶（緑|紅）/", "pattern_width"),
        ("/tea|/", "pattern_always"),
    ],
)
def test_a_pattern_that_cannot_match_as_meant_is_named_and_its_file_still_loads(keys, fault):
    assert doubts(f"title: Tea\nkeys: {keys}", FACET) == [(fault, 3)]
    assert doubts(f"keys: tea\ntitle: Tea\nsecondary_keys: {keys}", FACET) == [(fault, 4)]


def test_a_broken_pattern_in_a_list_is_named_by_its_own_line():
    assert doubts("keys:\n- tea\n- /(pot/", FACET) == [("bad_regex", 4)]


@pytest.mark.parametrize(
    "keys", ["/a{1,2}/", "['/tea/i', '/pot/']", "[/remind, and/or]", "/[0-9０-９]+円/", "'/^(?!.*tea)/'", "/r/tea"]
)
def test_a_sound_key_is_not_doubted(keys):
    assert doubts(f"keys: {keys}", FACET) == []
