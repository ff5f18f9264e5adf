from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from kodama.when.events import read_event

TOKYO = ZoneInfo("Asia/Tokyo")
WEDNESDAY_NOON = datetime(2026, 6, 10, 12, 5, tzinfo=TOKYO)


@pytest.mark.parametrize(
    ("when", "over_by", "over"),
    [
        ("tomorrow at 10am", 0, "Thu 11 13:00"),
        ("tomorrow at 10am", 1, "Thu 11 12:00"),
        ("tomorrow at 10am", 17, "Thu 11 17:00"),
        ("tomorrow at 10am", 99, "Thu 11 13:00"),
        ("明日の10時", 0, "Thu 11 13:00"),
        ("明日10時から", 0, "Thu 11 13:00"),
        ("Friday at 7", 0, "Fri 12 22:00"),
        ("金曜の3時", 0, "Fri 12 18:00"),
        ("at 3", 0, "Wed 10 18:00"),
        ("in an hour", 0, "Wed 10 16:05"),
        ("tomorrow", 0, "Thu 11 20:00"),
        ("tomorrow", 9, "Thu 11 18:00"),
        ("on Friday", 23, "Fri 12 23:00"),
        ("tomorrow morning", 0, "Thu 11 13:00"),
        ("this afternoon", 0, "Wed 10 18:00"),
        ("tonight", 0, "Thu 11 00:00"),
        ("今夜", 0, "Thu 11 00:00"),
        ("明日の午後", 0, "Thu 11 18:00"),
        ("this weekend", 0, "Sun 14 20:00"),
        ("来週", 0, "Sun 21 20:00"),
        ("来週の火曜", 0, "Tue 16 20:00"),
        ("in 3 days", 0, "Sat 13 20:00"),
        ("from Friday to Sunday", 0, "Sun 14 20:00"),
        ("this coming Saturday", 0, "Sat 13 20:00"),
        ("今度の土曜は", 0, "Sat 13 20:00"),
    ],
)
def test_when_it_is_over(when, over_by, over):
    assert f"{read_event(when, WEDNESDAY_NOON, TOKYO, over_by=over_by).over.astimezone(TOKYO):%a %d %H:%M}" == over


@pytest.mark.parametrize(
    "when",
    ["", "soon", "yesterday", "昨日の3時", "today at 6am", "every Monday", "毎朝7時", "next year", "February 30"],
)
def test_what_is_no_single_occasion_to_come(when):
    assert read_event(when, WEDNESDAY_NOON, TOKYO) is None
