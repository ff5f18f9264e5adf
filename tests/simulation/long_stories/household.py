"""The people and chats of a long story, what they can do, and a ledger of what they did."""

import json
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from kodama.actions import Caller, invoke
from kodama.actions.context import context_for
from kodama.aws.keys import Shelf
from kodama.chat.recording import memory_id
from kodama.conversation.talk import choose
from kodama.features.archive import plan
from kodama.features.archive.export import Export, Progress
from kodama.features.archive.time_order import InMemory
from kodama.features.imports.actions import import_files
from kodama.features.imports.choosing import Input
from kodama.features.imports.files import uploaded
from kodama.features.imports.rows import Options
from kodama.memory import store
from kodama.memory.model import Memory
from kodama.people.directory import change_person, change_room, enrol, get_person
from kodama.people.model import Privacy
from kodama.schedules import reminder_store
from kodama.texts import Problem
from kodama_cli.archive.disk import read_export, write_export
from kodama_cli.archive.restore import restore
from kodama_cli.standins.platform import Signed
from kodama_cli.standins.players import Heard, Room, User
from tests.simulation.faulting.holdings import on_shelf
from tests.simulation.faulting.trace import Event
from tests.simulation.faulting.world import World

from .reworder import Reworder, numbers_in

_DOINGS = ("planted tulips in", "lost my keys at", "sold the piano to", "swam across", "baked bread for", "painted")


@dataclass(eq=False)
class Said:
    number: int
    user: User
    room: Room | None
    time: datetime
    kind: str
    """talk, note, photo, voice, import or reminder."""
    message_id: str = ""
    passing: bool = False
    """It was said at light privacy, so it expires."""
    gone: int = 0
    """The tick by which it was forgotten, or 0."""
    withheld: int = 0
    """The tick from which only its own account may have it, or 0."""
    undone: bool = False
    """It was forgotten and brought back, which brings back nothing that came from it."""
    cancelled: bool = False
    event: Event | None = None
    """Set if it is owed an answer."""

    @property
    def scope(self) -> str:
        return (self.room or self.user).scope


