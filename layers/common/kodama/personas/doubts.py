"""What is valid in a persona's file, but probably not what its writer meant."""

import re
import unicodedata
from collections.abc import Iterator, Mapping

from kodama.personas import layout, triggers
from kodama.personas.front_matter import Document
from kodama.personas.parsing import KEY_LIMIT, PROSE, parse_markdown, parse_with_prose, read_document
from kodama.texts import Problem

_KEYS = ("keys", "secondary_keys")
_WORDED = (*PROSE, *_KEYS, "aliases")
_SYNTAX = re.compile(r"[\\^$|?*+()\[\]{}]")
_CLASS = re.compile(r"(?<!\\)\[.*?(?<!\\)\]")


def doubts_about(persona_id: str, files: Mapping[str, bytes], folder: str) -> list[Problem]:
    """For files that have no mistakes."""
    return [
        doubt
        for name in sorted(filter(layout.is_markdown, files))
        for find in (broken_patterns, words_left_out)
        for doubt in find(persona_id, name, files[name], f"{folder}/{name}")
    ]


def words_left_out(persona_id: str, name: str, data: bytes, file: str) -> list[Problem]:
    try:
        if parse_with_prose(data, file, persona_id, name, PROSE) is None:
            return []
    except Problem as doubt:
        return [doubt]
    return [comment.doubt(file) for comment in read_document(data, file, name).comments if comment.key in _WORDED]


def broken_patterns(persona_id: str, name: str, data: bytes, file: str) -> list[Problem]:
    """A facet's keys that are written as patterns, and can't match as they were meant to."""
    if not layout.is_facet(name) or parse_markdown(data, file, persona_id, name) is None:
        return []
    document = read_document(data, file, name)
    return [doubt for setting in _KEYS for doubt in _in_setting(document, setting)]


def _in_setting(document: Document, setting: str) -> Iterator[Problem]:
    keys = document.texts(setting, limit=KEY_LIMIT)
    for place, key in enumerate(keys):
        if fault := _fault_of(key) if triggers.is_regex(key) else _fault_of_word(key, keys[place + 1 :]):
            found = _in_another_width(key)
            meant = unicodedata.normalize("NFKC", found)
            yield document.mistake(setting, fault, at=key, pattern=key[:80], found=found, meant=meant)


def _fault_of(key: str) -> str:
    if not (pattern := triggers.compiled(key)):
        return "personas.bad_regex"
    if re.search(r"(?<!\\)/[a-z]*\s*[,、，]\s*/", pattern.pattern):
        return "personas.pattern_joined"
    if _in_another_width(key):
        return "personas.pattern_width"
    # With an anchor or a look-around, a pattern can match an empty text and still refuse others.
    if not re.search(r"[$^]|\\[ABZz]|\(\?<?[!=]", key) and triggers.Scanner().finds(key):
        return "personas.pattern_always"
    return ""


def _fault_of_word(key: str, later: tuple[str, ...]) -> str:
    """A word may start with a slash, as a command does. A comma may also have cut a pattern in two."""
    was_cut = any(re.fullmatch(r"[^/]+/[ims]*", other) for other in later)
    is_part = key.startswith("/") and (was_cut or _SYNTAX.search(key) or re.search(r"./\w{0,2}(?:$|[,、，])", key))
    return "personas.pattern_unclosed" if is_part else ""


def _in_another_width(key: str) -> str:
    """The first character that no normalised text holds. In a class such as `[0-9０-９]` one does no harm."""
    return next((char for char in _CLASS.sub("", key) if unicodedata.normalize("NFKC", char) != char), "")
