from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from kodama.manners.rules import Manners, Slot, is_backing_off, is_capped
from kodama.manners.wording import clock_text
from kodama.when.silences import read_end, read_hours

TOKYO = ZoneInfo("Asia/Tokyo")
NOW = datetime(2026, 6, 10, 12, 5, tzinfo=TOKYO)


def slot(time):
    return Slot(event=time.isoformat(), time=time.astimezone(UTC), conversation="line:U1")


@pytest.mark.parametrize(("hour", "minute", "quiet"), [(22, 59, False), (23, 0, True), (6, 59, True), (7, 0, False)])
def test_quiet_hours_are_eleven_to_seven_by_default(hour, minute, quiet):
    assert Manners().asks_for_silence(NOW.replace(hour=hour, minute=minute).astimezone(UTC), TOKYO) is quiet


def test_a_night_worker_can_be_quiet_by_day():
    manners = Manners(quiet_from=9 * 60, quiet_until=17 * 60)
    assert [hour for hour in range(24) if manners.is_quiet_at(hour * 60)] == list(range(9, 17))


def test_the_cap_counts_the_persons_own_day():
    slots = [slot(NOW.replace(hour=8)), slot(NOW.replace(hour=10))]  # Two days, in UTC.
    assert is_capped(slots, 2, NOW, TOKYO)
    assert not is_capped(slots, 2, NOW + timedelta(hours=12), TOKYO)


def test_unanswered_messages_thin_out_to_one_in_four_weeks():
    slots = []
    for day in range(120):
        if not is_backing_off(slots, None, NOW + timedelta(days=day), TOKYO):
            slots.append(slot(NOW + timedelta(days=day)))
    assert [(one.time - NOW).days for one in slots] == [0, 1, 2, 4, 8, 15, 29, 57, 85, 113]
    assert not is_backing_off(slots, NOW + timedelta(days=119), NOW + timedelta(days=120), TOKYO)


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("22:30-7:30", "22:30 07:30"),
        ("23-7", "23:00 07:00"),
        ("11 to 7", "23:00 07:00"),
        ("from 10pm until 6:30am", "22:00 06:30"),
        ("midnight - 9am", "00:00 09:00"),
        ("9:00-17:00", "09:00 17:00"),
        ("２２時半〜７時", "22:30 07:00"),
        ("夜11時から朝7時まで", "23:00 07:00"),
        ("12時から7時", "00:00 07:00"),
        ("25時から翌8時", "01:00 08:00"),
    ],
)
def test_quiet_hours_are_read_in_both_languages(text, hours):
    assert " ".join(map(clock_text, read_hours(text))) == hours


@pytest.mark.parametrize("text", ["23", "22:00-99:00", "night", "Monday 22:00-7:00", "1-2-3"])
def test_what_is_not_wholly_a_range_is_not_read(text):
    assert read_hours(text) is None


@pytest.mark.parametrize(
    ("text", "end"),
    [
        ("3h", "06-10 15:05"),
        ("for 2 days", "06-12 12:05"),
        ("a week", "06-17 12:05"),
        ("today", "06-11 00:00"),
        ("until Friday", "06-12 07:00"),
        ("until 6pm", "06-10 18:00"),
        ("三時間", "06-10 15:05"),
        ("2日", "06-12 12:05"),
        ("2日間", "06-12 12:05"),
        ("1週間", "06-17 12:05"),
        ("1か月", "07-10 12:05"),
        ("金曜まで", "06-13 00:00"),
        ("明日の朝まで", "06-11 07:00"),
        ("20日まで", "06-21 00:00"),
    ],
)
def test_a_silence_is_read_in_both_languages(text, end):
    assert f"{read_end(text, NOW, TOKYO).astimezone(TOKYO):%m-%d %H:%M}" == end


@pytest.mark.parametrize("text", ["3", "soon", "yesterday", "every day", "0 minutes", "99999999999 days", "まで"])
def test_an_unclear_silence_is_not_guessed(text):
    assert read_end(text, NOW, TOKYO) is None
