"""Journals from phones in other languages. Every sample here is fiction."""

from datetime import date, time

import pytest

from kodama.texts import Problem
from tests.importers.helpers import own_rows, read, texts
from tests.importers.test_journals_tables import workbook

EVENING = "2025-03-14T21:40:00+09:00"
PAGE = "Rain 0123456789abcdef0123456789abcdef.md"
DAYLIO = ["full_date", "date", "weekday", "time", "mood", "activities", "note_title", "note"]


@pytest.mark.parametrize(
    "properties",
    [
        "Zuletzt bearbeitet: 2. April 2025 08:00\nErstellt: 14. März 2025 21:40",
        "Date de création: 14 mars 2025 21:40",
        "Fecha de creación: 1 de marzo de 2025 8:00\nFecha: 14 de marzo de 2025 21:40 (CET)",
        "생성 일시: 2025년 3월 14일 오후 9:40",
        "建立時間: 2025年3月14日 下午9:40",
    ],
    ids=ascii,
)
def test_notion(properties):
    assert own_rows(read(PAGE, f"# Rain\n\n{properties}\n\nWalked.")) == [(EVENING, "Rain\nWalked.")]


def test_a_notion_title_that_is_a_date():
    assert own_rows(read(PAGE, "# @14. März 2025 21:40\n\nWalked.")) == [(EVENING, "Walked.")]


@pytest.mark.parametrize(
    "written",
    [
        "14. März 2025 um 21:40:00 MEZ",
        "14 mars 2025 à 21:40:00 UTC+1",
        "14 de marzo de 2025, 9:40:00 p. m. GMT-6",
        "2025年3月14日 GMT+8 下午9:40:00",
        "2025년 3월 14일 오후 9시 40분 0초 GMT+9",
    ],
    ids=ascii,
)
def test_day_ones_text(written):
    assert own_rows(read("Journal.txt", f"\tDatum:\t{written}\n\nWalked.")) == [(EVENING, "Walked.")]


def test_day_one_in_an_unknown_language_points_to_json():
    with pytest.raises(Problem, match="JSON"):
        read("Journal.txt", "\tPäivä:\t14. maaliskuuta 2025 klo 21.40\n\nWalked.")


def test_a_line_that_introduces_a_photo_is_kept():
    entry = "\tDate:\tMarch 14, 2025\n\nThe view from the top:\n\n![](photos/a.jpeg)"
    assert texts("Journal.txt", entry) == ["The view from the top:"]


@pytest.mark.parametrize("clock", ["9:40 p. m.", "下午9:40", "오후 9:40", "21.40", "0.902777778"], ids=ascii)
def test_daylios_clock(clock):
    table = ",".join(DAYLIO) + f"\n2025-03-14,14 mar,viernes,{clock},bien,,,Walked."
    assert own_rows(read("a.csv", table)) == [(EVENING, "Walked.\nMood: bien")]


def test_daylio_saved_as_a_workbook():
    book = workbook(Sheet1=[DAYLIO, [date(2025, 3, 14), "March 14", "Friday", time(21, 40), "good"]])
    assert own_rows(read("a.xlsx", book)) == [(EVENING, "Mood: good")]
