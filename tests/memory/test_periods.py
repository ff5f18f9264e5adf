from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kodama.memory.periods import read_dates

WEDNESDAY = date(2026, 6, 10)


def days(text):
    return [(str(start), str(end - timedelta(1))) for start, end in read_dates(text, WEDNESDAY).periods]


@pytest.mark.parametrize(
    ("texts", "first", "last"),
    [
        ("yesterday|昨日何食べた|きのう", "2026-06-09", "2026-06-09"),
        ("一昨日|the day before yesterday|two days ago|二日前|on monday|月曜日", "2026-06-08", "2026-06-08"),
        ("last week|先週どうだった", "2026-06-01", "2026-06-07"),
        ("last weekend|先週末", "2026-06-06", "2026-06-07"),
        ("last friday|先週の金曜", "2026-06-05", "2026-06-05"),
        ("last month|先月|last may", "2026-05-01", "2026-05-31"),
        ("three months ago|3ヶ月前|三か月前", "2026-02-23", "2026-03-25"),
        ("in the past two weeks|ここ2週間", "2026-05-27", "2026-06-10"),
        ("last year|去年|in 2025|令和7年", "2025-01-01", "2025-12-31"),
        ("last summer|去年の夏|summer 2025|2025年の夏休み|去年夏", "2025-06-01", "2025-08-31"),
        ("this summer|この夏|今年の夏", "2026-06-01", "2026-08-31"),
        ("last winter", "2025-12-01", "2026-02-28"),
        ("去年の今ごろ|this time last year|1年前の今頃", "2025-05-26", "2025-06-25"),
        ("去年の今日|a year ago today", "2025-06-10", "2025-06-10"),
        ("in march 2023|2023年3月|2023-03|3年前の三月", "2023-03-01", "2023-03-31"),
        ("march 8, 2023|8th of march 2023|2023年3月8日|2023/3/8", "2023-03-08", "2023-03-08"),
        ("2023年12月下旬|late december 2023", "2023-12-21", "2023-12-31"),
        ("去年の十二月二十四日", "2025-12-24", "2025-12-24"),
        ("last christmas|去年のクリスマス", "2025-12-24", "2025-12-25"),
        ("between may 3 and may 9, 2024|2024年5月3日から5月9日まで", "2024-05-03", "2024-05-09"),
    ],
)
def test_a_time_is_read_in_either_language(texts, first, last):
    for text in texts.split("|"):
        assert days(text) == [(first, last)], text


def test_a_month_with_no_year_is_that_month_of_any_past_year():
    assert days("in october")[:2] == days("10月に")[:2] == [("2025-10-01", "2025-10-31"), ("2024-10-01", "2024-10-31")]


@pytest.mark.parametrize(
    "text", ["may i ask?", "did i fall?", "april said so", "秋葉原と青春", "2000円", "2月30日", "13月", "2023-19-45"]
)
def test_words_that_only_look_like_dates_name_no_time(text):
    assert read_dates(text, WEDNESDAY) == ([], text)


PARTS = "0|9|12|999|2024|年|月|日|前|十|三|の|週|令和|今頃"
PARTS += "|-|/| |last |past |may |days ago|years ago|a few |winter|から|まで"


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PARTS.split("|")), max_size=8))
def test_any_jumble_gives_periods_that_run_forwards(parts):
    assert all(start < end for start, end in read_dates("".join(parts), date(2024, 2, 29)).periods)
