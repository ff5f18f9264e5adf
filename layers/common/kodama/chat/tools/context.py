"""What a tool is given, and what it gives back. Tools store nothing: their writes are gathered, and made at the end."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import AliasChoices, Field

from kodama.actions import Context
from kodama.chat.scene import Scene
from kodama.chat.tools.web_search import Reason
from kodama.chat.tools.writes import Writes
from kodama.conversation.talk import PAST_SELF
from kodama.life.model import Want
from kodama.life.outside import Found
from kodama.life.vault.cards import Card
from kodama.memory.hits import Hit
from kodama.provenance import Provenance
from kodama.records import Derived
from kodama.sources import joined

# A model writes every use of a tool as {do, what, text}, which keeps the schema in each prompt small.
What = Annotated[str, Field(min_length=1, max_length=300, validation_alias=AliasChoices("what", "text"))]
Text = Annotated[str, Field(min_length=1, max_length=4000, validation_alias=AliasChoices("text", "what"))]


class Declined(Exception):
    """The tool did nothing. The argument says why, for the log."""


@dataclass(frozen=True)
class Brief:
    """What one reply, or one step of research, is about."""

    subject: str
    """The person's latest messages, or the want. A write that has nothing to do with it is junk, or planted."""
    typed: str = ""
    """The person's own new words. Nothing else can ask for a note to be changed or deleted."""
    research: bool = False
    want: Want | None = None
    cards: Sequence[Card] = ()


@dataclass(frozen=True)
class Seen:
    """What the model has had in view, sorted by the rule that applies to it."""

    names: tuple[str, ...] = ()
    private: tuple[str, ...] = ()
    """Neither these texts' words nor the names may reach a search engine."""
    read: tuple[Derived, ...] = ()
    """The sources of all of it."""
    outside: tuple[str, ...] = ()
    """Texts that a stranger may have worded."""
    replies: tuple[str, ...] = ()
    """What characters have said, which can repeat what they read earlier."""
    unquotable: tuple[str, ...] = ()
    """Under light privacy, what the person said, which must not be kept word for word."""

    def __add__(self, more: "Seen") -> "Seen":
        return Seen(**{name: texts + getattr(more, name) for name, texts in vars(self).items()})


@dataclass(frozen=True)
class Work:
    """What the tools have done so far."""

    writes: Writes
    query: str = ""
    results: Sequence[Found] = ()
    hits: tuple[Hit, ...] = ()
    """Found by looking again. Their numbers run on from the scene's."""
    trouble: Reason | None = None
    declined: frozenset[tuple[str, str]] = frozenset()
    """Each tool that was asked for and did nothing, with the reason."""
    outcome: Literal["", "complete", "abandon", "rest"] = ""
    to_tell: bool = False


@dataclass(frozen=True)
class Report:
    """What one use of a tool comes to."""

    work: Work | None = None
    lines: list[str] | None = None
    """For the model to read. With None, the tool costs no further model call."""
    seen: Seen = Seen()
    outside_text: bool = False


@dataclass(frozen=True, kw_only=True)
class ToolContext(Context):
    brief: Brief
    seen: Seen
    work: Work
    scene: Scene | None = None
    """None in research."""

    @property
    def is_past_self(self) -> bool:
        return self.work.writes.character == PAST_SELF

    @property
    def seconds_left(self) -> float:
        return (self.attempt.deadline - self.app.now()).total_seconds()

    def after(self, report: Report) -> "ToolContext":
        outside_text = self.outside_text or report.outside_text
        return replace(self, work=report.work or self.work, seen=self.seen + report.seen, outside_text=outside_text)

    @property
    def in_view(self) -> Provenance:
        """For the next model call."""
        return self.provenance(*self.seen.read)

    def having_asked(self) -> "ToolContext":
        """After a model call, whose origin stands for all that had been read."""
        return replace(self, seen=replace(self.seen, read=(self.in_view.cited,)))

    @property
    def cited(self) -> Derived:
        """What anything that is written now carries."""
        return joined(self.seen.read)

    def writing(self, **writes: object) -> Report:
        return Report(replace(self.work, writes=self.work.writes.but(**writes)))
