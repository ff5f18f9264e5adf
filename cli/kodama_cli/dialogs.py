"""Tables and confirmations, for the commands that look after a stack."""

import sys
import unicodedata
from collections.abc import Iterable, Sequence

import click
from rich.cells import cell_len

from kodama.texts import Language, Problem, say
from kodama_cli.options import plain

_ANSWERS = {"y": True, "yes": True, "はい": True, "n": False, "no": False, "いいえ": False}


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


def typed(question: str, default: str | None = None, *, show_default: bool = True) -> str:
    """Prompt for a line. Full-width letters from a Japanese input method are normalised."""
    answer = click.prompt(question, default=default, show_default=show_default, err=True)
    return unicodedata.normalize("NFKC", answer).strip()


def agrees(language: Language, question: str, *, default: bool) -> bool:
    while True:
        answer = typed(f"{question} [{'Y/n' if default else 'y/N'}]", "", show_default=False).lower()
        if not answer or answer in _ANSWERS:
            return _ANSWERS.get(answer, default)
        click.echo(say(language, "owner.yes_or_no"), err=True)


def confirm(language: Language, question: str) -> None:
    if not someone_is_there():
        raise Problem("owner.needs_yes")
    if not agrees(language, plain(question), default=False):
        raise click.Abort
