"""Categories: their names in each language, and a guess by keyword for when no model files an entry."""

from collections.abc import Sequence

from kodama.memory.terms import normalise, terms
from kodama.people.model import Person
from kodama.texts import LANGUAGES, Language, Problem, catalogue


def label(category: str, language: Language) -> str:
    return catalogue(language, "categories").get(category, category)


def find_category(name: str, categories: Sequence[str]) -> str | None:
    """By its own name, or its name in either language."""
    wanted = normalise(name.strip().lstrip("#＃"))
    for category in categories:
        if wanted in {normalise(label(category, language)) for language in LANGUAGES} | {normalise(category)}:
            return category
    return None


def category_of(person: Person, name: str) -> str:
    if category := find_category(name, person.categories):
        return category
    known = ", ".join(label(category, person.language) for category in person.categories)
    raise Problem("journal.no_such_category", name=name[:40], known=known)


def guess_category(text: str, categories: Sequence[str]) -> str:
    """Empty when nothing points to one."""
    written, stems = normalise(text), set(terms(text))

    def hits(category: str) -> int:
        cues = [catalogue(language, "categories").get(f"{category}_cues", category) for language in LANGUAGES]
        return sum(
            not stems.isdisjoint(terms(cue)) if cue.isascii() else normalise(cue) in written
            for cue in set(" ".join(cues).split())
        )

    best = max(categories, key=hits, default="")
    return best if best and hits(best) else ""


def untagged(text: str, categories: Sequence[str]) -> tuple[str, str]:
    """The category that a leading `#tag` names, if any, and the text without that tag."""
    tag, *rest = text.split(maxsplit=1) or [""]
    category = find_category(tag, categories) if tag.startswith(("#", "＃")) and rest else None
    return (category, rest[0]) if category else ("", text)
