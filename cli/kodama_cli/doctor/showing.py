"""Tables and confirmations, for the commands that look after a stack."""

import sys
from collections.abc import Iterable, Sequence

import click
from rich.cells import cell_len

from kodama.texts import Language, Problem, say
from kodama_cli.options import plain


def print_table(language: Language, heading: str, rows: Iterable[Sequence[object]], *, numbers: bool = False) -> None:
    """`heading` is the key of the columns' names. With `numbers`, all but the first are aligned to the right."""
    lines = [say(language, heading).split(","), *([" ".join(plain(str(c)).split()) for c in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = (
            gap + cell if numbers and at else cell + gap for at, (cell, gap) in enumerate(zip(line, gaps, strict=True))
        )
        click.echo("  ".join(cells).rstrip())


def someone_is_there() -> bool:
    return sys.stdin.isatty()


def confirm(question: str) -> None:
    if not someone_is_there():
        raise Problem("owner.needs_yes")
    click.confirm(plain(question), abort=True, err=True)
