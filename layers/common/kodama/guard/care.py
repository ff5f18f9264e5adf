"""The answer to signs of self-harm. It is fixed text, so it needs no model and no budget."""

import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path

from kodama.texts import Language, say

# Old zone names that computers still report, but that the tz database's table of countries omits.
_OLD_NAMES = {"Japan": "JP", "US": "US", "Canada": "CA", "Australia": "AU", "GB": "GB", "Eire": "IE", "NZ": "NZ"}
_RENAMED = {"Asia/Calcutta": "IN", "Singapore": "SG", "ROK": "KR", "America/Montreal": "CA"}


def care_message(language: Language, timezone: str) -> str:
    helplines = tomllib.loads((Path(__file__).parent / "helplines.toml").read_text("utf-8"))
    here = helplines.get(country_of(timezone))
    if not here:
        lines, emergency = [say(language, "guard.lines_anywhere")], say(language, "guard.emergency_anywhere")
    else:
        # The zone may be only the stack's default, so the worldwide directory is always named too.
        lines = [say(language, "guard.line", name=name, number=number) for name, number in here["lines"]]
        lines, emergency = [*lines, say(language, "guard.lines_elsewhere")], here["emergency"]
    return say(language, "guard.care", lines="\n".join(lines), emergency=emergency)


def country_of(timezone: str) -> str:
    return _countries().get(timezone) or _OLD_NAMES.get(timezone.split("/")[0], "")


@cache
def _countries() -> dict[str, str]:
    table = (files("tzdata") / "zoneinfo" / "zone.tab").read_text("utf-8")
    rows = (line.split("\t") for line in table.splitlines() if line and not line.startswith("#"))
    return {row[2]: row[0] for row in rows} | _RENAMED
