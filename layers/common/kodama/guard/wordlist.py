"""Finds listed words in a text however they are spelt, unless an innocent phrase contains them. See words/."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import regex

_WORD_STARTS = r"(?<![a-z])(?=[a-z0-9])"
_WORD_ENDS = r"(?![a-z])"
_LOOKALIKES = str.maketrans("аеорсухіѕкмαεικορυχı", "aeopcyxiskmaeikopuxi")
_DIGITS_AS_LETTERS = str.maketrans("01345@$", "oieasas")
_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_FULL_SIZE = str.maketrans("ぁぃぅぇぉ", "あいうえお")
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cf}]")
_ACCENTS = regex.compile(r"[\p{M}--[\u3099\u309a]]", regex.V1)
_SPELT_OUT = regex.compile(r"(?<![\p{L}\p{N}])\p{L}(?:[^\p{L}\p{N}]{1,3}\p{L}(?![\p{L}\p{N}])){2,}")
_GAP = regex.compile(r"[^\p{L}\p{N}]+")
_JAPANESE = r"[\p{Han}ぁ-ヶー]"
_SPACE_IN_JAPANESE = regex.compile(rf"(?<={_JAPANESE}) | (?={_JAPANESE})")


@dataclass(frozen=True)
class WordList:
    signs: re.Pattern[str]
    innocent: tuple[re.Pattern[str], ...]

    def is_in(self, normalised: str) -> bool:
        found = [sign.span() for sign in self.signs.finditer(_in_hiragana(normalised))]
        excused = {at for start, end in self.innocent_spans(normalised) for at in range(start, end)} if found else set()
        return any(excused.isdisjoint(range(start, end)) for start, end in found)

    def innocent_spans(self, normalised: str) -> list[tuple[int, int]]:
        # Innocent phrases match the original kana, which tells 考えろ and ピエロ from the word inside them.
        return [phrase.span() for pattern in self.innocent for phrase in pattern.finditer(normalised)]


def lists_for(name: str, normalised: str) -> list[WordList]:
    """Only the lists for the scripts in the text, since a cold function pays for compiling each."""
    scripts = {"en": "[a-z]", "ja": "[ぁ-ヶ一-龥]"}
    return [_load(name, language) for language, letters in scripts.items() if re.search(letters, normalised)]


def has_word(normalised: str, word: str) -> bool:
    """Whether one of the owner's own words is in the text, other than as part of a longer, innocent one."""
    pattern = _owners_word(word)
    found = [match.span() for match in pattern.finditer(_in_hiragana(normalised))] if pattern else []
    if not found:
        return False
    longer = [span for words in lists_for("refuse", normalised) for span in words.innocent_spans(normalised)]
    longer += [run.span() for run in re.finditer("[ァ-ヶー]+", normalised)] if len(word) <= 3 else []
    around = {at: (start, end) for start, end in sorted(longer, key=_length) for at in range(start, end)}
    return not all(
        start in around and around[start][1] >= end and _length(around[start]) > end - start for start, end in found
    )


def normalise(text: str) -> str:
    """Lower-case words and kana, with only a space, a comma or a line break (a sentence's end) between them."""
    text = _INVISIBLE.sub("", text).replace("゛", "\u3099").replace("゜", "\u309a")
    text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    text = re.sub("['’‘`]", "", text.casefold().translate(_LOOKALIKES))
    text = re.sub(r"(?<=[a-z])[01345@$]{1,2}(?=[a-z])", lambda run: run[0].translate(_DIGITS_AS_LETTERS), text)
    text = re.sub(r"([a-z])\1{2,}", r"\1", re.sub("(?<=[ぁ-ん])ー+", "", text))
    text = _SPELT_OUT.sub(lambda run: _GAP.sub(" ", run[0]), text)
    return _SPACE_IN_JAPANESE.sub("", _GAP.sub(lambda gap: _separator(gap[0]), text)).strip(" ,\n")


def _length(span: tuple[int, int]) -> int:
    return span[1] - span[0]


@lru_cache(maxsize=1024)
def _owners_word(word: str) -> re.Pattern[str] | None:
    letters = re.sub("[ ,\n]", "", _in_hiragana(normalise(word)))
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
    return WordList(
        signs=re.compile(whole(_with_optional_spaces(signs) if language == "en" else _in_hiragana(signs))),
        innocent=tuple(re.compile(whole(expand(phrase))) for phrase in written["innocent"]),
    )


def _in_hiragana(text: str) -> str:
    """The text in hiragana. Its length is unchanged, so offsets still apply to `text`."""
    return text.translate(_HIRAGANA).translate(_FULL_SIZE)


def _with_optional_spaces(pattern: str) -> str:
    """A regular expression in which a space is optional before each letter, and only there: `sex` finds `s e x`."""

    def loosen(token: re.Match[str]) -> str:
        if token["letter"]:
            return f"(?: ?{token['letter']})?" if token["optional"] else f" ?{token['letter']}"
        return "" if token[0] == " " else token[0]

    return re.sub(r"\\.|\[[^\]]*\]|(?P<letter>[a-z0-9])(?P<optional>\?)?|\{[\d,]+\}| ", loosen, pattern)


def _separator(gap: str) -> str:
    if re.search(r"[\n。!?]|\.\W", gap):
        return "\n"
    return "," if re.search("[,、;:]", gap) else " "
