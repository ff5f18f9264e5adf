"""Dates and times as a chat app writes them, which is in the language and the calendar of the phone."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache

from kodama.features.imports.dates import ORDERS, Clock, Open, When, at, narrow, read_when

INVISIBLE = "\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069\u061c\ufeff"
"""Marks of direction and of spacing. The joiners are not among them, since emoji and some scripts need those."""
_INVISIBLE = re.compile(f"[{INVISIBLE}]")

DAY = (
    r"(?:\d{1,4}(?:[./-] ?| ?年 ?|년 )\d\d?(?:[./-] ?| ?月 ?|월 )\d{1,4}(?!\d)(?:\.| ?[日일])?"
    r"(?:\s?(?:BE|г\.|р\.|พ\.ศ\.|ค\.ศ\.))?|\d\d?[- ][A-Za-z]{3,9}\.?[- ]\d{2,4}|[A-Za-z]{3,9}\.? \d\d?, \d{4})"
)
CLOCK = r"\d\d?(?:[:.：]|\s?h\s?)\d\d(?:[:.：]\d\d)?"
_CLOCK = re.compile(r"(\D*)(\d\d?)(?:[:.]| ?h ?)(\d\d)(?:(?:[:.]| min )(\d\d))?(\D*)")
_BUDDHIST_ERA = 543
_FIRST_YEAR = 2009
"""No app that is read here is older."""

# Each word is listed under an hour. Of the two times that a 12-hour clock may mean, it picks the one nearer to that.
_PARTS_OF_THE_DAY = {
    1: "半夜 午夜 深夜 nachts night noite noche notte nuit ночи ночі रात রাত בלילה ليلا",
    3: "凌晨 madrugada 새벽",
    6: "am 午前 上午 早上 清晨 오전 아침 vorm morgens morning mañana manhã matin mattina утра дп öö ص صباحا صباحًا "
    "לפנהצ בבוקר πμ fm ap dop de vm sa pg pagi ก่อนเที่ยง पूर्वाह्न सुबह সকাল পূর্বাহ্ণ قظ",
    9: "vormittags",
    13: "中午 mittags noon mediodía midi tengahari siang दोपहर দুপুর ظهرا",
    15: "nachmittags afternoon pomeriggio дня sore বিকাল",
    18: "pm 午後 下午 傍晚 오후 저녁 nachm tarde пп ös م مساء مساءً אחהצ μμ em ip odp du nm ch ptg petang "
    "หลังเที่ยง अपराह्न शाम সন্ধ্যা অপরাহ্ণ بظ",
    20: "晚上 밤 abends evening soir sera вечера malam בערב",
}
_HOUR_OF = {narrow(word): hour for hour, words in _PARTS_OF_THE_DAY.items() for word in words.split()}
_FILLER = re.compile(r"(?<!\S)(?:at|in|the|à|às|um|om|a las?|de la|d[aeiu](?= )|kl|klo|uhr|h|hs|s|ч|в|ב|น|เวลา)(?!\S)")


def visible(text: str) -> str:
    return text if text.isascii() else _INVISIBLE.sub("", text)


@lru_cache(maxsize=256)
def read_day(written: str) -> When | None:
    """What `DAY` matches."""
    numbers = re.findall(r"\d+", written)
    if len(numbers) != 3:
        return read_when(written)
    first, middle, last = numbers
    if len(first) == 4:
        return _day(first, middle, last)
    days = {"dmy": _day(last, middle, first), "mdy": _day(last, first, middle), "ymd": _day(first, middle, last)}
    readings = {order: day for order, day in days.items() if day}
    return Open(written.strip(), readings) if readings else None


@lru_cache(maxsize=4096)
def read_time(written: str) -> Clock | None:
    """None if a word beside it is unknown, since that may be the difference between morning and evening."""
    if not (found := _CLOCK.fullmatch(narrow(written).casefold())):
        return None
    hour, minute, second = int(found[2]), int(found[3]), int(found[4] or 0)
    words = _FILLER.sub("", "".join(c for c in f"{found[1]} {found[5]}" if unicodedata.category(c)[0] != "P"))
    if (word := "".join(words.split())) and 0 < hour <= 12:
        if (near := _HOUR_OF.get(word)) is None:
            return None
        hour = min(hour % 12, hour % 12 + 12, key=lambda it: min((it + 0.5 - near) % 24, (near - it - 0.5) % 24))
    if hour > 24 or minute > 59 or second > 59:
        return None
    return Clock(timedelta(hours=hour % 24, minutes=minute, seconds=second))


def read_stamp(day: str, time: str) -> When | None:
    date, clock = read_day(day), read_time(time)
    return at(date, clock) if date and clock else None


def orders_that_run_forwards(days: Iterable[str]) -> tuple[str, ...]:
    """A chat is in order of time, so a reading of its dates under which it keeps jumping back is wrong.

    This matters most with a short year: 14/03/25 may always be 25 March 2014 too.
    """
    possible: tuple[str, ...] = ORDERS
    before, jumps, steps = None, Counter[str](), 0
    for day in map(read_day, days):
        if isinstance(day, datetime):
            return ORDERS
        if not day or day is before:
            continue
        possible = tuple(order for order in possible if order in day.readings)
        if len(possible) < 2:
            return ORDERS
        if before:
            jumps.update(order for order in possible if (before.readings[order] - day.readings[order]).days > 1)
        before, steps = day, steps + 1
    if (fewest := min(jumps[order] for order in possible)) * 20 > steps:  # It is in no order at all.
        return ORDERS
    # One jump shows little: a phone's clock may have been wrong.
    return tuple(order for order in possible if jumps[order] < fewest + 2)


def limited_to(orders: tuple[str, ...], when: When) -> When:
    if isinstance(when, Open) and orders is not ORDERS:
        return Open(when.written, {order: it for order, it in when.readings.items() if order in orders})
    return when


def _day(year: str, month: str, day: str) -> datetime | None:
    number = int(year)
    if len(year) == 2:  # A Thai phone shortens 2568, which is 2025, to 68.
        number += 2500 if number >= 52 else 2000
    if number > 2500:
        number -= _BUDDHIST_ERA
    with suppress(ValueError):
        return datetime(number, int(month), int(day)) if _FIRST_YEAR <= number < 2200 else None  # noqa: DTZ001
    return None
