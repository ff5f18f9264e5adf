"""What we say, before any platform's limits are applied."""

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


class Outgoing(Record):
    bubbles: tuple[Bubble, ...] = ()
    buttons: tuple[Button, ...] = ()
    ping: str = ""
    """The one account to notify. Nothing else in the text ever pings."""
    sources: tuple[str, ...] = ()
    """For a channel that stores the text until it is collected, so that forgetting finds it there."""
