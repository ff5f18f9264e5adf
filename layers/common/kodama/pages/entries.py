"""Memories as a page shows them: a long one in part, the words that were searched for, and any kept photo."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from kodama.actions import Context, invoke
from kodama.features.journal.actions import NOON
from kodama.features.memories.actions import behind_reminders
from kodama.memory import lookup, passages, photos
from kodama.memory.hits import Hit
from kodama.memory.model import FROM_A_PAGE, Memory

LONGEST_IN_A_LIST = 600
"""In characters. Forty entries at their full length would not fit in a function's answer."""


@dataclass(frozen=True)
class Entry:
    memory: Memory
    pieces: list[tuple[str, bool]]
    """The text that is shown, each piece with whether it was searched for."""
    is_cut: bool
    photo: str
    """Its address, if it has one."""
    has_reminder: bool
    has_clock: bool
    """False if it was written for an earlier day, at no particular time."""

    @property
    def is_long(self) -> bool:
        return len(self.memory.text) > LONGEST_IN_A_LIST


def entries_of(ctx: Context, hits: Sequence[Hit], words: str = "", *, whole: bool = False) -> list[Entry]:
    reminding = invoke(behind_reminders, ctx) if hits else set()
    links = photos.links(ctx.app, [hit.memory for hit in hits])

    def entry(hit: Hit) -> Entry:
        memory, is_cut = hit.memory, not whole and len(hit.memory.text) > LONGEST_IN_A_LIST
        pieces = _marked(_part_of(hit) if is_cut else memory.text, words)
        is_backdated = memory.conversation == FROM_A_PAGE and memory.time.astimezone(ctx.zone).time() == NOON
        return Entry(memory, pieces, is_cut, links.get(memory.id, ""), memory.id in reminding, not is_backdated)

    return list(map(entry, hits))


def _part_of(hit: Hit) -> str:
    """From the passage that was found, or else from the start."""
    start = hit.passages[0].start if hit.passages else 0
    return passages.excerpt(hit.memory.text, [passages.Span(start, start + LONGEST_IN_A_LIST // 2)])


def _marked(text: str, words: str) -> list[tuple[str, bool]]:
    wanted = "|".join(map(re.escape, sorted(lookup.words_in(words), key=len, reverse=True)))
    pieces = re.split(f"({wanted})", text, flags=re.IGNORECASE) if wanted else [text]
    return [(piece, bool(at % 2)) for at, piece in enumerate(pieces)]
