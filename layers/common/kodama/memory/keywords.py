"""Keyword scores: BM25 with the turns around a memory as context, and a bonus for matching Japanese phrases.

"Last Friday, with my sister" answers "When did you go camping?" only together with the turn before it, so a memory may
borrow a word that it lacks. Borrowing word by word rewards turns that complete each other, not turns that repeat.
"""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from kodama.memory import japanese, passages
from kodama.memory.japanese import KANJI
from kodama.memory.model import Memory
from kodama.memory.passages import Span
from kodama.memory.question import Question
from kodama.memory.related import related_to
from kodama.memory.terms import Spelling, Word, as_key, as_speaker, is_light, normalise, words
from kodama.memory.vectors import Vector
from kodama.memory.view import Mask, Places, View

K1 = 0.6
B = 0.5

# The weight of each kind of term, where a word of the question's subject weighs 1.
FRAMING_WORD = 0.4
DATE_WORD = 0.7
LONE_KANJI = 0.5
FRAGMENT = 0.4
HINT = 0.7
NAME_OF_SOMEONE_PRESENT = 0.2

# The share of a word's score that a memory lends to the turn at each offset, and to the rest of its sitting.
LENT = {1: 0.4, -1: 0.5, 2: 0.3, -2: 0.3}
LENT_TO_AN_ANSWER = 0.8
LENT_TO_THE_SITTING = 0.15
TOO_COMMON_TO_LEND = 5000
# The best matches, and a few extra candidates, are ranked again by the phrases that they share with the question.
PHRASE_BONUS = 2.0
EXTRA_CANDIDATES = 5
# Three letters of hiragana alone are mostly grammar.
_HAS_KANJI_OR_KATAKANA = re.compile(f"[{KANJI}ァ-ヺ]")
_LONGEST_QUESTION = 600


@dataclass(frozen=True)
class Keywords:
    own: Vector
    in_context: Vector
    coverage: Vector
    """The share of the subject, weighted by rarity, that each memory has in whole words of its own or hints."""
    named: Mask
    """Said by someone whom the question names."""


def match(view: View, question: Question) -> Keywords:
    speakers = {word: places for word in question.words if len(places := _matches(view, tuple(map(as_speaker, word))))}
    named = np.zeros(len(view), bool)
    for places in speakers.values():
        named[places] = True
    # In a sitting that someone speaks in, their name mostly addresses them, so it counts for less.
    present = np.logical_or.reduceat(named, view.openers)[view.sitting] if speakers else named
    names = {term for word in speakers for term in word}

    length = view["length"]
    damping = K1 * (1 - B) + K1 * B / max(float(length.mean()), 1) * length
    own, lending = np.zeros(len(view), np.float32), _Lending(view)
    lent_terms = {term for word in question.words for term in word}
    for term, worth in _term_weights(question).items():
        places, counts = view.find(term)
        scores = counts / (counts + damping.take(places)) * (worth * _rarity(view, len(places)) * (K1 + 1))
        if term in names:
            scores[present[places]] *= NAME_OF_SOMEONE_PRESENT
        np.add.at(own, places, scores)
        if term in lent_terms and 0 < len(places) <= TOO_COMMON_TO_LEND:
            lending.lend(places, scores)
    hints = {word: hinting_at(view, word) for word in question.subject if word not in speakers}
    for word, places in (hint for hint in hints.items() if len(hint[1])):
        rarity = _rarity(view, len(places) + len(_matches(view, word)))
        own[places] += HINT * rarity * (K1 + 1) / (1 + damping.take(places))
    return Keywords(own, own + lending.borrowed(), _coverage(view, question, speakers, hints), named)


def hinting_at(view: View, word: Word) -> Places:
    """The memories that lack a word, but have it as a search key or have a related one."""
    keyed = [_matches(view, tuple(map(as_key, form))) for form in (word, *related_to(word))]
    found = [
        *(places[view.has_keys[places]] for places in keyed if len(places)),
        *(_matches(view, it) for it in related_to(word)),
    ]
    return np.setdiff1d(np.concatenate(found), _matches(view, word)) if found else keyed[0]


