"""What a module in `formats/` provides."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto

from kodama.features.imports.files import File
from kodama.features.imports.rows import Options, Row


class Kind(Enum):
    NOTES = auto()
    """The person's own writing. All of one format's files make one diary."""
    CHAT = auto()
    """Each file is a conversation, and nobody in it is taken for the person without asking."""
    TABLE = auto()
    """Any program may have written it, so in a folder it is read only if there is nothing else."""
    REFUSED = auto()
    """Known, and not importable. Its `read` raises a Problem that says what to do instead."""


@dataclass(frozen=True)
class Format:
    name: str
    """As `--json` prints it. People see `formats.NAME` from the texts."""
    kind: Kind
    suffixes: tuple[str, ...]
    """In a folder or an archive, it is shown only such files. One that comes alone may be called anything."""
    recognises: Callable[[File], bool]
    """By its name, its neighbours' names and its beginning."""
    read: Callable[[File, Options], Iterable[Row]]
    """Raises Problem. Rows are yielded as they are read, since a file may be far larger than is fit to hold."""
    folder: Callable[[File], str | None] = lambda _: None
    """The folder around a file that the app filled, ending in a slash. No other format is read in it, so that neither
    the app's machinery nor a friend's attachment is taken for a diary."""
