"""The files in a zip. Nothing is unpacked until it is read, so media never is."""

import io
import lzma
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import IO, Any

from kodama import decoding
from kodama.features.imports.files import File
from kodama.features.imports.limits import MOST_FILES
from kodama.llm.prompt import well_formed
from kodama.texts import Problem

_ENCRYPTED, _NAMED_IN_UTF_8 = 0x1, 0x800
_LONGEST_LISTING = 200 * MOST_FILES
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, ValueError, OSError)


def is_zip(file: File) -> bool:
    return file.start.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def unpacks_to_at_most(file: File, size: int) -> bool:
    """Whether that is certain without unpacking it. A file that is no zip is its own size."""
    if file.size > size or not is_zip(file):
        return file.size <= size
    with suppress(Problem), ExitStack() as cleanup:
        inside = files_in(file, cleanup, nested=False)
        return sum(it.size for it in inside) <= size and not any(it.suffix in (".zip", ".xlsx") for it in inside)
    return True  # It will be refused at once.


def files_in(archive: File, cleanup: ExitStack, *, nested: bool) -> list[File]:
    """They can be read until `cleanup` closes."""
    stream = cleanup.enter_context(archive.open())
    if nested:  # A zip is read from its end, and seeking in a packed stream starts it over.
        copy = cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(stream, copy)
        stream = copy
    with _as_damage(archive.name):
        opened = cleanup.enter_context(zipfile.ZipFile(_ShortListing(archive.name, stream)))
    return [
        File(f"{archive.name}/{_name_of(member)}", member.file_size, partial(_open, archive.name, opened, member))
        for member in opened.infolist()
        if not member.filename.endswith(("/", "\\"))
    ]


def _name_of(member: zipfile.ZipInfo) -> str:
    """Windows and macOS write names in their own encodings, and don't say so."""
    name = member.filename
    if not (member.flag_bits & _NAMED_IN_UTF_8 or name.isascii()):
        with suppress(UnicodeError):
            name = decoding.decode(name.encode("cp437"), {"utf_8": "", "cp932": ""})
    return "/".join(part for part in well_formed(name).replace("\\", "/").split("/") if part not in ("", ".", ".."))


def _open(archive: str, opened: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & _ENCRYPTED:
        raise Problem("importing.locked_zip", file=archive)
    with _as_damage(archive):
        # zipfile bounds what it unpacks at a time only for these, and no app uses another.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise NotImplementedError
        return io.BufferedReader(_Member(archive, opened.open(member)))


@contextmanager
def _as_damage(archive: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        raise Problem("importing.bad_zip", file=archive) from None


class _Member(io.RawIOBase):
    """Damage shows only when a file is read, and then it is the zip's and not the format's."""

    def __init__(self, archive: str, stream: IO[bytes]) -> None:
        self._archive, self._stream = archive, stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _as_damage(self._archive):
            data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self._stream.close()
        super().close()


class _ShortListing:
    """zipfile loads a whole listing in one read, and makes an object of every name in it before any can be counted."""

    def __init__(self, archive: str, stream: IO[bytes]) -> None:
        self._archive, self._stream = archive, stream
        self.seek, self.tell, self.seekable = stream.seek, stream.tell, stream.seekable

    def read(self, size: int = -1) -> bytes:
        if size > _LONGEST_LISTING:
            raise Problem("importing.too_many_files", file=self._archive, limit=MOST_FILES)
        return self._stream.read(size)
