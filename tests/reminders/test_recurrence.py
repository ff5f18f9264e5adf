from datetime import UTC, date, datetime, timedelta
from itertools import islice
from random import Random
from zoneinfo import ZoneInfo

import pytest
from dateutil import rrule

from kodama.when.recurrence import LAST, WORKWEEK, Rule, next_after, occurrences, times_a_month
from kodama.when.zones import country_of, find_zone

TOKYO, NEW_YORK = ZoneInfo("Asia/Tokyo"), ZoneInfo("America/New_York")


def coming(zone, start, count=3, **fields):
    rule = Rule(start=date.fromisoformat(start), **fields)
    moments = occurrences(rule, zone, datetime.fromisoformat(start).replace(tzinfo=zone))
    return [f"{moment.astimezone(zone):%m-%d %H:%M%z}" for moment in islice(moments, count)]


def test_a_time_in_the_spring_gap_moves_forward_by_the_gap():
    found = coming(NEW_YORK, "2027-03-13", every="day", minutes=(150,))
    assert found == ["03-13 02:30-0500", "03-14 03:30-0400", "03-15 02:30-0400"]


def test_a_half_hour_gap_moves_a_time_by_half_an_hour():
    assert coming(ZoneInfo("Australia/Lord_Howe"), "2027-10-03", 1, every="day", minutes=(135,)) == ["10-03 02:45+1100"]


def test_two_times_that_meet_in_the_gap_come_once():
    assert coming(NEW_YORK, "2027-03-14", 2, every="day", minutes=(150, 210))[1].startswith("03-15")


def test_the_repeated_autumn_hour_comes_once():
    assert coming(NEW_YORK, "2027-11-07", 2, every="day", minutes=(90,)) == ["11-07 01:30-0400", "11-08 01:30-0500"]


def test_a_day_that_a_month_lacks_means_its_last():
    found = coming(TOKYO, "2028-01-01", every="month", days=(31,), minutes=(540,))
    assert [moment[:5] for moment in found] == ["01-31", "02-29", "03-31"]


def test_holidays_are_those_of_the_zones_country():
    rule = {"every": "week", "weekdays": WORKWEEK, "skip_holidays": True, "minutes": (480,)}
    assert coming(TOKYO, "2027-05-01", 1, **rule) == ["05-06 08:00+0900"]
    assert coming(NEW_YORK, "2027-05-01", 1, **rule) == ["05-03 08:00-0400"]


def test_an_hour_past_24_belongs_to_the_day_before():
    found = coming(TOKYO, "2027-01-01", every="week", weekdays=(4,), minutes=(1500,), until=date(2027, 1, 8))
    assert found == ["01-02 01:00+0900", "01-09 01:00+0900"]


def test_a_rule_that_names_no_day_ends():
    rule = Rule(every="day", interval=7, weekdays=(0,), start=date(2027, 1, 1), minutes=(0,))
    assert next_after(rule, TOKYO, datetime(2027, 1, 1, tzinfo=UTC)) is None


def test_the_monthly_count_is_that_of_thirty_days():
    rule = Rule(every="day", start=date(2027, 1, 1), minutes=(480, 1200))
    assert times_a_month(rule, TOKYO, datetime(2026, 12, 1, tzinfo=UTC)) == 60


def test_rules_agree_with_dateutil_wherever_it_can_express_them():
    random = Random(4)
    for _ in range(150):
        start = date(2027, 1, 1) + timedelta(days=random.randrange(700))
        weekdays, nths = tuple(random.sample(range(7), 2)), tuple(random.sample([1, 2, 3, 4, 5, LAST], 2))
        days, interval = (random.randint(1, 28), LAST), random.randint(1, 3)
        numbered = [rrule.weekday(weekday, nth) for weekday in weekdays for nth in nths]
        ours, theirs = random.choice(
            [
                ({"every": "day"}, {"freq": rrule.DAILY}),
                ({"every": "week", "weekdays": weekdays}, {"freq": rrule.WEEKLY, "byweekday": weekdays}),
                ({"every": "month", "days": days}, {"freq": rrule.MONTHLY, "bymonthday": days}),
                (
                    {"every": "month", "weekdays": weekdays, "nths": nths},
                    {"freq": rrule.MONTHLY, "byweekday": numbered},
                ),
                (
                    {"every": "year", "months": (2,), "days": days},
                    {"freq": rrule.YEARLY, "bymonth": 2, "bymonthday": days},
                ),
            ]
        )
        first = datetime(start.year, start.month, start.day, 9, tzinfo=NEW_YORK)
        after = first + timedelta(hours=random.randrange(-48, 5000))
        rule = Rule(start=start, minutes=(540,), interval=interval, **ours)
        expected = rrule.rrule(dtstart=first, interval=interval, wkst=0, **theirs).xafter(after, 5)
        assert list(islice(occurrences(rule, NEW_YORK, after), 5)) == list(expected), rule


@pytest.mark.parametrize(
    ("name", "zone"),
    [
        ("asia/tokyo", "Asia/Tokyo"),
        ("東京", "Asia/Tokyo"),
        ("Japan", "Asia/Tokyo"),
        ("New York", "America/New_York"),
        ("US/Pacific", "America/Los_Angeles"),
        ("EST", "America/New_York"),
        ("Europe/Oslo", "Europe/Oslo"),
        ("Ireland", "Europe/Dublin"),
        ("UTC+9", "Etc/GMT-9"),
        ("utc", "UTC"),
        ("United States", None),
        ("../etc", None),
        ("", None),
    ],
)
def test_a_zone_is_found_by_its_everyday_name(name, zone):
    assert find_zone(name) == zone


def test_a_zones_old_name_has_its_country():
    assert [country_of(zone) for zone in ("Japan", "Asia/Calcutta", "UTC")] == ["JP", "IN", ""]
