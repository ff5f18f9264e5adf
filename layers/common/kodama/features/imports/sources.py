"""From files to rows. Everything is read and checked before anything is stored."""

from collections.abc import Iterable

from kodama.features.imports import diaries, json_lines, line, tables
from kodama.features.imports.decoding import decode
from kodama.features.imports.rows import Options, Source
from kodama.llm.prompt import well_formed
from kodama.texts import Problem

MAX_MEGABYTES = 256
MAX_BYTES = MAX_MEGABYTES * 1024 * 1024
# The first that recognises a file reads it.
READERS = (line, json_lines, tables, diaries)


def read_files(files: Iterable[tuple[str, bytes]], options: Options) -> list[Source]:
    """Each file is a name and its bytes. The diary pages among them become one diary; each chat stays a chat."""
    sources = [_read(name, data, options) for name, data in files]
    pages = [row for source in sources if source.format == "diary" for row in source.rows]
    return [Source("diary", pages), *(source for source in sources if source.format != "diary")]


def read_upload(name: str, data: bytes, options: Options) -> list[Source]:
    check_size(name, len(data))
    return [_read(name.replace("\\", "/").rpartition("/")[2].strip(". ") or "upload", data, options)]


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise Problem("importing.too_large", file=well_formed(name), limit=MAX_MEGABYTES)


def _read(name: str, data: bytes, options: Options) -> Source:
    name = well_formed(name)
    text = decode(name, data, options.encoding)
    reader = next(reader for reader in READERS if reader.recognises(name, text))
    source: Source = reader.read(name, text, options) if text.strip() else Source("diary", [])
    return source
