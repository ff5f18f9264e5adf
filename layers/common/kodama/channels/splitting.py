"""Fitting text to a limit, by the platform's own count, without cutting inside what reads as one character."""

from collections.abc import Callable

import regex

Measure = Callable[[str], int]

_GRAPHEME = regex.compile(r"\X")
# Best first: a paragraph, a line, a sentence, a clause or word.
_BREAKS = tuple(
    regex.compile(pattern) for pattern in (r"\n\s*\n", r"\n", r"[。！？…]+[」』）]*|[.!?][\"')]*\s", r"[、，\s]")
)


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def graphemes(text: str) -> list[str]:
    return _GRAPHEME.findall(text)


def split(text: str, limit: int, measure: Measure = len, *, taken: int = 0) -> list[str]:
    """Pieces that each fit, the first with `taken` to spare. Only white space at the cuts is lost."""
    pieces = []
    rest, room = text.strip(), limit - taken
    while rest:
        ends = _ends_within(rest, room, measure)
        cut = len(rest) if ends[-1] == len(rest) else _best_cut(rest, ends)
        if piece := rest[:cut].rstrip():
            pieces.append(piece)
            room = limit
        # Indentation after a line break belongs to the next line.
        rest = rest[cut:].lstrip("\n") if rest[cut - 1] == "\n" else rest[cut:].lstrip()
    return pieces


def clip(text: str, limit: int, measure: Measure = len) -> str:
    if measure(text) <= limit:
        return text
    return text[: _ends_within(text, limit - 1, measure)[-1]].rstrip() + "…"


def _ends_within(text: str, room: int, measure: Measure) -> list[int]:
    """Each place where the text could be cut so that what comes before it fits."""
    if len(text) <= room and measure(text) <= room:
        return [len(text)]
    # No measure counts less than one for a code point, so nothing past this window can fit.
    window = text[: room + 1]
    # A pile of combining marks can be longer than a whole message. Only then is a character cut.
    return _ends(graphemes(window), room, measure) or _ends(list(window), room, measure) or [1]


def _ends(units: list[str], room: int, measure: Measure) -> list[int]:
    ends, end = [], 0
    for unit in units:
        room -= measure(unit)
        if room < 0:
            break
        end += len(unit)
        ends.append(end)
    return ends


def _best_cut(text: str, ends: list[int]) -> int:
    # Cut only in the second half, since a very short piece would cost an extra message.
    allowed = set(ends[len(ends) // 2 :])
    for pattern in _BREAKS:
        if cuts := allowed.intersection(found.end() for found in pattern.finditer(text, 0, ends[-1])):
            return max(cuts)
    return ends[-1]
