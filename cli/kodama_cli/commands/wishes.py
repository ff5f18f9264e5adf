"""`kodama wishes`: the features that characters have asked for."""

import click

from kodama.features.research.overview import all_wishes
from kodama_cli.options import Invocation, emit, json_option, pass_invocation, plain


@click.command("wishes")
@json_option
@pass_invocation
def command(invocation: Invocation, as_json: bool) -> None:
    """List the features that characters have asked for, oldest first.

    \b
    Examples:
      kodama wishes
      kodama wishes --json
    """
    wishes = all_wishes(invocation.app)
    for person, wish in wishes:
        time = wish.time.astimezone(person.zone)
        if as_json:
            emit({"time": time.isoformat(timespec="seconds"), "character": wish.character, "text": wish.text})
        else:
            click.echo(plain(f"{time:%Y-%m-%d}  {wish.character}: {wish.text}"))
    if not wishes and not as_json:
        invocation.echo("life.no_wishes")
