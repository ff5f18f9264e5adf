"""A card as a persona's files."""

import re
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePath
from random import Random
from typing import Any

from kodama.personas import front_matter, layout
from kodama.personas.cards import lorebook
from kodama.personas.cards.containers import Card
from kodama.personas.cards.macros import Macros, line_of, text_of
from kodama.personas.mistakes import FACETS_LIMIT
from kodama.personas.model import CORE_LIMIT
from kodama.personas.parsing import GREETING_LIMIT, LINE_LIMIT, NAME_LIMIT
from kodama.personas.pictures import as_avatar
from kodama.texts import Language, Problem, say

_SECTIONS = ("system_prompt", "description", "personality", "scenario", "post_history_instructions")
_TEXT_LIMIT = 2_000_000


@dataclass(frozen=True)
class Converted:
    name: str
    language: Language
    files: dict[str, bytes]
    notes: list[Problem]


def convert(card: Card, file: str, language: Language | None = None) -> Converted:
    fields, notes = card.fields, list[Problem]()
    entries = lorebook.entries_of(fields.get("character_book"))
    _refuse_if_huge(fields, entries, file)
    language = language or _language_of(fields)
    nickname = _name(fields.get("nickname"))
    name = _name(fields.get("name")) or nickname or _name(PurePath(file).stem) or say(language, "personas.unnamed")
    macros = Macros(nickname or name, say(language, "personas.card_user"), Random(card.source))
    settings = {
        "name": name,
        "aliases": [nickname] if nickname not in ("", name) else [],
        "tagline": _tagline(macros.resolve(fields.get("personality")) or macros.resolve(fields.get("description"))),
        "greeting": macros.resolve(fields.get("first_mes"))[:GREETING_LIMIT],
        **lorebook.book_settings(fields.get("character_book"), language),
    }
    body = _core(fields, name, language, macros, file, notes)
    files = {
        layout.core_of(language): front_matter.write({key: value for key, value in settings.items() if value}, body),
        layout.CARD: card.source.encode(),
    }
    facets = list(islice((data for entry in entries for data in lorebook.facet_files(entry, macros)), FACETS_LIMIT + 1))
    if len(facets) > FACETS_LIMIT:
        raise Problem("personas.too_many_facets", file=file, limit=FACETS_LIMIT)
    files |= {f"{language}/facets/lore-{number:03}.md": data for number, data in enumerate(facets, 1)}
    if macros.unknown:
        notes.append(Problem("personas.card_unknown_macros", names=", ".join(sorted(macros.unknown)[:10])))
    return Converted(name, language, files | _avatar(card.picture, file, notes), notes)


def _refuse_if_huge(fields: dict[str, Any], entries: list[dict[str, Any]], file: str) -> None:
    if len(entries) > FACETS_LIMIT:
        raise Problem("personas.too_many_facets", file=file, limit=FACETS_LIMIT)
    texts = [fields.get(name) for name in (*_SECTIONS, "first_mes", "mes_example")]
    texts += [entry.get(name) for entry in entries for name in ("content", "keys", "secondary_keys")]
    if (size := sum(len(text_of(text)) for text in texts)) > _TEXT_LIMIT:
        raise Problem("personas.card_too_wordy", file=file, size=size, limit=_TEXT_LIMIT)


def _core(
    fields: dict[str, Any], name: str, language: Language, macros: Macros, file: str, notes: list[Problem]
) -> str:
    body = say(language, "personas.card_opening", name=name)
    for section in _SECTIONS:
        if text := macros.resolve(fields.get(section)):
            body += f"\n\n## {say(language, f'personas.card_{section}')}\n{text}"
    if len(body) > CORE_LIMIT:
        raise Problem("personas.card_too_wordy", file=file, size=len(body), limit=CORE_LIMIT)
    written = re.split("<start>", text_of(fields.get("mes_example")), flags=re.IGNORECASE)
    examples = [text for example in written if (text := macros.resolve(example))]
    for kept, example in enumerate(examples):
        addition = f"\n\n{example}" if kept else f"\n\n## {say(language, 'personas.card_examples')}\n{example}"
        if len(body) + len(addition) > CORE_LIMIT:
            notes.append(Problem("personas.card_examples_cut", count=len(examples) - kept))
            break
        body += addition
    return body


def _avatar(picture: bytes | None, file: str, notes: list[Problem]) -> dict[str, bytes]:
    try:
        return {layout.AVATAR: as_avatar(picture, file)} if picture else {}
    except Problem as problem:
        if problem.key != "personas.not_a_picture":
            raise
        notes.append(Problem("personas.card_no_avatar"))
        return {}


def _name(value: object) -> str:
    return line_of(re.sub(r"\{\{|\}\}", "", text_of(value)), NAME_LIMIT)


def _tagline(text: str) -> str:
    sentence = re.split(r"\n|(?<=。)|(?<=[a-z]{3}\.) ", text, maxsplit=1)[0].strip()
    return sentence if len(sentence) <= LINE_LIMIT else sentence[: LINE_LIMIT - 1].rstrip() + "…"


def _language_of(fields: dict[str, Any]) -> Language:
    text = "".join(text_of(fields.get(name)) for name in ("name", *_SECTIONS, "first_mes", "mes_example"))
    return "ja" if len(re.findall("[ぁ-ヶ]", text)) * 10 > len(re.findall("[A-Za-z]", text)) else "en"
