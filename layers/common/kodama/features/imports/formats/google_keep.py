"""Google Keep, from Takeout: a JSON file for each note, beside the same note as HTML."""

import re
from collections.abc import Iterator

from pydantic import BaseModel, Field

from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.json_items import records
from kodama.features.imports.markup.html_text import text_of
from kodama.features.imports.rows import Options, Row, when_of

_KEYS = re.compile(r'"(isTrashed|isPinned|textContent|listContent|(?:created|userEdited)TimestampUsec)"\s*:')


class _Item(BaseModel):
    text: str = ""
    is_checked: bool = Field(False, alias="isChecked")


class _Note(BaseModel):
    title: str = ""
    text: str = Field("", alias="textContent")
    html: str = Field("", alias="textContentHtml")
    items: list[_Item] = Field([], alias="listContent")
    is_trashed: bool = Field(False, alias="isTrashed")
    created: int = Field(0, alias="createdTimestampUsec")
    edited: int = Field(0, alias="userEditedTimestampUsec")


def recognises(file: File) -> bool:
    return file.head.lstrip().startswith("{") and len(set(_KEYS.findall(file.head))) > 1


def read(file: File, options: Options) -> Iterator[Row]:
    _, note = next(records(file, "", _Note))
    if note.is_trashed:
        return
    items = (f"[{'x' if item.is_checked else ' '}] {item.text}" for item in note.items if item.text.strip())
    text = "\n".join(filter(None, (note.title, note.text or text_of(note.html), *items)))
    microseconds = note.created or note.edited
    yield Row(file.name, 1, when_of(file.name, 1, str(microseconds // 1_000_000)) if microseconds else None, text)


def folder(file: File) -> str | None:
    """Its name is translated, so it is known by the HTML in it."""
    return f"{file.path.parent}/" if str(file.path.with_suffix(".html")) in file.beside else None


FORMAT = Format("google_keep", Kind.NOTES, (".json",), recognises, read, folder)
