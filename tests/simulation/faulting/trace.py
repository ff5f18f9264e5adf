"""What happened in a run. Every answer is marked with its event, so that its copies can be counted in the chats."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partialmethod
from typing import Any
from unittest.mock import patch

from kodama.actions import Response
from kodama.channels.discord.channel import DiscordChannel
from kodama.channels.line.channel import LineChannel
from kodama.chat.context import ChatContext
from kodama.clock import Clock
from kodama.llm.meter import Meter
from kodama.messages.channel import ChannelDown
from kodama.messages.incoming import Incoming
from kodama.messages.outgoing import Outgoing
from kodama.runtime import pipeline, routes

from .running import Invocation, Running, current
from .weather import Call

MARK = re.compile(r"MARK(\d+)x([a-z]+|\d+of\d+)")
WORD = re.compile(r"zq\d+z")
"""Each message holds one such word, which nothing else does."""
_LAST_DELIVERY = "4"
_NOTICES = {
    "chat.sorry": "sorry",
    "chat.sorry_reminder": "sorry",
    "delivery.sorry_unsaved": "sorry",
    "chat.put_off": "wait",
    "chat.try_later": "retry",
}


class Window(StrEnum):
    """A case that docs/reliability.md admits to."""

    LINE_UNRECORDED = "twice: LINE took a reply, and the function died or could store nothing"
    DISCORD_UNRECORDED = "twice: Discord took an answer, and the function died or could store nothing"
    AFRESH = "twice: a push went unrecorded, and the event was answered afresh"
    PLATFORM_UNSURE = "twice: the platform took the text, and failed before saying so"
    RECEIPT_UNREADABLE = "twice: an answered event came again while its receipt could not be read"
    HELD = "late: the answer could not be sent, and was held"
    PUT_OFF = "late: the event waited for the table"
    BURST_SPLIT = "partial: the table failed inside a burst, so the answer saw only its end"
    WITHDRAWN = "withdrawn: a held answer was dropped by a forgetting in its chat"
    UNTOLD = "untold: the apology or notice met a fault too"
    PLATFORM_HISTORY = "recalled: Discord's own history still showed the words"
    IN_FLIGHT = "recalled: an answer to words that were forgotten while it was queued or under way"
    NOTE_UNCHECKED = "recalled: research wrote a note during the forgetting, and failed before checking it"


@dataclass
class Event:
    """One Incoming, however often it was delivered."""

    number: int
    incoming: Incoming | None = None
    queued: int = 0
    taken: int = 0
    """When a platform first took its answer."""
    answers: list[tuple[int, str]] = field(default_factory=list)
    """When each was written, and its text."""
    joined: bool = False
    offline: bool = False
    refused: bool = False
    """The person was to be told that it wasn't done."""
    apologised: bool = False
    troubled: bool = False
    """A fault met the delivery that was to apologise."""
    doubts: list[Window] = field(default_factory=list)
    """Each allows one more copy."""
    delay: Window | None = None


@dataclass(frozen=True)
class Prompt:
    invocation: Invocation
    event: str
    words: frozenset[str]
    tokens: int
    payer: str
    table_up: bool
    """False if the event was being answered without the table, or the table failed as this call began."""


