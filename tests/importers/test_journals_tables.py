"""Workbooks, and the general formats when they are large."""

import io
import tracemalloc
from collections import deque
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest

from kodama.features.imports import files
from kodama.features.imports.formats import diaries, json_lines, tables, xlsx
from kodama.features.imports.markup import machinery
from kodama.features.imports.rows import Options
from kodama.texts import Problem
from tests.importers.helpers import entries, own_rows, summary, texts, upload, zipped

DIARY = [["Date", "Text"], [date(2024, 11, 2), "Up."]]


def workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def test_every_sheet_that_is_a_diary_is_read_with_its_real_dates_and_times():
    book = workbook(
        autumn=[
            ["私の日記"],
            [],
            [None, "日付", "時刻", "内容"],
            [None, date(2024, 11, 2), time(7, 30), "登った"],
            [None, date(2024, 11, 2), timedelta(hours=25, minutes=5), "寝た"],
            [None, date(2024, 11, 3)],
        ],
        weight=[["Date", "kg"], [date(2024, 11, 2), 55.5]],
        hidden=DIARY,
        winter=[[datetime.fromisoformat("2024-12-01T21:40"), "Snow.\nCold."]],
    )
    for given in (upload("a.xlsx", book), upload("a", book), upload("a.zip", zipped({"b/a.xlsx": book}))):
        assert own_rows(entries(given)) == [
            ("2024-11-02T07:30:00+09:00", "登った"),
            ("2024-11-03T01:05:00+09:00", "寝た"),
            ("2024-12-01T21:40:00+09:00", "Snow.\nCold."),
        ]
        assert summary(given).skipped == 3


@pytest.mark.parametrize(
    ("book", "cause"),
    [
        (workbook(sums=[["a", "b"], [1, 2]]), "No sheet"),
        (workbook(days=[*DIARY, ["soon", "Down."]]), r"\(days\), line 3"),
        (workbook(talk=[["Date", "Name", "Text"], ["2024-11-02", "Ken", "a"], ["2024-11-02", "Yui", "b"]]), "Ken, Yui"),
        (zipped({"xl/workbook.xml": "<"}), "damaged"),
        (zipped({"xl/styles.xml": " " * (xlsx.MOST_OTHER_BYTES + 1)}), "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_workbook_is_refused_by_its_cause(book, cause):
    with pytest.raises(Problem, match=cause):
        texts("a.xlsx", book)


@pytest.mark.parametrize(
    ("format", "name", "top", "row", "end"),
    [
        (tables, "a.csv", "date,text\n", '2024-11-02,"{}\n"\n', ""),
        (tables, "a.tsv", "date\ttext\n", '2024-11-02\t"No" {}\n', ""),
        (json_lines, "a.jsonl", "", '{{"time": "2024-11-02", "text": "{}"}}\n', ""),
        (json_lines, "a.json", "[", '{{"time": "2024-11-02", "text": "{}"}},', "]"),
        (diaries, "a.md", "---\ntitle: Me\n---\n", "# 2024-11-02\n[[Ken]] {}\n", ""),
    ],
)
def test_more_rows_take_no_more_memory(monkeypatch, format, name, top, row, end):
    monkeypatch.setattr(files, "_CHUNK", 20_000)
    monkeypatch.setattr(machinery, "_BATCH_LINES", 100)

    def peak(count):
        file = files.uploaded(name, (top + row.format("Up." * 300) * count + end).encode())
        tracemalloc.start()
        try:
            assert deque(enumerate(format.read(file, Options()), 1), maxlen=1)[0][0] == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(300) * 1.5 > peak(2000)


def test_a_fault_far_into_json_is_given_its_line(monkeypatch):
    monkeypatch.setattr(files, "_CHUNK", 17)
    with pytest.raises(Problem, match="line 41: this is not valid JSON"):
        texts("a.jsonl", '{"time": "2024-11-02",\n "text": "Up."}\n' * 20 + '{"time": }\n{}')
