"""What texts have in common, judged by their words. No model is asked."""

import re
import unicodedata
from difflib import SequenceMatcher

from kodama.memory import terms

_GENERAL_WORDS = """
actually best better different discover exactly explain find first history learn new old origin people real reason
research story understand world year
調べる 知る 分かる 学ぶ 理由 歴史 由来 起源 方法 理解 世界 日本 実際 種類 違い 仕組み 意味 人
"""
_GENERAL = frozenset("".join(word) for word in terms.words(_GENERAL_WORDS))
_QUOTE_BYTES = 24


def in_order(text: str) -> list[str]:
    """The words that say what a text is about, each once."""
    found = ("".join(word) for word in terms.words(text) if not terms.is_light(word))
    return [word for word in dict.fromkeys(found) if word not in _GENERAL and not word.isdecimal()]


def content_words(*texts: str) -> frozenset[str]:
    return frozenset(in_order("\n".join(texts)))


def bears_on(text: str, subject: str) -> bool:
    return not content_words(text).isdisjoint(content_words(subject))


def echoes(text: str, original: str) -> bool:
    """Whether enough of `original` is in `text` that it may have been written from it."""
    theirs = content_words(original)
    shared = len(theirs & content_words(text))
    return shared >= 2 or 0 < len(theirs) <= 2 * shared


def has_only_numbers_from(text: str, original: str) -> bool:
    ours, theirs = (set(re.findall(r"\d+", unicodedata.normalize("NFKC", each))) for each in (text, original))
    return bool(ours) and ours <= theirs


def without_quotes(text: str, original: str) -> str:
    """`text`, less each run that it copies. 24 bytes is about five English words or eight Japanese letters."""
    runs = SequenceMatcher(None, text, original, autojunk=False)
    while len(text[(run := runs.find_longest_match()).a : run.a + run.size].encode()) >= _QUOTE_BYTES:
        text = f"{text[: run.a]}…{text[run.a + run.size :]}"
        runs.set_seq1(text)
    return text


def one_line(text: str) -> str:
    return " ".join(
        re.sub(r"[\x00-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]", " ", text).split()
    )


def is_short_phrase(text: str) -> bool:
    """Fit to be a topic or a link: a few words, with too little room for a sentence or an address."""
    plain = re.fullmatch(r"\w[\w '’&・-]*", text) is not None
    return plain and len(text.split()) <= 5 and len(text.encode()) <= 54 and bool(content_words(text))
