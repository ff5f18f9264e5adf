"""A second look at the best few memories, once their text is at hand.

The index knows Japanese in pairs of characters. Longer phrases would double its size, so they are checked here.
"""

import re

from kodama.memory.japanese import KANJI
from kodama.memory.terms import normalise

SAME_PHRASES = 2.0
EXTRA_CANDIDATES = 5

# Three letters of hiragana alone are mostly grammar.
_TELLING = re.compile(f"[{KANJI}ァ-ヺ]")
_LONGEST = 600


def phrases_of(question: str) -> frozenset[str]:
    text = normalise(question[:_LONGEST])
    return frozenset(filter(_TELLING.search, (text[at : at + 3] for at in range(len(text) - 2))))


def factor(text: str, phrases: frozenset[str]) -> float:
    said = normalise(text)
    return 1 + SAME_PHRASES * sum(phrase in said for phrase in phrases) / max(len(phrases), 1)
