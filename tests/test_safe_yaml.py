import pytest

from kodama import safe_yaml
from kodama.texts import Problem

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


def test_ordinary_yaml_loads_with_its_aliases():
    assert safe_yaml.load("a: &x [1, 家族]\nb: *x", "m.yaml") == {"a": [1, "家族"], "b": [1, "家族"]}


def test_scalars_can_stay_as_written():
    assert safe_yaml.load("[no, 007, 1:30, null]", "m.yaml", as_text=True) == ["no", "007", "1:30", "null"]


@pytest.mark.parametrize(
    ("text", "key", "line"),
    [
        pytest.param("a: 1\nb: [x, y\nc: 2\n\n", "yaml_broken", 2, id="unclosed"),
        pytest.param("a: 1\n\tb: 2", "yaml_broken", 2, id="tab"),
        pytest.param("a: 1\nb: 2025-02-30", "yaml_broken", 2, id="date"),
        pytest.param("a: 1\nb: \x01", "yaml_broken", 2, id="control"),
        pytest.param("a: !!python/name:len", "yaml_broken", 1, id="python"),
        pytest.param("a: 1\nb: 2\na: 3", "yaml_twice", 3, id="twice"),
        pytest.param("[" * 5000, "yaml_too_deep", 1, id="deep"),
        pytest.param("&a [*a]", "yaml_too_many", 1, id="cycle"),
        pytest.param(BOMB, "yaml_too_many", 8, id="bomb"),
        pytest.param("x" * 200_001, "too_long", 1, id="long"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(text, key, line):
    with pytest.raises(Problem) as raised:
        safe_yaml.load(text, "m.yaml")
    assert (raised.value.key, raised.value.values["line"]) == (f"personas.{key}", line)
    assert raised.value.say("ja").startswith(f"m.yaml の {line} 行目")
