"""The values at one place in a JSON file, one at a time, however large the file is."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from kodama.features.imports.files import File
from kodama.texts import Problem

Model = TypeVar("Model", bound=BaseModel)

_DEEPEST = 200
_NESTING = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
_MAY_BE_IN_AN_ESCAPE = "\\u0123456789abcdefABCDEF"
# An escaped backslash, a whole surrogate pair, or half of one.
_ESCAPE = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.IGNORECASE)


def items(file: File, path: str, *, after: str = "") -> Iterator[Any]:
    """`path` is ijson's: "item" for each element of an array, "entries.item" for those under a key, "" for the whole.

    `after` ends something that stands before the JSON, such as the "=" of a script. Fractions come as Decimal.
    """
    import ijson

    try:
        events = _not_too_deep(ijson.basic_parse(_Stream(_encoded(file.chunks(), after))))
        yield from ijson.items(ijson.parse(events), path)
    except (ijson.JSONError, ValueError, ArithmeticError):
        raise Problem("chat_exports.damaged", file=file.name) from None


def records(file: File, path: str, model: type[Model], *, after: str = "") -> Iterator[tuple[int, Model]]:
    """The same, numbered from 1 and checked against a model."""
    for number, item in enumerate(items(file, path, after=after), 1):
        try:
            yield number, model.model_validate(item)
        except ValidationError as error:
            field = ".".join(map(str, error.errors()[0]["loc"]))[:80] or "{}"
            raise Problem("chat_exports.unexpected", file=file.name, number=number, field=field) from None


class _Stream:
    """ijson reads from a file, and takes a piece of any size."""

    def __init__(self, pieces: Iterable[bytes]) -> None:
        self._pieces = (piece[at : at + 65_536] for piece in pieces for at in range(0, len(piece), 65_536))

    def read(self, size: int) -> bytes:
        return next(self._pieces, b"") if size else b""


def _encoded(chunks: Iterable[str], after: str) -> Iterator[bytes]:
    """An app that cuts a text short may leave half of an emoji, at which the parser would stop."""
    held = ""
    for chunk in chunks:
        text = held + (chunk.partition(after)[2] if after else chunk)
        whole = text.rstrip(_MAY_BE_IN_AN_ESCAPE)
        held, after = text[len(whole) :], ""
        yield _ESCAPE.sub(lambda found: "\ufffd" if found[1] else found[0], whole).encode(errors="replace")
    yield held.encode()


def _not_too_deep(events: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    """ijson keeps the path of every open bracket, so its memory grows with the square of the depth."""
    depth = 0
    for event in events:
        if (depth := depth + _NESTING.get(event[0], 0)) > _DEEPEST:
            raise ValueError
        yield event
