"""jrnl's own files, one for the journal or one a day: `[2025-03-08 09:05] Title`, and then the entry's other lines."""

import re
from collections.abc import Iterator

from kodama.features.imports.dates import When, looks_dated, read_when
from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.formats.diaries import text_after_date
from kodama.features.imports.rows import Options, Row, fault

_STAMP = re.compile(r"\[([^\[\]]{6,40}\d:\d\d[^\[\]]{0,16})\](.*)")


def recognises(file: File) -> bool:
    lines = file.head.strip().split("\n")
    first = _STAMP.match(lines[0])
    if file.suffix in (".md", ".markdown") or not (first and read_when(first[1])):
        return False
    # A diary that only now and then writes its dates in this way is not jrnl's.
    stamped = [bool(_STAMP.match(line)) for line in lines if looks_dated(line.lstrip("[# "))]
    return stamped.count(True) >= stamped.count(False) + bool(stamped)


def read(file: File, options: Options) -> Iterator[Row]:
    start, body = 1, list[str]()
    when: When | None = None
    for number, line in enumerate(file.lines(), 1):
        stamp = _STAMP.match(line if when else line.lstrip())
        if stamp and (following := read_when(stamp[1])):
            if when:
                yield Row(file.name, start, when, "\n".join(body))
            start, when, body = number, following, [text_after_date(stamp[2])]
        elif stamp and looks_dated(stamp[1]):
            raise fault("bad_date", file.name, number, stamp[1])
        else:
            body.append(line)
    yield Row(file.name, start, when, "\n".join(body))


FORMAT = Format("jrnl", Kind.NOTES, (".txt",), recognises, read)
