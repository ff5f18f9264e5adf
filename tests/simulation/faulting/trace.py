"""What happened in a run. Every answer is marked with its event, so that its copies can be counted in the chats."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial, partialmethod
from typing import Any
from unittest.mock import patch

from kodama.actions import Response
from kodama.app import App
from kodama.channels.discord.channel import DiscordChannel
from kodama.channels.line.channel import LineChannel
from kodama.chat.context import ChatContext
from kodama.clock import Clock
from kodama.conversation import receipts
from kodama.conversation.receipts import Receipt
from kodama.llm.meter import Meter
from kodama.messages.incoming import Incoming
from kodama.messages.outgoing import Outgoing
from kodama.runtime import afresh, apology, pipeline, routes, sending

from .copies import Copies
from .running import Invocation, Running, current
from .weather import Call

MARK = re.compile(r"MARK(\d+)x([a-z]+|\d+of\d+)")
WORD = re.compile(r"zq0\d+z")
"""What makes each message its own. No id has a 0 in it, so none can spell one by chance."""
"""Each message holds one such word, which nothing else does."""
_NOTICES = {
    "chat.sorry": "sorry",
    "chat.sorry_reminder": "sorry",
    "delivery.sorry_unsaved": "sorry",
    "delivery.sorry_late": "sorry",
    "chat.put_off": "wait",
    "chat.try_later": "retry",
}


class Window(StrEnum):
    """A case that docs/reliability.md admits to."""

    UNRECORDED = "twice: the platform took the text, and nothing could tell the next delivery so"
    OVERTAKEN = "late: overtaken while an outage of the table kept it out of sight"
    BEGUN = "recalled: by a model call that had begun when the forgetting came"


@dataclass
class Event:
    """One Incoming, however often it was delivered."""

    number: int
    incoming: Incoming | None = None
    queued: int = 0
    last_queued: int = 0
    """Later than `queued` if the platform sent it again."""
    taken: int = 0
    """When a platform first took its answer."""
    answers: list[tuple[int, str]] = field(default_factory=list)
    """When each was written, and its text."""
    joined: bool = False
    given_up: bool = False
    """A copy of it became a dead letter."""
    apologised: bool = False
    delayed: bool = False
    """Its answer was held, or it was put off."""
    waited: bool = False
    """It was left in S3 when the table failed."""
    sent_without_table: bool = False


@dataclass
class _Handling:
    """One invocation's turn at one event."""

    last_try: bool
    table_failed: bool = False


@dataclass(frozen=True)
class Prompt:
    invocation: Invocation
    event: str
    words: frozenset[str]
    tokens: int
    payer: str
    table_up: bool
    """False if the event was being answered without the table, or the table failed as this call began."""
    began: int
    arrived: int


