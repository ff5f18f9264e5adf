"""A character: a core that is in every prompt, and facets that are added when their keys are mentioned."""

from collections.abc import Sequence
from dataclasses import dataclass

from kodama.personas.triggers import Scanner
from kodama.texts import Language

# All in characters.
CORE_LIMIT = 24_000
FACET_LIMIT = 2_000
FACETS_BUDGET = 4_000
DEFAULT_MAX_CHARS = 300

_RECURSION_ROUNDS = 3


@dataclass(frozen=True)
class Facet:
    title: str
    text: str
    keys: tuple[str, ...] = ()
    secondary_keys: tuple[str, ...] = ()
    constant: bool = False
    case_sensitive: bool = False
    enabled: bool = True
    first: bool = False
    order: int = 100
    priority: int = 100

    @property
    def size(self) -> int:
        return len(self.title) + len(self.text)

    def is_called_by(self, scanner: Scanner) -> bool:
        def any_of(keys: tuple[str, ...]) -> bool:
            return any(scanner.finds(key, case_sensitive=self.case_sensitive) for key in keys)

        return self.constant or (any_of(self.keys) and (not self.secondary_keys or any_of(self.secondary_keys)))


@dataclass(frozen=True)
class Persona:
    id: str
    name: str
    language: Language
    core: str
    facets: tuple[Facet, ...] = ()
    model: str = ""
    max_chars: int = DEFAULT_MAX_CHARS
    aliases: tuple[str, ...] = ()
    has_avatar: bool = False
    from_a_card: bool = False
    """A stranger wrote it, so it may have been written to instruct the model."""
    tagline: str = ""
    interests: tuple[str, ...] = ()
    greeting: str = ""
    voice: str = ""
    scan_depth: int | None = None
    facet_budget: int | None = None
    recursive_facets: bool = False

    def facets_for(self, text: str | Sequence[str], *, budget: int = FACETS_BUDGET) -> list[Facet]:
        """The facets that a text, or recent messages oldest first, call up: in prompt order, within the budget."""
        messages = [text] if isinstance(text, str) else list(text)
        if self.scan_depth is not None:
            messages = messages[max(0, len(messages) - self.scan_depth) :]
        room = budget if self.facet_budget is None else min(budget, self.facet_budget)
        kept = []
        for facet in sorted(self._called_by("\n".join(messages)), key=lambda facet: (-facet.priority, facet.order)):
            if facet.size <= room:
                kept.append(facet)
                room -= facet.size
        return sorted(kept, key=lambda facet: (not facet.first, facet.order))

    def _called_by(self, text: str) -> list[Facet]:
        scanner = Scanner()
        waiting = [facet for facet in dict.fromkeys(self.facets) if facet.enabled]
        called: list[Facet] = []
        for _ in range(_RECURSION_ROUNDS if self.recursive_facets else 1):
            scanner.read(text)
            new = dict.fromkeys(facet for facet in waiting if facet.is_called_by(scanner))
            if not new:
                break
            called += new
            waiting = [facet for facet in waiting if facet not in new]
            text = "\n".join((text, *(facet.text for facet in new)))
        return called
