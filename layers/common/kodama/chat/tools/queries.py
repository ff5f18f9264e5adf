"""A query goes to another company, so what could identify the person comes out of it first."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from kodama.life.outside import without_addresses
from kodama.life.words import content_words, one_line

_KIN = (
    "wife|husband|partner|girlfriend|boyfriend|son|daughter|mother|father|mum|mom|dad|sister|brother|friend|boss"
    "|colleague|coworker|neighbour|neighbor|doctor|teacher|cat|dog"
)
_JAPANESE_KIN = "妻|夫|彼女|彼氏|息子|娘|母|父|姉|妹|兄|弟|友達|友人|上司|同僚"
_JAPANESE_NAME = "[一-龥々]{1,4}|[ァ-ヶー]{2,8}"
_DETAILS = re.compile(
    r"\S*@[!-~]+|〒?\+?\d(?:[ ()-]{0,2}\d){4,}|\d+(?:丁目|番地|号室|歳)[\d-]*"
    r"|\b\d+ (?:\w+ ){1,3}(?:street|st|road|rd|avenue|ave|lane|drive)\b"
    rf"|\b(?:my|our) (?:{_KIN})(?:'s)?\b|\b(?:my|our)\b|(?:私|わたし|僕|ぼく|俺|うち)の"
    rf"|(?<![一-龥])(?:{_JAPANESE_KIN})の",
    re.IGNORECASE,
)
_INTRODUCED = re.compile(
    rf"(?:\b(?:{_KIN}|name is|called|named|call me|I'm|I am|works? (?:at|for)|Mrs?\.?|Ms\.?|Dr\.?),? (?:is )?)"
    r"([A-Z]\w+(?: [A-Z]\w+)?)"
    rf"|({_JAPANESE_NAME})(?:さん|くん|君|ちゃん|先生|部長|課長|先輩)|(?:{_JAPANESE_KIN})の({_JAPANESE_NAME})(?=[がはとも、])"
)
_NO_NAMES = ("赤", "母", "父", "皆", "奥", "兄", "姉", "客", "娘", "息子", "医者", "店員", "猫", "犬", "ワン")
_PROPER_NOUN = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}")


def names_in(text: str, *, every_proper_noun: bool = False) -> list[str]:
    """The people whom a text introduces. Unasked research, which can afford to, also drops places and firms."""
    names = [name for found in _INTRODUCED.findall(text) for name in found if name and name not in _NO_NAMES]
    return names + (_PROPER_NOUN.findall(text) if every_proper_noun else [])


def scrubbed(query: str, *, names: Sequence[str], private: Iterable[str], subject: str) -> str:
    """Without names, contact details, or words that only `private` could have supplied. Empty if nothing is left."""
    query = without_addresses(_DETAILS.sub(" ", unicodedata.normalize("NFKC", one_line(query))))
    parts = {part for name in names for part in (name, *unicodedata.normalize("NFKC", name).split()) if part}
    # A Japanese name is written with no space, and either half may be used alone.
    parts |= {half for name in names if re.fullmatch("[一-龥々]{3,5}", name) for half in (name[:2], name[2:])}
    for part in sorted(parts, key=len, reverse=True):
        name = rf"(?<![A-Za-z0-9]){re.escape(part)}(?:['’]s|さん|くん|ちゃん)?(?![A-Za-z0-9])"
        query = re.sub(name, " ", query, flags=re.IGNORECASE)
    secret = content_words(*private) - content_words(subject)
    query = " ".join(word for word in query.split() if secret.isdisjoint(content_words(word)))
    return query if content_words(query) else ""
