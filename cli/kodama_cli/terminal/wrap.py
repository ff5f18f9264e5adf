"""Wrapping for both languages. Rich breaks only at spaces, which leaves ragged holes in Japanese."""

from itertools import accumulate

from rich.cells import chop_cells
from rich.console import Console
from rich.text import Text

from kodama.people.language import language_of


def print_indented(console: Console, text: Text, indent: int) -> None:
    width = max(10, console.width - indent)
    for line in text.split(allow_blank=True):
        if language_of(line.plain) == "ja":
            rows = line.divide(list(accumulate(map(len, chop_cells(line.plain, width))))[:-1])
        else:
            rows = line.wrap(console, width)
        for row in rows:
            console.print(Text.assemble(" " * indent, row), soft_wrap=True)
