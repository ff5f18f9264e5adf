"""Plays the script on a local stack, and records what comes of it."""

import json
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from datetime import datetime, timedelta
from random import Random
from typing import Any
from unittest.mock import patch

from flask import request

from kodama.aws.keys import Shelf
from kodama.chat.recording import memory_id
from kodama.features.listening import sleep_slots
from kodama_cli.local.clock import FakeClock
from kodama_cli.local.stack import Killed, LocalStack
from kodama_cli.standins.platform import Signed
from kodama_cli.standins.players import Platform, Room, User
from tests.simulation.faulting import holdings
from tests.simulation.faulting.running import Inline, Running
from tests.simulation.faulting.shortcuts import shortcuts
from tests.simulation.faulting.weather import Call, Fault, Weather
from tests.simulation.faulting.wires import Wires
from tests.standins.discord import FullDiscord
from tests.standins.line import FullLine
from tests.standins.model import FullModel

from .models import MIXED, Hostile
from .record import Event, Exchange, Group, Person, Record, Seen
from .script import CHATS, START, TOKYO, Act, script

QUOTA = 60
_DEATHS_A_WRITE = 0.004
_SENT_TWICE = 0.08
_LAST_QUESTIONS = timedelta(days=4)


class Deaths(Weather):
    """Now and then a function dies just after a write or a send has taken effect."""

    def __init__(self, random: Random) -> None:
        super().__init__()
        self._random = random
        self.is_dying = False

    def _choose(self, call: Call, now: datetime) -> Fault | None:
        self.is_dying = call.writes and self._random.random() < _DEATHS_A_WRITE
        return Fault.DEATH if self.is_dying else None


class _NoTrace:
    """The wires report every call, and none of that is needed here."""

    def __getattr__(self, _: str) -> "_NoTrace":
        return self

    def __call__(self, *_: object) -> None:
        pass


