"""Time zones: the names that people give them, where they lie, and their countries' holidays."""

import re
import unicodedata
from datetime import date
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

_COMMON_NAMES = {
    "Asia/Tokyo": "jst 日本 日本時間 東京 大阪 osaka kyoto",
    "Asia/Seoul": "kst korea 韓国 ソウル",
    "Asia/Shanghai": "china beijing 中国 北京 上海",
    "Asia/Taipei": "台湾 台北",
    "Asia/Hong_Kong": "香港",
    "Asia/Singapore": "シンガポール",
    "Asia/Bangkok": "タイ バンコク",
    "Asia/Kolkata": "delhi mumbai インド",
    "Australia/Sydney": "aest aedt シドニー",
    "Europe/London": "uk bst イギリス ロンドン",
    "Europe/Paris": "cet cest フランス パリ",
    "Europe/Berlin": "germany ドイツ ベルリン",
    "America/New_York": "et est edt eastern nyc boston ニューヨーク",
    "America/Chicago": "ct cst cdt central シカゴ",
    "America/Denver": "mt mst mdt mountain デンバー",
    "America/Los_Angeles": "pt pst pdt pacific la san_francisco seattle ロサンゼルス サンフランシスコ シアトル",
    "America/Vancouver": "バンクーバー",
    "Pacific/Honolulu": "hst hawaii ハワイ ホノルル",
    "UTC": "gmt",
}
_OFFSET = re.compile(r"(?:utc|gmt)?_?([+-])(\d\d?)(?::?00)?")


def find_zone(text: str) -> str | None:
    """The zone for an IANA name in any case, a city, a country with one zone, or a whole-hour offset."""
    name = "_".join(unicodedata.normalize("NFKC", text).lower().split())
    if offset := _OFFSET.fullmatch(name):
        # The Etc/GMT zones have inverted signs: UTC+9 is Etc/GMT-9.
        name = f"etc/gmt{'-' if offset[1] == '+' else '+'}{int(offset[2])}"
    return _names().get(name)


def country_of(zone: str) -> str:
    """An ISO 3166 code, or an empty string for a zone such as UTC."""
    return _countries().get(zone) or _countries().get(_links().get(zone, ""), "")


@cache
def is_southern(zone: str) -> bool:
    return any(row[2] == zone and row[1].startswith("-") for row in _rows("zone.tab"))


def is_holiday(day: date, zone: ZoneInfo) -> bool:
    return day in holidays_in(day.year, zone)


@cache
def holidays_in(year: int, zone: ZoneInfo) -> frozenset[date]:
    """Empty where the country or its holidays are unknown."""
    # Imported late: it is slow to load, and few reminders need it.
    import holidays

    try:
        return frozenset(holidays.country_holidays(country, years=year) if (country := country_of(zone.key)) else ())
    except NotImplementedError:
        return frozenset()


@cache
def _names() -> dict[str, str]:
    zones = _countries()
    only_zone = {code: zone for zone, code in zones.items() if list(zones.values()).count(code) == 1}
    return {
        **{name.lower().replace(" ", "_"): only_zone[code] for code, name in _rows("iso3166.tab") if code in only_zone},
        **{zone.lower(): zone for zone in files("tzdata").joinpath("zones").read_text("utf-8").split()},
        **{alias.lower(): zone for alias, zone in _links().items() if zone in zones and alias not in zones},
        **{zone.rpartition("/")[2].lower(): zone for zone in zones},
        **{name: zone for zone, names in _COMMON_NAMES.items() for name in names.split()},
    }


@cache
def _countries() -> dict[str, str]:
    return {row[2]: row[0] for row in _rows("zone.tab")}


@cache
def _links() -> dict[str, str]:
    return {row[2]: row[1] for row in _rows("tzdata.zi", " ") if row[0] == "L"}


def _rows(name: str, separator: str = "\t") -> list[list[str]]:
    lines = files("tzdata").joinpath("zoneinfo", name).read_text("utf-8").splitlines()
    return [line.split(separator) for line in lines if line and not line.startswith("#")]
