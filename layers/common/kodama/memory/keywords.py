"""BM25, in which a memory may borrow a word that it lacks from the turns around it.

"Last Friday, with my sister" answers "When did you go camping?" only together with the turn before it. Borrowing word
by word rewards turns that complete each other, and not a run of turns that repeat one word.
"""

import math
from dataclasses import dataclass

import numpy as np

from kodama.memory import japanese
from kodama.memory.question import Question
from kodama.memory.terms import Word, as_speaker, is_light
from kodama.memory.vectors import Vector
from kodama.memory.view import Mask, Places, View

K1 = 0.7
B = 0.5

# What a term is worth, where a word of the subject is worth 1.
FRAMING_WORD = 0.4
DATE_WORD = 0.7
LONE_KANJI = 0.5
FRAGMENT = 0.3
NAME_OF_SOMEONE_PRESENT = 0.2

# The share of a word that a memory lends to the one so many turns after it, and to the rest of its sitting.
LENT = {1: 0.4, -1: 0.5, 2: 0.3, -2: 0.3}
LENT_TO_AN_ANSWER = 0.8
LENT_TO_THE_SITTING = 0.15


@dataclass(frozen=True)
class Keywords:
    own: Vector
    in_context: Vector
    coverage: Vector
    """The share of the subject, weighted by rarity, that each memory has in whole words of its own."""
    named: Mask
    """Said by someone whom the question names."""


def match(view: View, question: Question) -> Keywords:
    speakers = {word: places for word in question.words if len(places := _holding(view, tuple(map(as_speaker, word))))}
    named = np.zeros(len(view), bool)
    for places in speakers.values():
        named[places] = True
    # Where someone takes part, their name is mostly a way of addressing them. Elsewhere it is a subject.
    present = np.logical_or.reduceat(named, view.openers)[view.sitting] if speakers else named
    names = {term for word in speakers for term in word}

    length = view["length"]
    damping = K1 * (1 - B + B * length / max(length.mean(), 1))
    own, borrowed = np.zeros(len(view), np.float32), np.zeros(len(view), np.float32)
    lent_terms = {term for word in question.words for term in word}
    for term, worth in _worths(question).items():
        places, counts = view.find(term)
        scores = worth * _rarity(view, len(places)) * (K1 + 1) * counts / (counts + damping[places])
        if term in names:
            scores[present[places]] *= NAME_OF_SOMEONE_PRESENT
        own[places] += scores
        if term in lent_terms and len(places):
            borrowed += _borrowed(view, places, scores)
    return Keywords(own, own + borrowed, _coverage(view, question, speakers), named)


def _worths(question: Question) -> dict[str, float]:
    worths = {term: LONE_KANJI if japanese.is_one_kanji(term) else FRAGMENT for term in question.fragments}
    for word in question.words:
        worth = 1 if word in question.subject else FRAMING_WORD if is_light(word) else DATE_WORD
        # A long katakana word is many pairs, but hardly more telling than a short one.
        worths |= dict.fromkeys(word, worth / math.sqrt(len(word)))
    return worths


def _rarity(view: View, holders: int) -> float:
    return math.log(1 + (len(view) - holders + 0.5) / (holders + 0.5))


def _borrowed(view: View, places: Places, scores: Vector) -> Vector:
    """What each memory gains of one term from the best offer around it, beyond what it has itself."""
    sittings = view.sitting[places]
    best = np.zeros(len(view.openers), np.float32)
    np.maximum.at(best, sittings, scores)
    offers = (LENT_TO_THE_SITTING * best).take(view.sitting)
    for step, share in LENT.items():
        reaches = view.sitting.take(places + step, mode="clip") == sittings
        reaches &= (places + step >= 0) & (places + step < len(view))
        shares = np.where(view["asks"][places], LENT_TO_AN_ANSWER, share) if step == 1 else share
        takers = places[reaches] + step
        offers[takers] = np.maximum(offers[takers], (scores * shares)[reaches])
    offers[places] = np.maximum(offers[places] - scores, 0)
    return offers


def _coverage(view: View, question: Question, speakers: dict[Word, Places]) -> Vector:
    # A name alone is no answer to "Does Mika ski?", though it is to "What did Mika say?".
    topics = [word for word in question.subject if word not in speakers]
    covered, whole = np.zeros(len(view), np.float32), 0.0
    for word in topics or question.subject:
        places = _holding(view, word) if topics else np.union1d(_holding(view, word), speakers[word])
        rarity = _rarity(view, max(len(places), 1))
        covered[places] += rarity
        whole += rarity
    return covered / whole if whole else covered


def _holding(view: View, word: Word) -> Places:
    places = view.find(word[0])[0]
    for term in word[1:]:
        places = np.intersect1d(places, view.find(term)[0], assume_unique=True)
    return places
