import sys

import click

from kodama_cli.options import Invocation, as_option, json_option, pass_invocation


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
    from kodama_cli.terminal.session import Session

    session = Session(invocation.target, account, invocation.language)
    with invocation.target.working():
        if sys.stdin.isatty() and sys.stdout.isatty() and not as_json:
            from kodama_cli.terminal.interactive import converse

            converse(session)
        else:
            from kodama_cli.terminal.piped import answer_lines

            answer_lines(session, sys.stdin, as_json=as_json)
