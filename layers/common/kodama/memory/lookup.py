"""Every memory that has some words. The index narrows them down, and each one's own text decides."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kodama.app import App
from kodama.memory import passages
from kodama.memory.hits import Hit, fetch
from kodama.memory.model import Memory
from kodama.memory.passages import Span
from kodama.memory.terms import Spelling, needed_for
from kodama.memory.view import Mask, View

MOST_CHECKED = 5000
_SHOWN = 150
_LONGEST_QUERY = 500
_WORD = re.compile(r'["“「]([^"”」]+)["”」]|(\S+)')
_PUNCTUATION = ".,!?;:()。、！？（）"


@dataclass(frozen=True)
class Lookup:
    hits: list[Hit]
    """Newest first, each with the part that has the words."""
    unchecked: int
    """How many older memories may have them too."""


def look_up(app: App, view: View, words: Sequence[str], among: Mask, *, skip: int = 0, most: int = 0) -> Lookup:
    """Questions and greetings count like anything else, and so does another spelling or form of a word.

    Of the memories that may have the words, it passes over the newest `skip` and reads the next `most`.
    """
    end = skip + (most or MOST_CHECKED)
    places = np.flatnonzero(among & may_have(view, words))
    newest = places[np.argsort(view["time"][places], kind="stable")[::-1]]
    memories = (memory for memory in fetch(app, view, newest[skip:end]).values() if has(memory.text, words))
    hits = [Hit(memory, 1, True, (_around(memory, words),)) for memory in memories]
    return Lookup(hits, max(0, len(places) - end))


def words_in(text: str) -> list[str]:
    """Split at spaces, except inside quotes. The punctuation around a word is no part of it."""
    found = ("".join(groups) for groups in _WORD.findall(text[:_LONGEST_QUERY]))
    return [word.strip(_PUNCTUATION) or word for word in found]


def may_have(view: View, words: Sequence[str]) -> Mask:
    """A word that is not indexed, such as "not" or an emoji, rules nothing out."""
    return view.having([term for word in words for term in needed_for(word)])


def has(text: str, words: Sequence[str]) -> bool:
    return all(map(Spelling(text).has_word, words))


def sentences_with(text: str, words: Sequence[str]) -> list[Span]:
    """Those that have the most of the words."""
    counts = {it: sum(map(Spelling(it.of(text)).has_word, words)) for it in passages.sentences(text)}
    most = max(counts.values())
    return [sentence for sentence, count in counts.items() if count == most]


def _around(memory: Memory, words: Sequence[str]) -> Span:
    if len(memory.text) <= _SHOWN:
        return Span(0, len(memory.text))
    return passages.around(memory.text, sentences_with(memory.text, words)[0], _SHOWN)
