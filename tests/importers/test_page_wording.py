"""No import error on a page tells someone with only a phone to use a flag or a chat's command."""

import re
from pathlib import Path
from string import Formatter

import pytest

from kodama.features import imports
from kodama.features.imports.uploads.page_actions import ENCODINGS
from kodama.features.imports.wording import for_a_page
from kodama.pages.routes.imports import _APPS
from kodama.texts import LANGUAGES, Problem, catalogue

ELSEWHERE = re.compile(r"--[a-z]|`|\bkodama [a-z]|(?<![\w)])/(?:[a-z]+|取り込み)|[Ss]ay “|」と(?:言|送)|\{id\}")
# The command's own news, and what a page asks as a question.
NEVER_ON_A_PAGE = {
    *("added", "index_later", "listed", "listed_unfinished", "no_such_import"),
    *("who_is_me", "me_not_found", "undated"),
}


def keys_that_a_page_can_show():
    source = "".join(path.read_text("utf-8") for path in Path(imports.__file__).parent.rglob("*.py"))
    yield from re.findall(r'Problem\("((?:uploads|chat)\.\w+)"', source)
    for subject in ("importing", "chat_exports", "journal_exports", "formats", "page_imports"):
        names = catalogue("en", subject).keys() - (NEVER_ON_A_PAGE if subject == "importing" else set())
        yield from (f"{subject}.{name}" for name in names)


def text_of(language, key):
    subject, name = key.split(".")
    return catalogue(language, subject)[name]


def fields_of(text):
    return {field for _, field, _, _ in Formatter().parse(text) if field}


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_text_names_a_flag_or_a_command(language):
    shown = {key: text_of(language, for_a_page(Problem(key)).key) for key in keys_that_a_page_can_show()}
    assert {"uploads.too_many", "importing.wrong_order", "journal_exports.kodama_export"} <= shown.keys()
    assert {key: text for key, text in shown.items() if ELSEWHERE.search(text)} == {}
    assert [key for key, text in shown.items() if fields_of(text) - fields_of(text_of(language, key))] == []


def test_every_twin_stands_for_a_text_and_every_choice_has_one():
    ours = catalogue("en", "page_imports").keys()
    used = {for_a_page(Problem(key)).key.split(".")[1] for key in keys_that_a_page_can_show() if "page_" not in key}
    assert {name for name in ours if name.startswith("instead_of_")} <= used
    assert {*(f"import_in_{it}" for it in ENCODINGS), *(f"import_from_{it}" for it in _APPS)} <= ours
