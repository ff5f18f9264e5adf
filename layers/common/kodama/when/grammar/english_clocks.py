"""English times of day. A reminder is set to the minute, so seconds are read and dropped."""

import re

from kodama.when.grammar.fields import Fields, Part
from kodama.when.grammar.phrases import Match, Role, Values, clock, numbers, phrase

PARTS: dict[str, Part] = {"morning": "morning", "afternoon": "pm", "evening": "evening", "night": "night"}
PART = "|".join(PARTS)

_AT = "(?:(?:at|around|at around|at about) |@ ?)"
_HALF = r"(?: ?([ap])(?:\.m\.?| ?m)| ?o'?clock)"
_SUFFIX = rf"(?:{_HALF}|(?: o'?clock)? (?:in the|at) ({PART}))"
_HOUR = r"(\d\d?)(?::(\d\d))?(?: ?([ap])\.?m\.?)?"
_THEN_A_DAY = "(?= (?:tonight|tomorrow|this (?:morning|afternoon|evening)))"
_HOURS = "(?: ?(?:hours|hrs?|h))"


def _part(half: str | None, word: str | None = None) -> Part:
    return PARTS[word] if word else "am" if half == "a" else "pm" if half else ""


def _with_suffix(match: Match) -> Values:
    return clock(match[1], match[2], _part(match[3], match[4]))


def _past_or_to(match: Match) -> Values:
    minutes = {"half": 30, "quarter": 15}.get(match[1]) or numbers(match[1])[0]
    # With no "at", "10 to 11am" may be a range of hours.
    if re.match(r"\d+ t\w+ \d", match[0]) and minutes < int(match[3]):
        return {"question": "conflict"}
    minutes *= 1 if match[2] in ("past", "after") else -1
    if match[3] in ("noon", "midnight"):
        return clock(12 if match[3] == "noon" else 24, minutes, exact=True)
    return clock(match[3], minutes, _part(match[4], match[5]))


def _hours(match: Match) -> Values:
    """From 9 to 5: an end that would come before the start is in the afternoon."""
    ends_later = "p" if int(match[4]) < int(match[1]) and not match[6] else match[6]
    first, last = clock(match[1], match[2], _part(match[3])), clock(match[4], match[5], _part(ends_later))
    return {"start": Fields(**first), "until": Fields(**last)}


PHRASES = (
    phrase(rf"{_AT}?(\d\d?)(?:[:.](\d\d)(?::[0-5]\d)?)?{_SUFFIX}", _with_suffix),
    # "Seven thirty pm". Without "at", "room 4 10am" and "gate 4 5pm" are a name and then an hour.
    phrase(rf"{_AT}(\d\d?) (\d\d){_SUFFIX}", _with_suffix),
    phrase(rf"(\d\d?) (?!1[0-2])(\d\d){_SUFFIX}", _with_suffix),
    phrase(rf"{_AT}?(\d\d?) oh? (\d){_SUFFIX}?", _with_suffix),
    phrase(rf"{_AT}?(\d\d?)(\d\d) ?([ap])m", lambda m: clock(m[1], m[2], _part(m[3]))),
    phrase(rf"{_AT}?(\d\d?)(?::(\d\d))?([ap])", lambda m: clock(m[1], m[2], _part(m[3]))),
    phrase(
        r"(?:at|at around|at about|around|@) ?(\d\d?)(?:[. ](\d\d))?(?!/)",
        lambda m: clock(m[1], m[2], exact=m[1].startswith("0")),
    ),
    phrase(rf"{_AT}([01]\d|2[0-3])([0-5]\d){_HOURS}?", lambda m: clock(m[1], m[2], exact=True)),
    phrase(rf"(?<!for )([01]\d|2[0-3])([0-5]\d){_HOURS}", lambda m: clock(m[1], m[2], exact=True)),
    phrase(rf"{_AT}([1-9])([0-5]\d)(?=$| (?:to|on|today|tonight|tomorrow)\b)", lambda m: clock(m[1], m[2])),
    phrase(rf"{_AT}(?:oh? |zero )?(\d\d?) hundred{_HOURS}?", lambda m: clock(m[1], exact=True)),
    phrase(rf"{_AT}(\d\d?)h(\d\d)?", lambda m: clock(m[1], m[2], exact=True)),
    phrase(rf"{_AT}(\d\d?):(\d\d){_HOURS}", lambda m: clock(m[1], m[2], exact=True)),
    phrase(rf"(\d\d?){_THEN_A_DAY}", lambda m: clock(m[1])),
    phrase(
        rf"{_AT}?(?:a )?(half|quarter|5|10|20|25|\d\d? min(?:ute)?s?|\d\d?(?= past))"
        rf"[ -](past|after|to|till?|(?<![se] )before|(?<=quarter )(?:of|before))[ -](\d\d?|noon|midnight){_SUFFIX}?",
        _past_or_to,
    ),
    # "Half seven" is half past, as in Britain and Ireland.
    phrase(rf"{_AT}?half (1[0-2]|[1-9]){_SUFFIX}?", lambda m: clock(m[1], 30, _part(m[2], m[3]))),
    phrase(rf"{_AT}?(?:12(?::00)? ?)?(?:noon|midday)", lambda _: clock(12, exact=True)),
    phrase(rf"{_AT}?(?:12(?::00)? ?)?midnight", lambda _: clock(24, exact=True)),
    phrase(rf"(?:in the|at) ({PART})", lambda m: {"part": PARTS[m[1]]}),
    phrase(PART, lambda m: {"part": PARTS[m[0]]}, Role.WEAK),
    phrase("in the eve|(?<=tomorrow )eve|(?<=day )eve(?! of)", role=Role.WEAK, part="evening"),
    phrase(r"([ap])\.?m", lambda m: {"part": _part(m[1])}, Role.WEAK),
    phrase("(?:this|same) time", role=Role.WEAK, same_time=True),
    phrase(rf"(?:from|between) {_HOUR} ?(?:to|and|until|till?|-) ?{_HOUR}", _hours),
)
