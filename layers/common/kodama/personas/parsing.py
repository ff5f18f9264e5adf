"""Parses a persona's Markdown files. A mistake in one file doesn't affect the others."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from kodama.personas import front_matter, layout
from kodama.personas.model import CORE_LIMIT, DEFAULT_MAX_CHARS, FACET_LIMIT, Facet, Persona
from kodama.personas.voices import VOICES, find_voice
from kodama.texts import Language, Problem, say

NAME_LIMIT = 80
LINE_LIMIT = 120
KEY_LIMIT = 500
GREETING_LIMIT = 2_000
RANK_LIMIT = 1_000_000

_CORE_SETTINGS = (
    *("name", "aliases", "tagline", "interests", "greeting", "model", "max_chars", "voice"),
    *("scan_depth", "facet_budget", "recursive_facets"),
)
_FACET_SETTINGS = (
    *("title", "keys", "secondary_keys", "constant", "case_sensitive"),
    *("enabled", "first", "order", "priority"),
)
PROSE = ("name", "tagline", "greeting", "interests", "title")
"""The settings in which `#1` is a word. In the others, any `#` after a space starts a comment."""
_NOTES = 3
_EXAMPLES_HEADING = re.compile(r"^#+[^\S\n]*(example.*|会話例.*|会話の例.*|セリフ例.*)$", re.IGNORECASE | re.MULTILINE)


def parse_markdown(data: bytes, file: str, persona_id: str, name: str) -> Persona | Facet | None:
    """`name` is the file's place in the persona's folder, and `file` is what to call it in a mistake."""
    try:
        return parse_with_prose(data, file, persona_id, name, PROSE)
    except Problem:
        # A file whose long #comment takes a setting past its limit is valid YAML, and must go on loading.
        with suppress(Problem):
            return parse_with_prose(data, file, persona_id, name, ())
        raise


def parse_with_prose(
    data: bytes, file: str, persona_id: str, name: str, prose: Collection[str]
) -> Persona | Facet | None:
    if layout.is_facet(name):
        return parse_facet(data, file, prose)
    return parse_core(data, file, persona_id, "ja" if name.startswith("ja/") else "en", prose)


def read_document(data: bytes, file: str, name: str) -> front_matter.Document:
    return front_matter.read(data, file, _FACET_SETTINGS if layout.is_facet(name) else _CORE_SETTINGS, PROSE)


def parse_core(data: bytes, file: str, persona_id: str, language: Language, prose: Collection[str] = PROSE) -> Persona:
    document = front_matter.read(data, file, _CORE_SETTINGS, prose)
    name = document.text("name", limit=NAME_LIMIT)
    if not name:
        raise document.mistake("name", "personas.no_name")
    return Persona(
        id=persona_id,
        name=name,
        language=language,
        core=_with_examples_marked(_body(document, CORE_LIMIT), language),
        model=document.text("model", limit=200),
        max_chars=document.number("max_chars", low=20, high=4_000) or DEFAULT_MAX_CHARS,
        aliases=document.texts("aliases", limit=LINE_LIMIT),
        tagline=document.text("tagline", limit=LINE_LIMIT),
        interests=document.texts("interests", limit=LINE_LIMIT),
        greeting=document.text("greeting", limit=GREETING_LIMIT, lines=True),
        voice=_voice(document, language),
        scan_depth=document.number("scan_depth", low=0, high=RANK_LIMIT),
        facet_budget=document.number("facet_budget", low=0, high=RANK_LIMIT),
        recursive_facets=document.flag("recursive_facets"),
    )


def parse_facet(data: bytes, file: str, prose: Collection[str] = PROSE) -> Facet | None:
    """None for an empty file, which is how a starter's facet is removed."""
    if not front_matter.read_text(data, file).strip():
        return None
    document = front_matter.read(data, file, _FACET_SETTINGS, prose)
    facet = Facet(
        title=document.text("title", limit=LINE_LIMIT) or PurePosixPath(file).stem,
        text=_body(document, FACET_LIMIT),
        keys=document.texts("keys", limit=KEY_LIMIT),
        secondary_keys=document.texts("secondary_keys", limit=KEY_LIMIT),
        constant=document.flag("constant"),
        case_sensitive=document.flag("case_sensitive"),
        enabled=document.flag("enabled", default=True),
        first=document.flag("first"),
    )
    if facet.enabled and not facet.keys and not facet.constant:
        raise document.mistake("keys", "personas.no_keys")
    order, priority = (document.number(name, low=-RANK_LIMIT, high=RANK_LIMIT) for name in ("order", "priority"))
    return replace(
        facet, order=facet.order if order is None else order, priority=facet.priority if priority is None else priority
    )


def _voice(document: front_matter.Document, language: Language) -> str:
    name = document.text("voice", limit=LINE_LIMIT)
    voice = find_voice(name, language)
    if name and not voice:
        raise document.mistake("voice", "personas.unknown_voice", voice=name, known=", ".join(VOICES[language]))
    return voice or ""


def _with_examples_marked(core: str, language: Language) -> str:
    note = say(language, "personas.examples_note")
    return _EXAMPLES_HEADING.sub(lambda heading: f"{heading[0]}\n{note}", core, count=_NOTES)


def _body(document: front_matter.Document, limit: int) -> str:
    if not document.body:
        raise Problem("personas.no_body", file=document.file, line=document.body_line)
    if len(document.body) > limit:
        line = document.body_line + document.body.count("\n", 0, limit)
        raise Problem("personas.too_long", file=document.file, line=line, size=len(document.body), limit=limit)
    return document.body
