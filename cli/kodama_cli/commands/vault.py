"""`kodama vault`: a person's companions' notes, to and from a folder."""

from pathlib import Path

import click

from kodama.ids import person_id
from kodama.people.directory import get_person
from kodama.people.model import Person
from kodama.texts import Problem
from kodama_cli.folders import vaults
from kodama_cli.options import Invocation, as_option, json_option, pass_invocation

folder_argument = click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))


@click.group("vault")
def command() -> None:
    """Carry companions' notes to and from a folder that opens in Obsidian.

    Neither direction overwrites a change on the other side.

    \b
    Examples:
      kodama vault pull ~/Notes/kodama
      kodama vault push ~/Notes/kodama --as line:U4af4980629
    """


@command.command()
@folder_argument
@as_option
@json_option
@pass_invocation
def pull(invocation: Invocation, folder: Path, account: str, as_json: bool) -> None:
    """Bring the stack's new, changed and deleted notes to the folder."""
    _report(invocation, vaults.pull(invocation.app, _person(invocation, account), folder), as_json)


@command.command()
@folder_argument
@as_option
@json_option
@pass_invocation
def push(invocation: Invocation, folder: Path, account: str, as_json: bool) -> None:
    """Send the folder's new, changed and deleted notes to the stack."""
    if not folder.is_dir():
        raise Problem("vault.no_folder", folder=folder)
    _report(invocation, vaults.push(invocation.app, _person(invocation, account), folder), as_json)


def _person(invocation: Invocation, account: str) -> Person:
    if person := get_person(invocation.app, person_id(account)):
        return person
    raise Problem("vault.unknown_person", who=account.removeprefix("local:"))


def _report(invocation: Invocation, outcomes: list[vaults.Outcome], as_json: bool) -> None:
    for file in outcomes:
        invocation.report(as_json, f"vault.{file.what}", {"path": file.path, "result": file.what})
    if not outcomes and not as_json:
        invocation.echo("vault.up_to_date")
    if count := sum(file.what == "conflict" for file in outcomes):
        raise Problem("vault.conflicts", count=count)
