"""One spelling for the grammar to read: half-width, lower case, numbers as digits, no typos."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from kodama.when.grammar import typos

_DIGITS = {kanji: value for value, kanji in enumerate("〇一二三四五六七八九")} | {"零": 0}
_POWERS = {"十": 10, "百": 100, "千": 1000}
_KANJI = re.compile(r"(?!十分[なだで]|(?<!時)十分に|一[番緒応旦人])[〇零一二三四五六七八九十百千]+")

_SMALL = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_SMALL_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_CARDINALS = {word: n for n, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split(), 1)}
_CARDINALS |= {word: n * 10 for n, word in enumerate(_TENS.split(), 2)}
_ORDINALS = {word: n for n, word in enumerate(_SMALL_ORDINALS.split(), 1)} | {"twentieth": 20, "thirtieth": 30}
_ORDINALS |= {f"{word}th": n for word, n in _CARDINALS.items() if 12 < n < 20}
_UNITS = "|".join(word for word, n in (_CARDINALS | _ORDINALS).items() if n < 10)
_ENGLISH = re.compile(rf"\b(?:(?:{_TENS.replace(' ', '|')})[ -](?:{_UNITS})|{'|'.join(_CARDINALS | _ORDINALS)})\b")

_MARKS = str.maketrans("’‘〜–—−", "''~---")
_JAPANESE = re.compile("[ぁ-ヿ一-鿿]")


@dataclass(frozen=True)
class Spelling:
    original: str
    text: str
    origins: tuple[int, ...]
    """Where each character of `text`, and its end, lies in `original`."""

    def quote(self, start: int, end: int) -> str:
        """A span of `text`, as the person originally wrote it."""
        return self.original[self.origins[start] : self.origins[end]]

    def replaced(self, pattern: re.Pattern[str], by: Callable[[str], str]) -> "Spelling":
        text, origins, done = "", list[int](), 0
        for match in pattern.finditer(self.text):
            if (new := by(match[0])) == match[0]:
                continue
            text += self.text[done : match.start()] + new
            origins += [*self.origins[done : match.start()], *[self.origins[match.start()]] * len(new)]
            done = match.end()
        return Spelling(self.original, text + self.text[done:], (*origins, *self.origins[done:]))


def respell(original: str) -> Spelling:
    return (
        Spelling(original, original, tuple(range(len(original) + 1)))
        .replaced(re.compile(r"[^ -@\[-~][ﾞﾟ\u3099\u309a]?|[A-Z]"), _plain)
        .replaced(re.compile(r"\s+"), lambda _: " ")
        .replaced(_KANJI, _from_kanji)
        .replaced(_ENGLISH, _from_english)
        .replaced(typos.WORD, typos.corrected)
        .replaced(typos.UNIT, typos.corrected_unit)
    )


def is_english(text: str) -> bool:
    return bool(re.search("[a-z]{2}", text)) and not _JAPANESE.search(text)


def _plain(character: str) -> str:
    return unicodedata.normalize("NFKC", character).lower().translate(_MARKS)


def _from_kanji(kanji: str) -> str:
    if not _POWERS.keys() & set(kanji):
        return "".join(str(_DIGITS[digit]) for digit in kanji)
    if not re.fullmatch("([^十百千]?千)?([^十百千]?百)?([^十百千]?十)?[^十百千]?", kanji):
        return kanji
    total = digit = 0
    for character in kanji:
        if character in _POWERS:
            total, digit = total + (digit or 1) * _POWERS[character], 0
        else:
            digit = _DIGITS[character]
    return str(total + digit)


def _from_english(words: str) -> str:
    parts = re.split("[ -]", words)
    number = sum(_CARDINALS.get(part) or _ORDINALS[part] for part in parts)
    return f"{number}th" if parts[-1] in _ORDINALS else str(number)
