import pytest

from kodama.personas.parsing import parse_core, parse_facet
from kodama.personas.templates import fill
from kodama.texts import Problem, say

CORE = "---\nname: 澪\naliases: みお、ミオ\nmax_chars: 120\n---\n\nあなたは澪。\n"


def core(text):
    return parse_core(text if isinstance(text, bytes) else text.encode(), "core.md", "mio", "ja")


@pytest.mark.parametrize(
    "saved",
    [
        CORE.encode("utf-8-sig"),
        CORE.encode("utf-16"),
        CORE.encode("cp932"),
        CORE.replace("\n", "\r\n"),
        "\n" + CORE.replace("---", "--- "),
        CORE.replace(": ", "：").replace("120", "１２０"),
        CORE.replace("みお、ミオ", "[みお、ミオ]"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(saved):
    persona = core(saved)
    assert (persona.name, persona.aliases, persona.max_chars, persona.core) == (
        "澪",
        ("みお", "ミオ"),
        120,
        "あなたは澪。",
    )


def test_yaml_does_not_turn_a_name_into_a_boolean():
    assert core("---\nname: No\n---\nx").name == "No"


@pytest.mark.parametrize(
    ("text", "key", "line"),
    [
        ("just text", "no_front_matter", 1),
        ("---\nname: a\ntext", "unclosed_front_matter", 1),
        ("---\nname:a\n---\nx", "not_settings", 2),
        ("---\nname: a\naliases: [b\n---\nx", "yaml_broken", 3),
        ("\n---\nname: a\nmax_char: 5\n---\nx", "misspelt_setting", 4),
        ("---\nname: a\ncolour: red\n---\nx", "unknown_setting", 3),
        ("---\nname: a\nmax_chars: lots\n---\nx", "want_number", 3),
        ("---\nname: [a]\n---\nx", "want_line", 2),
        ('---\nname: "\\ud800"\n---\nx', "control_character", 2),
        ("---\nmodel: m\n---\nx", "no_name", 1),
        ("---\nname: a\n---\n", "no_body", 4),
        pytest.param("---\nname: a\n---\n" + ("x" * 999 + "\n") * 30, "too_long", 28, id="long"),
        (b"---\nname: caf\xe9s\n---\nx", "not_text", 2),
    ],
)
def test_a_mistake_has_a_file_a_line_and_a_cause(text, key, line):
    with pytest.raises(Problem) as raised:
        core(text)
    assert raised.value.key == f"personas.{key}"
    assert str(raised.value).startswith(f"core.md, line {line}: ")


def test_a_core_of_twenty_thousand_characters_is_kept_whole():
    assert len(core("---\nname: a\n---\n" + "あ" * 20_000).core) == 20_000


def test_example_dialogue_is_marked_as_style():
    assert core(CORE + "## 会話例\n澪: やあ").core.endswith(
        f"## 会話例\n{say('ja', 'personas.examples_note')}\n澪: やあ"
    )


def test_a_facet_that_nothing_calls_up_is_a_mistake():
    with pytest.raises(Problem, match="nothing calls up"):
        parse_facet(b"---\ntitle: Tea\n---\nx", "tea.md")


def test_a_facet_is_titled_after_its_file_and_may_be_ranked_zero():
    facet = parse_facet(b"---\nkeys: /a{1,2}/\norder: 0\npriority: 0\n---\nx", "en/facets/tea.md")
    assert (facet.title, facet.keys, facet.order, facet.priority) == ("tea", ("/a{1,2}/",), 0, 0)


def test_a_value_in_a_template_is_never_expanded_again():
    assert fill("{{a}} {{ b }} {x}", a="{{b}}", b=r"\1") == r"{{b}} \1 {x}"
