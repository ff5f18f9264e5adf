"""A reader's memory doesn't grow with its file."""

import tracemalloc

import pytest

from kodama.features.imports import files
from kodama.features.imports.formats.table import FORMATS
from kodama.features.imports.rows import Options

POST = '{"tweet": {"created_at": "Fri Mar 14 12:40:00 +0000 2025", "full_text": "One line"}}'
CONVERSATION = '{"chat_messages": [{"sender": "human", "created_at": "2025-03-14T12:40:00Z", "text": "One line"}]}'
# An opening, what is repeated for each row, and an ending.
LAYOUTS = {
    "line": ("2024/11/02(土)\n", '9:00\tYui\t"One line\nand another"\n', ""),
    "line, quote left open": ('2024/11/02(土)\n9:00\tKen\t"So\n', "9:00\tYui\tOne line\n", ""),
    "line for PC": ("2024.11.02 Saturday\n", "09:00 Yui One line\nand another\n", ""),
    "whatsapp": ("", "14/03/25, 09:05 - Yui: One line\nand another\n", ""),
    "discord, text": (f"{'=' * 62}\nGuild: a\nChannel: b\n{'=' * 62}\n", "[3/14/2025 9:05 AM] yui\nOne line\n\n", ""),
    "discord, CSV": ("AuthorID,Author,Date,Content,Attachments,Reactions\n", "1,yui,2025-03-14,One line,,\n", ""),
    "x": ("window.YTD.tweets.part0 = [", f"{POST},", f"{POST}]"),
    "claude": ("[", f"{CONVERSATION},", f"{CONVERSATION}]"),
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
def test_three_times_the_rows_take_no_more_memory(layout, monkeypatch):
    monkeypatch.setattr(files, "_CHUNK", 8192)
    peak(layout, 1)  # Libraries are loaded on first use.
    few = peak(layout, 2500)  # Enough to fill Python's pools of spare objects.
    assert peak(layout, 7500) < few + 100_000
