"""`kodama remove`: asks everything first, then exports, and only then deletes."""

from dataclasses import dataclass
from datetime import datetime
from math import ceil
from pathlib import Path

import click

from kodama.texts import Problem, say
from kodama_cli import dialogs
from kodama_cli.archive.disk import zip_export
from kodama_cli.aws_account import AwsAccount
from kodama_cli.deploying.workspace import in_cloudshell
from kodama_cli.options import Invocation, pass_invocation
from kodama_cli.removal.deleting import delete_data, delete_stack
from kodama_cli.removal.last_export import export_data
from kodama_cli.removal.remains import Data, Remains, bucket_bytes, find_remains, note_data, sam_bucket, table_bytes

# Dollars a month for a gigabyte in us-east-1, before allowances. The table's includes point-in-time recovery.
_TABLE_PRICE, _BUCKET_PRICE = 0.25 + 0.20, 0.023


@dataclass(frozen=True)
class _Choices:
    export_to: Path | None
    deletes_data: bool


@click.command("remove")
@click.option("--export", "folder", metavar="DIR", type=click.Path(path_type=Path), help="Export to this folder first.")
@click.option("--delete-data", "typed", metavar="NAME", help="Delete the data too. NAME is the stack's name again.")
@click.option("--yes", "-y", is_flag=True, help="Ask nothing. The data stays unless --delete-data is given.")
@pass_invocation
def command(invocation: Invocation, folder: Path | None, typed: str | None, yes: bool) -> None:
    """Take a deployed stack away, with its keys and schedules. It offers an export first.

    The table and the bucket are deleted only if you type the stack's name. Run it again to finish a removal
    that was cut short, or to export or delete data that was kept.

    \b
    Examples:
      kodama --stack kodama remove
      kodama --stack kodama remove --yes --export ~/kodama-backup --delete-data kodama
    """
    if not (name := invocation.stack):
        raise Problem("removal.which_stack")
    if typed not in (None, name):
        raise Problem("removal.other_name", name=name)
    account = AwsAccount(invocation.environ)
    remains = find_remains(account, name)
    if not (remains.stack_id or remains.keys or remains.data):
        note_data(account, name, [])
        invocation.echo("removal.nothing", name=name, region=account.region)
        return
    _describe(invocation, account, remains)
    if folder:
        _check_folder(folder)
    choices = _Choices(folder, typed == name)
    if not yes:
        choices = _ask(invocation, remains, choices)
    if choices.export_to:
        _export(invocation, account, name, remains.data, choices.export_to)
        if choices.deletes_data and remains.data and in_cloudshell(invocation.environ):
            _wait_for_download(invocation, asks=not yes)
    _delete(invocation, account, name, remains, with_data=choices.deletes_data)
    _say_what_is_left(invocation, account, remains.data, kept=not choices.deletes_data)


def _describe(invocation: Invocation, account: AwsAccount, remains: Remains) -> None:
    invocation.echo("removal.found", name=invocation.stack, region=account.region)
    invocation.echo("removal.stack" if remains.stack_id else "removal.no_stack")
    if remains.keys:
        invocation.echo("removal.keys", names=", ".join(remains.keys))
    for data in remains.data:
        invocation.echo("removal.data" if data.is_whole else "removal.half", names=_names(data))
    if len(remains.data) > 1:
        invocation.echo("removal.several")


def _ask(invocation: Invocation, remains: Remains, given: _Choices) -> _Choices:
    if not dialogs.someone_is_there():
        raise Problem("removal.needs_yes")
    language, name = invocation.language, invocation.stack
    folder, deletes_data = given.export_to, given.deletes_data
    can_export = any(data.is_whole for data in remains.data)
    offer = "removal.want_download" if in_cloudshell(invocation.environ) else "removal.want_export"
    if can_export and not folder and dialogs.agrees(language, say(language, offer), default=True):
        folder = _ask_folder(invocation)
    if remains.stack_id or remains.keys or deletes_data:
        question = "removal.sure_with_data" if deletes_data else "removal.sure"
        dialogs.confirm(language, say(language, question, name=name))
    while remains.data and not deletes_data:
        if not (typed := dialogs.typed(say(language, "removal.type_name", name=name), "", show_default=False)):
            break
        if not (deletes_data := typed == name):
            invocation.echo("removal.mistyped", err=True)
    return _Choices(folder, deletes_data)


