"""A card's lorebook as facet files."""

import re
from collections.abc import Iterator
from typing import Any

from kodama.personas import front_matter, triggers
from kodama.personas.cards.macros import Macros, line_of, text_of
from kodama.personas.model import FACET_LIMIT
from kodama.personas.parsing import KEY_LIMIT, LINE_LIMIT, RANK_LIMIT
from kodama.texts import Language

_CHARACTERS_A_TOKEN = {"ja": 1.5, "en": 4}
_KEYS_AN_ENTRY = 80
# SillyTavern's "not all" and "not any": its secondary keys then forbid, so they must not be required.
_NEGATIVE_LOGIC = (1, 2)


def entries_of(book: object) -> list[dict[str, Any]]:
    entries = book.get("entries") if isinstance(book, dict) else None
    listed = list(entries.values()) if isinstance(entries, dict) else entries if isinstance(entries, list) else []
    return [entry for entry in listed if isinstance(entry, dict)]


def book_settings(book: object, language: Language) -> dict[str, object]:
    if not isinstance(book, dict):
        return {}
    depth, tokens = (max(0, _whole(book.get(name)) or 0) for name in ("scan_depth", "token_budget"))
    return {
        "scan_depth": depth,
        "facet_budget": min(RANK_LIMIT, int(tokens * _CHARACTERS_A_TOKEN[language])),
        "recursive_facets": book.get("recursive_scanning") is True,
    }


def facet_files(entry: dict[str, Any], macros: Macros) -> Iterator[bytes]:
    """Usually one file; none for an entry with no text, and several for a long one."""
    text = macros.resolve(re.sub(r"^[ \t]*@@.*\n?", "", text_of(entry.get("content")), flags=re.MULTILINE))
    keys = _keys(entry, "keys", macros)
    constant = entry.get("constant") is True
    logic = entry["extensions"].get("selectiveLogic") if isinstance(entry.get("extensions"), dict) else None
    selective = entry.get("selective") is True and logic not in _NEGATIVE_LOGIC
    settings = {
        # An entry's name and comment are notes for its author, which the specification keeps out of prompts.
        "title": next((key for key in keys if not triggers.is_regex(key)), macros.char)[:LINE_LIMIT],
        "keys": keys,
        "secondary_keys": _keys(entry, "secondary_keys", macros) if selective else None,
        "constant": constant or None,
        "case_sensitive": entry.get("case_sensitive") is True or None,
        "enabled": None if entry.get("enabled") not in (False, "false") and (keys or constant) else False,
        "first": entry.get("position") == "before_char" or None,
        "order": _whole(entry.get("insertion_order")),
        "priority": _whole(entry.get("priority")),
    }
    for piece in _pieces(text):
        yield front_matter.write({name: value for name, value in settings.items() if value not in (None, [])}, piece)


def _keys(entry: dict[str, Any], name: str, macros: Macros) -> list[str]:
    written = entry.get(name)
    listed = written if isinstance(written, list) else text_of(written).split(",")
    keys = [
        key for item in listed[:_KEYS_AN_ENTRY] if (key := line_of(macros.resolve(item), KEY_LIMIT - 2).strip("、 "))
    ]
    if entry.get("use_regex") is not True:
        return keys
    # Exporters set use_regex on plain words too, and those match better as words.
    return [
        f"/{key}/" if re.search(r"[\\^$.|?*+()\[\]{}]", key) and not triggers.is_regex(key) else key for key in keys
    ]


def _whole(value: object) -> int | None:
    number = re.fullmatch(r"(-?[0-9]{1,30})(\.[0-9]*)?", text_of(value))
    return max(-RANK_LIMIT, min(RANK_LIMIT, int(number[1]))) if number else None


def _pieces(text: str) -> Iterator[str]:
    while len(text) > FACET_LIMIT:
        ends = (text.rfind(mark, FACET_LIMIT // 2, FACET_LIMIT) for mark in ("\n", "。", ". ", " "))
        cut = next((end + 1 for end in ends if end > 0), FACET_LIMIT)
        yield text[:cut]
        text = text[cut:].lstrip()
    if text:
        yield text
