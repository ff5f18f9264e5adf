"""Kodama's own export. Its readable pages hold the characters' words too, so none of it is read as a diary."""

import re
from typing import NoReturn

from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.rows import Options
from kodama.texts import Problem

_PARTS = ("manifest.json", "items.jsonl", "files.jsonl")
_FIRST_LINE = re.compile(r'\{(?=.*"format": ?\d)(?=.*"(?:shelf|roster|folder)":)(?=.*"owner":)')


def recognises(file: File) -> bool:
    return file.path.name in _PARTS and bool(folder(file) or _FIRST_LINE.match(file.head))


def read(file: File, options: Options) -> NoReturn:
    raise Problem("journal_exports.kodama_export", file=file.name)


def folder(file: File) -> str | None:
    return f"{file.path.parent}/" if all(f"{file.path.parent}/{it}" in file.beside for it in _PARTS) else None


FORMAT = Format("kodama_export", Kind.REFUSED, (".json", ".jsonl"), recognises, read, folder)
