from pathlib import Path

import click

from kodama.actions import invoke
from kodama.features.mission import actions
from kodama.memory.mission import LONGEST, Mission, doubts_about, parse_mission
from kodama.memory.missions import text_of
from kodama.people.directory import save_person
from kodama.texts import Problem
from kodama_cli.options import Invocation, as_option, emit, json_option, pass_invocation, plain


@click.command()
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@as_option
@json_option
@pass_invocation
def command(invocation: Invocation, file: Path | None, account: str, as_json: bool) -> None:
    """Show someone's mission, or replace it with FILE (JSON or YAML). Earlier versions are kept for /past.

    \b
    kodama mission > mission.yaml
    kodama mission mission.yaml --as line:U1234
    """
    if file:
        if file.stat().st_size > 4 * LONGEST:
            raise Problem("mission.too_long", file=file.name, limit=LONGEST)
        text = text_of(file.read_bytes(), file.name)
        mission = parse_mission(text, file.name)
        for doubt in doubts_about(text, file.name):
            click.echo(plain(doubt.say(invocation.language)), err=True)
        ctx = invocation.context(account)
        save_person(ctx.app, ctx.person, lambda person: person)  # Someone new starts in the terminal's language.
        invoke(actions.save, ctx, mission)
        invocation.echo("terminal.mission_saved", err=True)
    else:
        mission = invoke(actions.get, invocation.context(account))
    if as_json:
        emit(mission.model_dump(mode="json"))
    elif mission == Mission():
        invocation.echo("terminal.no_mission", err=True)
    else:
        click.echo(plain(mission.to_yaml()), nl=False)
