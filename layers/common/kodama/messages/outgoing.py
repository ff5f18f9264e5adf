"""What we say, before any platform's limits are applied."""

from pydantic import Field

from kodama.records import Record

MOST_PICTURES = 4
"""With its text, that is as many messages as LINE takes at once."""


class Button(Record):
    label: str
    command: str
    """The text that pressing it sends, at most 100 characters."""


class Bubble(Record):
    text: str
    speaker: str = "kodama"
    """A character's id, or `kodama` for what code says."""
    name: str = ""
    """The name to show it under; empty for the bot's own."""
    avatar_url: str = ""
    markdown: bool = False
    """A model or a persona's author wrote it. What code writes quotes people, so a page shows it as it is."""


class Utterance(Record):
    text: str
    voice: str
    """One of Amazon Polly's."""


class Speech(Record):
    """What an answer is to say aloud. It is stored with the answer, before any audio is made."""

    utterances: tuple[Utterance, ...]
    file: str = ""
    """The name to keep the audio under, for a platform that fetches it from us."""


class Audio(Record):
    mp3: bytes = Field(repr=False)
    milliseconds: int
    url: str = ""


class KeptPhoto(Record):
    """One that an answer is to show. Only this is stored with the answer."""

    scope: str
    memory: str


class Picture(Record):
    """The content or its address, whichever the platform takes."""

    jpeg: bytes = Field(default=b"", repr=False)
    url: str = ""


class Link(Record):
    """A button that opens a page."""

    title: str
    label: str
    url: str = Field(repr=False)


class Outgoing(Record):
    bubbles: tuple[Bubble, ...] = ()
    buttons: tuple[Button, ...] = ()
    ping: str = ""
    """The one account to notify. Nothing else in the text ever pings."""
    sources: tuple[str, ...] = ()
    """For a channel that stores the text until it is collected, so that forgetting finds it there."""
    speech: Speech | None = None
    audio: Audio | None = Field(default=None, exclude=True)
    """Made from `speech` just before the send. A channel that can't deliver it sends the text all the same."""
    photos: tuple[KeptPhoto, ...] = ()
    pictures: tuple[Picture, ...] = Field(default=(), exclude=True)
    """Made from `photos` just before the send. As with audio, the text goes out even if these can't."""
    sign_in: str = ""
    """The request that was offered a link to the pages."""
    link: Link | None = Field(default=None, exclude=True)
    """Made from `sign_in` just before the send, so that its token is never stored."""
    held_bubbles: int = Field(default=0, exclude=True)
    """How many of the first bubbles are held text, and so don't answer the message in hand."""
