"""File names that Windows, macOS and Obsidian all accept."""

import re
import unicodedata
from collections.abc import Collection
from itertools import count
from typing import Literal

from kodama.life.words import one_line

Section = Literal["memory", "research"]
SECTIONS: tuple[Section, ...] = ("memory", "research")

_NAME_BYTES = 120
_ILLEGAL = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f-\x9f\ud800-\udfff]')
_BREAKS_A_LINK = re.compile(r"[#^\[\]]")
_DEVICE = re.compile(r"(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³]) *(?:\.|$)", re.IGNORECASE)


def safe_name(title: str) -> str:
    name = one_line(_BREAKS_A_LINK.sub(" ", _ILLEGAL.sub(" ", title)))
    name = unicodedata.normalize("NFC", name).encode()[:_NAME_BYTES].decode(errors="ignore").strip(". ")
    return f"_{name}" if _DEVICE.match(name) else name or "note"


def free_path(section: Section, title: str, taken: Collection[str]) -> str:
    """An unused path. Case is ignored, as it is on Windows and macOS."""
    used, name = {folded(path) for path in taken}, safe_name(title)
    paths = (f"{section}/{name}{f' {number}' * (number > 1)}.md" for number in count(1))
    return next(path for path in paths if folded(path) not in used)


def is_note_path(path: str) -> bool:
    """Whether this may be stored in a vault, and written under a folder on any computer."""
    section, *parts = path.split("/")
    legal = all(
        part and part == part.strip(". ") and not _ILLEGAL.search(part) and not _DEVICE.match(part) for part in parts
    )
    return section in SECTIONS and legal and path.endswith(".md") and len(path.encode()) <= 240


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().strip()


def stem(path: str) -> str:
    return path.rpartition("/")[2].removesuffix(".md")