class Trace:
    def __init__(self, running: Running, clock: Clock) -> None:
        self.events: dict[str, Event] = {}
        self.prompts: list[Prompt] = []
        self.from_history: set[str] = set()
        """Words that Discord's history gave back."""
        self.last_said: dict[str, int] = {}
        """When a platform last took each word."""
        self.lines: list[str] = []
        self._running, self._clock = running, clock
        self._unrecorded: defaultdict[Invocation | None, dict[int, Window]] = defaultdict(dict)
        self._sending: dict[Invocation | None, Incoming] = {}
        self._payers: dict[Invocation | None, str] = {}
        self._offline: dict[Invocation | None, bool] = {}
        self._table_up: dict[Invocation | None, bool] = {}
        running.before_returning = self._close

    def event(self, event_id: str) -> Event:
        return self.events.setdefault(event_id, Event(len(self.events)))

    def note(self, what: str) -> None:
        invocation = current.get()
        who = f"{invocation.function} {invocation.began}" if invocation else "-"
        self.lines.append(f"{self._clock.now():%H:%M:%S} {who:14} {what}")

    @contextmanager
    def marking(self) -> Iterator[None]:
        answer, handle = routes.answer, pipeline.handle
        with ExitStack() as patches:
            patches.enter_context(patch.object(routes, "answer", lambda ctx: self._answer(answer, ctx)))
            patches.enter_context(patch.object(pipeline, "handle", lambda *a, **k: self._handle(handle, *a, **k)))
            patches.enter_context(patch.object(ChatContext, "tell", _around(self._tell, ChatContext.tell)))
            patches.enter_context(patch.object(Meter, "ask", _around(self._ask, Meter.ask)))
            for channel in (LineChannel, DiscordChannel):
                patches.enter_context(patch.object(channel, "send", _around(self._send, channel.send)))
            yield

    def aws_done(self, call: Call, params: Mapping[str, Any]) -> None:
        if call.name == "SendMessage":
            incoming = Incoming.from_json(params["MessageBody"])
            event = self.event(incoming.id)
            event.incoming, event.queued = incoming, event.queued or self._running.tick()
        elif call.name in ("PutItem receipt", "PutObject waiting"):
            self._unrecorded[current.get()].clear()

    def aws_failed(self, call: Call) -> None:
        invocation = current.get()
        if call.service == "dynamodb":
            self._table_up[invocation] = False
        if invocation and invocation.event and not call.writes and call.name.endswith((" receipt", " waiting")):
            event = self.event(invocation.event)
            event.doubts += [Window.RECEIPT_UNREADABLE] * bool(event.taken)

    def http_done(self, call: Call, body: str, answer: str) -> None:
        invocation = current.get()
        if call.service == "model" and invocation and "completions" in call.name:
            tokens = json.loads(answer)["usage"]["total_tokens"]
            words, table_up = frozenset(WORD.findall(body)), self._table_up[invocation]
            self.prompts.append(Prompt(invocation, invocation.event, words, tokens, self._payers[invocation], table_up))
        elif call.service == "discord" and not call.writes and invocation not in self._sending:
            self.from_history.update(WORD.findall(answer))
        elif call.service in ("line", "discord"):
            self.last_said |= dict.fromkeys(WORD.findall(body), self._running.tick())
            for number, part in MARK.findall(body):
                self.note(f"{call.name} takes {number} {part}")
                self._numbered(int(number)).apologised |= part == "sorry"
                if part[0].isdigit():
                    event = self._numbered(int(number))
                    event.taken = event.taken or self._running.tick()
                    window = Window.LINE_UNRECORDED if call.service == "line" else Window.DISCORD_UNRECORDED
                    self._unrecorded[invocation][event.number] = Window.AFRESH if "push" in call.name else window

    def line_unanswered(self) -> None:
        """A token that may have expired is refused in the same words as one that was spent."""
        ticket = (incoming := self._sending.get(current.get())) and incoming.ticket
        if ticket and self._clock.now() >= ticket.expires:
            self._doubt(current.get(), Window.PLATFORM_UNSURE)

    def _numbered(self, number: int) -> Event:
        return list(self.events.values())[number]

    def _doubt(self, invocation: Invocation | None, window: Window | None = None) -> None:
        for number, unrecorded in self._unrecorded.pop(invocation, {}).items():
            self._numbered(number).doubts.append(window or unrecorded)

    def _close(self, invocation: Invocation) -> None:
        self._doubt(invocation)
        if invocation.function == "reply":
            for record in invocation.trigger["Records"]:
                last = record["attributes"]["ApproximateReceiveCount"] == _LAST_DELIVERY
                self.event(json.loads(record["body"])["id"]).troubled |= last and bool(invocation.failed)
            self.note("dies" if invocation.dead else "returns")

    def _handle(self, handle: Callable[..., None], app: Any, incoming: Incoming, *rest: Any, **more: Any) -> None:
        invocation, event = current.get(), self.event(incoming.id)
        assert invocation
        self._doubt(invocation)
        invocation.event, event.incoming = incoming.id, event.incoming or incoming
        self.note(f"handles {event.number} {incoming.task or incoming.kind} {incoming.text}")
        handle(app, incoming, *rest, **more)

    def _answer(self, answer: Callable[[ChatContext], Response], ctx: ChatContext) -> Response:
        self._offline[current.get()] = ctx.offline
        response, event = answer(ctx), self.event(ctx.incoming.id)
        bubbles = response.bubbles
        event.answers.append((self._running.tick(), "\n".join(bubble.text for bubble in bubbles)))
        event.joined, event.offline = ctx.incoming.arguments.get("answer") == "later", ctx.offline
        self.note(f"answers {event.number}{' offline' * ctx.offline}: {event.answers[-1][1]!r:.150}")
        marked = (b.but(text=f"{b.text} MARK{event.number}x{n}of{len(bubbles)}") for n, b in enumerate(bubbles))
        return replace(response, bubbles=tuple(marked))

    def _ask(self, ask: Callable[..., Any], meter: Meter, /, *arguments: Any, **options: Any) -> Any:
        self._payers[current.get()] = meter._payer
        self._table_up[current.get()] = not self._offline.get(current.get())
        return ask(meter, *arguments, **options)

    def _tell(
        self, tell: Callable[..., Response], ctx: ChatContext, key: str, /, *buttons: Any, **values: Any
    ) -> Response:
        outgoing = tell(ctx, key, *buttons, **values)
        if key not in _NOTICES:
            return outgoing
        event, (bubble,) = self.event(ctx.incoming.id.removesuffix("-sorry")), outgoing.bubbles
        if key == "chat.put_off":
            event.delay = Window.PUT_OFF
        event.refused |= key == "chat.try_later"
        return replace(outgoing, bubbles=(bubble.but(text=f"{bubble.text} MARK{event.number}x{_NOTICES[key]}"),))

    def _send(self, send: Callable[..., Any], channel: Any, incoming: Incoming, outgoing: Outgoing, **more: Any) -> Any:
        invocation, held = current.get(), outgoing.bubbles
        self._sending[invocation] = incoming
        try:
            delivery = send(channel, incoming, outgoing, **more)
            held = delivery.undelivered
        except ChannelDown:
            self._doubt(invocation, Window.PLATFORM_UNSURE)
            raise
        finally:
            del self._sending[invocation]
            for number, _ in MARK.findall(" ".join(bubble.text for bubble in held)):
                event = self._numbered(int(number))
                event.delay = event.delay or Window.HELD
        return delivery


def _around(wrapper: Callable[..., Any], method: Callable[..., Any]) -> Any:
    return partialmethod(lambda self, /, *args, **kwargs: wrapper(method, self, *args, **kwargs))