class World:
    def __init__(self, opened: ExitStack, record: Record, vices: Sequence[str], seed: int) -> None:
        self.record, self.clock, self.random = record, FakeClock(START - timedelta(hours=1)), Random(seed)
        self.line, self.discord, self.provider = FullLine(self.clock), FullDiscord(self.clock), FullModel()
        standins, environ = {"line": self.line, "discord": self.discord, "model": self.provider}, {}
        for standin in standins.values():
            environ |= opened.enter_context(standin).environ()
        self.stack = opened.enter_context(LocalStack(None, environ, clock=self.clock, executor=Inline(), seed=seed))
        self.deaths, running = Deaths(Random(f"deaths {seed}")), Running(self.stack, Random(seed), 0)
        opened.enter_context(Wires(self.stack, standins, running, self.deaths, _NoTrace()).connected())
        opened.enter_context(patch.object(sleep_slots, "STACK_SECONDS_A_DAY", 0))
        # The hourly sweeps would be most of the running time. Summaries are still written when they fall due.
        summarize = self.stack.handlers["summarize"]
        self.stack.handlers["summarize"] = lambda event, context: (
            event == {"job": "hourly"} or summarize(event, context)
        )
        self.stack.handlers["research"] = lambda *_: None
        self.provider.respond = self.model = Hostile(record, vices, Random(f"model {seed}"), self.clock.now)
        self.line.quota = record.quota
        self.platforms = {it.channel: Platform(it, self.stack) for it in (self.line, self.discord)}
        self.users: dict[Person | Group, User] = {}
        self.rooms: dict[Person | Group, Room] = {}
        self._tellings: dict[Event, Signed] = {}
        self._first_seen: dict[tuple[str, str], tuple[Any, ...]] = {}
        for standin in (self.line, self.discord):
            standin.flask.teardown_request(lambda _, standin=standin: self._look(standin))

    def set_up(self, chat: Person | Group) -> None:
        platform = self.platforms[chat.channel]
        user = self.users[chat] = platform.person(chat.name)
        if isinstance(chat, Group):
            self.rooms[chat] = platform.room(by=user)
            commands = ["/cast nimbo", "/join on"]
        else:
            commands = [
                f"/timezone {chat.timezone}",
                "/mode journal" if chat.cast == "journal" else f"/cast {chat.cast}",
                "/quiet {}:00-{}:00".format(*chat.quiet),
                f"/quiet cap {chat.cap}",
                f"/followups {chat.how}",
                *([f"/rituals question {chat.question_at}:00"] if chat.question_at else []),
                *([f"/rituals morning {chat.morning_at}:00"] if chat.morning_at else []),
            ]
        for command in (f"/language {chat.language}", *commands):
            self.do(Act(self.clock.now(), chat, "set up", command))

    def do(self, act: Act) -> None:
        if act.kind == "listen" and act.chat.channel == "line":
            return
        self.wait_until(act.time)
        exchange = Exchange(act.chat, act.kind, act.text, self.clock.now(), self.clock.now(), act.event)
        self.record.exchanges.append(exchange)
        self.record.events += [act.event] if act.kind == "tell" else []
        self.model.exchange, dead = exchange, len(self.stack.dead_letters())
        if act.chat.channel == "discord" and act.chat in self.rooms and not act.text.startswith("/"):
            self.discord.write(self.users[act.chat].id, act.text, self.rooms[act.chat].place)
            self.stack.advance(timedelta(seconds=61))
        else:
            self._deliver(act, self._request(act))
        self.stack.drain()
        self.clock.sleep(1)
        self.model.exchange, exchange.ended = None, self.clock.now()
        exchange.given_up = len(self.stack.dead_letters()) > dead
        if act.kind == "tell":
            shelf = holdings.on_shelf(self.stack.app, Shelf.FOLLOW_UPS, self.users[act.chat].scope)
            act.event.was_stored = act.event.word in shelf
        self.provider.requests.clear()

    def wait_until(self, time: datetime) -> None:
        """In steps of an hour at most, since LINE's count starts again each month."""
        while (now := self.clock.now()) < time:
            self.stack.advance(min(time - now, timedelta(hours=1)))
            self.stack.drain()
            if self.clock.now().astimezone(TOKYO).month != now.astimezone(TOKYO).month:
                self.line.used = 0
            self.record.pushes_used.append((self.clock.now(), self.line.used))

    def finish(self) -> None:
        chats = {(self.rooms.get(chat) or user).id: chat for chat, user in self.users.items()}
        for standin in (self.line, self.discord):
            for it in (it for it in standin.shown if it.text):
                chat, (time, exchange, *rest) = chats[it.chat], self._first_seen[standin.channel, it.id]
                during = exchange if exchange and exchange.chat is chat else None
                self.record.seen.append(Seen(chat, time, it.text, it.pushed, during, *rest))
        self.record.seen.sort(key=lambda it: it.time)
        self.record.stored_at_the_end = json.dumps(holdings.everything(self.stack.app))
        self.record.mishaps["functions killed"] = self.deaths.injected.total()
        self.record.errors += [repr(error) for error in self.stack.crashes if not isinstance(error, Killed)]
        self.record.mishaps["dead letters"] = len(self.stack.dead_letters())

    def _request(self, act: Act) -> Signed:
        user, standin = self.users[act.chat], self.platforms[act.chat.channel].standin
        room = self.rooms[act.chat].place if act.chat in self.rooms else None
        if act.kind == "unsend":
            unsent = {"messageId": self._tellings[act.event].message_id}
            return self.line.signed(self.line.event("unsend", user.id, unsend=unsent))
        if act.kind == "forget":
            return standin.say(user.id, f"/forget {memory_id(user.place, self._tellings[act.event].message_id)}")
        if room and not act.text.startswith("/"):
            return self.line.message(user.id, {"type": "text", "text": act.text}, room)
        signed = standin.say(user.id, act.text, room)
        if act.kind == "tell":
            self._tellings[act.event] = signed
        return signed

    def _deliver(self, act: Act, signed: Signed) -> None:
        """The webhook is spared, so that every message counts as said."""
        standin = self.platforms[act.chat.channel].standin
        for is_a_copy in (False, True)[: 1 + (self.random.random() < _SENT_TWICE and standin is self.line)]:
            self.record.mishaps["duplicate deliveries"] += is_a_copy
            calm, self.deaths.calm = self.deaths.calm, True
            standin.deliver(self.line.redelivered(signed) if is_a_copy else signed, self.stack.request)
            self.deaths.calm = calm
            self.stack.drain()
            self.clock.sleep(310 * (standin is self.line and self.random.random() < _SENT_TWICE))

    def _look(self, standin: FullLine | FullDiscord) -> None:
        if request.method != "GET":
            details = self.clock.now(), self.model.exchange, self.line.used, self.deaths.is_dying
            for it in standin.shown:
                self._first_seen.setdefault((standin.channel, it.id), details)


def simulate(*, days: int = 90, seed: int = 0, vices: Sequence[str] = MIXED, only: Collection[str] = ()) -> Record:
    """`only` names the people and groups to play, if not all."""
    chats = [chat for chat in CHATS if chat.name in only or not only]
    record = Record(QUOTA, START + timedelta(days) + _LAST_QUESTIONS)
    with ExitStack() as opened:
        opened.enter_context(shortcuts())
        world = World(opened, record, vices, seed)
        for chat in chats:
            world.set_up(chat)
        world.deaths.calm = False
        for act in script(chats, days, seed):
            world.do(act)
        world.wait_until(record.ended)
        world.finish()
    return record
