"""Prompt templates: Markdown with `{{name}}` placeholders."""

import re
from functools import cache
from pathlib import Path

from kodama.personas.front_matter import read_text
from kodama.texts import Language, Problem

TEMPLATE_LIMIT = 12_000

_SHIPPED = Path(__file__).parent.parent / "prompts"
_PLACEHOLDER = re.compile(r"\{\{ *(\w+) *\}\}")


def fill(template: str, /, **values: object) -> str:
    """One pass, so a placeholder inside a value stays text. So does one that is given no value."""
    return _PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), template)


def placeholders(template: str) -> frozenset[str]:
    return frozenset(_PLACEHOLDER.findall(template))


def shipped_names(language: Language) -> list[str]:
    return sorted(path.stem for path in (_SHIPPED / language).glob("*.md"))


@cache
def shipped(name: str, language: Language) -> str:
    if name not in shipped_names(language):
        raise Problem("personas.no_template", name=name, known=", ".join(shipped_names(language)))
    return (_SHIPPED / language / f"{name}.md").read_text("utf-8").strip()


def parse_template(data: bytes, file: str, original: str) -> str:
    """An edit of `original`. It may leave placeholders out, but code has no value for a new one."""
    text = read_text(data, file)
    if not text.strip():
        raise Problem("personas.empty_template", file=file, line=1)
    if len(text) > TEMPLATE_LIMIT:
        line = text.count("\n", 0, TEMPLATE_LIMIT) + 1
        raise Problem("personas.too_long", file=file, line=line, size=len(text), limit=TEMPLATE_LIMIT)
    known = placeholders(original)
    for opening in re.finditer(r"\{\{(?!\{)", text):
        found = _PLACEHOLDER.match(text, opening.start())
        if not found or found[1] not in known:
            raise Problem(
                "personas.unknown_placeholder",
                file=file,
                line=text.count("\n", 0, opening.start()) + 1,
                found=found[0] if found else text[opening.start() :].split("\n", 1)[0][:30],
                known=" ".join(f"{{{{{name}}}}}" for name in sorted(known)) or "-",
            )
    return text.strip()
