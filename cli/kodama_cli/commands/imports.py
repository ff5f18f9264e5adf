from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.progress import Progress

from kodama.actions import invoke
from kodama.features.imports.actions import Report, import_files, list_imports, undo_import
from kodama.features.imports.dates import ORDERS
from kodama.features.imports.rows import Options
from kodama.features.imports.wording import format_names, left_out
from kodama.texts import Language, Problem, say
from kodama_cli.folders.diaries import input_at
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

    PATH is a file, a folder or a zip, as an app exported it: a chat, a journal, notes, posts or a spreadsheet.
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
            ctx = invocation.context(account)
            report = invoke(import_files, ctx, input_at(path), options, dry_run=dry_run, progress=progress)
    except Problem as problem:
        # The message quotes names from the file.
        raise click.ClickException(plain(problem.say(invocation.language))) from None
    except KeyboardInterrupt:
        raise Problem("importing.interrupted") from None
    for option in report.summary.no_effect:
        click.echo(plain(say(invocation.language, "importing.no_effect", option=option)), err=True)
    if as_json:
        emit(_row(report))
    else:
        click.echo(plain("\n".join(_lines(invocation.language, report))))


def _row(report: Report) -> dict[str, object]:
    summary = report.summary
    return summary.model_dump(mode="json", exclude={"formats", "me"}) | {
        "first": summary.first.isoformat(),
        "last": summary.last.isoformat(),
        "format": "+".join(summary.formats),
        "added": report.added,
        "dry_run": report.dry_run,
        "embedding_later": report.embedding_later,
        "index_later": report.index_later,
    }


def _lines(language: Language, report: Report) -> Iterator[str]:
    summary = report.summary
    yield say(language, "importing.read", **dict(summary), format=format_names(language, summary))
    yield from left_out(language, summary)
    outcome = "nothing_new" if not report.added else "would_add" if report.dry_run else "added"
    yield say(language, f"importing.{outcome}", added=report.added, id=summary.id)
    if report.index_later:
        yield say(language, "importing.index_later")
    elif report.embedding_later:
        yield say(language, "importing.embedding_later")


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
