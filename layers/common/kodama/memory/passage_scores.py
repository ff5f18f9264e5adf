"""The second look at a memory that ranks well: which of its passages answer the question, and how well."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kodama.memory import keywords, passages
from kodama.memory.happenings import tells_of
from kodama.memory.hits import Hit
from kodama.memory.model import Memory
from kodama.memory.passages import Span
from kodama.memory.question import Question
from kodama.memory.ranking import Ranked
from kodama.memory.terms import Spelling
from kodama.memory.view import View

# Shares of the best passage's score. An answer often comes just after the sentence that names its subject.
_TO_THE_NEXT, _TO_THE_ONE_BEFORE, _TO_ALL = 0.6, 0.4, 0.2
_FOR_MEANING = 0.6
_FOR_THE_PERIOD = 1.5


class PassageReader:
    def __init__(self, view: View, question: Question, model: str) -> None:
        """`model` is the one that made the query's vector."""
        self._view, self._question, self._model = view, question, model
        self._phrases = keywords.phrases_of(question.text) if question.subject and not question.thread else frozenset()
        self.extra_candidates = keywords.EXTRA_CANDIDATES if self._phrases else 0

    def hit(self, ranked: Ranked, memory: Memory) -> Hit:
        spans = passages.split(memory.text)
        texts = [span.of(memory.text) for span in spans]
        bonuses = np.array([self._bonus(text, memory) for text in texts])
        if len(spans) == 1:
            return Hit(memory, ranked.score * float(bonuses[0]), ranked.direct, tuple(spans), (1,))
        held = np.array([list(map(Spelling(text).has_term, self._worths)) for text in texts], bool)
        worths = np.array(list(self._worths.values()))
        # Words that are strewn over a long entry say less than the same words in one passage.
        together = (held @ worths).max() / (held.any(axis=0) @ worths) if held.any() else 1
        # A word that is all over the entry doesn't say where in it to look.
        own = held @ (worths / np.sqrt(np.maximum(held.sum(axis=0), 1)))
        shares = _shared_out(self._with_meaning(own, ranked.place, spans, memory) * bonuses)
        order = np.argsort(-shares, kind="stable")
        score = ranked.score * float(together * bonuses[order[0]])
        return Hit(memory, score, ranked.direct, tuple(spans[at] for at in order), tuple(shares[order].tolist()))

    def tells_of_the_period(self, text: str, memory: Memory) -> bool:
        periods = self._question.periods
        return bool(periods) and tells_of(text, memory.time.astimezone(self._view.query.zone).date(), periods)

    @cached_property
    def _worths(self) -> dict[str, float]:
        return keywords.worths(self._view, self._question)

    def _bonus(self, text: str, memory: Memory) -> float:
        told_later = self.tells_of_the_period(text, memory) and not any(
            start <= memory.time.astimezone(self._view.query.zone).date() < end for start, end in self._question.periods
        )
        return keywords.phrase_bonus(text, self._phrases) * (_FOR_THE_PERIOD if told_later else 1)

    def _with_meaning(
        self, own: NDArray[np.float64], place: int, spans: list[Span], memory: Memory
    ) -> NDArray[np.float64]:
        """With neither words nor a vector to go by, the passage that says what happened comes first."""
        scores, vector = own / (own.max() or 1), self._view.query.vector
        if vector is not None and len(close := self._view.passage_similarities(place, self._model, vector)) == len(own):
            scores = scores + _FOR_MEANING * (close - close.min()) / (np.ptp(close) or 1)
        start = memory.highlight.start
        telling = np.array([span.start <= start < span.end for span in spans], np.float64)
        return np.asarray(scores + 0.05 + 0.01 * telling)


def _shared_out(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    own = (scores - scores.min()) / (np.ptp(scores) or 1) if np.ptp(scores) else np.ones(len(scores))
    shares: NDArray[np.float64] = np.maximum(own, _TO_ALL)
    shares[1:] = np.maximum(shares[1:], _TO_THE_NEXT * own[:-1])
    shares[:-1] = np.maximum(shares[:-1], _TO_THE_ONE_BEFORE * own[1:])
    return shares
