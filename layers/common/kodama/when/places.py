"""Where a time zone is, from the zone database's own table."""

from functools import cache
from importlib.resources import files

# Tavily takes a country by its name, from a fixed list. Elsewhere a search gets the language alone.
_COUNTRIES = {
    "AU": "australia", "BR": "brazil", "CA": "canada", "DE": "germany", "ES": "spain", "FR": "france",
    "GB": "united kingdom", "ID": "indonesia", "IE": "ireland", "IN": "india", "IT": "italy", "JP": "japan",
    "KR": "south korea", "MX": "mexico", "MY": "malaysia", "NL": "netherlands", "NZ": "new zealand",
    "PH": "philippines", "SE": "sweden", "SG": "singapore", "TH": "thailand", "TW": "taiwan",
    "US": "united states", "VN": "vietnam", "ZA": "south africa",
}  # fmt: skip


def country_of(zone: str) -> str:
    return _COUNTRIES.get(_zones().get(zone, ("", ""))[0], "")


def is_southern(zone: str) -> bool:
    return _zones().get(zone, ("", ""))[1].startswith("-")


@cache
def _zones() -> dict[str, tuple[str, str]]:
    lines = files("tzdata").joinpath("zoneinfo", "zone.tab").read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {row[2]: (row[0], row[1]) for row in rows}