def _ask_folder(invocation: Invocation) -> Path:
    # Not in the current folder, which is likely to be a git clone.
    usual = Path.home() / f"{invocation.stack}-export-{datetime.now().astimezone():%Y%m%d-%H%M%S}"
    while True:
        folder = Path(click.prompt(say(invocation.language, "removal.which_folder"), str(usual), err=True).strip())
        try:
            _check_folder(folder := folder.expanduser())
        except Problem as problem:
            click.echo(problem.say(invocation.language), err=True)
        else:
            return folder


def _check_folder(folder: Path) -> None:
    if folder.is_file() or (folder.is_dir() and any(folder.iterdir())):
        raise Problem("removal.folder_in_use", path=folder)


def _export(invocation: Invocation, account: AwsAccount, name: str, found: list[Data], folder: Path) -> None:
    for data in found:
        if data.is_whole:
            into = folder / data.table if len(found) > 1 else folder
            report = export_data(account, name, data, into, invocation.language)
            click.echo(say(invocation.language, "archive.written", **report))
            if in_cloudshell(invocation.environ):
                invocation.echo("archive.download", path=zip_export(into))
    if halves := [_names(data) for data in found if not data.is_whole]:
        raise Problem("removal.not_exported", names=", ".join(halves))


def _wait_for_download(invocation: Invocation, *, asks: bool) -> None:
    """Until then the only other copy is in a home folder that AWS will delete."""
    language = invocation.language
    if not (asks and dialogs.agrees(language, say(language, "removal.downloaded"), default=False)):
        raise Problem("removal.download_first")


def _delete(invocation: Invocation, account: AwsAccount, name: str, remains: Remains, *, with_data: bool) -> None:
    """The keys and the data outlast the functions, so a stack that won't go still has all that it needs."""
    note_data(account, name, remains.data)
    if remains.stack_id:
        invocation.echo("removal.deleting_stack")
        delete_stack(account, remains.stack_id)
        invocation.echo("removal.stack_deleted")
    if remains.keys:
        account.client("ssm").delete_parameters(Names=remains.keys)
        invocation.echo("removal.keys_deleted")
    if with_data:
        for data in remains.data:
            delete_data(account, data)
            invocation.echo("removal.data_deleted", names=_names(data))
        note_data(account, name, [])


def _say_what_is_left(invocation: Invocation, account: AwsAccount, found: list[Data], *, kept: bool) -> None:
    invocation.echo("removal.left")
    for data in found if kept else ():
        if data.table:
            size = _size(table_bytes(account, data.table), _TABLE_PRICE)
            invocation.echo("removal.left_table", err=False, name=data.table, **size)
        if data.bucket:
            size = _size(bucket_bytes(account, data.bucket), _BUCKET_PRICE)
            invocation.echo("removal.left_bucket", err=False, name=data.bucket, **size)
    if found:
        invocation.echo("removal.how_to_finish" if kept else "removal.left_backup", name=invocation.stack)
    if bucket := sam_bucket(account):
        size = _size(bucket_bytes(account, bucket), _BUCKET_PRICE)
        invocation.echo("removal.left_code", err=False, name=bucket, **size)
    invocation.echo("removal.left_elsewhere")


def _size(size: int, price: float) -> dict[str, float]:
    """The cost is a ceiling, so it is never under a cent."""
    return {"megabytes": size / 2**20, "dollars": max(1, ceil(100 * price * size / 2**30)) / 100}


def _names(data: Data) -> str:
    return ", ".join(filter(None, (data.table, data.bucket)))
