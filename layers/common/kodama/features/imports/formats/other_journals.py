"""Apps whose JSON needs only its fields named: Journey, Diarium, Simplenote and jrnl."""

import re
from collections.abc import Callable, Iterator

from pydantic import AliasChoices, BaseModel, Field

from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.json_items import records
from kodama.features.imports.markup.html_text import text_of
from kodama.features.imports.rows import Options, Row, when_of
from kodama.features.imports.wall_clock import on_the_clock_in

_HTML = re.compile(r"\s*<(?:p|div|h\d|ul|ol|blockquote)\b")


class _Entry(BaseModel):
    date: str | int = Field(validation_alias=AliasChoices("date_journal", "dateOfJournal", "creationDate", "date"))
    time: str = ""
    timezone: str | None = None
    title: str | None = Field(None, validation_alias=AliasChoices("heading", "title"))
    text: str | None = Field(None, validation_alias=AliasChoices("text", "content", "body"))
    html: str | None = None


def _format(name: str, path: str, beginning: str, folder: Callable[[File], str | None] = lambda _: None) -> Format:
    """`path` leads to the entries, and `beginning` is a pattern that the file starts with."""

    def read(file: File, options: Options) -> Iterator[Row]:
        for number, entry in records(file, path, _Entry):
            when = on_the_clock_in(entry.timezone or "", when_of(file.name, number, str(entry.date), entry.time))
            text = entry.html or entry.text or ""
            text = text_of(text) if entry.html or _HTML.match(text) else text
            yield Row(file.name, number, when, f"{entry.title or ''}\n{text}")

    pattern = re.compile(beginning, re.DOTALL)
    return Format(name, Kind.NOTES, (".json",), lambda file: bool(pattern.match(file.head.lstrip())), read, folder)


def _around_source(file: File) -> str | None:
    """Simplenote puts each note above `source/` again, as text with no date."""
    return f"{file.path.parent.parent}/" if file.path.parent.name == "source" else None


FORMATS = (
    _format("journey", "", r'\{.*"(?:date_journal|dateOfJournal)"\s*:'),
    _format("diarium", "item", r'\[\s*\{(?=[^{}]*"heading"\s*:)(?=[^{}]*"html"\s*:)'),
    _format("simplenote", "activeNotes.item", r'\{\s*"activeNotes"\s*:', _around_source),
    _format("jrnl", "entries.item", r'\{\s*"tags"\s*:\s*\{[^{}]*\}\s*,\s*"entries"\s*:'),
)
