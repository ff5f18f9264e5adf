"""One run of a background job for one conversation or person, and how it asks the model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel

from kodama.app import App
from kodama.aws.table import Guard
from kodama.clipping import shortened
from kodama.llm.errors import Refused, Unusable
from kodama.llm.meter import Meter
from kodama.llm.prompt import Message
from kodama.messages.incoming import Place
from kodama.people.model import Person
from kodama.personas.library import PersonaLibrary
from kodama.provenance import Provenance
from kodama.records import Derived
from kodama.sources import joined

R = TypeVar("R", bound=BaseModel)

TURNS_AT_ONCE = 40
TURNS_CAUGHT_UP = 400
_SECONDS = 60


class Notes(BaseModel):
    summary: str


@dataclass(frozen=True)
class Summarising:
    app: App
    meter: Meter
    place: Place
    person: Person
    """Whose language and time zone it uses."""
    unchanged: Guard

    def template(self, name: str) -> str:
        return self.app.shared(PersonaLibrary).template(name, self.person.language)

    def provenance(self, *read: Derived) -> Provenance:
        return Provenance(self.place.scope, joined(read), self.unchanged)

    def ask(
        self,
        task: str,
        lines: Sequence[str],
        result: type[R],
        provenance: Provenance,
        *,
        max_tokens: int,
        strong: bool = True,
    ) -> R:
        messages = [Message("system", task), Message("user", "\n".join(lines))]
        timeout = max(_SECONDS, self.meter.config.timeout)
        return self.meter.ask(messages, result, provenance, strong=strong, timeout=timeout, max_tokens=max_tokens)

    def notes(self, task: str, lines: Sequence[str], provenance: Provenance, *, max_chars: int) -> str:
        """Empty if the model refuses."""
        text = self._written(task, lines, provenance, max_chars, strong=True)
        if text == "":
            raise Unusable("an empty summary")
        return shortened(text or "", max_chars)

    def addition(self, task: str, lines: Sequence[str], provenance: Provenance, *, max_chars: int) -> str:
        """By the chat model. Empty if there is nothing to add, or if the model refuses."""
        text = self._written(task, lines, provenance, max_chars, strong=False) or ""
        return shortened(" ".join(text.split()), max_chars - 1)  # Its line break counts too.

    def _written(
        self, task: str, lines: Sequence[str], provenance: Provenance, max_chars: int, *, strong: bool
    ) -> str | None:
        """None if the model refuses: asking again would be refused again, and no later turn would ever be covered."""
        try:
            return self.ask(task, lines, Notes, provenance, max_tokens=max_chars + 300, strong=strong).summary.strip()
        except Refused:
            return None
