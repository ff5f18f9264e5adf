"""A local stack with the default models, a platform and search, all of them stand-ins, on a fake clock."""

import json
from collections import Counter
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from flask import request

from kodama.llm.prompt import estimate_tokens
from kodama.memory import index_upkeep, store
from kodama.memory.model import Memory
from kodama_cli.local.clock import FakeClock
from kodama_cli.local.stack import LocalStack
from kodama_cli.standins.model import ModelRequest, Scripted, smallest
from kodama_cli.standins.players import Platform
from tests.standins.discord import FullDiscord
from tests.standins.line import FullLine
from tests.standins.model import FullModel
from tests.standins.search import SearchAndFeed

from .caching import PromptCache
from .chains import Chains
from .writing import Writer

MIDNIGHT_IN_TOKYO = datetime(2026, 5, 31, 15, tzinfo=UTC)
UNLIMITED = {"KODAMA_PERSON_DAILY_TOKENS": "1000000000", "KODAMA_STACK_DAILY_TOKENS": "1000000000"}
_SENDS = ("/message/reply", "/webhooks/", "/messages")


@dataclass
class Reply:
    """What the reply function did for one message."""

    requests: Counter = field(default_factory=Counter)
    prompts: list[ModelRequest] = field(default_factory=list)
    model_calls: list[float] = field(default_factory=list)
    sends: list[float] = field(default_factory=list)

    @property
    def before_the_model(self):
        return self.model_calls[0]

    @property
    def before_the_send(self):
        return next(sent for sent in self.sends if sent >= self.model_calls[-1]) - self.model_calls[-1]


class World(ExitStack):
    """A reply's moments are lengths of chain. Given a `stopwatch`, work runs on real threads and they are times."""

    def __init__(
        self,
        channel="line",
        language="ja",
        *,
        greedy=False,
        stopwatch=None,
        count=estimate_tokens,
        may_run_out=False,
        **settings,
    ):
        super().__init__()
        self.put_off = Counter() if may_run_out else None
        """For a run that measures a budget and no cost: each try of a job that the budget stopped."""
        self.language, self.writer = language, Writer(language, greedy=greedy)
        self.clock = FakeClock(MIDNIGHT_IN_TOKYO)
        self.model, self.search = self.enter_context(FullModel()), self.enter_context(SearchAndFeed())
        self.standin = self.enter_context({"line": FullLine, "discord": FullDiscord}[channel](self.clock))
        keys = self.model.environ(embeddings=True, openai=True) | self.search.environ() | self.standin.environ()
        environ, chains = {"KODAMA_LANGUAGE": language, **keys, **settings}, Chains()
        self.stack = LocalStack(None, environ, clock=self.clock, executor=None if stopwatch else chains, seed=0)
        self.enter_context(self.stack).watchers += [chains.watch, self._count]
        self.platform = Platform(self.standin, self.stack)
        self.model.respond, self.search.pages = self._answer, self.writer.pages
        self.standin.flask.before_request(self._note_a_send)
        self._cache = PromptCache(self.clock, count)
        self._watch = stopwatch or (lambda: chains.length)
        self._reply, self._began = Reply(), 0

    def person(self, *commands, name="Aki", memories=0):
        user = self.platform.person(name)
        then = self.clock.now() - timedelta(days=1)
        past = (
            Memory(
                id=f"m{n}",
                scope=user.scope,
                person=user.scope,
                time=then - timedelta(hours=n),
                text=self.writer.text(2),
            )
            for n in range(memories)
        )
        if store.add(self.stack.app, past):
            index_upkeep.refresh(self.stack.app, user.scope)
        for command in commands:
            self.say(user, command)
        return user

    def say(self, user, text="", room=None):
        """Runs the reply, and then any job that it asked for."""
        self.platform.post(self.standin.say(user.id, text or self.writer.message(), room and room.place))
        self._reply, self._began = Reply(), self._watch()
        self.stack.drain(jobs=False)
        reply, self._reply = self._reply, Reply()
        self.stack.drain()
        self.check()
        return reply

    def check(self):
        """A run in which something failed would count too little."""
        errors = [line for line in self.stack.log if '"level":"ERROR"' in line]
        if self.put_off is not None:
            self.put_off.update(json.loads(line)["message"] for line in errors if '"error":"OverBudget"' in line)
            errors = [line for line in errors if '"error":"OverBudget"' not in line]
        if trouble := [*self.stack.crashes, *self.stack.denials, *self.model.violations, *errors]:
            raise RuntimeError(trouble[0])
        for record in (self.stack.log, self.model.requests, self.model.embedded, self.model.calls, self.standin.calls):
            record.clear()

    @contextmanager
    def _count(self, call):
        self._reply.requests[call.service, call.operation] += bool(call.function)
        yield

    def _answer(self, asked):
        self._reply.prompts.append(asked)
        self._reply.model_calls.append(self._watch() - self._began)
        answer = smallest(asked.schema) | self.writer.answer(asked)
        return Scripted(answer, usage=self._cache.usage(asked, answer))

    def _note_a_send(self):
        if request.method in ("POST", "PATCH") and any(part in request.path for part in _SENDS):
            self._reply.sends.append(self._watch() - self._began)
