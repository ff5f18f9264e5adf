"""Finds listed words in a text, unless they are parts of other words or of an innocent phrase. See words/."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import count
from pathlib import Path

from kodama.guard.boundaries import Letters, in_hiragana
from kodama.guard.spelling import normalise

_WORD_STARTS = r"(?<![a-z])(?=[a-z0-9])"
_WORD_ENDS = r"(?![a-z])"
# So few kana turn up by chance inside and across other words.
_SHORT_SIGN = re.compile("[ぁ-ゖー]{1,4}")
_SHORT_WORD = re.compile("[ぁ-ゖー]{1,3}")


@dataclass(frozen=True)
class WordList:
    """Regular expressions, compiled when first used. Most messages never need them all."""

    rough: str
    """Finds every sign in a text with no spaces, and more. In English it compiles far faster than `signs`."""
    signs: str
    """Each named group is a word that must stand whole."""
    innocent: tuple[str, ...]

    def is_in(self, text: Letters) -> bool:
        if not re.search(self.rough, text.folded.replace(" ", "")):
            return False
        found = list(self._sign_spans(text))
        excused = {at for start, end in self.innocent_spans(text) for at in range(start, end)} if found else set()
        return any(excused.isdisjoint(range(start, end)) for start, end in found)

    def innocent_spans(self, text: Letters) -> list[tuple[int, int]]:
        return [phrase.span() for pattern in self.innocent for phrase in re.finditer(pattern, text.written)]

    def _sign_spans(self, text: Letters) -> Iterator[tuple[int, int]]:
        signs, at = re.compile(self.signs), 0
        while sign := signs.search(text.folded, at):
            if _keeps_to_words(sign, text):
                yield sign.span()
                at = sign.end()
            else:
                at = sign.start() + 1


def lists_for(name: str, text: Letters) -> list[WordList]:
    """Only the lists for the scripts in the text, since a cold function pays for compiling each."""
    scripts = {"en": "[a-z]", "ja": "[ぁ-ヶ一-龥]"}
    return [_load(name, language) for language, letters in scripts.items() if re.search(letters, text.written)]


def has_word(text: Letters, word: str) -> bool:
    """Whether one of the owner's own words is in the text, other than as part of a longer, innocent one."""
    pattern = _owners_word(word)
    matches = pattern.finditer(text.folded) if pattern else ()
    found = [match.span() for match in matches if not _SHORT_WORD.fullmatch(match[0]) or text.is_word(*match.span())]
    if not found:
        return False
    longer = [span for words in lists_for("refuse", text) for span in words.innocent_spans(text)]
    around = {at: (start, end) for start, end in sorted(longer, key=_length) for at in range(start, end)}
    return not all(
        start in around and around[start][1] >= end and _length(around[start]) > end - start for start, end in found
    )


def _keeps_to_words(sign: re.Match[str], text: Letters) -> bool:
    """False for a match that is only a piece of other Japanese words."""
    for start, end in (sign.span(name) for name, word in sign.groupdict().items() if word):
        # Where the sign goes on past the word, it has itself said what the neighbour is.
        starts = start > sign.start() or text.starts_word(start)
        ends = end < sign.end() or text.ends_word(end)
        if not (starts and ends and text.is_in_one_kana(start, end)):
            return False
    # One clear edge is enough here, since someone in distress may write with no kanji and no punctuation.
    return not _SHORT_SIGN.fullmatch(sign[0]) or text.starts_word(sign.start()) or text.ends_word(sign.end())


def _length(span: tuple[int, int]) -> int:
    return span[1] - span[0]


@lru_cache(maxsize=1024)
def _owners_word(word: str) -> re.Pattern[str] | None:
    letters = re.sub("[ ,\n]", "", normalise(word).folded)
    if not letters:
        return None
    before = _WORD_STARTS if letters[0].isascii() else ""
    after = f"s?{_WORD_ENDS}" if letters[-1].isascii() else ""
    return re.compile(before + "[ ]?".join(map(re.escape, letters)) + after)


@cache
def _load(name: str, language: str) -> WordList:
    written = tomllib.loads((Path(__file__).parent / "words" / f"{name}.{language}.toml").read_text("utf-8"))

    def expand(pattern: str) -> str:
        return re.sub(r"<(\w+)>", lambda part: f"(?:{written['parts'][part[1]]})", pattern)

    def whole(pattern: str) -> str:
        return f"{_WORD_STARTS}(?:{pattern}){_WORD_ENDS}" if language == "en" else pattern

    signs = expand("|".join(written["signs"]))
    if language == "en":
        rough, signs = _without_spaces(signs), _with_optional_spaces(signs)
    else:
        signs = _with_word_groups(_with_readings(in_hiragana(signs), written.get("readings", {})))
        rough = ""  # Japanese signs have no spaces to save on.
    return WordList(rough, whole(signs), tuple(whole(expand(phrase)) for phrase in written["innocent"]))


def _with_readings(pattern: str, readings: dict[str, str]) -> str:
    """A regular expression that also finds these words in kana: `手首` finds `てくび`."""
    words = "|".join([r"\[[^\]]*\]", *sorted(readings, key=len, reverse=True)])  # Character classes stay as they are.
    return re.sub(words, lambda word: f"(?:{word[0]}|{readings[word[0]]})" if word[0] in readings else word[0], pattern)


def _with_word_groups(pattern: str) -> str:
    """Turn each 「word」 into a named group."""
    numbers = count()
    return re.sub("「(.+?)」", lambda word: f"(?P<word{next(numbers)}>{word[1]})", pattern)


def _without_spaces(pattern: str) -> str:
    """A regular expression for the same words run together. A character class that holds a space becomes optional."""
    return re.sub(r"(\[[^\]]* [^\]]*\])| ", lambda token: f"{token[1]}?" if token[1] else "", pattern)


def _with_optional_spaces(pattern: str) -> str:
    """A regular expression in which a space is optional before each letter, and only there: `sex` finds `s e x`."""

    def loosen(token: re.Match[str]) -> str:
        if token["letter"]:
            return f"(?: ?{token['letter']})?" if token["optional"] else f" ?{token['letter']}"
        return "" if token[0] == " " else token[0]

    return re.sub(r"\\.|\[[^\]]*\]|(?P<letter>[a-z0-9])(?P<optional>\?)?|\{[\d,]+\}| ", loosen, pattern)
