"""Evernote's .enex, which many other apps write too. Attachments go by without being kept."""

import re
from collections.abc import Iterator

from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.markup.html_text import text_of
from kodama.features.imports.rows import Options, Row, when_of
from kodama.texts import Problem

_FIELDS = ("title", "content", "created", "updated", "note-attributes/source")
_UNTITLED = ("Untitled", "Untitled Note", "Untitled note", "無題", "無題のノート")
# Evernote lets these through, though XML forbids them.
_CONTROLS = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def recognises(file: File) -> bool:
    return file.suffix == ".enex" or (file.head.lstrip().startswith("<") and "<en-export" in file.head[:1000])


def read(file: File, options: Options) -> Iterator[Row]:
    for number, note in enumerate(_notes(file), 1):
        stamp = note["created"] or note["updated"]
        title = "" if note["title"] in _UNTITLED else note["title"]
        body = text_of(note["content"])
        text = body if body.startswith(title) else f"{title}\n{body}"
        # A clipped page or a forwarded mail is someone else's writing.
        is_own = not note["note-attributes/source"].lower().startswith(("web.clip", "mail.", "clearly"))
        is_own &= "--en-clipped-content" not in note["content"]  # Clipped on a phone, whose name is the source.
        yield Row(file.name, number, when_of(file.name, number, stamp) if stamp else None, text if is_own else "")


def _notes(file: File) -> Iterator[dict[str, str]]:
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import ParseError, XMLParser

    collector = _Collector()
    parser = XMLParser(target=collector)
    try:
        for number, chunk in enumerate(file.chunks()):
            parser.feed(_CONTROLS.sub("", chunk if number else chunk.lstrip()))
            yield from collector.take()
        parser.close()
    except (ParseError, DefusedXmlException):
        raise Problem("journal_exports.damaged", file=file.name) from None
    yield from collector.take()


class _Collector:
    """The XML parser calls `start`, `data` and `end`. No tree is built."""

    def __init__(self) -> None:
        self._path: list[str] = []
        self._fields: dict[str, list[str]] = {name: [] for name in _FIELDS}
        self._open_field: list[str] | None = None
        self._notes: list[dict[str, str]] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._path.append(tag)
        self._open_field = self._fields.get("/".join(self._path[2:5]))

    def data(self, text: str) -> None:
        if self._open_field is not None:
            self._open_field.append(text)

    def end(self, tag: str) -> None:
        self._path.pop()
        self._open_field = None
        if tag == "note" and len(self._path) == 1:
            self._notes.append({name: "".join(pieces).strip() for name, pieces in self._fields.items()})
            self._fields = {name: [] for name in _FIELDS}

    def close(self) -> None:
        pass

    def take(self) -> list[dict[str, str]]:
        notes, self._notes = self._notes, []
        return notes


FORMAT = Format("evernote", Kind.NOTES, (".enex",), recognises, read)