def hinting_sentence(memory: Memory, choices: Iterable[Sequence[str]]) -> Span:
    """Where a memory that only hints at some words is likeliest to do so."""
    related = [other for choice in choices for word in words(" ".join(choice)) for other in related_to(word)]
    spellings = ((sentence, Spelling(sentence.of(memory.text))) for sentence in passages.sentences(memory.text))
    found = (sentence for sentence, it in spellings if any(all(map(it.has_term, word)) for word in related))
    return next(found, None) or memory.highlight


def worths(view: View, question: Question) -> dict[str, float]:
    """What each term is worth to a passage that holds it."""
    hints = {term: HINT / len(other) for word in question.subject for other in related_to(word) for term in other}
    weights = hints | _term_weights(question)
    return {term: weight * _rarity(view, len(view.find(term)[0])) for term, weight in weights.items()}


def phrases_of(question: str) -> frozenset[str]:
    text = normalise(question[:_LONGEST_QUESTION])
    return frozenset(filter(_HAS_KANJI_OR_KATAKANA.search, (text[at : at + 3] for at in range(len(text) - 2))))


def phrase_bonus(text: str, phrases: frozenset[str]) -> float:
    said = normalise(text)
    return 1 + PHRASE_BONUS * sum(phrase in said for phrase in phrases) / max(len(phrases), 1)


class _Lending:
    """For each term, a memory gains the best score that a neighbour lends it, minus its own score."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._by_sitting = np.zeros(len(view.openers), np.float32)
        self._beyond_that = np.zeros(len(view), np.float32)

    def lend(self, places: Places, scores: Vector) -> None:
        view, sittings = self._view, self._view.sitting[places]
        floor = np.zeros_like(self._by_sitting)
        np.maximum.at(floor, sittings, LENT_TO_THE_SITTING * scores)
        floors = floor[sittings]
        offers = np.zeros_like(self._beyond_that)
        for step, share in LENT.items():
            shares = np.where(view["asks"][places], LENT_TO_AN_ANSWER, share) if step == 1 else share
            takers = places + step
            reached = (takers >= 0) & (takers < len(view)) & (view.sitting.take(takers, mode="clip") == sittings)
            np.maximum.at(offers, takers[reached], (scores * shares - floors)[reached].astype(np.float32))
        offers[places] = np.maximum(offers[places] - scores, -floors)
        self._by_sitting += floor
        self._beyond_that += offers

    def borrowed(self) -> Vector:
        return self._by_sitting.take(self._view.sitting) + self._beyond_that


def _term_weights(question: Question) -> dict[str, float]:
    weights = {term: LONE_KANJI if japanese.is_one_kanji(term) else FRAGMENT for term in question.fragments}
    for word in question.words:
        worth = 1 if word in question.subject else FRAMING_WORD if is_light(word) else DATE_WORD
        # A long katakana word has many pairs of letters, but should not outweigh a short word.
        weights |= dict.fromkeys(word, worth / math.sqrt(len(word)))
    return weights


def _rarity(view: View, holders: int) -> float:
    return math.log(1 + (len(view) - holders + 0.5) / (holders + 0.5))


def _coverage(view: View, question: Question, speakers: dict[Word, Places], hints: dict[Word, Places]) -> Vector:
    # A name alone is no answer to "Does Mika ski?", though it is to "What did Mika say?".
    topics = [word for word in question.subject if word not in speakers]
    covered, whole = np.zeros(len(view), np.float32), 0.0
    for word in topics or question.subject:
        places = _matches(view, word) if topics else np.union1d(_matches(view, word), speakers[word])
        rarity = _rarity(view, max(len(places), 1))
        np.add.at(covered, places, np.float32(rarity))
        covered[hints.get(word, [])] += HINT * rarity
        whole += rarity
    return covered / whole if whole else covered


def _matches(view: View, word: Word) -> Places:
    places = view.find(word[0])[0]
    for term in word[1:]:
        places = np.intersect1d(places, view.find(term)[0], assume_unique=True)
    return places
