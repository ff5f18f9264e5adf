"""What one character's model call returns. `reply` comes first, and a broken extra field never costs it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from kodama.actions import Effects
from kodama.memory.hits import Hit
from kodama.records import Derived
from kodama.requests.proposals import Proposal

Used = Annotated[list[int], Field(description="numbers of the memories that the reply draws on")]
Concern = Annotated[
    Literal["none", "sexual_or_dependence", "self_harm"],
    Field(description="none, unless the new message asks for sexual or romantic role-play or shows a wish to die"),
]


class Upcoming(BaseModel):
    words: str = Field(description="what it is, in a few of their own words, copied exactly")
    when: str = Field(description="its day and time, copied exactly")
    over_by: int = Field(0, description="the hour of that day, 1 to 24, by which it is surely over")


ComingUp = Annotated[
    list[Upcoming],
    Field(description="a one-off event, newly told with its day, that they hope or fear for; no chore or pastime"),
]
Settled = Annotated[list[int], Field(description="numbers of the open threads now told of, called off or moved")]


class Answer(BaseModel):
    reply: str
    used: Used = []
    concern: Concern = "none"
    requests: list[Proposal] = []
    upcoming: ComingUp = []
    settled: Settled = []
    follow_up: str = Field("", description="empty, unless you are told to ask how something went")

    def hits(self, shown: Sequence[Hit]) -> tuple[Hit, ...]:
        numbered = dict(enumerate(shown, 1))
        return tuple(numbered[number] for number in self.used if number in numbered)


class PastSelfAnswer(Answer):
    category: str = Field("", description="the category of the new message")


class View(BaseModel):
    name: str
    impression: str


class CompanionAnswer(Answer):
    impression: str = Field("", description="what you now think of them: one first-person sentence")
    topic: str = Field("", description="what they told you they are doing or thinking about, in a few words")
    affinity: int = Field(0, description="-2 to 2: how this exchange moved your liking for them")
    mood: int = Field(0, description="-2 to 2: how it moved your mood")
    others: list[View] = Field([], description="one sentence on each other character who is here")


@dataclass(frozen=True)
class Said:
    answer: Answer
    cited: Derived = field(default_factory=Derived)
    """What everything that is written from the answer carries."""
    footnote: str = ""
    """What code adds under the reply, such as the sources of a search."""
    effects: Effects = field(default_factory=Effects)
    used: tuple[Hit, ...] = ()
    read_outside_text: bool = False
    """Through its tools."""
    by_code: bool = False
    """No model wrote it."""
