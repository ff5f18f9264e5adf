"""A persona's folder or card on the owner's computer. A folder's name is the persona's id."""

import unicodedata
from collections.abc import Mapping
from pathlib import Path

from kodama.personas import front_matter, layout
from kodama.personas.cards.containers import FILE_BYTES, open_card
from kodama.personas.cards.converter import Converted, convert
from kodama.personas.mistakes import check_id
from kodama.texts import LANGUAGES, Language, Problem, say

_LARGEST_FILE = 50_000_000
_MEANT_AS_PART = (".md", ".markdown", ".md.txt")


def persona_folders(folder: Path) -> list[Path]:
    """The folder itself, or the personas in it if it is a folder of them."""
    inside = [child for child in sorted(folder.iterdir()) if _is_persona(child)]
    return inside if inside and not _is_persona(folder) else [folder]


def read_folder(folder: Path) -> dict[str, bytes]:
    """Also the files that look meant for the persona but are misplaced, so that a check can say so."""
    files = {}
    for path in (path for depth in ("*", "*/*", "*/*/*", "*/*/*/*") for path in folder.glob(depth)):
        # macOS spells file names with separate accents and voicing marks.
        name = unicodedata.normalize("NFC", path.relative_to(folder).as_posix())
        lower = name.lower()
        meant = lower.startswith("avatar.") or (lower.endswith(_MEANT_AS_PART) and lower != "readme.md")
        if path.is_file() and "/." not in f"/{name}" and (meant or layout.belongs(name)):
            if path.stat().st_size > _LARGEST_FILE:
                raise Problem("personas.file_too_large", file=path, line=1, limit=_LARGEST_FILE)
            files[name] = path.read_bytes()
    return files


def write_folder(folder: Path, files: Mapping[str, bytes], *, overwrite: bool = False) -> None:
    for name, data in files.items():
        if not overwrite and (folder / name).exists() and (folder / name).read_bytes() != data:
            raise Problem("personas.would_overwrite", file=folder / name)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def start_folder(folder: Path, name: str, language: Language) -> None:
    check_id(folder.name)
    if folder.exists() and any(folder.iterdir()):
        raise Problem("personas.folder_in_use", file=folder)
    core = {"name": name, "aliases": [], "tagline": "", "interests": []}
    facet = {"keys": say(language, "personas.new_facet_keys").split(",")}
    files = {
        layout.core_of(language): front_matter.write(core, say(language, "personas.new_core", name=name)),
        f"{language}/facets/tea.md": front_matter.write(facet, say(language, "personas.new_facet")),
    }
    write_folder(folder, files)


def _is_persona(folder: Path) -> bool:
    return any((folder / layout.core_of(language)).is_file() for language in LANGUAGES)


def read_card(path: Path, language: Language | None = None) -> Converted:
    if path.stat().st_size > FILE_BYTES:
        raise Problem("personas.card_too_large", file=path.name, limit=FILE_BYTES // 1_000_000)
    with path.open("rb") as stream:
        return convert(open_card(stream.read(FILE_BYTES + 1), path.name), path.name, language)
