"""Text as search terms. Memories and questions are split by the same code."""

import re
import unicodedata
from collections.abc import Iterator

from kodama.memory import english, japanese

Word = tuple[str, ...]

_LETTER = rf"[^\W_{japanese.LETTERS}]"
_TOKEN = re.compile(rf"([{japanese.LETTERS}]+)|({_LETTER}+(?:'{_LETTER}+)?)")
_COUNTED = re.compile(rf"(?<!\d)\d{{1,9}}[{japanese.KANJI}]")
_LONGEST_WORD = 40


def normalise(text: str) -> str:
    """One spelling for half-width kana, full-width letters, case and apostrophes."""
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


def terms(text: str) -> list[str]:
    """The terms that carry meaning, in order, with repeats. Two texts that share one share a subject."""
    return [term for word in words(text) for term in word]


def words(text: str) -> Iterator[Word]:
    """Each word, as the terms that a text must contain to match it."""
    for run, word in _tokens(text):
        if run:
            yield from japanese.words(run)
        elif term := english.stem(word[:_LONGEST_WORD]):
            yield (term,)


def index_terms(text: str) -> list[str]:
    """All of `terms`, and the fragments of Japanese that only help to tell good matches apart."""
    found: list[str] = []
    for run, word in _tokens(text):
        if run:
            found += japanese.pieces(run)
        elif term := english.stem(word[:_LONGEST_WORD]):
            found.append(term)
    if not text.isascii():
        found += _COUNTED.findall(normalise(text))
    return found


def speaker_terms(name: str) -> list[str]:
    return [as_speaker(term) for term in terms(name)]


def as_speaker(term: str) -> str:
    return f"@{term}"


def is_light(word: Word) -> bool:
    """Whether a word only frames a question: "think", 「思う」."""
    return word[0] in english.LIGHT or word[0] in japanese.LIGHT


def _tokens(text: str) -> list[tuple[str, str]]:
    return _TOKEN.findall(japanese.usual_spelling(normalise(text)))
