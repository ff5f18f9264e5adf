"""`kodama dlq`: messages that failed every delivery."""

from collections.abc import Callable, Sequence

import click

from kodama.app import App
from kodama.aws import dead_letters
from kodama.aws.dead_letters import DeadLetter
from kodama.commands import find_command
from kodama.texts import Problem, say
from kodama_cli.dialogs import confirm, print_table
from kodama_cli.options import Invocation, emit, json_option, pass_invocation, plain


@click.group("dlq")
def command() -> None:
    """List, retry or delete messages that could not be answered. They are kept for 14 days.

    \b
    Examples:
      kodama --stack kodama dlq list
      kodama --stack kodama dlq redrive
    """


@command.command("list")
@click.option("--text", "with_text", is_flag=True, help="Also show what people wrote.")
@json_option
@pass_invocation
def list_letters(invocation: Invocation, with_text: bool, as_json: bool) -> None:
    """Show who sent each one and when."""
    app, language = invocation.app, invocation.language
    letters = dead_letters.look(app.host)
    texts = {letter.id: letter.incoming.text for letter in letters if with_text and letter.incoming}
    if as_json:
        for letter in letters:
            emit(_row(letter) | ({"text": texts.get(letter.id, "")} if with_text else {}))
    elif letters:
        print_table(language, "owner.letter_columns", [list(_row(letter).values()) for letter in letters])
        for letter_id, text in texts.items():
            click.echo(plain(f"\n{letter_id}: {text}"))
    if any(letter.newer_from is not None for letter in letters):
        invocation.echo("owner.newer_letters", err=True)
    if (unseen := dead_letters.count(app.host) - len(letters)) > 0:
        invocation.echo("owner.more_letters", count=unseen, err=True)
    elif not letters and not as_json:
        invocation.echo("owner.no_letters")


@command.command()
@click.argument("ids", nargs=-1)
@json_option
@pass_invocation
def redrive(invocation: Invocation, ids: Sequence[str], as_json: bool) -> None:
    """Try these again, or all of them. What was already answered is not answered twice."""
    count = len(dead_letters.redrive(invocation.app.host, _chosen(invocation.app, ids)))
    invocation.target.drain()
    invocation.report(as_json, "owner.redriven", {"redriven": count}, count=count)


@command.command()
@click.argument("ids", nargs=-1)
@click.option("--yes", "-y", is_flag=True, help="Don't ask.")
@pass_invocation
def discard(invocation: Invocation, ids: Sequence[str], yes: bool) -> None:
    """Delete these, or all of them."""
    chosen = _chosen(invocation.app, ids)
    if not yes:
        confirm(invocation.language, say(invocation.language, "owner.confirm_discard"))
    count = len(dead_letters.discard(invocation.app.host, chosen))
    invocation.echo("owner.discarded", count=count)


def _chosen(app: App, ids: Sequence[str]) -> Callable[[DeadLetter], bool]:
    if ids and (unknown := set(ids) - {letter.id for letter in dead_letters.look(app.host)}):
        raise Problem("owner.no_letter", id=min(unknown))
    return lambda letter: not ids or letter.id in ids


def _row(letter: DeadLetter) -> dict[str, str]:
    row = {"id": letter.id, "sent": letter.sent.isoformat()}
    if not (incoming := letter.incoming):
        kind = "unreadable" if letter.newer_from is None else "newer-version"
        return row | {"kind": kind, "account": letter.newer_from or "", "conversation": ""}
    asked = find_command(incoming.text)
    kind = f"/{asked.name}" if asked else incoming.task or incoming.kind
    return row | {"kind": kind, "account": incoming.account, "conversation": incoming.place.conversation}
