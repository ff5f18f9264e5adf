"""What we say, before any platform's limits are applied."""

from pydantic import Field

from kodama.records import Record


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
    held_bubbles: int = Field(default=0, exclude=True)
    """How many of the first bubbles are held text, and so don't answer the message in hand."""
