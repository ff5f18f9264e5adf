from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.progress import Progress

from kodama.actions import invoke
from kodama.features.imports.actions import Report, import_sources, list_imports, undo_import
from kodama.features.imports.dates import ORDERS
from kodama.features.imports.rows import Options
from kodama.texts import Problem, say
from kodama_cli.folders.diaries import read_path
from kodama_cli.options import Invocation, as_option, emit, json_option, pass_invocation, plain


@click.command("import")
@click.argument("path", required=False, type=click.Path(path_type=Path))
@as_option
@click.option("--me", multiple=True, metavar="SPEAKER", help="The person's name in the file. Repeat it for several.")
@click.option("--speaker", "speakers", multiple=True, metavar="NAME", help="LINE for PC: another name with a space.")
@click.option("--date-order", type=click.Choice(ORDERS), help="How to read dates such as 03/08/2025.")
@click.option("--encoding", metavar="NAME", help="Such as shift_jis or cp1252, if it isn't detected.")
@click.option("--skip-undated", is_flag=True, help="Leave out diary pages that have no date.")
@click.option("--dry-run", is_flag=True, help="Read and count, but store nothing.")
@click.option("--list", "listing", is_flag=True, help="List earlier imports.")
@click.option("--undo", metavar="ID", help="Remove what one import added.")
@json_option
@pass_invocation
def command(
    invocation: Invocation,
    /,
    path: Path | None,
    account: str,
    dry_run: bool,
    listing: bool,
    undo: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Add a diary or a chat export to someone's private memories.

    PATH is a LINE chat export, a CSV, TSV or JSON Lines file, or a Markdown or text diary or a folder of them.
    Importing again adds only what is new.

    \b
    Examples:
      kodama import "[LINE] Chat with Ken.txt" --me Yui
      kodama import ~/diary --dry-run
      kodama import journal.csv --as line:U4af4980629 --date-order dmy
      kodama import --list
      kodama import --undo k3v7q2xa
    """
    if (path is not None) + listing + (undo is not None) != 1:
        raise click.UsageError("Give a PATH, --list or --undo ID.")
    if undo is not None and dry_run:
        raise click.UsageError("--undo has no dry run. --list shows how many memories it would remove.")
    if path is not None:
        given = Options(**{name: value for name, value in options.items() if value})
        _import(invocation, account, path.expanduser(), given, dry_run, as_json)
    elif undo is not None:
        removed = invoke(undo_import, invocation.context(account), undo)
        invocation.report(as_json, "importing.undone", {"id": undo, "removed": removed})
    else:
        _list(invocation, account, as_json)


def _import(invocation: Invocation, account: str, path: Path, options: Options, dry_run: bool, as_json: bool) -> None:
    try:
        with _progress_bar(say(invocation.language, "importing.progress")) as progress:
            ctx, name, sources = invocation.context(account), path.resolve().name, read_path(path, options)
            report = invoke(import_sources, ctx, name, sources, options, dry_run=dry_run, progress=progress)
    except Problem as problem:
        # The message quotes names from the file.
        raise click.ClickException(plain(problem.say(invocation.language))) from None
    except KeyboardInterrupt:
        raise Problem("importing.interrupted") from None
    if as_json:
        emit({**asdict(report), "first": report.first.isoformat(), "last": report.last.isoformat()})
    else:
        click.echo(plain("\n".join(say(invocation.language, key, **asdict(report)) for key in _lines(report))))


def _lines(report: Report) -> Iterator[str]:
    yield "importing.read"
    if report.skipped:
        yield "importing.skipped"
    if not report.added:
        yield "importing.nothing_new"
    else:
        yield "importing.would_add" if report.dry_run else "importing.added"
    if report.embedding_later:
        yield "importing.embedding_later"


def _list(invocation: Invocation, account: str, as_json: bool) -> None:
    imports = invoke(list_imports, invocation.context(account))
    for record, count in imports:
        key = "importing.listed" if record.finished else "importing.listed_unfinished"
        invocation.report(as_json, key, {**record.model_dump(mode="json"), "memories": count})
    if not imports and not as_json:
        invocation.echo("importing.none_yet")


@contextmanager
def _progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
