"""A memory: one thing that a person said, in their own words."""

import re
from datetime import datetime

from kodama.ids import digest
from kodama.memory import evidence, passages
from kodama.records import Derived, Record
from kodama.sources import quoting, voice

FROM_AN_ASSISTANT = "mcp"
"""The conversation of the entries that another assistant has added."""
FROM_A_PAGE = "page"
"""The conversation of the entries that their person wrote on a page, perhaps for an earlier day."""
LONGEST = 50_000
"""In characters, for a text that is written or edited. An item of the table holds 400 KB."""


def trimmed(text: str) -> str:
    """Without blank lines around it. An indented first line stays so, as Japanese paragraphs are."""
    return re.sub(r"\A\s*\n", "", text.rstrip())


class WeightChange(Record):
    time: datetime
    reason: str
    """pinned, unpinned or repeated."""
    weight: float
    event: str = ""


class Reading(Derived):
    """What a model made of a memory in the background. None of it is ever shown, or is evidence."""

    up_to: datetime
    """The time of the newest memory that was read with it."""
    keys: tuple[str, ...] = ()
    """Other words that it might be searched by."""
    importance: int = 0
    """From 0 for routine to 3 for a turning point."""
    highlight: int | None = None
    """Where in the text the words that say what happened begin."""


class Memory(Record):
    id: str
    scope: str
    time: datetime
    text: str
    person: str
    """Who said it; empty for the other side of an imported chat, and for another assistant."""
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
    reading: Reading | None = None

    @property
    def version(self) -> str:
        """Changes whenever the text does."""
        return digest(self.text)

    @property
    def keys(self) -> tuple[str, ...]:
        return self.reading.keys if self.reading else ()

    @property
    def importance(self) -> int:
        return self.reading.importance if self.reading else 2 * evidence.is_milestone(self.text)

    @property
    def highlight(self) -> passages.Span:
        """The sentence that says what happened."""
        sentences = passages.sentences(self.text)
        if self.reading and (start := self.reading.highlight) is not None:
            return next((sentence for sentence in sentences if start < sentence.end), sentences[0])
        return next((it for it in sentences if evidence.is_milestone(it.of(self.text))), sentences[0])

    @property
    def cited(self) -> Derived:
        """What a record that is written from this memory carries."""
        return quoting((self.id, voice(self.conversation, self.person)), journal=self.journal)
