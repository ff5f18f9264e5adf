"""From a path or an upload to rows. Everything is read and checked before anything is stored."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from kodama.features.imports import diaries, json_lines, line, tables
from kodama.features.imports.decoding import decode
from kodama.features.imports.rows import Options, Source
from kodama.llm.prompt import well_formed
from kodama.texts import Problem

MAX_MEGABYTES = 256
MAX_BYTES = MAX_MEGABYTES * 1024 * 1024
# The first that recognises a file reads it.
READERS = (line, json_lines, tables, diaries)
_IN_FOLDERS = (".md", ".markdown", ".txt")


def read_path(path: Path, options: Options) -> list[Source]:
    if not path.is_dir() and not path.is_file():
        raise Problem("importing.no_such_file", file=well_formed(str(path)))
    files = list(_files_in(path)) if path.is_dir() else [path]
    if not files:
        raise Problem("importing.empty_folder", file=well_formed(str(path)))
    _check_size(path.name, sum(file.stat().st_size for file in files))
    # A folder's own name may be the year of what is in it.
    folder = Path(path.resolve().name)
    names = [(folder / file.relative_to(path)).as_posix() if path.is_dir() else file.name for file in files]
    return _joined(_read(name, file.read_bytes(), options) for name, file in zip(names, files, strict=True))


def read_upload(name: str, data: bytes, options: Options) -> list[Source]:
    _check_size(name, len(data))
    return [_read(name.replace("\\", "/").rpartition("/")[2].strip(". ") or "upload", data, options)]


def _read(name: str, data: bytes, options: Options) -> Source:
    name = well_formed(name)
    text = decode(name, data, options.encoding)
    reader = next(reader for reader in READERS if reader.recognises(name, text))
    source: Source = reader.read(name, text, options) if text.strip() else Source("diary", [])
    return source


def _check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise Problem("importing.too_large", file=well_formed(name), limit=MAX_MEGABYTES)


def _files_in(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise error

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (path for path in paths if path.suffix.lower() in _IN_FOLDERS and path.is_file())


def _joined(sources: Iterable[Source]) -> list[Source]:
    """A folder's pages are one diary; each chat in it stays a chat."""
    read = list(sources)
    pages = [row for source in read if source.format == "diary" for row in source.rows]
    return [source for source in (Source("diary", pages), *read) if source.rows is pages or source.format != "diary"]
