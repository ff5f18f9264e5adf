import sys
from collections.abc import Iterable

import click

from kodama.messages.outgoing import Bubble
from kodama_cli.indexes import finish_indexes
from kodama_cli.options import Invocation, as_option, emit, json_option, pass_invocation, plain
from kodama_cli.terminal.session import Session


@click.command()
@as_option
@json_option
@pass_invocation
def command(invocation: Invocation, account: str, as_json: bool) -> None:
    """Talk in the terminal. With piped input, each line is one message, answered before the next.

    \b
    kodama chat
    echo "What did I decide about weekends?" | kodama chat --json
    """
    session = Session(invocation.target, account, invocation.language)
    finish_indexes(invocation, account)
    with invocation.target.working():
        if sys.stdin.isatty() and sys.stdout.isatty() and not as_json:
            # A piped chat need not load prompt_toolkit.
            from kodama_cli.terminal.interactive import converse

            converse(session)
        else:
            _answer_piped(session, sys.stdin, as_json=as_json)


def _answer_piped(session: Session, lines: Iterable[str], *, as_json: bool) -> None:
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
