"""One note as a file, and a name for it that Windows, macOS and Obsidian accept. Reading a note never fails."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count
from typing import Literal

from kodama import safe_yaml
from kodama.life.outside import Found
from kodama.life.words import one_line
from kodama.personas import front_matter
from kodama.texts import Language, Problem, say

NOTE_BYTES = 100_000

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_LINK = re.compile(r"\[\[([^\[\]|#\n]{1,120})(?:[|#][^\[\]\n]{0,120})?\]\]")
Section = Literal["memory", "research"]
SECTIONS: tuple[Section, ...] = ("memory", "research")
_NAME_BYTES = 120
_ILLEGAL = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f-\x9f\ud800-\udfff]')
_BREAKS_A_LINK = re.compile(r"[#^\[\]]")
_DEVICE = re.compile(r"(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³]) *(?:\.|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Note:
    body: str = ""
    settings: Mapping[str, object] = field(default_factory=dict)

    @classmethod
    def parse(cls, data: bytes) -> "Note":
        text = re.sub(r"\r\n?", "\n", data[:NOTE_BYTES].decode("utf-8-sig", "replace"))
        try:
            found = _FRONT_MATTER.match(text)
            settings = found and safe_yaml.load(found[1], "note")
        except Problem:
            return cls(text.strip())
        return cls(text[found.end() :].strip(), settings) if found and isinstance(settings, dict) else cls(text.strip())

    def to_bytes(self) -> bytes:
        return front_matter.write(self.settings, self.body)

    def text(self, name: str) -> str:
        return one_line(str(self.settings.get(name) or "").encode(errors="ignore").decode())

    def texts(self, name: str) -> tuple[str, ...]:
        values = self.settings.get(name)
        return tuple(str(value) for value in values if str(value).isascii()) if isinstance(values, list) else ()

    def time(self, name: str) -> datetime | None:
        try:
            moment = datetime.fromisoformat(self.text(name))
        except ValueError:
            return None
        return moment.replace(tzinfo=moment.tzinfo or UTC) if 1970 < moment.year < 9000 else None

    @property
    def links(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (one_line(link) for link in _LINK.findall(self.body)))))

    @property
    def prose(self) -> str:
        """On one line, without headings or the lines that only hold links."""
        lines = (line for line in self.body.splitlines() if not re.match(r"#+ |- \[.*\]\(.*\)$|(\[\[.*\]\] ?)+$", line))
        return one_line(_LINK.sub(r"\1", " ".join(lines)))


def passage(
    language: Language, text: str, *, opinion: str = "", links: Sequence[str] = (), results: Sequence[Found] = ()
) -> str:
    """What one piece of work adds to a note."""
    parts = (
        text,
        opinion and say(language, "vault.opinion", text=opinion),
        " ".join(f"[[{link}]]" for link in links),
        "\n".join(f"- [{result.title}]({result.url})" for result in results),
    )
    return "\n\n".join(filter(None, parts))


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
