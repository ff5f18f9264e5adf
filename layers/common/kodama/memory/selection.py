"""Choosing what fits in a prompt: the best passages of the best hits, with near-duplicates folded into one."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from kodama.memory import evidence
from kodama.memory.hits import Hit
from kodama.memory.passages import LONGEST, Span
from kodama.memory.terms import index_terms

_SAME = 0.85
# What a line of the prompt has besides its text and speaker. Lines of one hour share a date.
_NUMBER_AND_QUOTES, _DATE, _ANOTHER_DATE = 10, 24, 12
MOST_DATES = 12
"""How many of a folded line's other dates are written out."""
_WORTH_SHOWING = 0.04
_THRIFT, _A_SHORT_LINE = 0.25, 100


def size(text: str) -> int:
    """Characters, where one outside ASCII counts for more, since it takes several times the tokens."""
    return len(text) + (len(text) - len(text.encode("ascii", "ignore"))) // 2


def size_of(hits: Iterable[Hit]) -> int:
    return sum(size(hit.text) + len(hit.memory.speaker) + _NUMBER_AND_QUOTES + _DATE for hit in hits)


def folded(hits: Iterable[Hit]) -> list[Hit]:
    """One hit for each group that says nearly the same. Lines that differ in a number or a "not" stay apart."""
    groups: list[tuple[object, set[str], list[Hit]]] = []
    for hit in hits:
        text = hit.memory.text
        said = set(index_terms(text)) if len(text) <= LONGEST else set()
        kind = (hit.memory.person, hit.memory.speaker, evidence.is_negative(text), re.findall(r"\d+", text))
        alike = (group for its, terms, group in groups if its == kind and len(said & terms) > _SAME * len(said | terms))
        if group := next(alike, None):
            group.append(hit)
        else:
            groups.append((kind, said, [hit]))
    return [replace(first, alike=tuple(hit.memory for hit in rest)) for _, _, (first, *rest) in groups]


def _value_for_room(offer: tuple[float, int, Span]) -> float:
    """Of two that match about as well, the shorter goes first, since more then fit."""
    score, _, (start, end) = offer
    return -score / float(max(end - start, _A_SHORT_LINE) ** _THRIFT)


def fitted(hits: Sequence[Hit], room: int, *, passages_each: int | None = None) -> list[Hit]:
    """In the same order, each with the passages that earned a place. `room` is a `size`."""
    offers = [
        (hit.score * share, number, passage)
        for number, hit in enumerate(hits)
        for passage, share in list(zip(hit.passages, hit.shares, strict=True))[:passages_each]
    ]
    least = _WORTH_SHOWING * max((score for score, _, _ in offers), default=0)
    chosen: dict[int, list[Span]] = {}
    hours: set[float] = set()
    for score, number, passage in sorted(offers, key=_value_for_room):
        hit, hour = hits[number], hits[number].memory.time.timestamp() // 3600
        cost = size(passage.of(hit.memory.text))
        if number not in chosen:
            cost += _NUMBER_AND_QUOTES + len(hit.memory.speaker) + _DATE * (hour not in hours)
            cost += _ANOTHER_DATE * min(len(hit.alike), MOST_DATES)
        if cost <= room and (score >= least or number not in chosen):
            room -= cost
            hours.add(hour)
            chosen.setdefault(number, []).append(passage)
    return [
        replace(hit, passages=tuple(chosen[number]), shares=()) for number, hit in enumerate(hits) if number in chosen
    ]
