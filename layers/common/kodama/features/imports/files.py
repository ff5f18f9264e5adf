"""A file to be imported: a name and a way to open it, whether it is on a disk, in a zip or in an upload."""

import codecs
import io
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import PurePosixPath
from typing import IO, Any

from kodama import decoding
from kodama.features.imports.rows import fault
from kodama.llm.prompt import well_formed

_HEAD = 200_000
_CHUNK = 1 << 20
_BINARY_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF", b"\x1f\x8b", b"\x89PNG", b"\xff\xd8\xff", b"{\\rtf")
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
# In every narrow encoding that is read, a byte below these ends a character.
_MAY_BE_INSIDE_A_CHARACTER = bytes(range(0x30, 0x100))


@dataclass(frozen=True)
class File:
    name: str
    """Its path from the top of the input, with slashes. A zip is a step in it: `Export.zip/Journal/page.md`."""
    size: int
    open: Callable[[], IO[bytes]]
    named_encoding: str = ""
    beside: Mapping[str, "File"] = field(default_factory=dict, compare=False, repr=False)
    """All the files in its folder or archive, at any depth, by name. Empty if it came alone."""

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @cached_property
    def start(self) -> bytes:
        with self.open() as stream:
            return stream.read(_HEAD)

    @property
    def is_binary(self) -> bool:
        return self.start.startswith(_BINARY_STARTS)

    @cached_property
    def head(self) -> str:
        """The beginning of its text, to recognise it by. It may end in the middle of a line."""
        return "" if self.is_binary else _plain(self.start.decode(self.encoding, "replace")).lstrip("\ufeff")

    @cached_property
    def encoding(self) -> str:
        # What Windows calls Shift_JIS has characters, such as ① and 髙, that the standard lacks.
        named = re.sub(r"(?i)^s(hift)?[-_]?jis$", "cp932", self.named_encoding)
        try:
            b"x".decode(named or "ascii", "ignore")
        except (LookupError, ValueError):
            raise fault("no_such_encoding", self.name, 1, named) from None
        sample = self._sample()
        return decoding.encoding_of(sample, decoding.EXPORTED, named=named or _seven_bit_encoding(sample))

    def chunks(self) -> Iterator[str]:
        """Its text a megabyte at a time, with every line ending made a line feed."""
        line = 1
        for chunk in map(_plain, self._decoded()):
            if "\0" in chunk:
                raise fault("not_text", self.name, line + chunk.count("\n", 0, chunk.index("\0")))
            yield chunk.lstrip("\ufeff") if line == 1 else chunk
            line += chunk.count("\n")

    def lines(self) -> Iterator[str]:
        """Without their endings."""
        begun: list[str] = []
        for chunk in self.chunks():
            first, *others = chunk.split("\n")
            begun.append(first)
            if others:
                yield "".join(begun)
                yield from others[:-1]
                begun = others[-1:]
        yield "".join(begun)

    def text(self) -> str:
        """All at once, so only for a file that holds one page."""
        return "".join(self.chunks())

    def _decoded(self) -> Iterator[str]:
        if self.is_binary:
            raise fault("not_text", self.name, 1)
        decoder, lines, held, was_ascii = codecs.getincrementaldecoder(self.encoding)(), 0, "", True
        try:
            for data in self._blocks():
                text = held + decoder.decode(data)
                # What may be half of a line ending, or the padding at a file's end, waits for what follows.
                whole = text.rstrip("\r\n\0\x1a")
                yield whole
                lines, held, was_ascii = lines + whole.count("\n"), text[len(whole) :], was_ascii and data.isascii()
            yield (held + decoder.decode(b"", final=True)).rstrip("\0\x1a")
        except UnicodeDecodeError as error:
            # Good UTF-8 before the bad byte shows that the file is damaged, and not in another encoding.
            is_unknown = was_ascii and error.object[: error.start].isascii() and not self.named_encoding
            line = lines + held.count("\n") + decoding.line_of(error)
            shown = self.named_encoding or self.encoding.replace("_", "-")
            raise fault("unknown_encoding" if is_unknown else "bad_bytes", self.name, line, shown) from None

    def _sample(self) -> bytes:
        """The first stretch that isn't plain ASCII, since only that can show the encoding."""
        if self.size > _CHUNK and self.start.startswith(_WIDE_MARKS):
            return self.start[:4]
        for block in self._blocks():
            # Only a byte order mark can overrule a named encoding, and that comes first.
            if self.named_encoding or not block.isascii() or _seven_bit_encoding(block):
                return block if len(block) < _CHUNK else block.rstrip(_MAY_BE_INSIDE_A_CHARACTER)
        return b""

    def _blocks(self) -> Iterator[bytes]:
        with self.open() as stream:
            yield from iter(partial(stream.read, _CHUNK), b"")


def uploaded(name: str, data: bytes) -> File:
    """Some browsers send the whole path as the name."""
    bare = well_formed(name).replace("\\", "/").rpartition("/")[2].strip(". ")
    return File(bare or "upload", len(data), partial(io.BytesIO, data))


def on_disk(name: str, copy: IO[bytes]) -> File:
    """For a temporary file, which has no path to be opened by again."""
    size = copy.seek(0, io.SEEK_END)
    return File(name, size, lambda: io.BufferedReader(_View(copy, size)))


class _View(io.RawIOBase):
    """Keeps its own place in an open file that others read too."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        self._file, self._size, self._place = file, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._place = max(0, offset + (0, self._place, self._size)[whence])
        return self._place

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._place)
        data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        self._place += len(data)
        return len(data)


def _plain(text: str) -> str:
    # Files that were joined end to end have a byte order mark in the middle.
    return re.sub(r"\r\r\n|\r\n?", "\n", text).replace("\n\ufeff", "\n")


def _seven_bit_encoding(data: bytes) -> str:
    """UTF-16 without a byte order mark, and ISO-2022-JP, can be valid UTF-8, so the library looks no further."""
    head = data[:4096].rstrip(b"\0")
    if head.count(0) * 20 > len(head):
        return "utf_16_be" if head[0::2].count(0) > head[1::2].count(0) else "utf_16_le"
    return "iso2022_jp_ext" if data.isascii() and b"\x1b$B" in data else ""
