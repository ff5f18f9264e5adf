"""A long entry as passages: runs of whole sentences, named by where they stand in its text."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kodama.clipping import SENTENCE_END

# An entry of up to this many characters is one passage. Changing either size makes stored vectors name the wrong ones.
LONGEST = 500
_USUAL = 300
_GAP = "…"


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


def split(text: str) -> list[Span]:
    """Every character is in exactly one. A passage ends with its paragraph, unless that would leave it very short."""
    if len(text) <= LONGEST:
        return [Span(0, len(text))]
    passages: list[Span] = []
    for sentence in sentences(text):
        if passages and _goes_on(text, passages[-1], sentence):
            passages[-1] = Span(passages[-1].start, sentence.end)
        else:
            passages.append(sentence)
    return passages


def sentences(text: str) -> list[Span]:
    """Each with the blank space that follows it."""
    found: list[Span] = []
    start = 0
    for end in (*(match.end() for match in SENTENCE_END.finditer(text)), len(text)):
        if found and not text[start:end].strip():
            found[-1] = Span(found[-1].start, end)
        else:
            found += _cut_to_size(text, start, end)
        start = end
    return found


def around(text: str, centre: Span, most: int, *, before: int = 0) -> Span:
    """The span with as many of the sentences after it, and then before it, as fit in `most` characters.

    Up to `before` of those characters go first to what comes before it.
    """
    every, end = sentences(text), centre.end
    start = min((it.start for it in every if centre.start - before <= it.start <= centre.start), default=centre.start)
    end = max((it.end for it in every if end <= it.end <= start + most), default=end)
    return Span(min((it.start for it in every if end - most <= it.start <= start), default=start), end)


def excerpt(text: str, spans: Iterable[Span]) -> str:
    """In the order written, with an ellipsis wherever something is left out."""
    shown, reached = "", 0
    for start, end in sorted(spans):
        shown = f"{shown.rstrip()}{_GAP}{text[start:end].lstrip()}" if start > reached else shown + text[reached:end]
        reached = max(reached, end)
    return shown.strip() + (_GAP if text[reached:].strip() else "")


def _goes_on(text: str, passage: Span, sentence: Span) -> bool:
    ends_a_paragraph = text[passage.end - 1] == "\n" and passage.end - passage.start >= _USUAL // 2
    return not ends_a_paragraph and sentence.end - passage.start <= _USUAL


def _cut_to_size(text: str, start: int, end: int) -> Iterator[Span]:
    """Some people write with no full stops."""
    while end - start > LONGEST:
        pause = max(text.rfind(mark, start + _USUAL // 2, start + _USUAL) for mark in " \u3000、,") + 1
        yield Span(start, start := pause or start + _USUAL)
    yield Span(start, end)
