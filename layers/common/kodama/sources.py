"""What a derived record names as its sources. Forgetting follows these edges, and never compares text.

A source is the id of a memory, a voice, or an origin, which stands for everything that was in one prompt.
"""

from collections.abc import Iterable

from kodama.ids import digest
from kodama.records import Derived

ORIGIN = "~"
"""Starts an origin's id. Alone, it says that a list of memories is complete; older releases wrote incomplete ones."""
UNTRACED = "?"
"""Something went in whose own sources are unknown, so it may hold anything that had been heard by then."""


def quoting(ids: Iterable[str], *, journal: bool = False) -> Derived:
    """The sources of a text that owes nothing to anything but these."""
    ids = tuple(ids)
    return Derived(sources=tuple(dict.fromkeys((ORIGIN, *ids))) if ids else (), journal=journal)


def voice(conversation: str, person: str) -> str:
    """A source for whatever one person said in one conversation. It says whose words they were once those are gone."""
    return f"@{digest(conversation, person)}"


def is_traced(sources: Iterable[str]) -> bool:
    return any(source.startswith(ORIGIN) for source in sources)


def edges(sources: tuple[str, ...]) -> tuple[str, ...]:
    """The sources, marked if they are incomplete."""
    return sources if not sources or is_traced(sources) else (*sources, UNTRACED)


def joined(parts: Iterable[Derived]) -> Derived:
    """The sources of something written from all of these."""
    parts = list(parts)
    sources = tuple(dict.fromkeys(source for part in parts for source in edges(part.sources)))
    return Derived(sources=sources, journal=any(part.journal for part in parts))
