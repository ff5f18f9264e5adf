"""`kodama export` and `kodama restore`."""

from dataclasses import asdict
from pathlib import Path

import click

from kodama.ids import person_id
from kodama.people.directory import get_person
from kodama.texts import Problem, say
from kodama_cli.archive.disk import check_destination, read_export, zip_export
from kodama_cli.archive.exporting import export_to
from kodama_cli.archive.restore import restore
from kodama_cli.deploying.workspace import in_cloudshell
from kodama_cli.options import Invocation, account_of, emit, json_option, pass_invocation, plain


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
    person = None if who is None else get_person(invocation.app, person_id(account_of(who)))
    if who is not None and not person:
        raise Problem("owner.no_person", who=who)
    report = export_to(folder, invocation.app, invocation.language, person)
    if as_json:
        emit(report)
    else:
        click.echo(say(invocation.language, "archive.written", **report))
    if in_cloudshell(invocation.environ):
        invocation.echo("archive.download", path=zip_export(folder), err=as_json)
    if report["unreadable"]:
        invocation.echo("archive.unreadable", count=len(report["unreadable"]), err=True)


@click.command("restore")
@click.argument("path", metavar="DIR", type=click.Path(exists=True, path_type=Path))
@click.option("--as", "who", metavar="WHO", help="Only this person. An export of one other person becomes theirs.")
@json_option
@pass_invocation
def restore_export(invocation: Invocation, path: Path, who: str | None, as_json: bool) -> None:
    """Read an export back, from a folder or from the zip file that /export gives.

    It only adds. What is already there stays, and what was forgotten since stays forgotten.

    \b
    Examples:
      kodama --stack kodama restore backup
      kodama export mine --as me && kodama --stack kodama restore mine --as line:U4af4980629
    """
    language, account = invocation.language, "" if who is None else account_of(who)
    archive = read_export(path, language)
    report = restore(invocation.app, archive, account)
    if as_json:
        emit(asdict(report))
        return
    lines = [say(language, "archive.moved", source=report.moved_from, who=account)] if report.moved_from else []
    lines.append(say(language, "archive.restored", items=report.items, files=report.files, present=report.present))
    lines += [say(language, "archive.left_erased", who=erased) for erased in report.erased]
    lines += [say(language, "archive.left_forgotten", count=report.left_out)] if report.left_out else []
    click.echo(plain("\n".join(lines)))
