"""What a sweep is after: some sources, and every origin that leads back to one of them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

from kodama.conversation.turns import Removal
from kodama.memory.model import Memory
from kodama.provenance import EVER, Origin
from kodama.sources import UNTRACED, edges


@dataclass(frozen=True)
class Unwanted:
    ids: frozenset[str]
    why: Removal
    since: datetime = EVER
    """Nothing that was written before this owes them anything, so a sweep reads no further back."""
    heard: datetime | None = None
    """When they first came up in talk. Whatever was written later goes too, unless its sources are known."""

    def touches(self, sources: Iterable[str], written: datetime | None = None) -> bool:
        named = edges(tuple(sources))
        in_doubt = self.heard is not None and UNTRACED in named and (written is None or written >= self.heard)
        return in_doubt or not self.ids.isdisjoint(named)

    def heard_at(self, *times: datetime | None) -> Self:
        return replace(self, heard=min(filter(None, (self.heard, *times)), default=None))

    def following(self, origins: Iterable[Origin]) -> Self:
        """With each of these that leads back to it, however long the chain."""
        reached, citing = [*self.ids], dict[str, list[str]]()
        for origin in origins:
            if self.touches(origin.sources, origin.time):
                reached.append(origin.id)
            for source in origin.sources:
                citing.setdefault(source, []).append(origin.id)
        for source in reached:  # The list grows during the loop.
            reached += citing.pop(source, ())
        return replace(self, ids=frozenset(reached))


def stored_since(memory: Memory) -> datetime:
    """An imported entry bears its own date, which may be later than the day on which it was first read."""
    return EVER if memory.import_id else memory.time
