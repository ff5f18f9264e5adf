"""Finding the mistakes in a persona's files before they are saved."""

from collections.abc import Mapping

from kodama.personas import layout
from kodama.personas.parsing import parse_markdown
from kodama.personas.pictures import as_avatar
from kodama.texts import LANGUAGES, Problem

# Limited because a cold function fetches every one of a character's files.
FACETS_LIMIT = 500


def check_id(persona_id: str) -> None:
    if not layout.is_id(persona_id):
        raise Problem("personas.bad_id", id=persona_id)


def checked(persona_id: str, name: str, data: bytes, file: str) -> bytes:
    """The file as it should be stored. Raises its first mistake."""
    if not layout.belongs(name):
        raise Problem("personas.stray_file", file=file)
    if name == layout.AVATAR:
        return as_avatar(data, file)
    if name != layout.CARD:
        parse_markdown(data, file, persona_id, name)
    return data


def mistakes_in(persona_id: str, files: Mapping[str, bytes], folder: str) -> list[Problem]:
    """The first mistake of each file, and those of the persona as a whole."""
    mistakes = [] if layout.is_id(persona_id) else [Problem("personas.bad_id", id=persona_id)]
    for name, data in sorted(files.items()):
        try:
            checked(persona_id, name, data, f"{folder}/{name}")
        except Problem as mistake:
            mistakes.append(mistake)
    if not any(layout.core_of(language) in files for language in LANGUAGES):
        return [*mistakes, Problem("personas.no_core", file=folder)]
    for language in LANGUAGES:
        facets = sum(name.startswith(f"{language}/facets/") for name in files)
        if facets and layout.core_of(language) not in files:
            mistakes.append(Problem("personas.facets_without_core", file=f"{folder}/{language}"))
        if facets > FACETS_LIMIT:
            mistakes.append(Problem("personas.too_many_facets", file=f"{folder}/{language}", limit=FACETS_LIMIT))
    return mistakes
