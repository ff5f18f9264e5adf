"""Whether a facet's key occurs in a text. A key is a word or phrase, or a regular expression as `/pattern/flags`."""

import math
import re
import time
import unicodedata
from functools import lru_cache

import regex

_SCANNED = 20_000
_PATTERN_LENGTH = 500
_REPEATS = 2_000
_SECONDS_EACH = 0.05
_SECONDS_IN_ALL = 0.3

_SLASHED = re.compile(r"/(.+)/([dgimsuvy]*)", re.DOTALL)
_FLAGS = {"i": regex.IGNORECASE, "m": regex.MULTILINE, "s": regex.DOTALL}
# Scripts that put spaces between words. `\b` would not do: it finds no boundary in "jazzが好き".
_SPACED = r"[\p{Latin}\p{Cyrillic}\p{Greek}0-9]"
_KATAKANA = r"[ァ-ヶー]"


class Scanner:
    """One search of a text for many keys. Its regular expressions share one allowance of processor time."""

    def __init__(self) -> None:
        self._text = self._folded = ""
        self._seconds_left = _SECONDS_IN_ALL

    def read(self, text: str) -> None:
        self._text = _normal(text[-_SCANNED:])
        self._folded = self._text.casefold()

    def finds(self, key: str, *, case_sensitive: bool = False) -> bool:
        if is_regex(key):
            return self._finds_regex(key, case_sensitive)
        word, text = (_normal(key), self._text) if case_sensitive else (_normal(key).casefold(), self._folded)
        return bool(word and word in text and _whole(word).search(text))

    def _finds_regex(self, key: str, case_sensitive: bool) -> bool:
        if self._seconds_left <= 0:
            return False
        started = time.thread_time()
        try:
            pattern = compiled(key, case_sensitive)
            return bool(pattern and pattern.search(self._text, timeout=_SECONDS_EACH))
        except (TimeoutError, MemoryError):
            return False
        finally:
            self._seconds_left -= time.thread_time() - started


def is_regex(key: str) -> bool:
    return bool(_SLASHED.fullmatch(key))


@lru_cache(maxsize=2048)
def compiled(key: str, case_sensitive: bool = False) -> "regex.Pattern[str] | None":
    """None for a pattern that is broken or too large."""
    slashed = _SLASHED.fullmatch(key)
    if not slashed or len(key) > _PATTERN_LENGTH:
        return None
    # The timeout covers only matching. Compiling unrolls counted repeats, so nested ones can fill the memory;
    # and verbose mode, which JavaScript's patterns never use, could hide a count from this check.
    counts = (max(1, int(count)) for count in re.findall(r"\{(\d+)", key))
    if math.prod(counts) > _REPEATS or re.search(r"\(\?[\w-]*x", key):
        return None
    flags = sum(flag for letter, flag in _FLAGS.items() if letter in slashed[2])
    try:
        return regex.compile(slashed[1], flags if case_sensitive else flags | regex.IGNORECASE)
    except Exception:  # Besides its own error, `regex` raises several built-in ones for odd patterns.
        return None


def _normal(text: str) -> str:
    return re.sub(r"[^\S\n]+", " ", unicodedata.normalize("NFKC", text)).replace("’", "'").strip()


@lru_cache(maxsize=2048)
def _whole(word: str) -> "regex.Pattern[str]":
    # パン is not in パンダ, but コーヒー is in アイスコーヒー: only short words turn up in others by chance.
    if regex.fullmatch(_KATAKANA + "{1,3}", word):
        return regex.compile(f"(?<!{_KATAKANA}){word}(?!{_KATAKANA})")
    before = f"(?<!{_SPACED})" if regex.match(_SPACED, word[0]) else ""
    plural = "(?:s|(?<=[sxzho])es)?" if len(word) > 2 else ""
    after = f"{plural}(?!{_SPACED})" if regex.match(_SPACED, word[-1]) else ""
    return regex.compile(before + regex.escape(word) + after)
