"""English phrases of time. Number words are digits by now, and the longest phrase that fits is the one read."""

import re

from kodama.when.dates import MONTH_NAMES, MONTH_PATTERN
from kodama.when.grammar.fields import Fields, Part
from kodama.when.grammar.phrases import (
    WEEKEND,
    Match,
    N,
    Role,
    Values,
    clock,
    days_between,
    every,
    lasting,
    later,
    numbers,
    phrase,
    shift,
)
from kodama.when.recurrence import LAST, WORKWEEK

_PARTS: dict[str, Part] = {"morning": "morning", "afternoon": "pm", "evening": "evening", "night": "night"}
_WEEKDAY_NAMES = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_UNITS = {"s": "second", "m": "minute", "h": "hour", "d": "day", "w": "week", "f": "fortnight", "y": "year"}
_AHEAD = {"last": -1, "this": 0, "next": 1}

_PART = "|".join(_PARTS)
_FULL_DAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_DAY = rf"(?:{_FULL_DAY}|mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun)"
_DAY_LIST = rf"(?:{_DAY}|weekend)s?(?:(?:,? (?:and|or|&) |, ?|/)(?:{_DAY}|weekend)s?)*"
_INITIALS = ("m", "tu", "w", "th", "f", "sa", "su")
_INITIAL = f"(?:{'|'.join(_INITIALS)})"
_MONTH = f"({MONTH_PATTERN})"
_TH = "(?:st|nd|rd|th)"
_NTH = rf"(?:\d{_TH}|last)"
_AT = "(?:(?:at|around|at around|at about) |@ ?)"
_HALF = r"(?: ?([ap])(?:\.m\.?| ?m)| ?o'?clock)"
_SUFFIX = rf"(?:{_HALF}|(?: o'?clock)? (?:in the|at) ({_PART}))"
_HOUR = r"(\d\d?)(?::(\d\d))?(?: ?([ap])\.?m\.?)?"
_UNIT = "(?:sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|days?|w(?:ee)?ks?|fortnights?|months?|mos?|y(?:ea)?rs?|[smhdwy])"
_COUNT = (
    rf"(?:{N}(?:\.\d\d?)?(?: and a half)?[ -]?|half an? |an? half[ -]|(?:a |1 |3 )?quarters? (?:of an )?"
    r"|a couple (?:of )?|an? )"
)
_AMOUNT = rf"({_COUNT})({_UNIT})(?![a-z])( and a half)?"
_BARE_AMOUNT = rf"{_COUNT}{_UNIT}(?![a-z])(?: and a half)?"
_LENGTH = rf"({_BARE_AMOUNT}(?:,? ?(?:and )?{_BARE_AMOUNT}){{0,3}})"
_EXCEPT = r"(?:except(?: for)?|excluding|but not|not|but|skip(?:ping)?|other than|apart from)(?: on)?"
_HOLIDAYS = "(?:(?:public|national|bank|federal) )?holidays"


def _weekdays(text: str) -> tuple[int, ...]:
    named = tuple(_WEEKDAY_NAMES.index(name[:3]) for name in re.findall(rf"\b{_DAY}", text))
    return named + (WEEKEND if "weekend" in text else ())


def _initialled(text: str) -> tuple[int, ...]:
    return tuple(map(_INITIALS.index, re.findall(_INITIAL, text)))


def _month(name: str) -> tuple[int]:
    return (MONTH_NAMES.index(name[:3]) + 1,)


def _count(text: str) -> float:
    written = re.match(r"[\d.]+", text)
    number = float(written[0]) if written else 0
    if "quarter" in text:
        return (number or 1) / 4
    return 2 if "couple" in text else number + 0.5 if "half" in text else number if written else 1


def _amounts(text: str) -> list[tuple[float, str]]:
    return [
        (_count(count) + 0.5 * bool(half), "month" if unit.startswith("mo") else _UNITS[unit[0]])
        for count, unit, half in re.findall(_AMOUNT, text)
    ]


def _part(half: str | None, word: str | None = None) -> Part:
    return _PARTS[word] if word else "am" if half == "a" else "pm" if half else ""


