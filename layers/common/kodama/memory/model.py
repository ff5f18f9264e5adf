"""A memory: one thing that a person said, in their own words."""

from datetime import datetime

from kodama.records import Derived, Record
from kodama.sources import quoting, voice


class WeightChange(Record):
    time: datetime
    reason: str
    """pinned, unpinned or repeated."""
    weight: float
    event: str = ""


class Memory(Record):
    id: str
    scope: str
    time: datetime
    text: str
    person: str
    """Who said it; empty for the other side of an imported chat."""
    speaker: str = ""
    """Their name, as it was then."""
    account: str = ""
    conversation: str = ""
    """Where it was said. Memories are neighbours only within one conversation."""
    addressed: tuple[str, ...] = ()
    """The characters that it was said to."""
    journal: bool = False
    """A note, an import, or something said to the past self alone. Companions need permission to see it."""
    source_id: str = ""
    """The platform's id of the message, or the id that an imported row had."""
    import_id: str = ""
    described: bool = False
    """A model wrote the text, describing a photo. It is never evidence about the person."""
    category: str = ""
    category_confirmed: bool = False
    weight: float = 1.0
    weight_history: tuple[WeightChange, ...] = ()
    pinned: bool = False
    edited: datetime | None = None
    expires: datetime | None = None

    @property
    def cited(self) -> Derived:
        """What a record that is written from this memory carries."""
        return quoting((self.id, voice(self.conversation, self.person)), journal=self.journal)
