"""A chat at a terminal: line editing, completion, a sign of thinking, and reminders that arrive while you type."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from zlib import crc32

from prompt_toolkit import PromptSession
from prompt_toolkit.application import run_in_terminal
from prompt_toolkit.completion import WordCompleter
from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from kodama.commands import COMMANDS
from kodama.messages.outgoing import Bubble
from kodama.texts import Problem, say
from kodama_cli.options import plain
from kodama_cli.terminal.session import Session
from kodama_cli.terminal.wrap import print_indented

_COLOURS = ("green", "magenta", "yellow", "cyan", "blue")
_LEAVING = ("/quit", "/exit", "/終了")


def converse(session: Session) -> None:
    console = Console(highlight=False)
    console.print("Kodama 木霊", style="bold green")
    for paragraph in session.opening():
        print_indented(console, Text(paragraph, style="dim"), 0)
        console.print()
    _show(console, session, session.arrived())
    # The history stays in memory: a file would keep what /forget removes.
    prompt: PromptSession[str] = PromptSession("› ", completer=_completer(session))
    while True:
        try:
            text = prompt.prompt(pre_run=lambda: _watch(console, session, prompt)).strip()
        except KeyboardInterrupt:
            if prompt.default_buffer.text:
                continue
            return
        except EOFError:
            return
        if text in _LEAVING:
            return
        if text:
            _exchange(console, session, text)


def _exchange(console: Console, session: Session, text: str) -> None:
    thinking = Text(say(session.language, "terminal.thinking"), style="dim")
    try:
        with suppress(KeyboardInterrupt), console.status(thinking):
            _show(console, session, session.say(text, by_number=True))
    except Problem as problem:
        console.print(Text(problem.say(session.language), style="red"))


def _watch(console: Console, session: Session, prompt: PromptSession[str]) -> None:
    async def watch() -> None:
        while True:
            await asyncio.sleep(1)
            if bubbles := session.arrived():
                await run_in_terminal(lambda: _show(console, session, bubbles))

    prompt.app.create_background_task(watch())


def _show(console: Console, session: Session, bubbles: Iterable[Bubble]) -> None:
    for bubble in bubbles:
        colour = _COLOURS[crc32(bubble.speaker.encode()) % len(_COLOURS)] if bubble.name else "dim"
        console.print(Text(plain(bubble.name) or "Kodama", style=f"bold {colour}"))
        print_indented(console, Text(plain(bubble.text)), 2)
        console.print()
    if session.buttons:
        choices = Text()
        for number, button in enumerate(session.buttons, 1):
            choices.append(f"[{number}]", style="bold cyan")
            choices.append(f"\u00a0{plain(button.label).removeprefix(f'{number}. ').replace(' ', chr(0xA0))}  ")
        console.print(
            Padding(choices.append(say(session.language, "terminal.press"), "dim"), (0, 0, 1, 2), expand=False)
        )


def _completer(session: Session) -> WordCompleter:
    about = {
        f"/{name}": say(session.language, f"commands.{command.name}")
        for command in COMMANDS
        for name in ((command.alias, command.name) if session.language == "ja" else (command.name,))
    }
    return WordCompleter(list(about), meta_dict=about, sentence=True)
