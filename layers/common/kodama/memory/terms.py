"""Text as search terms. Memories and questions are split by the same code."""

import re
import unicodedata
from collections.abc import Iterator

from kodama.memory import english, japanese

Word = tuple[str, ...]

_LETTER = rf"[^\W_{japanese.LETTERS}]"
_TOKEN = re.compile(rf"([{japanese.LETTERS}]+)|({_LETTER}+(?:'{_LETTER}+)?)")
_LONGEST_WORD = 40


def normalise(text: str) -> str:
    """One spelling for half-width kana, full-width letters, case and apostrophes."""
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


def terms(text: str) -> list[str]:
    """The terms that carry meaning, in order, with repeats. Two texts that share one share a subject."""
    return [term for word in words(text) for term in word]


def words(text: str) -> Iterator[Word]:
    """Each word, as the terms that a text holding it must have. A compound gives a word for each pair of kanji."""
    for run, word in _TOKEN.findall(normalise(text)):
        if word and (term := english.stem(word[:_LONGEST_WORD])):
            yield (term,)
        for one in japanese.words(run) if run else ():
            if japanese.is_kanji(one):
                yield from ((pair,) for pair in japanese.pairs(one) or [one])
            else:
                yield tuple(japanese.pairs(one))


def index_terms(text: str) -> list[str]:
    """All of `terms`, and the fragments of Japanese that only help to tell good matches apart."""
    found: list[str] = []
    for run, word in _TOKEN.findall(normalise(text)):
        if run:
            found += japanese.pieces(run)
        elif term := english.stem(word[:_LONGEST_WORD]):
            found.append(term)
    return found


def speaker_terms(name: str) -> list[str]:
    return [as_speaker(term) for term in terms(name)]


def as_speaker(term: str) -> str:
    return f"@{term}"


def is_light(word: Word) -> bool:
    """Whether a word only frames a question: "think", 「思う」."""
    return word[0] in english.LIGHT or word[0] in japanese.LIGHT
