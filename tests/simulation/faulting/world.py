"""One run's stack, stand-ins and people, and the things that can be done in it."""

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from random import Random

from kodama.aws.keys import Roster, Shelf
from kodama.chat.recording import PHOTO, memory_id
from kodama.conversation.summaries import SummaryDue
from kodama.conversation.talk import choose, get_talk
from kodama.features.imports.storing import Import
from kodama.features.imports.uploads.upload import Store
from kodama.forgetting import memories as forgetting
from kodama.life import store
from kodama.messages.incoming import Place
from kodama.people import sign_ins
from kodama.people.directory import change_person
from kodama.texts import Problem
from kodama_cli.local.clock import FakeClock
from kodama_cli.local.stack import Killed, LocalStack
from kodama_cli.standins.platform import PlatformStandIn, Signed
from kodama_cli.standins.players import Platform, User
from tests.importers.helpers import zipped
from tests.standins.discord import FullDiscord
from tests.standins.line import FullLine
from tests.standins.model import FullModel

from .parrot import Search, coming_up, parrot, picture, sentence, two_requests
from .running import Inline, Running
from .trace import Event, Trace
from .weather import Weather
from .wires import Wires

_START = datetime(2026, 6, 10, 3, 1, tzinfo=UTC)


@dataclass(frozen=True, eq=False)
class Chat:
    standin: PlatformStandIn
    place: Place
    users: list[User]
    cast: tuple[str, ...]

    @property
    def room(self) -> Place | None:
        return None if self.place.private else self.place


@dataclass(eq=False)
class Sent:
    kind: str
    """As in `say`, or photo, upload, confirm, take out, forget or unsend."""
    chat: Chat
    user: User
    signed: Signed
    event: Event
    word: str = ""
    about: "Sent | None" = None
    acknowledged: bool = False

    @property
    def memory(self) -> str:
        return memory_id(self.chat.place, self.signed.message_id, PHOTO if self.kind == "photo" else "")


