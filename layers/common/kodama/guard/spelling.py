"""Reduces a text to one spelling, so that width, case, accents, spacing and lookalike letters hide no word."""

import re
import unicodedata
from itertools import accumulate

import regex

from kodama.guard.boundaries import Letters, in_hiragana

_LOOKALIKES = str.maketrans("аеорсухіѕкмαεικορυχı", "aeopcyxiskmaeikopuxi")
_DIGITS_AS_LETTERS = str.maketrans("01345@$", "oieasas")
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cf}]")
_ACCENTS = regex.compile(r"[\p{M}--[\u3099\u309a]]", regex.V1)
_SPELT_OUT = regex.compile(r"(?<![\p{L}\p{N}])\p{L}(?:[^\p{L}\p{N}]{1,3}\p{L}(?![\p{L}\p{N}])){2,}")
_GAP = regex.compile(r"[^\p{L}\p{N}]+")
_JAPANESE = r"[\p{Han}ぁ-ヶー]"
_SPACE_IN_JAPANESE = regex.compile(rf"(?<={_JAPANESE}) | (?={_JAPANESE})")


def normalise(text: str) -> Letters:
    """Lower-case words and kana, with only a space, a comma or a line break (a sentence's end) between them."""
    text = _INVISIBLE.sub("", text).replace("゛", "\u3099").replace("゜", "\u309a")
    text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    text = re.sub("['’‘`]", "", text.casefold().translate(_LOOKALIKES))
    text = re.sub(r"(?<=[a-z])[01345@$]{1,2}(?=[a-z])", lambda run: run[0].translate(_DIGITS_AS_LETTERS), text)
    text = re.sub(r"([a-z])\1{2,}", r"\1", re.sub("(?<=[ぁ-ん])ー+", "", text))
    text = _SPELT_OUT.sub(lambda run: _GAP.sub(" ", run[0]), text)
    pieces = _SPACE_IN_JAPANESE.split(_GAP.sub(lambda gap: _separator(gap[0]), text).strip(" ,\n"))
    text = "".join(pieces)
    return Letters(written=text, folded=in_hiragana(text), gaps=frozenset(accumulate(map(len, pieces))))


def _separator(gap: str) -> str:
    if re.search(r"[\n。!?]|\.\W", gap):
        return "\n"
    return "," if re.search("[,、;:]", gap) else " "
