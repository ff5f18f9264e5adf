"""Dates that a journal app spells out in the phone's language: `14. März 2025 um 21:40`, `2025년 3월 14일`.

Only for a field that is known to hold a date. A diary's own lines are left to `dates.py`.
"""

import re

from kodama.features.imports.dates import When, at, narrow, read_when
from kodama.features.imports.stamps import read_time

# German, French, Spanish, Portuguese, Italian, Dutch, the Scandinavian languages and Indonesian.
_MONTHS = (
    "januar januari jänner janvier enero janeiro gennaio",
    "februar februari février febrero fevereiro febbraio",
    "märz mars marzo março maart marts maret",
    "april avril abril aprile",
    "mai mayo maio maggio mei maj",
    "juni juin junio junho giugno",
    "juli juillet julio julho luglio",
    "august août agosto augustus augusti agustus",
    "september septembre septiembre setembro settembre",
    "oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "dezember december décembre diciembre dezembro dicembre desember",
)
_MONTH_OF = {name: number for number, names in enumerate(_MONTHS, 1) for name in names.split()}
_DATES = (
    re.compile(r"(?P<d>\d\d?)(?:\.|er)? (?:de )?(?P<m>[^\W\d]+) (?:de )?(?P<y>\d{4})(?P<time>.*)"),
    re.compile(r"(?P<y>\d{4})[年년] ?(?P<m>\d\d?)[月월] ?(?P<d>\d\d?)[日일](?P<time>.*)"),
)
_ZONE = re.compile(r"\(?(?:GMT|UTC)(?:[+-][\d:]+)?\)?|\b(?![AP]M\b)[A-Z]{3,5}$")
_KOREAN_CLOCK = re.compile(r"(\d\d?)시 (\d\d?)분(?: (\d\d?)초)?")


def read_long_date(written: str) -> When | None:
    """The time on the writer's clock, whatever zone is named beside it."""
    text = _ZONE.sub("", narrow(written))
    if not (found := next(filter(None, (shape.fullmatch(text) for shape in _DATES)), None)):
        return None
    day = read_when(f"{found['y']}-{_MONTH_OF.get(found['m'].casefold(), found['m'])}-{found['d']}")
    time = _KOREAN_CLOCK.sub(lambda it: f"{it[1]}:{it[2]:0>2}:{it[3] or 0:0>2}", found["time"]).strip()
    if not day or not time:
        return day
    return at(day, clock) if (clock := read_time(time)) else None
