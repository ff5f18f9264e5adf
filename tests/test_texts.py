"""The catalogues, the prompts and the table of commands agree with each other and with the code."""

import ast
import re
from pathlib import Path
from string import Formatter

import pytest

import kodama
import kodama_cli
from kodama.commands import COMMANDS
from kodama.features.account.help import TOPICS
from kodama.personas.templates import placeholders, shipped, shipped_names
from kodama.texts import LANGUAGES, catalogue

SUBJECTS = sorted({path.stem for path in Path(kodama.__file__).parent.glob("texts/*/*.toml")})


def fields(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


@pytest.mark.parametrize("subject", sorted(set(SUBJECTS) - {"keywords"}))
def test_both_languages_have_the_same_texts_with_the_same_placeholders(subject):
    japanese, english = ({key: fields(text) for key, text in catalogue(code, subject).items()} for code in LANGUAGES)
    assert japanese == english


def test_both_languages_have_the_same_prompts():
    japanese, english = (
        {name: placeholders(shipped(name, code)) for name in shipped_names(code)} for code in LANGUAGES
    )
    assert japanese == english


def test_every_text_that_the_code_names_exists():
    sources = [path for package in (kodama, kodama_cli) for path in Path(package.__file__).parent.rglob("*.py")]
    calls = (node for path in sources for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Call))
    named = {
        node.value
        for call in calls
        if re.search(r"\b(say|tell|button|Problem)$", ast.unparse(call.func))
        for argument in call.args[:2]
        for node in ast.walk(argument)
        if isinstance(node, ast.Constant) and re.fullmatch(r"[a-z_]+\.\w*[a-z0-9]", str(node.value))
    }
    assert len(named) > 300
    assert not {key for key in named if key.split(".")[1] not in catalogue("en", key.split(".")[0])}


def test_every_command_is_in_the_help():
    assert sorted(name for topic in TOPICS.values() for name in topic) == sorted(c.name for c in COMMANDS[1:])


def test_the_manual_lists_every_command():
    root = Path(__file__).parent.parent
    assert all(f"`/{c.name}` | `/{c.alias}`" in (root / "docs/commands.md").read_text() for c in COMMANDS)
