"""Writing an export to a folder, and reading one from a folder or a zip file."""

import io
import json
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeVar
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from pydantic import ValidationError

from kodama.features.archive.export import FILES, ITEMS, MANIFEST, README, Manifest, as_bytes
from kodama.inventory.rows import Archive, File, Row
from kodama.records import NewerFormat, check_format
from kodama.texts import Language, Problem
from kodama_cli.archive.checks import check_file, check_owners, check_row

Entry = TypeVar("Entry", Row, File)
_PARTS = (MANIFEST, ITEMS, FILES, README, "readable")
_ZIP = "kodama-export.zip"
_OURS = {*_PARTS, _ZIP}
# A small zip file can unpack to more than memory holds.
_ZIPPED_MEGABYTES = 256


def check_destination(folder: Path, *, replace: bool) -> None:
    held = {path.name for path in folder.iterdir() if not path.name.startswith(".")} if folder.is_dir() else set()
    if held and not replace:
        raise Problem("archive.not_empty", path=folder)
    if held and not (held <= _OURS and ITEMS in held):
        raise Problem("archive.not_replaceable", path=folder)


def write_export(folder: Path, texts: Iterable[tuple[str, str | bytes]]) -> None:
    """Takes each file's path with its text, in parts. An earlier export there stays whole until this one is."""
    staging = folder / ".kodama-export"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    shutil.rmtree(staging, ignore_errors=True)
    try:
        for name, parts in groupby(texts, key=itemgetter(0)):
            path = staging / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
            with path.open("wb") as file:
                file.writelines(as_bytes(text) for _, text in parts)
        shutil.rmtree(folder / "readable", ignore_errors=True)
        (folder / _ZIP).unlink(missing_ok=True)
        for path in sorted(staging.iterdir(), key=lambda path: path.name == MANIFEST):
            path.replace(folder / path.name)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def zip_export(folder: Path) -> Path:
    """The export as one file, inside its folder, for CloudShell, which can't download a folder."""
    draft = folder / f".{_ZIP}"
    draft.touch(mode=0o600)
    try:
        with ZipFile(draft, "w", ZIP_DEFLATED) as bundle:
            for path in [*(folder / name for name in _PARTS), *sorted(folder.glob("readable/**/*"))]:
                if path.is_file():
                    bundle.write(path, path.relative_to(folder))
        return draft.replace(folder / _ZIP).resolve()
    finally:
        draft.unlink(missing_ok=True)


def read_export(path: Path, language: Language) -> Archive:
    """Raises a Problem that names the first mistake."""
    content = _content(path, MANIFEST)
    with _mistakes_at(MANIFEST, 1, language):
        manifest = Manifest.model_validate(_parsed(content))
    rows = _entries(path, ITEMS, manifest.items, language, Row, check_row)
    check_owners(rows)
    files = _entries(path, FILES, manifest.files, language, File, check_file)
    return Archive(rows, files, manifest.account)


def _entries(
    path: Path, name: str, expected: int, language: Language, kind: type[Entry], check: Callable[[Entry], object]
) -> list[Entry]:
    entries: dict[object, Entry] = {}
    for number, line in enumerate(io.BytesIO(_content(path, name)), 1):
        if line.strip():
            with _mistakes_at(name, number, language):
                entry = kind.model_validate(_parsed(line))
                entry = entry.upgraded() if isinstance(entry, Row) else entry
                if entries.setdefault(check(entry), entry) is not entry:
                    raise Problem("archive.twice")
    if len(entries) != expected:
        raise Problem("archive.cut_short", file=name, found=len(entries), expected=expected)
    return list(entries.values())


def _parsed(line: bytes) -> Any:
    """The format is looked at first, since a newer one may have any fields at all."""
    try:
        fields = json.loads(line.decode("utf-8-sig"))
        json.dumps(fields, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):
        raise Problem("archive.not_json") from None
    if isinstance(fields, dict) and isinstance(fields.get("format"), int):
        check_format(fields["format"])
    return fields


@contextmanager
def _mistakes_at(file: str, line: int, language: Language) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        cause = Problem("archive.bad_field", field=".".join(map(str, error.errors()[0]["loc"])) or "JSON")
    except NewerFormat:
        raise
    except Problem as problem:
        cause = problem
    else:
        return
    raise Problem("archive.bad_line", file=file, line=line, cause=cause.say(language))


def _content(path: Path, name: str) -> bytes:
    try:
        if path.is_dir():
            return (path / name).read_bytes()
        with ZipFile(path) as bundle:
            entry = bundle.getinfo(name)
            if entry.file_size > _ZIPPED_MEGABYTES << 20:
                raise Problem("archive.zip_too_large", path=path, name=name, megabytes=_ZIPPED_MEGABYTES)
            # zipfile bounds what it inflates only for these methods, and only in a read of a given size.
            if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise Problem("archive.bad_zip", path=path)
            with bundle.open(entry) as member:
                return member.read(entry.file_size + 1)
    except (FileNotFoundError, KeyError):
        raise Problem("archive.not_an_export", path=path, name=name) from None
    except (BadZipFile, zlib.error, EOFError, RuntimeError):
        raise Problem("archive.bad_zip", path=path) from None
