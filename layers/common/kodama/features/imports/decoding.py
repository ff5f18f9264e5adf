"""Bytes to text, for files as Windows, Excel and older Japanese software save them."""

import codecs
import re
from contextlib import suppress

from kodama.features.imports.rows import fault

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_NOT_TEXT = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF", b"\x1f\x8b", b"\x89PNG", b"\xff\xd8\xff", b"{\\rtf")
_SAMPLE = 1 << 20
_JAPANESE = re.compile("[ぁ-んァ-ヶ]|日[付時]")


def decode(file: str, data: bytes, encoding: str = "") -> str:
    """With every line ending made a line feed."""
    if data.startswith(_NOT_TEXT):
        raise fault("not_text", file, 1)
    marked = next((name for mark, name in _MARKS if data.startswith(mark)), "")
    # What Windows calls Shift_JIS has characters, such as ① and 髙, that the standard lacks.
    encoding = marked or re.sub(r"(?i)^s(hift)?[-_]?jis$", "cp932", encoding) or _detect(file, data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise fault("bad_bytes", file, line, encoding) from None
    except (LookupError, ValueError):
        raise fault("no_such_encoding", file, 1, encoding) from None
    if "\0" in (text := text.rstrip("\0\x1a")):
        raise fault("not_text", file, text.count("\n", 0, text.index("\0")) + 1)
    # Files that were joined end to end have a mark in the middle.
    return re.sub(r"\r\r\n|\r\n?", "\n", text).replace("\n\ufeff", "\n").lstrip("\ufeff")


def _detect(file: str, data: bytes) -> str:
    head = data[:4096].rstrip(b"\0")
    if head.count(0) * 20 > len(head):
        return "utf-16-be" if head[0::2].count(0) > head[1::2].count(0) else "utf-16-le"
    if data.isascii():
        return "iso2022_jp_ext" if b"\x1b$B" in data else "utf-8"
    first = re.search(rb"[\x80-\xff]", data)
    start = first.start() if first else 0
    sample = data[start : start + _SAMPLE]
    as_utf8 = sample.decode("utf-8", "replace")
    broken = as_utf8.count("\ufffd") - sample.count("\ufffd".encode())
    # A few bad bytes in good UTF-8 are damage to report, not a sign of another encoding.
    if not broken or broken * 5 < len(as_utf8) - len(as_utf8.encode("ascii", "ignore")):
        return "utf-8"
    for encoding in ("euc_jp", "cp932"):
        with suppress(UnicodeDecodeError):
            if _JAPANESE.search(codecs.getincrementaldecoder(encoding)().decode(sample)):
                return encoding
    if _JAPANESE.search(damaged := sample.decode("cp932", "replace")) and damaged.count("\ufffd") * 50 < len(damaged):
        return "cp932"
    # Western text has an accent here and there; Japanese has long runs of high bytes.
    if not re.search(rb"[\x80-\xff]{3}|[\x81\x8d\x8f\x90\x9d]|[\x80-\x9f].[\x80-\x90]|\xc3[\x80-\xbf]", sample):
        return "cp1252"
    raise fault("unknown_encoding", file, data.count(b"\n", 0, start) + 1)