class Trace:
    def __init__(self, running: Running, clock: Clock) -> None:
        self.events: dict[str, Event] = {}
        self.prompts: list[Prompt] = []
        self.last_said: dict[str, int] = {}
        """When the last send began by which a platform took each word."""
        self._began: dict[Invocation | None, int] = {}
        """When each invocation's latest model call or send began."""
        self.lines: list[str] = []
        self._running, self._clock = running, clock
        self.copies = Copies(clock)
        self._handling: dict[Invocation | None, _Handling] = {}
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
            patches.enter_context(
                patch.object(afresh, "answer_again", partial(self._answer_again, afresh.answer_again))
            )
            patches.enter_context(patch.object(pipeline, "handle", lambda *a, **k: self._handle(handle, *a, **k)))
            patches.enter_context(patch.object(apology, "give_up", partial(self._give_up, apology.give_up)))
            patches.enter_context(patch.object(sending, "send", partial(self._send_answer, sending.send)))
            patches.enter_context(patch.object(ChatContext, "tell", _around(self._tell, ChatContext.tell)))
            patches.enter_context(patch.object(Meter, "ask", _around(self._ask, Meter.ask)))
            for channel in (LineChannel, DiscordChannel):
                for way in ("send", "send_if_unanswered"):
                    patches.enter_context(patch.object(channel, way, _around(self._send, getattr(channel, way))))
            yield

    def aws_done(self, call: Call, params: Mapping[str, Any]) -> None:
        if call.name == "SendMessage":
            incoming = Incoming.from_json(params["MessageBody"])
            event = self.event(incoming.id)
            event.incoming, event.last_queued = incoming, self._running.tick()
            event.queued = event.queued or event.last_queued
        elif call.name in ("PutItem receipt", "TransactWriteItems receipt", "TransactWriteItems handled"):
            self.copies.receipt_stored()
        elif call.name == "PutObject waiting":
            self.copies.receipt_stored()
            left = receipts.Waiting.model_validate_json(params["Body"])
            self.event(left.incoming.id).waited |= self._handling[current.get()].table_failed

    def aws_failed(self, call: Call) -> None:
        if call.service == "dynamodb":
            self._table_up[current.get()] = False
        if handling := self._handling.get(current.get()):
            handling.table_failed |= call.service == "dynamodb"

    def http_done(self, call: Call, body: str, answer: str) -> None:
        invocation = current.get()
        if call.service == "model" and invocation and "completions" in call.name:
            tokens = json.loads(answer)["usage"]["total_tokens"]
            words, table_up = frozenset(WORD.findall(body)), self._table_up[invocation]
            payer, ticks = self._payers[invocation], (self._began[invocation], self._running.tick())
            self.prompts.append(Prompt(invocation, invocation.event, words, tokens, payer, table_up, *ticks))
        elif call.service in ("line", "discord"):
            began = self._began[invocation] if invocation in self._sending else self._running.tick()
            self.last_said |= {word: max(began, self.last_said.get(word, 0)) for word in WORD.findall(body)}
            marks = [(int(number), part) for number, part in MARK.findall(body)]
            for number, part in marks:
                self.note(f"{call.name} takes {number} {part}")
                event = self._numbered(number)
                event.apologised |= part == "sorry"
                if part == "retry":  # A refusal is that message's answer, and takes its place in the order.
                    self._take_its_place(event)
            if parts := [(number, part) for number, part in marks if part[0].isdigit()]:
                self._taken(call, parts)

    def _give_up(self, give_up: Callable[..., bool], app: App, incoming: Incoming, *rest: object) -> bool:
        event = self.event(incoming.id)
        event.given_up = True  # It also is if the apology fails.
        event.given_up = give_up(app, incoming, *rest)
        return event.given_up

    def token_refused(self) -> None:
        self.copies.token_refused(self._sending[current.get()])

    def _taken(self, call: Call, parts: list[tuple[int, str]]) -> None:
        handling = self._handling[current.get()]
        self.copies.taken(call, self._sending[current.get()], parts, last_try=handling.last_try)
        for number, _ in parts:
            self._take_its_place(self._numbered(number))

    def _take_its_place(self, event: Event) -> None:
        if not event.taken:
            event.taken, event.sent_without_table = self._running.tick(), self._handling[current.get()].table_failed

    def _numbered(self, number: int) -> Event:
        return list(self.events.values())[number]

    def _close(self, invocation: Invocation) -> None:
        if invocation.function == "reply":
            self.note("dies" if invocation.dead else "returns")

    def _handle(
        self, handle: Callable[..., bool], app: Any, incoming: Incoming, attempt: Any, *rest: Any, **more: Any
    ) -> bool:
        invocation, event = current.get(), self.event(incoming.id)
        assert invocation
        self._handling[invocation] = _Handling(last_try=not attempt.tries_left)
        invocation.event, event.incoming = incoming.id, event.incoming or incoming
        self.note(f"handles {event.number} {incoming.task or incoming.kind} {incoming.text}")
        return handle(app, incoming, attempt, *rest, **more)

    def _answer(self, answer: Callable[[ChatContext], Response], ctx: ChatContext) -> Response:
        self._offline[current.get()] = ctx.offline
        response, event = answer(ctx), self.event(ctx.incoming.id)
        event.joined |= ctx.incoming.is_answered_later
        return self._marked(response, event, ctx)

    def _answer_again(self, answer: Callable[[ChatContext, str], Response], ctx: ChatContext, event: str) -> Response:
        self.copies.withdrawn(self.event(event).number)
        return self._marked(answer(ctx, event), self.event(event), ctx)

    def _marked(self, response: Response, event: Event, ctx: ChatContext) -> Response:
        bubbles = response.bubbles
        event.answers.append((self._running.tick(), "\n".join(bubble.text for bubble in bubbles)))
        self.note(f"answers {event.number}{' offline' * ctx.offline}: {event.answers[-1][1]!r:.150}")
        marked = (b.but(text=f"{b.text} MARK{event.number}x{n}of{len(bubbles)}") for n, b in enumerate(bubbles))
        return replace(response, bubbles=tuple(marked))

    def _ask(self, ask: Callable[..., Any], meter: Meter, /, *arguments: Any, **options: Any) -> Any:
        self._payers[current.get()], self._began[current.get()] = meter._payer, self._running.tick()
        self._table_up[current.get()] = not self._offline.get(current.get())
        return ask(meter, *arguments, **options)

    def _tell(
        self, tell: Callable[..., Response], ctx: ChatContext, key: str, /, *buttons: Any, **values: Any
    ) -> Response:
        outgoing = tell(ctx, key, *buttons, **values)
        if key not in _NOTICES:
            return outgoing
        event, (bubble,) = self.event(ctx.incoming.id.removesuffix("-sorry")), outgoing.bubbles
        event.delayed |= key == "chat.put_off"
        return replace(outgoing, bubbles=(bubble.but(text=f"{bubble.text} MARK{event.number}x{_NOTICES[key]}"),))

    def _send(self, send: Callable[..., Any], channel: Any, incoming: Incoming, outgoing: Outgoing, **more: Any) -> Any:
        self._sending[current.get()], self._began[current.get()] = incoming, self._running.tick()
        try:
            return send(channel, incoming, outgoing, **more)
        finally:
            self._sending.pop(current.get(), None)

    def _send_answer(self, send: Callable[..., Receipt], *arguments: Any, **more: Any) -> Receipt:
        receipt = send(*arguments, **more)
        for bubble in (*receipt.undelivered, *receipt.outgoing.bubbles):
            for number, _ in MARK.findall(bubble.text):
                self._numbered(int(number)).delayed = True
        return receipt


def _around(wrapper: Callable[..., Any], method: Callable[..., Any]) -> Any:
    return partialmethod(lambda self, /, *args, **kwargs: wrapper(method, self, *args, **kwargs))
