"""A throwaway stack with its stand-ins, and a transcript of what crosses it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from rich.console import Console
from rich.text import Text

from kodama.texts import Language, say
from kodama_cli.local.clock import FakeClock
from kodama_cli.local.stack import LocalStack
from kodama_cli.standins.discord import DiscordStandIn
from kodama_cli.standins.line import LineStandIn
from kodama_cli.standins.model import ModelStandIn
from kodama_cli.standins.players import Heard, Platform, Room, User
from kodama_cli.standins.search import SearchStandIn
from kodama_cli.terminal.wrap import print_indented

_ZONE = "Asia/Tokyo"


@dataclass
class Theatre:
    language: Language
    stack: LocalStack
    clock: FakeClock
    line: Platform
    discord: Platform
    model: ModelStandIn
    console: Console = field(default_factory=lambda: Console(highlight=False))

    def __post_init__(self) -> None:
        self.on_line = self.line.person(self.text("name"), paired=False)
        self.on_discord = self.discord.person(self.text("name"))

    def text(self, name: str, **values: object) -> str:
        return say(self.language, f"demo.{name}", **values)

    def heading(self, name: str) -> None:
        self.console.print()
        self.console.rule(Text(self.text(f"scene_{name}"), style="bold green"), align="left", style="green")

    def aside(self, name: str, **values: object) -> None:
        self.console.print(Text(self.text(name, **values), style="dim italic"))

    def script(self, reply: str, **fields: object) -> None:
        self.model.script({"reply": self.text(reply), **fields})

    def say(self, user: User, text: str, room: Room | None = None) -> Heard:
        self._asked(user, text)
        return self.show(user.say(text, room))

    def ask(self, user: User, name: str, do: str, room: Room | None = None, **arguments: str) -> Heard:
        """Say something that only a model can read as a request."""
        self.model.script({"reply": "", "requests": [{"do": do, "said": self.text(name), **arguments}]})
        return self.say(user, self.text(name), room)

    def press(self, user: User, heard: Heard) -> Heard:
        """Press the first button."""
        label = next(iter(heard.buttons))
        self._asked(user, f"[{label}]")
        return self.show(user.press(label))

    def wait(self, span: timedelta, user: User) -> None:
        self.stack.advance(span)
        self.aside("later", time=f"{self.clock.now().astimezone(ZoneInfo(_ZONE)):%m-%d %H:%M}")
        self.show(user.heard())

    def show(self, heard: Heard) -> Heard:
        for message in heard.messages:
            speaker = (message.name or "Kodama", "bold cyan")
            label = (f" ({self.text('scripted')})" if message.name else "", "dim")
            buttons = ("".join(f"  [{button}]" for button in message.buttons), "dim")
            print_indented(self.console, Text.assemble(speaker, label, ": ", message.text, buttons), 4)
        return heard

    def _asked(self, user: User, text: str) -> None:
        self.console.print(Text.assemble((f"POST /{user.place.channel} ", "dim"), (f"{user.name}: ", "bold"), text))


@contextmanager
def open_theatre(language: Language) -> Iterator[Theatre]:
    clock = FakeClock(datetime.now(ZoneInfo(_ZONE)).replace(hour=9, minute=5))
    with LineStandIn(clock) as line, DiscordStandIn(clock) as discord, ModelStandIn() as model, SearchStandIn() as web:
        environ = {"KODAMA_LANGUAGE": language, "KODAMA_TIMEZONE": _ZONE}
        environ |= line.environ() | discord.environ() | model.environ() | web.environ()
        with LocalStack(None, environ, clock=clock, seed=0) as stack:
            theatre = Theatre(language, stack, clock, Platform(line, stack), Platform(discord, stack), model)
            theatre.aside("opening")
            yield theatre
