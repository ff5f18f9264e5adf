"""The terminal's conversation as it was shown. LINE and Discord keep their own; here the chat page reads this.

Turns hold what characters may see, which leaves out most of what code says, and every button. An exchange is never
read into a prompt. Once it has expired or been swept, the page falls back on its turn, if it had one.
"""

from datetime import datetime

from kodama.app import App
from kodama.aws.keys import Key, Shelf
from kodama.commands import find_command, split_command
from kodama.messages.outgoing import Bubble, Button
from kodama.records import Derived

MASK = "••••"
_TAKE_A_CODE = ("pair", "link", "undo")
# Longer than `off` and `new`, in either language, and shorter than any code.
_SHORTEST_CODE = 8


class Exchange(Derived):
    """A message, if there was one, and all that was said to it."""

    event: str
    stamp: int
    """Its turn's, if it has one."""
    time: datetime
    expires: datetime
    message: str = ""
    bubbles: tuple[Bubble, ...] = ()
    buttons: tuple[Button, ...] = ()
    used: dict[str, tuple[str, ...]] = {}
    """The memories that each character drew on."""
    masked: bool = False
    """The answer held a code, a key or a link, which is left out."""


def exchange_key(scope: str, stamp: int, event: str) -> Key:
    return Shelf.TRANSCRIPT.key(scope, f"{stamp:017d}", event)


def recent_exchanges(app: App, scope: str, *, limit: int) -> list[Exchange]:
    return app.table.query(Shelf.TRANSCRIPT.of(scope), Exchange, newest_first=True, limit=limit)


def stamp_of(moment: datetime) -> int:
    return int(moment.timestamp() * 1e6)


def without_its_code(message: str) -> str:
    command, parts = find_command(message), split_command(message)
    if command and parts and command.name in _TAKE_A_CODE and len(parts[1]) >= _SHORTEST_CODE:
        return f"/{parts[0]} {MASK}"
    return message
