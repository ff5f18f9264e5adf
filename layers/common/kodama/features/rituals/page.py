"""A review being put together, section by section."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from kodama.chat.context import ChatContext
from kodama.features.rituals.writing import dated_quote, fit_to_send
from kodama.memory.model import Memory
from kodama.memory.reviews import Proposal

_POINTS = 3
_QUOTES_A_POINT = 2

Concern = Annotated[
    Literal["none", "self_harm"], Field(description="none, unless an entry shows a wish to die or to self-harm")
]


class Point(BaseModel):
    text: str = Field(description="one sentence, with no quotation")
    entries: list[int] = Field(description="numbers of the entries that show it, the clearest first")


class Page:
    def __init__(self, ctx: ChatContext, entries: Sequence[Memory]) -> None:
        self.ctx = ctx
        self.entries = entries
        self.sections: list[str] = []
        self.thoughts: list[str] = []
        self.quoted: list[str] = []
        self.proposal: Proposal | None = None
        self.worried = False

    def evidence(self, numbers: Iterable[int]) -> list[Memory]:
        return [self.entries[number - 1] for number in dict.fromkeys(numbers) if 1 <= number <= len(self.entries)]

    def add(self, heading: str, lines: Iterable[str]) -> None:
        if body := "\n".join(lines):
            self.sections.append(f"{self.ctx.say(f'rituals.heading_{heading}')}\n{body}")

    def add_points(self, heading: str, points: Iterable[Point], also_written: Sequence[str] = ()) -> None:
        """A point that no entry bears out is dropped."""
        originals = [*(entry.text for entry in self.entries), *also_written]
        checked = ((fit_to_send(self.ctx, point.text, originals), self.evidence(point.entries)) for point in points)
        kept = [(text, evidence) for text, evidence in checked if text and evidence][:_POINTS]
        self.add(heading, [line for text, evidence in kept for line in (self.bullet(text), *self.quotes(evidence))])
        if kept:
            self.thoughts.append(" ".join((self.ctx.say(f"rituals.heading_{heading}"), *(text for text, _ in kept))))

    def bullet(self, text: str) -> str:
        return self.ctx.say("rituals.bullet", text=text)

    def quotes(self, memories: Sequence[Memory], limit: int = _QUOTES_A_POINT) -> list[str]:
        """Those not yet on the page, or else the first again, so that no point stands without one."""
        chosen = [memory for memory in memories if memory.id not in self.quoted][:limit] or memories[:1]
        self.quoted += [memory.id for memory in chosen if memory.id not in self.quoted]
        return [dated_quote(self.ctx, memory) for memory in chosen]
