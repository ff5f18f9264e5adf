"""A memory that was found, with the part of it that matters."""

from collections.abc import Iterable
from dataclasses import dataclass

from kodama.app import App
from kodama.aws.keys import Shelf
from kodama.aws.table import batches
from kodama.memory.model import Memory
from kodama.memory.passages import Span, excerpt
from kodama.memory.view import View
from kodama.records import Derived
from kodama.sources import joined

IN_ONE_REQUEST = 100


@dataclass(frozen=True)
class Hit:
    memory: Memory
    score: float = 1
    """Comparable only within one answer."""
    direct: bool = True
    """The memory itself matches well enough to be quoted as the answer, with no model."""
    passages: tuple[Span, ...] = ()
    """Best first. With none, the whole memory."""
    shares: tuple[float, ...] = ()
    """The share of the score that each passage has."""
    alike: tuple[Memory, ...] = ()
    """Others that say nearly the same."""

    @property
    def text(self) -> str:
        return excerpt(self.memory.text, self.passages) if self.passages else self.memory.text

    @property
    def best(self) -> str:
        return excerpt(self.memory.text, self.passages[:1]) if self.passages else self.memory.text

    @property
    def is_whole(self) -> bool:
        return not self.passages or sum(end - start for start, end in self.passages) >= len(self.memory.text)

    @property
    def cited(self) -> Derived:
        return joined(memory.cited for memory in (self.memory, *self.alike))


def fetch(app: App, view: View, places: Iterable[int]) -> dict[int, Memory]:
    """Read these from the table, in one round trip. An index can lag, so the privacy rules are checked again."""
    keys = {int(place): Shelf.MEMORY.key(*view.address(int(place))) for place in places}
    found = {}
    for some in app.each(lambda batch: app.table.get_many(batch, Memory), list(batches(keys.values(), IN_ONE_REQUEST))):
        found.update(some)
    return {
        place: found[key] for place, key in keys.items() if key in found and view.query.admits(found[key], view.scopes)
    }
