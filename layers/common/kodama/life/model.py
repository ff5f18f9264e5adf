"""What is stored of an inner life, apart from its vault."""

from datetime import date, datetime
from typing import Literal

from kodama.records import Derived, Record
from kodama.sources import ORIGIN

StimulusKind = Literal["said", "result", "feed", "season", "link"]
LogKind = Literal["thought", "wanted", "turned_down", "searched", "wrote", "finished", "abandoned", "rested", "told"]


class Stimulus(Derived):
    """Something from outside the character that a want can start from."""

    kind: StimulusKind
    ref: str
    """A memory's id, an address, a date, or the path of the note that holds the link."""
    topic: str = ""
    """Empty for something that the person said: code never makes a query out of their words."""
    text: str = ""
    """Never stored for something that the person said. The memory is the record."""
    detail: str = ""
    """A feed item's own summary. Only a note is ever written from it, never a want or a plan."""
    imported: bool = False

    @property
    def is_outside(self) -> bool:
        """Whether a stranger may have chosen its words."""
        return self.imported or self.kind in ("result", "feed", "link")


class Want(Derived):
    id: str
    time: datetime
    topic: str
    outcome: str
    stimulus: Stimulus
    steps: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    """Links for its note. They are chosen with the plan, so that no web page can start a later want."""
    done: int = 0
    stalls: int = 0
    noted: bool = False
    rested: bool = False
    to_tell: bool = False


class Day(Record):
    """Counts for one day in the person's own zone."""

    day: date | None = None
    wants: int = 0
    searches: int = 0
    messages: int = 0


class Writing(Record):
    """Notes on their way to the vault. S3 can't make a write conditional on the table, so they are announced here."""

    time: datetime
    cites: tuple[str, ...]
    standing: Derived | None = None
    """The same sources, as a sweep looks for them. Once it has taken this, the notes must go too."""


class Life(Record):
    """One character's state with one person. It exists wherever there is a vault or a log."""

    on: bool = False
    want: Want | None = None
    leads: tuple[Stimulus, ...] = ()
    """Search results that may start a later want."""
    used: tuple[str, ...] = ()
    """Digests of the latest stimuli."""
    today: Day = Day()
    resting_until: datetime | None = None
    ticked: datetime | None = None
    busy_until: datetime | None = None
    writing: dict[str, Writing] = {}

    def is_withdrawn(self, note: Derived) -> bool:
        """Whether the note reached the vault after a sweep had passed, and has yet to be removed."""
        late = (writing for writing in self.writing.values() if not writing.standing)
        return any(source != ORIGIN and source in note.sources for writing in late for source in writing.cites)


class Thought(Derived):
    """One line of the log. Code writes every kind but `thought`, so the log says what really happened."""

    time: datetime
    kind: LogKind
    text: str
    topic: str = ""
    outside: bool = False
    """It was written with outside text in the prompt, so later prompts get only its topic."""


class Wish(Derived):
    character: str
    time: datetime
    text: str
