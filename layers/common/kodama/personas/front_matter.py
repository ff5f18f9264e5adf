"""A Markdown file with YAML settings at its top. Every mistake is named by file and line."""

import difflib
import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import yaml

from kodama import safe_yaml
from kodama.decoding import decode, line_of
from kodama.texts import Problem

FILE_BYTES = 200_000

_FENCE = re.compile(r"^-{3,}[^\S\n]*$", re.MULTILINE)
_YES, _NO = ("true", "yes", "on"), ("false", "no", "off")


@dataclass(frozen=True)
class Document:
    file: str
    header: str
    settings: Mapping[str, object]
    body: str
    body_line: int
    comments: Sequence[safe_yaml.Comment] = ()

    def text(self, name: str, *, limit: int, lines: bool = False) -> str:
        value = self.settings.get(name, "")
        if not isinstance(value, str) or len(value.strip()) > limit or (not lines and "\n" in value.strip()):
            raise self.mistake(name, "personas.want_text" if lines else "personas.want_line", limit=limit)
        return _checked(value.strip(), self, name)

    def texts(self, name: str, *, limit: int) -> tuple[str, ...]:
        """A YAML list, or one line with commas of either width."""
        value = self.settings.get(name, "")
        items = [value] if isinstance(value, str) else value
        if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
            raise self.mistake(name, "personas.want_list", limit=limit)
        commas = "[,、，]" if isinstance(value, str) else "、"
        parts = [part.strip() for item in items for part in ([item] if item[:1] == "/" else re.split(commas, item))]
        if any(len(part) > limit for part in parts):
            raise self.mistake(name, "personas.want_list", limit=limit)
        return tuple(dict.fromkeys(_checked(part, self, name) for part in parts if part))

    def number(self, name: str, *, low: int, high: int) -> int | None:
        value = unicodedata.normalize("NFKC", str(self.settings.get(name, ""))).strip()
        if not value:
            return None
        if not re.fullmatch(r"-?\d{1,12}", value) or not low <= int(value) <= high:
            raise self.mistake(name, "personas.want_number", low=low, high=high)
        return int(value)

    def flag(self, name: str, *, default: bool = False) -> bool:
        value = str(self.settings.get(name, "")).strip().lower()
        if value not in (*_YES, *_NO, ""):
            raise self.mistake(name, "personas.want_flag")
        return value in _YES if value else default

    def mistake(self, name: str, key: str, *, at: str = "", **values: object) -> Problem:
        """On the line of the setting, or on the first from there that holds `at`."""
        found = re.search(rf"^[ \"']*{re.escape(name)}[ \"']*:", self.header, re.MULTILINE)
        start = found.start() if found else 0
        line = self.header.count("\n", 0, max(start, self.header.find(at, start))) + 1
        return Problem(key, file=self.file, line=line, name=name[:80], **values)


def read(data: bytes, file: str, known: Collection[str], prose: Collection[str] = ()) -> Document:
    """In the settings named by `prose`, a `#` with no space after it is part of the text."""
    text = read_text(data, file)
    opening = _FENCE.match(text, len(text) - len(text.lstrip()))
    if not opening:
        raise Problem("personas.no_front_matter", file=file, line=1)
    closing = _FENCE.search(text, opening.end())
    if not closing:
        raise Problem("personas.unclosed_front_matter", file=file, line=text.count("\n", 0, opening.end()) + 1)
    header = "\n" * text.count("\n", 0, opening.end()) + text[opening.end() : closing.start()]
    # A Japanese keyboard gives a full-width colon and space after a setting's name.
    header = re.sub(r"^(\w+)(?:：|:[\u3000\xa0\t])[^\S\n]*", r"\1: ", header, flags=re.MULTILINE)
    header = re.sub(r"\t+$", "", header, flags=re.MULTILINE)
    loaded, comments = safe_yaml.load_prose(header, file, lambda name: name in prose)
    settings = loaded or {}
    if not isinstance(settings, dict):
        raise Problem("personas.not_settings", file=file, line=header.count("\n", 0, -len(header.lstrip())) + 1)
    body = text[closing.end() :].lstrip()
    body_line = text.count("\n", 0, len(text) - len(body)) + 1
    document = Document(file, header, settings, body.rstrip(), body_line, comments)
    for name in (str(name) for name in settings if name not in known):
        if close := difflib.get_close_matches(name.lower(), known, n=1):
            raise document.mistake(name, "personas.misspelt_setting", meant=close[0])
        raise document.mistake(name, "personas.unknown_setting", known=", ".join(known))
    return document


def write(settings: Mapping[str, object], body: str) -> bytes:
    header = yaml.safe_dump(dict(settings), allow_unicode=True, sort_keys=False, width=1_000_000)
    return f"---\n{header}---\n\n{body.strip()}\n".encode()


def read_text(data: bytes, file: str, *, limit: int = FILE_BYTES) -> str:
    """The file's text in NFC, with every line ending made a line feed."""
    if len(data) > limit:
        raise Problem("personas.file_too_large", file=file, line=1, limit=limit)
    try:
        text = decode(data)
    except UnicodeDecodeError as error:
        raise Problem("personas.not_text", file=file, line=line_of(error)) from None
    text = re.sub(r"\r\n?", "\n", text).removesuffix("\x1a")
    if "\0" in text:
        raise Problem("personas.not_text", file=file, line=text.count("\n", 0, text.index("\0")) + 1)
    return unicodedata.normalize("NFC", text)


def _checked(value: str, document: Document, name: str) -> str:
    # YAML's escapes can spell control characters and lone surrogates, which no platform accepts.
    if re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", value):
        raise document.mistake(name, "personas.control_character")
    return value
