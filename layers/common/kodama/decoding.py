"""Bytes to text, for files as Windows, Excel and older Japanese software save them."""

import math
from collections.abc import Sequence

USUAL = ("utf_8", "utf_16", "cp932")
"""What editors save. `utf_16` needs a byte order mark, and cp932 is Windows' Shift_JIS."""
ALL = (*USUAL, "utf_32", "utf_16_le", "utf_16_be", "euc_jp", "iso2022_jp_ext", "cp1252")


def decode(
    data: bytes, candidates: Sequence[str] = USUAL, *, named: str = "", most_mess: float = 0.4, errors: str = "strict"
) -> str:
    """A byte order mark wins, then a `named` encoding. If no candidate fits, UTF-8's UnicodeDecodeError is raised.

    `most_mess` is how garbled the text may look in a legacy encoding, on charset-normalizer's scale.
    """
    from charset_normalizer import from_bytes

    matches = from_bytes(
        data,
        chunk_size=4096,
        threshold=math.inf,  # Emoji count as mess, so the library's own limit would refuse good Unicode.
        cp_isolation=_possible(data, candidates),
        preemptive_behaviour=False,
    )
    fitting = [match for match in matches if match.chaos < most_mess or match.encoding.startswith(("utf", "iso"))]
    # Valid UTF-8 is no accident, but the library ranks Shift_JIS above it for a text like "€20 for lunch".
    best = min(fitting, key=lambda match: match.encoding != "utf_8", default=None)
    encoding = best.encoding if best and (best.bom or not named) else named or "utf_8"
    return data.decode(encoding, errors).removeprefix("\ufeff")


def line_of(error: UnicodeDecodeError) -> int:
    # Python calls the codec of a code page "charmap", which reads as Latin-1: enough to count lines.
    return error.object[: error.start].decode(error.encoding, "replace").count("\n") + 1


def _possible(data: bytes, candidates: Sequence[str]) -> list[str]:
    """Nearly any bytes are valid UTF-16, and both UTF-16 and ISO-2022-JP can be valid UTF-8."""
    head = data[:4096].rstrip(b"\0")
    if head.count(0) * 20 > len(head) and "utf_16_le" in candidates:
        return ["utf_16", "utf_32", "utf_16_le", "utf_16_be"]
    if data.isascii() and b"\x1b$B" in data and "iso2022_jp_ext" in candidates:
        return ["iso2022_jp_ext"]
    return [name for name in candidates if name not in ("utf_16_le", "utf_16_be")]