def _past_or_to(match: Match) -> Values:
    minutes = {"half": 30, "quarter": 15}.get(match[1]) or numbers(match[1])[0]
    minutes *= 1 if match[2] in ("past", "after") else -1
    if match[3] in ("noon", "midnight"):
        return clock(12 if match[3] == "noon" else 24, minutes, exact=True)
    return clock(match[3], minutes, _part(match[4], match[5]))


def _hours(match: Match) -> Values:
    """From 9 to 5: an end that would come before the start is in the afternoon."""
    ends_later = "p" if int(match[4]) < int(match[1]) and not match[6] else match[6]
    first, last = clock(match[1], match[2], _part(match[3])), clock(match[4], match[5], _part(ends_later))
    return {"start": Fields(**first), "until": Fields(**last)}


def _nths(match: Match) -> Values:
    return {"nths": numbers(match[0]) + ((LAST,) if "last" in match[0] else ())}


PHRASES = (
    phrase(
        rf"{_AT}?(\d\d?)(?:(?:[:. ]| oh? (?=\d ?[ap]))(\d\d?))?{_SUFFIX}",
        lambda m: clock(m[1], m[2], _part(m[3], m[4])),
    ),
    phrase(rf"{_AT}?(\d\d?)(\d\d) ?([ap])m", lambda m: clock(m[1], m[2], _part(m[3]))),
    phrase(rf"{_AT}?(\d\d?)(?::(\d\d))?([ap])", lambda m: clock(m[1], m[2], _part(m[3]))),
    phrase(
        r"(?:at|at around|at about|around|@) ?(\d\d?)(?:[. ](\d\d))?(?!/)",
        lambda m: clock(m[1], m[2], exact=m[1].startswith("0")),
    ),
    phrase(r"at ([01]\d|2[0-3])([0-5]\d)(?: hours)?", lambda m: clock(m[1], m[2], exact=True)),
    phrase(r"(\d\d?)(?= (?:tonight|tomorrow|this (?:morning|afternoon|evening)))", lambda m: clock(m[1])),
    phrase(
        rf"{_AT}?(?:a )?(half|quarter|5|10|20|25|\d\d? min(?:ute)?s?) (past|after|to|till?)"
        rf" (\d\d?|noon|midnight){_SUFFIX}?",
        _past_or_to,
    ),
    phrase(rf"{_AT}?(?:12(?::00)? ?)?(?:noon|midday)", lambda _: clock(12, exact=True)),
    phrase(rf"{_AT}?(?:12(?::00)? ?)?midnight", lambda _: clock(24, exact=True)),
    phrase(rf"(?:in the|at) ({_PART})", lambda m: {"part": _PARTS[m[1]]}),
    phrase(_PART, lambda m: {"part": _PARTS[m[0]]}, Role.WEAK),
    phrase(r"([ap])\.?m", lambda m: {"part": _part(m[1])}, Role.WEAK),
    phrase("(?:this|same) time", role=Role.WEAK, same_time=True),
    # Days.
    phrase("today|later today", days_ahead=0),
    phrase("(?:later )?(?:tonight|tonite)", days_ahead=0, part="night"),
    phrase(rf"this ({_PART})", lambda m: {"part": _PARTS[m[1]]}, days_ahead=0),
    phrase("tomorrow|tomm?orr?ow|tmrw?|tmw|2morrow", days_ahead=1),
    phrase("day after tomorrow", days_ahead=2),
    phrase(rf"yesterday|last night|last {_FULL_DAY}(?! (?:of|in) )|{_LENGTH} ago", days_ahead=-1),
    phrase("(last|this|next) (week|month|year)", lambda m: {f"{m[2]}s_ahead": _AHEAD[m[1]]}),
    phrase("(week|month|year) after next", lambda m: {f"{m[1]}s_ahead": 2}),
    phrase("weekend", weekend=True),
    phrase(rf"{_MONTH}\.? (?:the )?(\d\d?){_TH}?(?! ?[ap]m)", lambda m: {"months": _month(m[1]), "days": (int(m[2]),)}),
    phrase(rf"(\d\d?){_TH}? (?:of )?{_MONTH}", lambda m: {"months": _month(m[2]), "days": (int(m[1]),)}),
    phrase(_MONTH, lambda m: {"months": _month(m[1])}, Role.WEAK),
    phrase(r"(?:19|2\d)\d\d", lambda m: {"year": int(m[0])}, Role.WEAK),
    phrase(
        rf"on the (\d\d?){_TH}(?= *(?:$|[,.!?]|(?:at|of|to|and) ))"
        rf"(?!,? (?:and )?(?:the )?{_NTH} {_DAY})",
        lambda m: {"days": (int(m[1]),)},
    ),
    phrase(rf"(\d\d?){_TH}(?: day)?(?! {_DAY}s?\b)", lambda m: {"days": (int(m[1]),)}, Role.WEAK),
    phrase(rf"the (\d\d?){_TH}(?= at \d)", lambda m: {"days": (int(m[1]),)}),
    phrase("last day|end(?= of )", role=Role.WEAK, days=(LAST,)),
    phrase("(?:start|beginning)(?= of )", role=Role.WEAK, days=(1,)),
    phrase("(?:last day|end) of (?:the )?month|month[ -]end", days=(LAST,)),
    phrase("(?:last day|end) of (?:the |this )?year", months=(12,), days=(31,)),
    phrase(
        rf"(last|1{_TH}) (?:(?:business|working|work) ?|week)day", lambda m: {"workday": LAST if m[1] == "last" else 1}
    ),
    phrase("christmas(?: day| (eve))?", lambda m: {"days": (24 if m[1] else 25,)}, Role.WEAK, months=(12,)),
    phrase("new year'?s(?: day)?", role=Role.WEAK, months=(1,), days=(1,)),
    phrase("new year'?s eve", role=Role.WEAK, months=(12,), days=(31,)),
    # Weekdays.
    phrase("sat|sun", lambda m: {"weekdays": _weekdays(m[0])}, Role.WEAK),
    phrase(_DAY, lambda m: {"weekdays": _weekdays(m[0])}),
    phrase(rf"{_FULL_DAY}s|weekends", lambda m: {"weekdays": _weekdays(m[0])}, each=True),
    phrase(
        rf"(?:from )?({_DAY}) ?(?:-|to|through|thru) ?({_DAY})", lambda m: {"weekdays": days_between(*_weekdays(m[0]))}
    ),
    phrase(rf"{_INITIAL}(?:/{_INITIAL})+|mwf", lambda m: {"weekdays": _initialled(m[0])}),
    phrase("m-f", weekdays=WORKWEEK),
    phrase(rf"({_DAY_LIST}),? (?:and|&) {_HOLIDAYS}", lambda m: {"weekdays": _weekdays(m[1])}, or_holidays=True),
    phrase("week ?days?|work ?days?", weekdays=WORKWEEK, each=True),
    phrase("weeknights?", weekdays=WORKWEEK, each=True, part="night"),
    phrase("(?:business|working) days?", weekdays=WORKWEEK, each=True, skip_holidays=True),
    phrase(rf"(this|next)(?= (?:{_DAY}|weekend)\b)", lambda m: {"which": m[1]}),
    phrase(rf"(?:this )?(?:up)?coming(?= (?:{_DAY}|weekend)\b)", which="coming"),
    phrase(rf"{_NTH}(?:(?:,? (?:and|&) |, ?|/)(?:the )?{_NTH})*(?= {_DAY}s?\b)", _nths),
    # Lengths of time.
    phrase(
        rf"(?:in|after) (?:about |around |exactly |another )?{_LENGTH}(?:'?s?'? time| from (?:now|today))?",
        lambda m: later(_amounts(m[1])),
    ),
    phrase(rf"{_LENGTH} (?:from (?:now|today)|later)", lambda m: later(_amounts(m[1]))),
    phrase(
        rf"(?:in )?{_LENGTH} (?:from|after|on)(?= tomorrow| (?:this |next )?{_DAY})", lambda m: shift(_amounts(m[1]), 1)
    ),
    phrase(rf"{_LENGTH} before", lambda m: shift(_amounts(m[1]), -1)),
    phrase("day before", shift_days=-1),
    phrase("night before", shift_days=-1, part="night"),
    # Repeats.
    phrase("every|each", role=Role.WEAK, each=True),
    phrase("every other|(?:every )?alternat(?:e|ing)", role=Role.WEAK, each=True, interval=2),
    phrase("every last(?= )", role=Role.WEAK, each=True, nths=(LAST,)),
    phrase("every last day", each=True, days=(LAST,)),
    phrase(rf"every 2{_TH} {_FULL_DAY}(?!.*month)", role=Role.UNSURE, question="which_second"),
    phrase("(?:every|each|once a|once every) (?:single )?(day|week|month|year)", lambda m: {"every": m[1]}),
    phrase(rf"(?:every|each) ({_PART})", lambda m: {"part": _PARTS[m[1]]}, every="day"),
    phrase(rf"({_PART})s", lambda m: {"part": _PARTS[m[1]]}, Role.WEAK, each=True),
    phrase("(?:every|each) weekend", weekdays=WEEKEND, each=True),
    phrase("every other weekend", weekdays=WEEKEND, each=True, interval=2),
    phrase(rf"every (?:other|2{_TH}) (day|week|month|year)(?! of)", lambda m: {"every": m[1]}, interval=2),
    phrase(rf"every (\d){_TH} (day|week|month|year)(?! of)", lambda m: {"every": m[2], "interval": int(m[1])}),
    phrase(rf"(?:once )?every {_LENGTH}", lambda m: every(_amounts(m[1]))),
    phrase("daily|everyday", every="day"),
    phrase(r"(?:twice|(\d) times) (?:a day|daily)", lambda m: {"times_a_day": int(m[1] or 2)}, every="day"),
    phrase("nightly", every="day", part="night"),
    phrase("(week|month|year)ly", lambda m: {"every": m[1]}),
    phrase("annually", every="year"),
    phrase("quarterly|every quarter", every="month", interval=3),
    phrase("fortnightly|every fortnight|bi-?weekly", every="week", interval=2),
    phrase("hourly|(?:every|each|once an) hour", every="minute", interval=60),
    phrase("every hour on the hour", every="minute", interval=60, start={"clocks": [{"hour": 0}]}),
    phrase("every half[ -]hour", every="minute", interval=30),
    phrase("every minute", every="minute", interval=1),
    phrase(rf"(?:from|between) {_HOUR} ?(?:to|and|until|till?|-) ?{_HOUR}", _hours),
    phrase(rf"{_EXCEPT} {_HOLIDAYS}", skip_holidays=True),
    phrase(rf"(?:including|even on) {_HOLIDAYS}", skip_holidays=False),
    phrase(
        rf"{_EXCEPT} (?:the )?({_DAY_LIST})(,? (?:and|or) {_HOLIDAYS})?",
        lambda m: {"not_weekdays": _weekdays(m[1])} | ({"skip_holidays": True} if m[2] else {}),
    ),
    phrase(
        rf"for (?:the next )?((?:{N}|an?) (?:day|week|fortnight|month|year)s?)",
        lambda m: lasting(_amounts(m[1])),
        Role.WEAK,
    ),
    phrase("for the next (week|month|year)", lambda m: lasting([(1, m[1])]), Role.WEAK),
    phrase(r"(?:for )?(\d{1,3}) times", lambda m: {"count": int(m[1])}, Role.WEAK),
    phrase("until|till?|through|thru|ending(?: on)?|up to", role=Role.BOUND_AFTER, bound="until"),
    phrase("from|(?:starting|beginning)(?: from)?", role=Role.BOUND_AFTER, bound="start"),
    # The rest.
    phrase(
        r"some ?time|some ?day|soon|later|eventually|in a (?:bit|while|moment)|in (?:a few|several) \w+",
        role=Role.UNSURE,
        question="vague",
    ),
    phrase("and", role=Role.AND),
    phrase("(?:of )?the month|at|on|in|of|the|around|sharp|exactly|only|please|from now on", role=Role.FILLER),
)
