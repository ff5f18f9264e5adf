"""What can be asked for in words.

A new request is a function in its feature's `requests.py`, one line here, a line in `prompts/*/requests.md` for the
model, and a label and an example in `texts/*/requests.toml`.
"""

from kodama.commands import COMMANDS, Command
from kodama.records import Derived

_OF_A_COMMAND = {
    "remind": ("remind",),
    "reminders": ("agenda", "move", "reword", "snooze", "skip", "done", "cancel"),
    "note": ("note",),
    "mode": ("mode",),
    "categories": ("categories", "file"),
    "import": ("import", "import_undo"),
    "photos": ("photos", "keep_photos"),
    "memories": ("memories",),
    "forget": ("forget",),
    "edit": ("correct",),
    "pin": ("pin", "unpin"),
    "why": ("why",),
    "undo": ("undo",),
    "retry": ("redo",),
    "mission": ("mission", "mission_remove"),
    "profile": ("profile",),
    "cast": ("cast", "cast_server"),
    "character": ("character", "character_remove"),
    "catchup": ("catch_up",),
    "banter": ("banter",),
    "listen": ("listen",),
    "join": ("join",),
    "followups": ("follow_ups",),
    "mute": ("mute", "unmute"),
    "quiet": ("quiet_hours", "daily_limit"),
    "rituals": ("ritual",),
    "research": ("errand", "errands", "errand_cancel", "research"),
    "notes": ("notes",),
    "past": ("past", "today"),
    "ask": ("ask_other",),
    "share": ("share",),
    "language": ("language",),
    "voice": ("voice",),
    "timezone": ("timezone",),
    "settings": ("settings", "share_journal"),
    "web": ("web", "web_off"),
    "usage": ("usage",),
    "export": ("export",),
    "privacy": ("privacy",),
    "erase": ("erase",),
    "link": ("link",),
    "invite": ("invite",),
    "admit": ("join_server", "leave"),
    "help": ("help",),
}
REQUESTS: dict[str, Command] = {name: it for it in COMMANDS for name in _OF_A_COMMAND.get(it.name, ())}
"""Each request, with the command that does the same. Where that command may not be used, nor may the request."""


class Asked(Derived):
    """One request, whether code or a model read it. The arguments are still words: its handler resolves them."""

    do: str
    which: str = ""
    when: str = ""
    text: str = ""
    said: str = ""
    """The part of the message that asks for it."""
    tentative: bool = False
    """The words are a request only if they fit the moment, as "make it 8" does after a reminder."""
    unproven: bool = False
    """Something other than the person's own words may have shaped it, so it changes nothing without a button."""

    @property
    def command(self) -> Command:
        return REQUESTS[self.do]


class NotARequest(Exception):
    """Raised by a handler, before it has done anything, for a tentative request that doesn't fit the moment."""


def phrase(do: str, pattern: str, **given: str) -> tuple[str, Asked]:
    return pattern, Asked(do=do).but(**given)


def maybe(do: str, pattern: str, **given: str) -> tuple[str, Asked]:
    """A phrase that is ordinary talk unless it fits the moment."""
    return pattern, Asked(do=do, tentative=True).but(**given)
