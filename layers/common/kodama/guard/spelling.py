"""Text reduced to one spelling, so that width, case, kana script, spacing and invisible characters hide nothing."""

import re
import unicodedata

import regex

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


def reduce(text: str) -> str:
    """Lower-case words and kana, with only a space, a comma or a line break (a sentence's end) between them."""
    text = _INVISIBLE.sub("", text).replace("゛", "\u3099").replace("゜", "\u309a")
    text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    text = re.sub("['’‘`]", "", text.casefold().translate(_LOOKALIKES))
    text = re.sub(r"(?<=[a-z])[01345@$]{1,2}(?=[a-z])", lambda run: run[0].translate(_DIGITS_AS_LETTERS), text)
    text = re.sub(r"([a-z])\1{2,}", r"\1", re.sub("(?<=[ぁ-ん])ー+", "", text))
    text = _SPELT_OUT.sub(lambda run: _GAP.sub(" ", run[0]), text)
    return _SPACE_IN_JAPANESE.sub("", _GAP.sub(lambda gap: _separator(gap[0]), text)).strip(" ,\n")


def in_hiragana(text: str) -> str:
    """Of the same length, so a position in it is a position in `text`."""
    return text.translate(_HIRAGANA).translate(_FULL_SIZE)


def spaced_anyhow(pattern: str) -> str:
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
