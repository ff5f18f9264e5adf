"""Reads the file or the folder that `kodama import` is given."""

import os
from collections.abc import Iterator
from pathlib import Path

from kodama.features.imports.rows import Options, Source
from kodama.features.imports.sources import check_size, read_files
from kodama.llm.prompt import well_formed
from kodama.texts import Problem

_IN_FOLDERS = (".md", ".markdown", ".txt")


def read_path(path: Path, options: Options) -> list[Source]:
    if not path.is_dir() and not path.is_file():
        raise Problem("importing.no_such_file", file=well_formed(str(path)))
    files = list(_files_in(path)) if path.is_dir() else [path]
    if not files:
        raise Problem("importing.empty_folder", file=well_formed(str(path)))
    check_size(path.name, sum(file.stat().st_size for file in files))
    # A folder's own name may be the year of what is in it.
    folder = Path(path.resolve().name)
    names = [(folder / file.relative_to(path)).as_posix() if path.is_dir() else file.name for file in files]
    return read_files(zip(names, map(Path.read_bytes, files), strict=True), options)


def _files_in(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise error

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (path for path in paths if path.suffix.lower() in _IN_FOLDERS and path.is_file())
