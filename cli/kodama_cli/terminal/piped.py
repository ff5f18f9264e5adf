"""A chat whose input is a pipe: one message a line."""

from collections.abc import Iterable

import click

from kodama.messages.outgoing import Bubble
from kodama_cli.options import emit, plain
from kodama_cli.terminal.session import Session


def answer_lines(session: Session, lines: Iterable[str], *, as_json: bool) -> None:
    def show(bubbles: list[Bubble]) -> None:
        for bubble in bubbles:
            buttons = session.buttons if bubble is bubbles[-1] else ()
            if as_json:
                offered = {"buttons": [button.model_dump() for button in buttons]} if buttons else {}
                emit({"speaker": bubble.speaker, "text": bubble.text, "name": bubble.name, **offered})
            else:
                hints = (f"  [{button.label}] {button.command}" for button in buttons)
                click.echo(plain("\n".join((f"{bubble.name or 'Kodama'}: {bubble.text}", *hints))))

    show(session.arrived())
    for line in lines:
        if text := line.lstrip("\ufeff").strip():
            show(list(session.say(text)))
