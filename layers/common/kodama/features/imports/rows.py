"""What every reader makes of a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kodama.features.imports.dates import When
from kodama.texts import Problem


@dataclass(frozen=True)
class Options:
    me: tuple[str, ...] = ()
    """The names that the person has in the file."""
    speakers: tuple[str, ...] = ()
    """Other people's names, which LINE for PC does not set apart from the text."""
    date_order: str = ""
    encoding: str = ""
    skip_undated: bool = False


class Row(NamedTuple):
    file: str
    line: int
    when: When
    text: str
    """Empty for a line that shows who was there but holds no words, such as a sticker."""
    speaker: str = ""
    id: str = ""


@dataclass(frozen=True)
class Source:
    """One chat or one diary."""

    format: str
    rows: Sequence[Row]
    partner: str = ""
    """Someone whom the file itself names as the other side."""


def fault(cause: str, file: str, line: int, value: object = "", **values: object) -> Problem:
    shown = "".join(character if character.isprintable() else " " for character in str(value)[:60])
    return Problem(f"importing.{cause}", file=file, line=line, value=shown, **values)
