"""What the chat page shows: the transcript, the turns that it doesn't cover, and what is still in the outbox.

A reload and a poll both read this, so they can't differ.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import accumulate

from kodama.app import App
from kodama.channels import terminal
from kodama.channels.terminal import Letter
from kodama.conversation import receipts
from kodama.conversation.talk import PAST_SELF
from kodama.conversation.transcript import Exchange, recent_exchanges, stamp_of
from kodama.conversation.turns import Removal, Reply, Turn, recent_turns
from kodama.messages.incoming import FROM_A_PAGE, Incoming, Kind, Place
from kodama.messages.outgoing import Bubble, Button

# Lambda answers with 6 MB at most, and escaping can make six bytes of a character.
_MOST_CHARACTERS = 400_000
_RECORDED_WITHIN = timedelta(minutes=1)
_SORRY = "-sorry"


@dataclass(frozen=True)
class Entry:
    event: str
    stamp: int
    time: datetime
    message: str = ""
    bubbles: tuple[Bubble, ...] = ()
    buttons: tuple[Button, ...] = ()
    used: dict[str, tuple[str, ...]] = field(default_factory=dict)
    removed: Removal | None = None
    masked: bool = False
    typing: str | None = None
    """While an answer is coming: who is writing it, or an empty string if that isn't known."""
    recording: bool = False
    """It has been answered, and the memories behind it are about to be stored."""
    passing: bool = False
    """The outbox holds more of it than the transcript does, so only the page that collects it goes on showing that."""

    @property
    def size(self) -> int:
        return len(self.message) + sum(len(bubble.text) for bubble in self.bubbles)

    @property
    def is_awaited(self) -> bool:
        return self.typing is not None or self.recording


@dataclass(frozen=True)
class History:
    entries: Sequence[Entry]
    """Oldest first."""
    has_earlier: bool
    is_full: bool
    """Asking for more would show no more."""
    letters: Sequence[Letter]


def read_history(app: App, place: Place, limit: int) -> History:
    # The outbox first: whatever leaves it meanwhile has been stored by then.
    letters = terminal.peek(app, place)
    recording = {letter.event for letter in letters if _is_being_recorded(app, place, letter)}
    entries = {it.event: _of_a_turn(it) for it in recent_turns(app, place.scope, place.conversation, limit=limit + 1)}
    entries |= {it.event: _of_an_exchange(it) for it in recent_exchanges(app, place.scope, limit=limit + 1)}
    for event in dict.fromkeys(map(_answered, letters)):
        own = [letter for letter in letters if _answered(letter) == event]
        entries[event] = _with_letters(entries.get(event), own, recording=event in recording)
    latest = sorted(entries.values(), key=lambda it: (it.typing is not None, it.stamp), reverse=True)
    fitting = sum(size <= _MOST_CHARACTERS for size in accumulate(it.size for it in latest[:limit]))
    shown = [it for it in reversed(latest[: max(1, fitting)]) if it.size or it.removed or it.is_awaited]
    return History(_with_labels(shown), len(latest) > max(1, fitting), fitting < len(latest[:limit]), letters)


def collect_shown(app: App, place: Place, history: History, sent: Collection[str]) -> None:
    """Take from the outbox what came unasked, and the answers to the messages that this tab has `sent`."""
    awaited = {entry.event for entry in history.entries if entry.is_awaited}
    unasked = (letter.event for letter in history.letters if letter.unasked)
    answered = (_answered(letter) for letter in history.letters if letter.final)
    if over := {*unasked, *(event for event in answered if event in sent)} - awaited:
        terminal.collect(app, place, lambda letter: letter.event in over or _answered(letter) in over)


def _answered(letter: Letter) -> str:
    """The last attempt's apology has its message's id and a suffix."""
    return letter.event.removesuffix(_SORRY) if letter.event.startswith(FROM_A_PAGE) else letter.event


def _of_an_exchange(it: Exchange) -> Entry:
    return Entry(it.event, it.stamp, it.time, it.message, it.bubbles, it.buttons, it.used, masked=it.masked)


def _of_a_turn(turn: Turn) -> Entry:
    def bubble(reply: Reply) -> Bubble:
        # Older releases didn't record who wrote a reply. Code spoke as the past self, and brought reminders.
        is_recorded = "markdown" in reply.model_fields_set
        markdown = reply.markdown if is_recorded else reply.speaker != PAST_SELF and not turn.about
        return Bubble(text=reply.text, speaker=reply.speaker, name=reply.name, markdown=markdown)

    # In brackets, it only names the command for the characters.
    done = [Bubble(text=turn.done.text)] if turn.done and not turn.done.text.startswith("(") else []
    bubbles, used = (*map(bubble, turn.replies), *done), {reply.speaker: reply.used for reply in turn.replies}
    return Entry(turn.event, turn.stamp, turn.time, turn.text, bubbles, used=used, removed=turn.removed)


def _with_letters(stored: Entry | None, letters: Sequence[Letter], *, recording: bool) -> Entry:
    first, message = letters[0], next((letter.message for letter in letters if letter.message), "")
    entry = stored or Entry(_answered(first), stamp_of(first.time), first.time, message)
    if not (final := next((letter for letter in reversed(letters) if letter.final), None)):
        draft = max(letters, key=lambda letter: (not letter.message, letter.time))
        return stored or replace(entry, bubbles=draft.outgoing.bubbles, typing=draft.typing)
    if not (bubbles := final.outgoing.bubbles):
        return entry
    if final.event.endswith(_SORRY):
        return replace(entry, bubbles=(*entry.bubbles, *bubbles), passing=True)
    passing = not recording and (stored is None or stored.masked)
    return replace(
        entry, bubbles=bubbles, buttons=final.outgoing.buttons, masked=False, recording=recording, passing=passing
    )


def _is_being_recorded(app: App, place: Place, letter: Letter) -> bool:
    if not letter.final or app.now() - letter.time > _RECORDED_WITHIN:
        return False
    receipt = receipts.get_receipt(app, Incoming(letter.event, Kind.TASK, place, letter.time))
    return receipt is not None and receipt.stage != "done"


def _with_labels(entries: Iterable[Entry]) -> list[Entry]:
    """A button's command is full of ids, so a press is shown by its label."""
    labels: dict[str, str] = {}
    shown = []
    for entry in entries:
        shown.append(replace(entry, message=labels.get(entry.message, entry.message)))
        labels |= {button.command: button.label for button in entry.buttons if " " in button.command}
    return shown