@dataclass
class World:
    stack: LocalStack
    platforms: Mapping[str, Platform]
    environ: Mapping[str, str]
    running: Running
    trace: Trace
    weather: Weather
    model: FullModel
    chats: list[Chat] = field(default_factory=list)
    sent: list[Sent] = field(default_factory=list)
    removed_by_owner: dict[str, int] = field(default_factory=dict)
    """When each word's removal ended."""
    tokens: list[str] = field(default_factory=list)
    cookies: list[str] = field(default_factory=list)

    def open(self, channel: str, *cast: str, room: bool = False) -> Chat:
        platform, app = self.platforms[channel], self.stack.app
        users = [platform.person(f"Person {len(self.chats)}{letter}") for letter in "ab"[: 1 + room]]
        for user in users:
            change_person(app, user.person_id, lambda person, name=user.name: person.but(name=name))
        place = platform.room(by=users[0]).place if room else users[0].place
        choose(app, place, cast=cast)
        self.chats.append(Chat(platform.standin, place, users, cast))
        return self.chats[-1]

    def say(self, chat: Chat, kind: str = "say", speaker: int = 0) -> Sent:
        user, word = chat.users[speaker % len(chat.users)], f"zq0{len(self.sent)}z"
        text = {
            "say": sentence(word),
            "aside": sentence(word),
            "event": coming_up(word),
            "note": f"/note {sentence(word)}",
            "command": "/memories",
            "export": "/export",
            "web": "/web",
            "remind": f"remind me in 3 minutes to water {word}",
            "daily": f"/remind every day at 12:58 feed {word}",
            "asked": two_requests(word),
        }[kind]
        if kind == "aside":
            signed = chat.standin.message(user.id, {"type": "text", "text": text}, chat.room)
        else:
            signed = chat.standin.say(user.id, text, chat.room)
        return self._send(kind, chat, user, signed, word=word)

    def upload(self, chat: Chat, *, nested: bool = False) -> None:
        """Two tables, and so two parts. A zip in a zip is read in the background."""
        user, word = chat.users[0], f"zq0{len(self.sent)}z"
        data = zipped({f"{day}.csv": f"date,text\n2025-03-{day},{sentence(word)}" for day in (14, 15)})
        signed = chat.standin.attach_file(user.id, "diary.zip", zipped({"a.zip": data}) if nested else data)
        self._send("upload", chat, user, signed, word=word)

    def confirm(self, chat: Chat) -> None:
        [upload] = Store(self.stack.app, chat.place.scope).all()
        self._send("confirm", chat, chat.users[0], chat.standin.say(chat.users[0].id, f"/import yes {upload.id}"))

    def take_out(self, chat: Chat) -> None:
        [record] = self.stack.app.table.query(Shelf.IMPORT.of(chat.place.scope), Import)
        command = f"/import undo {record.id} yes"
        self._send("take out", chat, chat.users[0], chat.standin.say(chat.users[0].id, command))

    def sign_in(self, chat: Chat) -> None:
        """Ask for a link, and while it lasts try twice every one that came."""
        self.say(chat, "web")
        self.wait(570)
        self.weather.calm = True
        for address in [url for message in chat.standin.shown for url in message.links.values()] * 2:
            self.tokens.append(token := address.partition("#")[2])
            with suppress(Problem):
                self.cookies.append(sign_ins.trade(self.stack.app, token, source="192.0.2.1"))

    def send_photos(self, chat: Chat, count: int, *, lost: int = 0) -> None:
        """A set on LINE, from someone who keeps photos. Each has a batch of its own, and the last few never come."""
        user, first = chat.users[0], len(self.sent)
        change_person(self.stack.app, user.person_id, lambda person: person.but(keeps_photos=True))
        requests = chat.standin.attach_together(user.id, [picture(first + n) for n in range(count)])
        for number, signed in enumerate(requests[: count - lost], first):
            self._send("photo", chat, user, signed, word=f"zq0{number}z")
            self.running.run(1)

    def forget(self, said: Sent) -> None:
        chat, user = said.chat, said.user
        self._send("forget", chat, user, chat.standin.say(user.id, f"/forget {said.memory}", chat.room), about=said)

    def unsend(self, said: Sent) -> None:
        chat, line = said.chat, said.chat.standin
        event = line.event("unsend", said.user.id, chat.room, unsend={"messageId": said.signed.message_id})
        self._send("unsend", chat, said.user, line.signed(event), about=said)

    def remove(self, said: Sent) -> None:
        """As the console does: outside the conversation's queue."""

        def work() -> None:
            self.trace.note(f"removes {said.word}")
            forgetting.forget(self.stack.app, said.chat.place.scope, [said.memory])
            self.removed_by_owner.setdefault(said.word, self.running.tick())
            self.trace.note(f"has removed {said.word}")

        self.running.begin(lambda: self.running.invoke("owner", work))

    def deliver(self, sent: Sent) -> None:
        sent.acknowledged |= sent.chat.standin.deliver(sent.signed, self.stack.request).status == 200
        self.stack.clock.sleep(1)

    def summarise(self, chat: Chat, job: str = "summaries") -> None:
        due = SummaryDue(place=chat.place, person=chat.users[0].person_id, stamp=self.running.tick())
        self.stack.app.table.put(Roster.SUMMARIES_DUE.key(chat.place.scope, chat.place.conversation), due)
        self._start_job("summarize", job)

    def research(self, chat: Chat) -> None:
        """A tick, even if this hour has had one."""
        store.switch(self.stack.app, chat.place.scope, chat.cast[-1], on=True)
        store.change_life(self.stack.app, chat.place.scope, chat.cast[-1], lambda stored: stored.but(ticked=None))
        self._start_job("research", "hourly")

    def holds_text(self, chat: Chat) -> bool:
        return bool(get_talk(self.stack.app, chat.place).held)

    def wait(self, seconds: float) -> None:
        self.running.run()
        self.stack.advance(timedelta(seconds=seconds))

    def _start_job(self, function: str, job: str) -> None:
        def work() -> None:
            self.trace.note(f"starts {function}")
            try:
                with suppress(Killed):
                    self.stack.invoke(function, {"job": job})
            except Exception as error:
                self.stack.crashes.append(error)

        self.running.begin(work)

    def _send(self, kind: str, chat: Chat, user: User, signed: Signed, **details: object) -> Sent:
        body = json.loads(signed.body)
        event = self.trace.event(body["events"][0]["webhookEventId"] if "events" in body else body["id"])
        self.sent.append(sent := Sent(kind, chat, user, signed, event, **details))
        self.trace.note(f"sends {event.number}: {kind} {(sent.about or sent).word} in chat {self.chats.index(chat)}")
        self.deliver(sent)
        return sent


@contextmanager
def new_world(seed: int, weather: Weather, settings: Mapping[str, str], restlessness: float = 0) -> Iterator[World]:
    clock = FakeClock(_START)
    with ExitStack() as opened:
        line, discord, model = FullLine(clock), FullDiscord(clock), FullModel()
        standins = {"line": line, "discord": discord, "model": model, "search": Search()}
        model.respond, environ = parrot, {"KODAMA_LANGUAGE": "en"}
        for standin in standins.values():
            environ |= opened.enter_context(standin).environ()
        environ |= settings
        stack = opened.enter_context(LocalStack(None, environ, clock=clock, executor=Inline(), seed=seed))
        running = Running(stack, Random(seed), restlessness)
        trace = Trace(running, clock)
        opened.enter_context(trace.marking())
        opened.enter_context(Wires(stack, standins, running, weather, trace).connected())
        platforms = {standin.channel: Platform(standin, stack) for standin in (line, discord)}
        yield World(stack, platforms, environ, running, trace, weather, model)
