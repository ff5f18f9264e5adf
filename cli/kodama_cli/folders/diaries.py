"""Lists the file or the folder that `kodama import` is given."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from kodama.features.imports.choosing import Input, alone
from kodama.features.imports.files import File
from kodama.features.imports.limits import MOST_FILES
from kodama.llm.prompt import well_formed
from kodama.texts import Problem


def input_at(path: Path) -> Input:
    if path.is_file():
        return alone(_file(path.name, path))
    if not path.is_dir():
        raise Problem("importing.no_such_file", file=well_formed(str(path)))
    # A folder's own name may be the year of what is in it.
    top, paths = path.resolve().name, islice(_files_in(path), MOST_FILES + 1)
    files = [_file(Path(top, it.relative_to(path)).as_posix(), it) for it in paths]
    return Input(well_formed(top), files, is_folder=True)


def _file(name: str, path: Path) -> File:
    return File(well_formed(name), path.stat().st_size, lambda: path.open("rb"))


def _files_in(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise error

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from filter(Path.is_file, (Path(parent, name) for name in sorted(names)))
