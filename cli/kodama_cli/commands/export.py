from pathlib import Path

import click

from kodama.aws.keys import Shelf
from kodama.features.archive import export
from kodama.ids import person_id
from kodama.people.directory import get_person
from kodama.texts import Problem, say
from kodama_cli.archive.disk import check_destination, write_export
from kodama_cli.options import Invocation, account_of, emit, json_option, pass_invocation


@click.command("export")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--as", "who", metavar="WHO", help="Only this person: a local name, line:USERID or discord:USERID.")
@click.option("--replace", is_flag=True, help="Replace an earlier export in DIR.")
@json_option
@pass_invocation
def command(invocation: Invocation, folder: Path, who: str | None, replace: bool, as_json: bool) -> None:
    """Write everything to a folder, as JSON Lines and as Markdown to read. Keys are left out.

    \b
    Examples:
      kodama --stack kodama export backup
      kodama export mine --as me
    """
    check_destination(folder, replace=replace)
    app = invocation.app
    if who is None:
        archive = export.of_stack(app)
    elif person := get_person(app, person_id(account_of(who))):
        archive = export.of_person(app, person)
    else:
        raise Problem("owner.no_person", who=who)
    write_export(folder, export.lay_out(archive, invocation.language))
    report = {
        "path": str(folder),
        "people": len(archive.on(Shelf.PERSON)),
        "memories": len(archive.on(Shelf.MEMORY)),
        "items": len(archive.rows),
        "files": len(archive.files),
        "unreadable": archive.unreadable,
    }
    if as_json:
        emit(report)
    else:
        click.echo(say(invocation.language, "archive.written", **report))
    if archive.unreadable:
        invocation.echo("archive.unreadable", count=len(archive.unreadable), err=True)
