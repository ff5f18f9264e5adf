"""Bytes to text, for files as Windows, Excel and older Japanese software save them."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress

_KANA = "[ぁ-んァ-ヶ]|日[付時]"
# An accent here and there. Runs of them, or these letters, are Japanese or UTF-8 that has been misread.
_WESTERN = r"\A(?!.*(?:[^\0-\x7f]{3}|[Ã‚ƒ][^\0-\x7f]|[Œ-™][^\n][€‚ƒ„†‡ˆ‰Š‹ŒŽ]))"
# Encodings in order of preference, each with a pattern that its text must match. Short texts are valid in several,
# and the library's own ranking takes "€20 for lunch" for Shift_JIS. cp932 is Windows' Shift_JIS.
TYPED = {"utf_8": "", "utf_16": "", "cp932": _KANA}
"""What editors save."""
EXPORTED = {"utf_8": "", "utf_32": "", "utf_16": "", "euc_jp": _KANA, "cp932": _KANA, "cp1252": _WESTERN}
"""What other programs write."""


def decode(data: bytes, encodings: Mapping[str, str] = TYPED, *, named: str = "", errors: str = "strict") -> str:
    """If no encoding fits, UTF-8's UnicodeDecodeError is raised."""
    if not named and next(iter(encodings)) == "utf_8":
        # The first choice needs no guessing, so a reply reads its personas without loading the library.
        with suppress(UnicodeDecodeError):
            return data.decode().removeprefix("\ufeff")
    return data.decode(encoding_of(data, encodings, named=named), errors).removeprefix("\ufeff")


def encoding_of(data: bytes, encodings: Mapping[str, str], *, named: str = "") -> str:
    """A byte order mark wins, then a `named` encoding. UTF-8 if none fits."""
    from charset_normalizer import from_bytes

    # With any limit on how garbled a text may look, the library refuses good text that is full of emoji.
    matches = from_bytes(data, threshold=math.inf, cp_isolation=list(encodings), preemptive_behaviour=False)
    readings = {name: match for match in matches for name in match.could_be_from_charset}
    fitting = (
        name for name, sign in encodings.items() if name in readings and re.search(sign, str(readings[name]), re.S)
    )
    best = next(fitting, "utf_8")
    marked = best in readings and readings[best].bom
    return best if marked else named or best


def line_of(error: UnicodeDecodeError) -> int:
    # Python calls the codec of a code page "charmap", which reads as Latin-1: enough to count lines.
    return error.object[: error.start].decode(error.encoding, "replace").count("\n") + 1
