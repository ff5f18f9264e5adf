"""Which of an input's files are read, and as what. Whatever is not read is counted."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from kodama.features.imports import zips
from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.formats.table import FORMATS
from kodama.features.imports.limits import DEEPEST_ZIP, MAX_BYTES, MAX_MEGABYTES, MOST_FILES, MOST_NESTED_BYTES
from kodama.features.imports.rows import fault
from kodama.texts import Problem


class Input(NamedTuple):
    name: str
    files: Sequence[File]
    is_folder: bool = False


class Chosen(NamedTuple):
    format: Format
    file: File


@dataclass
class Choice:
    chosen: list[Chosen] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)
    """Files, by their suffix."""

    @property
    def size(self) -> int:
        return sum(it.file.size for it in self.chosen)

    def pass_over(self, files: Iterable[File]) -> None:
        self.passed_over.update(file.suffix[:12] or file.path.name[:12] for file in files)


def alone(file: File) -> Input:
    return Input(file.name, [file])


def choose(given: Input, encoding: str, cleanup: ExitStack) -> Choice:
    """The files can be read until `cleanup` closes."""
    chooser = _Chooser(given.name, encoding, cleanup)
    if given.is_folder:
        chooser.among(given.files, depth=0)
    else:
        chooser.one(given.files[0])
    return chooser.narrowed()


class _Chooser:
    def __init__(self, name: str, encoding: str, cleanup: ExitStack) -> None:
        self._name, self._encoding, self._cleanup = name, encoding, cleanup
        self._choice = Choice()
        self._files = self._nested_bytes = 0

    def one(self, file: File) -> None:
        if not zips.is_zip(file):
            self._check_size(file.size)
        file = replace(file, named_encoding=self._encoding)
        # A spreadsheet is a zip too.
        if format := _format_of(file, FORMATS):
            self._choice.chosen.append(Chosen(format, file))
        elif zips.is_zip(file):
            self.among(zips.files_in(file, self._cleanup, nested=False), depth=1)
        else:
            raise fault("not_text", file.name, 1)

    def among(self, files: Sequence[File], depth: int) -> None:
        """`depth` is how many zips they are in."""
        self._files += len(files)
        if self._files > MOST_FILES:
            raise Problem("importing.too_many_files", file=self._name, limit=MOST_FILES)
        names = {file.name: file for file in files}
        shown = [replace(it, named_encoding=self._encoding, beside=names) for it in files if not _is_hidden(it)]
        formats = [_format_of(file, [it for it in FORMATS if file.suffix in it.suffixes]) for file in shown]
        owners: dict[str | None, set[str]] = {}
        for format, file in zip(formats, shown, strict=True):
            if format:
                owners.setdefault(format.folder(file), set()).add(format.name)
        # A friend's attachment may be another app's export, which would claim the chat's folder too.
        chats = {it.name for it in FORMATS if it.kind is Kind.CHAT}
        owners = {folder: claims & chats or claims for folder, claims in owners.items()}
        for format, file in zip(formats, shown, strict=True):
            around = next((owners[f"{it}/"] for it in file.path.parents if f"{it}/" in owners), None)
            if format and (around is None or format.name in around):
                self._choice.chosen.append(Chosen(format, file))
            elif file.suffix == ".zip" and around is None:
                self._unpack(file, depth)
            else:
                self._choice.pass_over([file])

    def narrowed(self) -> Choice:
        """Beside real writing, a table is likely to be a budget or an index. A refusal matters only if it is all."""
        choice = self._choice
        for doubtful in (Kind.REFUSED, Kind.TABLE):
            if others := [it for it in choice.chosen if it.format.kind is not doubtful]:
                choice.pass_over(it.file for it in choice.chosen if it.format.kind is doubtful)
                choice.chosen = others
        self._check_size(sum(it.file.size for it in choice.chosen if it.format.kind is not Kind.REFUSED))
        return choice

    def _unpack(self, archive: File, depth: int) -> None:
        if depth >= DEEPEST_ZIP:
            raise Problem("importing.too_deep", file=archive.name, limit=DEEPEST_ZIP)
        self._nested_bytes += archive.size if depth else 0
        if self._nested_bytes > MOST_NESTED_BYTES:
            raise Problem("importing.nested_too_large", file=archive.name, limit=MOST_NESTED_BYTES >> 20)
        self.among(zips.files_in(archive, self._cleanup, nested=depth > 0), depth + 1)

    def _check_size(self, size: int) -> None:
        if size > MAX_BYTES:
            raise Problem("importing.too_large", file=self._name, limit=MAX_MEGABYTES)


def _format_of(file: File, formats: Iterable[Format]) -> Format | None:
    # A file keeps its beginning once that is read, and there may be thousands of them.
    looked_at = replace(file)
    if file.size > MAX_BYTES:
        looked_at = replace(file, named_encoding="utf-8")  # It can only be refused or passed over, so don't scan it.
    return next((format for format in formats if format.recognises(looked_at)), None)


def _is_hidden(file: File) -> bool:
    """The folder that was named may itself be a hidden one."""
    return any(part.startswith((".", "__MACOSX")) for part in file.path.parts[1:])
