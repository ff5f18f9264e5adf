"""What actions, commands and tasks return. They never send: the runtime stores this as a receipt, and then does."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

from kodama.conversation.friend_book import Meeting
from kodama.conversation.receipts import Step
from kodama.conversation.turns import Subject, Turn
from kodama.memory.model import Memory
from kodama.messages.outgoing import Bubble, Button, KeptPhoto, Outgoing
from kodama.records import Derived
from kodama.sources import joined

T = TypeVar("T")


@dataclass(frozen=True)
class Shown:
    """A reminder or a memory that an answer shows, and that the next message may call "that"."""

    subject: Subject
    id: str
    cited: Derived


@dataclass(frozen=True)
class Effects:
    """What is to be recorded or done with an answer. Join them with `+`."""

    sources: tuple[str, ...] = ()
    """What the answer came from. It must not be delivered after one of them is forgotten."""
    memories: tuple[Memory, ...] = ()
    repeated: tuple[str, ...] = ()
    """Earlier memories that this message says again."""
    turn: Turn | None = None
    meetings: tuple[Meeting, ...] = ()
    after_send: tuple[tuple["AfterSend[Any, ...]", dict[str, Any]], ...] = ()
    expecting: tuple[tuple[str, timedelta], ...] = ()
    shown: tuple[Shown, ...] = ()
    undo: str = ""
    """The id of the undo that takes it back."""
    secrets: tuple[str, ...] = ()
    """The codes, keys and links in the answer. They are kept only until it is delivered."""
    is_request: bool = False
    """The message asked for something to be done, so it is kept as a memory only if `memories` says so."""
    no_push: bool = False
    """Spend no push on the answer. Without a ticket, it waits for the next free reply."""
    unasked: bool = False
    """Nobody asked for the answer, so a late send must still keep to quiet hours."""
    traceless: bool = False
    """The person has just been erased, so nothing about them may be stored afterwards."""

    def __add__(self, other: "Effects") -> Self:
        """Tuples are joined. Of other values, the later one that is set wins."""
        ours, theirs = vars(self), vars(other).items()
        return replace(
            self, **{name: ours[name] + it if isinstance(it, tuple) else it or ours[name] for name, it in theirs}
        )


@dataclass(frozen=True)
class Result(Generic[T]):
    """An action's value, where it has effects too."""

    value: T
    effects: Effects


@dataclass(frozen=True)
class Response(Effects):
    """What a command or a task says, with its effects. An empty one says nothing."""

    bubbles: tuple[Bubble, ...] = ()
    buttons: tuple[Button, ...] = ()
    ping: str = ""
    photos: tuple[KeptPhoto, ...] = ()
    sign_in: str = ""

    @property
    def outgoing(self) -> Outgoing:
        return Outgoing(
            bubbles=self.bubbles, buttons=self.buttons, ping=self.ping, photos=self.photos, sign_in=self.sign_in
        )


def respond(text: str, *buttons: Button) -> Response:
    """Something that code says, in no character's voice. An empty text says nothing."""
    return Response(bubbles=(Bubble(text=text),) if text else (), buttons=buttons)


def cite(*shown: Derived) -> Effects:
    return Effects(sources=joined(shown).sources)


def expect(command: str, *, minutes: int = 15) -> Effects:
    """Have this person's next plain message here handled as `command`, a space, and that message."""
    return Effects(expecting=((command, timedelta(minutes=minutes)),))


C = TypeVar("C")
P = ParamSpec("P")


@dataclass(frozen=True)
class AfterSend(Generic[C, P]):
    """A function that runs once the answer is sent: at least once, even across a crash. Its arguments are strings."""

    step: Step
    run: Callable[Concatenate[C, P], object]

    def later(self, *_: P.args, **arguments: P.kwargs) -> Effects:
        return Effects(after_send=((self, arguments),))


def after_send(step: Step) -> Callable[[Callable[Concatenate[C, P], object]], AfterSend[C, P]]:
    return lambda run: AfterSend(step, run)
