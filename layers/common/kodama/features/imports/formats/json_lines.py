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
_NOT_BETWEEN = re.compile(r"[^\s,\x1e]")
_LONGEST_VALUE = 16_000_000


def recognises(file: File) -> bool:
    return not file.is_binary and (file.suffix in _SUFFIXES or bool(re.match(r'\s*(\[\s*)?\{\s*"', file.head)))


def read(file: File, options: Options) -> Iterator[Row]:
    return (_row(file.name, line, value) for line, value in _values(file))


def _values(file: File) -> Iterator[tuple[int, object]]:
    text = _Window(file)
    in_array = bool(re.match(r"\s*\[\s*[{\]]", file.head))
    if in_array:
        text.peek()
        text.step()
    while (character := text.peek()) or in_array:
        if in_array and character == "]":
            in_array = False
            text.step()
        else:
            yield text.line, text.value()


class _Window:
    """The stretch of a file that is being parsed. ijson would do this, but it can't say on which line a fault is."""

    def __init__(self, file: File) -> None:
        self._name, self._chunks = file.name, file.chunks()
        self._text, self._position, self.line = "", 0, 1

    def peek(self) -> str:
        """Move to whatever comes next, and give its first character. Empty at the end of the file."""
        while not (found := _NOT_BETWEEN.search(self._text, self._position)):
            self._move_to(len(self._text))
            if not self._widen():
                return ""
        self._move_to(found.start())
        return found[0]

    def step(self) -> None:
        self._position += 1

    def value(self) -> object:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._position)
            except (ValueError, RecursionError):
                # It may only have been cut off by the end of the window.
                if len(self._text) - self._position > _LONGEST_VALUE:
                    raise fault("not_an_object", self._name, self.line) from None
                if not self._widen():
                    raise fault("bad_json", self._name, self.line) from None
            else:
                self._move_to(end)
                return value

    def _move_to(self, position: int) -> None:
        self.line += self._text.count("\n", self._position, position)
        self._position = position

    def _widen(self) -> bool:
        if (chunk := next(self._chunks, None)) is not None:
            self._text, self._position = self._text[self._position :] + chunk, 0
        return chunk is not None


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
