"""HTML pages that are named after their day, as Apple's Journal exports them. Any other page may be anyone's."""

import re
from collections.abc import Iterator

from kodama.features.imports.dates import leading_when
from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.formats.diaries import date_in_name, rows_of
from kodama.features.imports.markup.html_text import text_of
from kodama.features.imports.rows import Options, Row

_SUFFIXES = (".html", ".htm")
_LARGEST = 20 << 20
# Journal's line for the date, its photos and maps, and its own question to the writer.
_NOT_WRITING = ("pageHeader", "assetGrid", "reflectionPrompt")
_SOMEONE_ELSES = re.compile(
    r"""class=["']?[^"'<>]{0,200}(?:message|chat|msg|sender|author)|saved from url|["']og:""", re.IGNORECASE
)


def recognises(file: File) -> bool:
    if file.suffix not in _SUFFIXES or file.size > _LARGEST or not leading_when(file.path.stem)[0]:
        return False
    is_a_copy = any(str(file.path.with_suffix(it)) in file.beside for it in (".md", ".txt", ".org", ".json"))
    return not is_a_copy and not _SOMEONE_ELSES.search(file.text())


def read(file: File, options: Options) -> Iterator[Row]:
    lines = text_of(file.text(), without_classes=_NOT_WRITING).split("\n")
    return rows_of(file.name, enumerate(lines, 1), date_in_name(file.name))


FORMAT = Format("html", Kind.NOTES, _SUFFIXES, recognises, read)
