"""Simulated people and rooms that talk to a local stack through a stand-in, in the same way on every platform."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

from kodama.ids import person_id
from kodama.messages.incoming import Place
from kodama.people.directory import admit_room, enrol
from kodama_cli.local.clock import FakeClock
from kodama_cli.local.stack import LocalStack
from kodama_cli.standins.platform import Picture, PlatformStandIn, Shown, Signed, Sound


class Said(NamedTuple):
    name: str
    text: str


@dataclass(frozen=True)
class Heard:
    """What the bot showed. It is false if that was nothing."""

    messages: tuple[Shown, ...]

    def __bool__(self) -> bool:
        return bool(self.messages)

    @property
    def text(self) -> str:
        return "\n".join(message.text for message in self.messages if message.text)

    @property
    def bubbles(self) -> list[Said]:
        return [Said(message.name, message.text) for message in self.messages if message.text]

    @property
    def sounds(self) -> list[Sound]:
        return [message.sound for message in self.messages if message.sound]

    @property
    def pictures(self) -> list[Picture]:
        return [picture for message in self.messages for picture in message.pictures]

    @property
    def buttons(self) -> Mapping[str, str]:
        return {label: command for message in self.messages for label, command in message.buttons.items()}

    @property
    def links(self) -> Mapping[str, str]:
        return {label: url for message in self.messages for label, url in message.links.items()}

    @property
    def ephemeral(self) -> bool:
        return bool(self) and all(message.only_for for message in self.messages)

    @property
    def pushed(self) -> bool:
        return any(message.pushed for message in self.messages)

    @property
    def pings(self) -> list[str]:
        return [user for message in self.messages for user in message.pings]


class Platform:
    def __init__(self, standin: PlatformStandIn, stack: LocalStack) -> None:
        self.standin = standin
        self.stack = stack
        self.name = standin.channel
        self._room_numbers = count(1)

    def person(self, name: str = "Aki", *, paired: bool = True) -> "User":
        user = User(self, self.standin.add_user(name), name)
        if paired:
            enrol(self.stack.app, user.account)
        return user

    def room(self, name: str = "", *, admitted: bool = True, by: "User | None" = None, **details: Any) -> "Room":
        """A new room each time, unless it is named. On Discord, `details` may name its `server`."""
        place = self.standin.add_room(name or f"room {next(self._room_numbers)}", **details)
        if admitted:
            admit_room(self.stack.app, place, by=(by or self.person("Host")).person_id)
        return Room(self, place)

    def post(self, signed: Signed) -> None:
        """Deliver a request and let a second pass. Its work waits in the queue."""
        response = self.standin.deliver(signed, self.stack.request)
        if response.status != 200:
            raise RuntimeError(f"the webhook answered {response.status}: {response.body.decode()}")
        if isinstance(self.stack.clock, FakeClock):
            self.stack.clock.sleep(1)


class _Listener:
    def __init__(self, platform: Platform, user_id: str = "") -> None:
        self._platform = platform
        self._user_id = user_id
        self._heard: set[tuple[str, str]] = set()

    def visible(self, chat: str) -> list[Shown]:
        # A message with no text, sound or picture is a quote that stands alone.
        shown = (one for one in self._platform.standin.shown if one.text or one.sound or one.pictures)
        return [one for one in shown if one.chat == chat and one.only_for in ("", self._user_id)]

    def hear(self, messages: list[Shown]) -> Heard:
        new = tuple(message for message in messages if (message.id, message.text) not in self._heard)
        self._heard.update((message.id, message.text) for message in new)
        return Heard(new)


class Room:
    def __init__(self, platform: Platform, place: Place) -> None:
        self.place = place
        self.id = place.id
        self.scope = place.scope
        self.onlooker = _Listener(platform)

    def heard(self) -> Heard:
        """What everyone here has been shown since last asked, apart from what `say` and `press` returned."""
        return self.onlooker.hear(self.onlooker.visible(self.id))


class User:
    def __init__(self, platform: Platform, user_id: str, name: str) -> None:
        self.id = user_id
        self.name = name
        self.account = f"{platform.name}:{user_id}"
        self.person_id = self.scope = person_id(self.account)
        self.place = Place(platform.name, user_id, private=True)
        self.last_request: Signed | None = None
        self._platform = platform
        self._standin = platform.standin
        self._listener = _Listener(platform, user_id)
        self._rooms: list[Room] = []

    def say(self, text: str, room: Room | None = None) -> Heard:
        return self.send(self._standin.say(self.id, text, room.place if room else None), room)

    def press(self, label: str, room: Room | None = None) -> Heard:
        """Press the newest button with this label, in the room or else in any chat that the user has spoken in."""
        offers = [
            (message, where) for where in ([room] if room else [None, *self._rooms]) for message in self._live(where)
        ]
        matching = [(message, where) for message, where in offers if label in message.buttons]
        if not matching:
            raise LookupError(f"no button {label!r} among {[name for one, _ in offers for name in one.buttons]}")
        message, where = max(matching, key=lambda offer: int(offer[0].id))
        return self.send(self._standin.press(self.id, message, label, where.place if where else None), where)

    def send_photo(self, content: bytes, room: Room | None = None, media_type: str = "image/png") -> Heard:
        return self.send(self._standin.attach(self.id, content, media_type, room.place if room else None), room)

    def send_file(self, name: str, content: bytes, room: Room | None = None) -> Heard:
        return self.send(self._standin.attach_file(self.id, name, content, room.place if room else None), room)

    def send_voice(self, content: bytes, room: Room | None = None) -> Heard:
        return self.send_photo(content, room, "audio/mp4")

    def send(self, signed: Signed, room: Room | None = None) -> Heard:
        """Deliver any request that the stand-in has built, and return what came of it in that chat."""
        chat = room.id if room else self.id
        before = self._listener.visible(chat)
        self.last_request = signed
        self._platform.post(signed)
        self._platform.stack.drain()
        new = [message for message in self._listener.visible(chat) if message not in before]
        if room:
            room.onlooker.hear(new)
            self._rooms += [] if room in self._rooms else [room]
        return self._listener.hear(new)

    def heard(self, room: Room | None = None) -> Heard:
        """What has arrived in the private chat, or in a room, that nothing has returned to this user yet."""
        return self._listener.hear(self._listener.visible(room.id if room else self.id))

    def _live(self, room: Room | None) -> list[Shown]:
        visible = self._listener.visible(room.id if room else self.id)
        return visible if self._standin.keeps_old_buttons else visible[-1:]
