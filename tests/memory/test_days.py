from datetime import date

import pytest

from kodama.memory.days import read_day
from kodama.texts import Problem

TODAY = date(2026, 6, 10)


@pytest.mark.parametrize(
    ("text", "day", "rest"),
    [
        ("2024-03-08 Why?", date(2024, 3, 8), "Why?"),
        ("２０２４年３月８日の自分へ、元気？", date(2024, 3, 8), "元気？"),
        ("2024/2 Why?", date(2024, 2, 29), "Why?"),
        ("2024 Why?", date(2024, 12, 31), "Why?"),
        ("2026 Why?", TODAY, "Why?"),
        ("March 8th, 2024: Why?", date(2024, 3, 8), "Why?"),
        ("8 Mar 2024", date(2024, 3, 8), ""),
        ("a year ago Why?", date(2025, 6, 10), "Why?"),
        ("去年の3月 どう？", date(2025, 3, 31), "どう？"),
        ("去年の夏 どう？", date(2025, 8, 31), "どう？"),
        ("last summer Why?", date(2025, 8, 31), "Why?"),
        ("3月8日 どう？", date(2026, 3, 8), "どう？"),
        ("半年前 どう？", date(2025, 12, 10), "どう？"),
    ],
)
def test_the_day_is_read_and_the_question_left_intact(text, day, rest):
    assert read_day(text, TODAY) == (day, rest)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2024-02-30 Why?", "no_such_day"),
        ("2027-01-01 Why?", "not_yet"),
        ("03/08/2024 Why?", "which_day"),
        ("Why?", "which_day"),
    ],
)
def test_a_day_that_is_unclear_or_impossible_is_never_guessed(text, cause):
    with pytest.raises(Problem) as raised:
        read_day(text, TODAY)
    assert raised.value.key == f"past.{cause}"
