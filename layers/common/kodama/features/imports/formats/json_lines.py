"""JSON Lines, or the same objects as one JSON array."""

import json
import re
from collections.abc import Iterator

from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.rows import Options, Row, fault, field_of, layout_of, row_of

# Numbers stay as they were written: an id of 20 digits is no float.
_DECODER = json.JSONDecoder(strict=False, parse_int=str, parse_float=str)
_SUFFIXES = (".jsonl", ".ndjson", ".json")
_BETWEEN = re.compile(r"[\s,\x1e]*")


def recognises(file: File) -> bool:
    return not file.is_binary and (file.suffix in _SUFFIXES or bool(re.match(r'\s*(\[\s*)?\{\s*"', file.head)))


def read(file: File, options: Options) -> Iterator[Row]:
    return (_row(file.name, line, value) for line, value in _values(file.name, file.text()))


def _values(file: str, text: str) -> Iterator[tuple[int, object]]:
    array = re.match(r"\s*\[(?=\s*[{\]])", text)
    position, counted, line = array.end() if array else 0, 0, 1
    while between := _BETWEEN.match(text, position):
        position = between.end()
        line, counted = line + text.count("\n", counted, position), position
        if array and text.startswith("]", position):
            array, position = None, position + 1
            continue
        if position == len(text) and not array:
            return
        try:
            value, position = _DECODER.raw_decode(text, position)
        except (ValueError, RecursionError):
            raise fault("bad_json", file, line) from None
        yield line, value


def _row(file: str, line: int, value: object) -> Row:
    if not isinstance(value, dict):
        raise fault("not_an_object", file, line)
    # The documented keys win over others that could mean the same.
    given = {key.lower(): item for key, item in value.items()}
    if {"time", "text"} <= given.keys():
        documented = ("id", "date", "time", "speaker", "text")
        # Someone else's words must not pass for the person's own because their name is under "author".
        other_names = [key for key in given if "speaker" not in given and field_of(key) == "speaker"]
        given = {key: given[key] for key in (*documented, *other_names) if key in given}
    layout = layout_of(tuple(given))
    if "text" not in layout:
        raise fault("no_text_key", file, line)
    keys, values = list(given), ["" if item is None else item for item in given.values()]
    for position in (position for field, positions in layout.items() if field for position in positions):
        if not isinstance(values[position], str):
            raise fault("not_a_string", file, line, keys[position])
    return row_of(file, line, layout, values)


FORMAT = Format("jsonl", Kind.TABLE, (*_SUFFIXES, ".txt"), recognises, read)
