"""A reader's memory doesn't grow with its file."""

import tracemalloc

import pytest

from kodama.features.imports import files
from kodama.features.imports.formats.table import FORMATS
from kodama.features.imports.rows import Options

# An opening, what is repeated for each row, and an ending.
LAYOUTS = {
    "line": ("2024/11/02(土)\n", '9:00\tYui\t"One line\nand another"\n', ""),
    "line, quote left open": ('2024/11/02(土)\n9:00\tKen\t"So\n', "9:00\tYui\tOne line\n", ""),
    "line for PC": ("2024.11.02 Saturday\n", "09:00 Yui One line\nand another\n", ""),
}


def peak(layout, rows):
    opening, row, ending = LAYOUTS[layout]
    file = files.uploaded("a.txt", (opening + row * rows + ending).encode())
    format = next(it for it in FORMATS if it.recognises(file))
    assert format.name == layout.replace(",", "").split()[0]
    tracemalloc.start()
    try:
        assert sum(1 for _ in format.read(file, Options())) >= rows
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_five_times_the_rows_take_no_more_memory(layout, monkeypatch):
    monkeypatch.setattr(files, "_CHUNK", 8192)
    few = peak(layout, 1000)
    assert peak(layout, 5000) < few + 100_000
