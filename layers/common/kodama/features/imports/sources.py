"""From files to rows. Everything is read and checked before anything is stored."""

import re
from collections.abc import Iterable

from kodama import decoding
from kodama.features.imports import diaries, json_lines, line, tables
from kodama.features.imports.rows import Options, Source, fault
from kodama.llm.prompt import well_formed
from kodama.texts import Problem

MAX_MEGABYTES = 256
MAX_BYTES = MAX_MEGABYTES * 1024 * 1024
# The first that recognises a file reads it.
READERS = (line, json_lines, tables, diaries)
_BINARY_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF", b"\x1f\x8b", b"\x89PNG", b"\xff\xd8\xff", b"{\\rtf")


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
    text = _text_of(name, data, options.encoding)
    reader = next(reader for reader in READERS if reader.recognises(name, text))
    source: Source = reader.read(name, text, options) if text.strip() else Source("diary", [])
    return source


def _text_of(file: str, data: bytes, encoding: str) -> str:
    """With every line ending made a line feed."""
    if data.startswith(_BINARY_STARTS):
        raise fault("not_text", file, 1)
    # What Windows calls Shift_JIS has characters, such as ① and 髙, that the standard lacks.
    encoding = re.sub(r"(?i)^s(hift)?[-_]?jis$", "cp932", encoding)
    try:
        text = decoding.decode(data, decoding.EXPORTED, named=encoding or _seven_bit_encoding(data)).rstrip("\0\x1a")
    except UnicodeDecodeError as error:
        # Good UTF-8 before the bad byte shows that the file is damaged, and not in another encoding.
        cause = "bad_bytes" if encoding or not data[: error.start].isascii() else "unknown_encoding"
        raise fault(cause, file, decoding.line_of(error), encoding or "utf-8") from None
    except (LookupError, ValueError):
        raise fault("no_such_encoding", file, 1, encoding) from None
    if "\0" in text:
        raise fault("not_text", file, text.count("\n", 0, text.index("\0")) + 1)
    # Files that were joined end to end have a byte order mark in the middle.
    return re.sub(r"\r\r\n|\r\n?", "\n", text).replace("\n\ufeff", "\n").lstrip("\ufeff")


def _seven_bit_encoding(data: bytes) -> str:
    """UTF-16 without a byte order mark, and ISO-2022-JP, can be valid UTF-8, so the library looks no further."""
    head = data[:4096].rstrip(b"\0")
    if head.count(0) * 20 > len(head):
        return "utf_16_be" if head[0::2].count(0) > head[1::2].count(0) else "utf_16_le"
    return "iso2022_jp_ext" if data.isascii() and b"\x1b$B" in data else ""
