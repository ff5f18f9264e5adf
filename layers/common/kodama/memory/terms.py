"""Text as search terms. Memories and questions are split by the same code."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from kodama.memory import english, japanese

Word = tuple[str, ...]

_LETTER = rf"[^\W_{japanese.LETTERS}]"
_WORD = re.compile(rf"{_LETTER}+(?:'{_LETTER}+)?")
_TOKEN = re.compile(rf"([{japanese.LETTERS}]+)|({_WORD.pattern})")
_KATAKANA = re.compile("[ァ-ヺー]+")
_COUNTED = re.compile(rf"(?<!\d)\d{{1,9}}[{japanese.KANJI}]")
_LONGEST_WORD = 40


class Indexed(NamedTuple):
    terms: tuple[str, ...]
    """All of `terms`, and the fragments of Japanese that only help to tell good matches apart."""
    length: int
    """How many `terms` gives."""


# The index asks a dozen things of each text in turn, so the last answer is kept.
@lru_cache(maxsize=1)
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
    return list(indexed(text).terms)


@lru_cache(maxsize=1)
def indexed(text: str) -> Indexed:
    found: list[str] = []
    length = 0
    for run, word in _tokens(text):
        if run:
            its_words = japanese.words(run)
            found += japanese.pieces(run, its_words)
            length += sum(map(len, its_words))
        elif term := english.stem(word[:_LONGEST_WORD]):
            found.append(term)
            length += 1
    if not text.isascii():
        found += _COUNTED.findall(normalise(text))
    return Indexed(tuple(found), length)


@lru_cache(maxsize=256)
def speaker_terms(name: str) -> tuple[str, ...]:
    return tuple(map(as_speaker, terms(name)))


def as_speaker(term: str) -> str:
    return f"@{term}"


def key_terms(keys: Iterable[str]) -> list[str]:
    """Kept apart from a memory's own terms, so that a model's word is never taken for the person's."""
    return [as_key(term) for key in keys for term in index_terms(key)]


def as_key(term: str) -> str:
    return f"+{term}"


def nouns_and_verbs(text: str) -> tuple[list[str], list[str]]:
    """The words of a subject as they were typed. With no dictionary, which is which is a guess."""
    found: dict[str, bool] = {}
    for run, word in _tokens(text):
        bare = word.removesuffix("'s")
        found.update(japanese.spellings(run) if run else {bare: english.stem(bare) in english.EVERYDAY_VERBS})
    kept = [word for word in found if not all(map(is_light, words(word))) or _is_kana(word)]
    return [word for word in kept if not found[word]], [word for word in kept if found[word]]


def needed_for(word: str) -> list[str]:
    """Terms that the index has for every text that `Spelling.has_word` finds this word in."""
    if _is_latin(word):
        return terms(word)
    return [term for run, _ in _tokens(word) for term in japanese.needed_for(run.removesuffix("ー"))]


class Spelling:
    """A text, for asking what it holds. That is quicker than listing all its terms."""

    def __init__(self, text: str) -> None:
        self._typed = normalise(text)
        self._text = japanese.usual_spelling(self._typed)

    def has_term(self, term: str) -> bool:
        return term in self._stems or (not term.isascii() and term.removesuffix("|") in self._folded)

    def has_word(self, word: str) -> bool:
        """In any spelling, and an English one in any form."""
        word = japanese.usual_spelling(typed := normalise(word))
        if _is_latin(word):
            return (english.stem(word[:_LONGEST_WORD]) or word) in self._stems
        if typed in self._typed:
            return True
        if word != typed and japanese.is_one_kanji(word):  # 親父 is 父, but not the one in 叔父.
            return bool(re.search(f"(?<![{japanese.KANJI}]){word}", self._text))
        if len(word) == 2 and _KATAKANA.fullmatch(word):
            return word in self._text  # Or タイ would be found in every 〜たい.
        word = word.removesuffix("ー") if len(word) > 3 else word
        return any(japanese.folded(form) in self._folded for form in (word, japanese.contracted(word)))

    @cached_property
    def _stems(self) -> set[str]:
        return {english.stem(word[:_LONGEST_WORD]) or word for word in _WORD.findall(self._text)}

    @cached_property
    def _folded(self) -> str:
        return japanese.folded(f"{self._text}\n{japanese.contracted(self._text)}")


def is_light(word: Word) -> bool:
    """Whether a word only frames a question: "think", 「思う」."""
    return word[0] in english.LIGHT or word[0] in japanese.LIGHT


def _is_latin(word: str) -> bool:
    return bool(_WORD.fullmatch(word := normalise(word))) and max(word) < "\u0250"


def _is_kana(word: str) -> bool:
    return "ぁ" <= word[0] <= "ゖ"


def _tokens(text: str) -> list[tuple[str, str]]:
    return _TOKEN.findall(japanese.usual_spelling(normalise(text)))