@dataclass
class Household:
    world: World
    model: Reworder
    said: list[Said] = field(default_factory=list)
    light: set[str] = field(default_factory=set)
    """The scopes at light privacy."""
    rituals_off: set[User] = field(default_factory=set)
    lost_from_summaries: dict[int, set[int]] = field(default_factory=dict)
    """For each unsend at light privacy, what went with it from other days."""

    def __post_init__(self) -> None:
        self.app = self.world.stack.app
        line, discord = self.world.platforms["line"], self.world.platforms["discord"]
        self.line, self.discord = line.standin, discord.standin
        self.aki, self.ben, self.cho = line.person("Aki"), line.person("Ben"), line.person("Cho")
        self.aki_on_discord, self.dan = discord.person("Aki"), discord.person("Dan")
        self.group = line.room(by=self.aki)
        self.channel, self.sibling = discord.room(by=self.dan), discord.room(by=self.dan)
        for user in (self.aki, self.ben, self.cho, self.aki_on_discord, self.dan):
            change_person(self.app, user.person_id, lambda person, name=user.name: person.but(name=name))
        for room in (self.group, self.channel, self.sibling):
            change_room(self.app, room.place, lambda stored: stored.but(privacy=Privacy.FULL))
        for chat in (self.aki, self.group, self.channel, self.sibling):
            choose(self.app, chat.place, cast=("lenora",))

    def command(self, user: User, text: str, room: Room | None = None) -> Heard:
        self.world.trace.note(f"{user.account} says {text}")
        return user.say(text, room)

    def talk(self, user: User, room: Room | None = None, *, late: bool = False) -> Said:
        """A `late` message outlives its reply token while LINE's quota is spent, so its answer is held."""
        said, text = self._new(user, room, "talk")
        signed = self._standin(user).say(user.id, text, room and room.place)
        if late:
            self.line.quota = 0
            self.world.platforms["line"].post(signed)
            self.world.stack.clock.sleep(120)
            self.world.stack.drain()
            self.line.quota = None
        else:
            user.send(signed, room)
        return self._sent(said, signed)

    def note(self, user: User) -> Said:
        said, text = self._new(user, None, "note")
        user.say(f"/note #work {text}")
        return self._sent(said, user.last_request)

    def attach(self, user: User, kind: str) -> Said:
        said, text = self._new(user, None, kind)
        self.model.photo = self.world.model.transcript = text
        (user.send_photo if kind == "photo" else user.send_voice)(b"a small file")
        return self._sent(said, user.last_request)

    def remind(self, user: User, room: Room | None = None, *, remembered: bool = False) -> Said:
        """A `remembered` request is a memory too, as one with talk beside it is, and as earlier releases' are."""
        said, _ = self._new(user, room, "reminder")
        text = f"remind me every day at 9pm to feed zq{said.number}z"
        user.say(text, room)
        if remembered:
            name = memory_id((room or user).place, user.last_request.message_id)
            store.add(self.app, [Memory(id=name, scope=said.scope, person=user.person_id, time=said.time, text=text)])
        return self._sent(said, user.last_request)

    def ask_beside_a_reminder(self) -> None:
        """Two people's ordinary messages, which one poll finds together."""
        self.command(self.dan, "/listen on", self.channel)
        asked, text = self._new(self.dan, self.channel, "talk")
        asked.message_id = self.discord.write(self.dan.id, f"{text}, or did I?", self.channel.place, mention=True)
        wanted, _ = self._new(self.aki_on_discord, self.channel, "reminder")
        request = f"remind me every day at 9pm to feed zq{wanted.number}z"
        self.discord.write(self.aki_on_discord.id, request, self.channel.place, mention=True)
        self.world.wait(120)
        asked.event = self.world.trace.event(asked.message_id)
        self.command(self.dan, "/listen off", self.channel)

    def bring_diary(self, user: User, *, erasing: bool = False) -> None:
        """With `erasing`, they erase everything and pair again between the import's two files."""
        entries = [self._new(user, None, "import") for _ in range(2)]
        files = (f"date,text\n{date(2020, 1, 1) + timedelta(said.number)},{text}\n" for said, text in entries)
        given = Input("diary", [uploaded(f"{n}.csv", file.encode()) for n, file in enumerate(files)], is_folder=True)
        ctx = context_for(self.app, get_person(self.app, user.person_id), Caller.CLI)

        def progress(done: int, _: int) -> None:
            if erasing and done == 1:
                self.erase(user)

        try:
            invoke(import_files, ctx, given, Options(), progress=progress)
        except Problem:
            if not erasing:
                raise

    def forget(self, said: Said) -> Heard | None:
        memories = [one for one in store.everything(self.app, said.scope) if said.number in numbers_in(one.text)]
        if not memories:
            return None
        heard = self.command(said.user, f"/forget {memories[0].id}", said.room)
        said.gone = self.world.running.tick()
        return heard

    def forget_and_undo(self, said: Said) -> None:
        if heard := self.forget(said):
            self.command(said.user, heard.buttons["Undo"], said.room)
            said.undone = True
            said.gone, said.kind = 0, said.kind if said.kind == "reminder" else "restored"
            self.world.trace.note(f"has undone {said.number}")

    def unsend(self, said: Said) -> None:
        before = self._summarised(said.scope)
        self._event(said, "unsend", unsend={"messageId": said.message_id})
        if said.passing:
            self.world.wait(3600)
            lost = (self.said[number] for number in before - self._summarised(said.scope))
            # An undo brings back the memory alone, so only a reply that quoted it can have put it in a summary.
            lost = (one for one in lost if not one.undone)
            self.lost_from_summaries[said.number] = {
                one.number for one in lost if not one.gone and abs(one.time - said.time) > timedelta(days=1)
            }

    def correct(self, said: Said) -> Said:
        """LINE's own editing of a sent message."""
        new, text = self._new(said.user, said.room, said.kind)
        if said.kind == "reminder":
            text = f"remind me every day at 9pm to feed zq{new.number}z"
        self._event(said, "messageEdited", message={"id": said.message_id, "type": "text", "text": text})
        new.message_id, new.time, new.passing, new.cancelled = said.message_id, said.time, said.passing, said.cancelled
        return new

    def link(self) -> None:
        offer = self.command(self.aki, "/link").text.splitlines()
        self.command(
            self.aki_on_discord, next(line for line in offer if line.startswith("/link")).partition(" MARK")[0]
        )

    def unlink(self) -> None:
        self.command(self.aki_on_discord, "/link off")
        for said in self.said:
            if said.scope == self.aki_on_discord.scope:
                said.withheld = said.withheld or self.world.running.tick()

    def share(self) -> None:
        self.command(self.aki, f"/share {self.ben.person_id} work")

    def ask_as_guest(self) -> None:
        self.command(self.ben, f"/ask {self.aki.person_id} what have you {' or '.join(_DOINGS)}?")

    def go_light(self, user: User, room: Room | None = None) -> None:
        self.command(user, "/privacy light", room)
        self.light.add((room or user).scope)

    def erase(self, user: User) -> None:
        """They pair again at once."""
        self.command(user, "/erase")
        self.command(user, "/erase confirm")
        for said in self.said:
            if said.user is user:
                said.gone = said.gone or self.world.running.tick()
        self.light.discard(user.scope)
        enrol(self.app, user.account)
        self.world.stack.restart()  # A warm function would still know what they had spent.

    def restore_after_stopping(self, user: User) -> None:
        """A backup is made, they stop a ritual and their reminders, and the backup is restored."""
        self.command(user, "/rituals question 21:00")
        planned = plan.of_person(self.app, get_person(self.app, user.person_id), "en")
        with TemporaryDirectory() as folder:
            write_export(Path(folder), filter(None, Export(self.app, planned, Progress(), InMemory()).texts()))
            backup = read_export(Path(folder), "en")
        self.command(user, "/rituals off")
        self.rituals_off.add(user)
        for said in self.said:
            if said.kind == "reminder" and said.scope == user.scope and not (said.gone or said.cancelled):
                said.cancelled = True
        for reminder in reminder_store.kept_in(self.app, [user.scope]):
            self.command(user, f"/reminders cancel {reminder.id}")
        restore(self.app, backup)

    def _new(self, user: User, room: Room | None, kind: str) -> tuple[Said, str]:
        number = len(self.said)
        self.said.append(said := Said(number, user, room, self.app.now(), kind))
        said.passing = said.scope in self.light and kind in ("talk", "photo", "voice")
        self.world.trace.note(f"{user.account} gives {kind} {number} in {said.scope}")
        return said, f"I {_DOINGS[number % len(_DOINGS)]} zq{number}z"

    def _sent(self, said: Said, signed: Signed) -> Said:
        body = json.loads(signed.body)
        said.message_id = signed.message_id
        said.event = self.world.trace.event(body["events"][0]["webhookEventId"] if "events" in body else body["id"])
        return said

    def _event(self, said: Said, kind: str, **fields: object) -> None:
        self.world.trace.note(f"{kind} of {said.number}")
        event = self.line.event(kind, said.user.id, said.room and said.room.place, **fields)
        said.user.send(self.line.signed(event), said.room)
        said.gone = self.world.running.tick()

    def _summarised(self, scope: str) -> set[int]:
        return numbers_in(on_shelf(self.app, Shelf.SUMMARY, scope))

    def _standin(self, user: User):
        return self.world.platforms[user.place.channel].standin
