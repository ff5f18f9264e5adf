"""English days, waits and repeats. Number words are digits by now, and the longest phrase that fits is read."""

import re

from kodama.when.dates import MONTH_NAMES, MONTH_PATTERN
from kodama.when.grammar.english_clocks import PART, PARTS
from kodama.when.grammar.phrases import (
    WEEKEND,
    Match,
    N,
    Role,
    Values,
    days_between,
    every,
    full_year,
    lasting,
    later,
    numbers,
    phrase,
    shift,
)
from kodama.when.recurrence import LAST, WORKWEEK

_WEEKDAY_NAMES = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_UNITS = {"s": "second", "m": "minute", "h": "hour", "d": "day", "w": "week", "f": "fortnight", "y": "year"}
_AHEAD = {"last": -1, "this": 0, "next": 1}

_FULL_DAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
DAY = rf"(?:{_FULL_DAY}|mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun)"
_DAY_LIST = rf"(?:{DAY}|weekend)s?(?:(?:,? (?:and|or|&) |, ?|/)(?:{DAY}|weekend)s?)*"
_INITIALS = ("m", "tu", "w", "th", "f", "sa", "su")
_INITIAL = f"(?:{'|'.join(_INITIALS)})"
_MONTH = f"({MONTH_PATTERN})"
_TH = "(?:st|nd|rd|th)"
_NTH = rf"(?:\d{_TH}|last)"
_UNIT = "(?:sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|days?|w(?:ee)?ks?|fortnights?|months?|mos?|y(?:ea)?rs?|[smhdwy])"
_COUNT = (
    rf"(?:{N}(?:\.\d\d?)?(?: and a half)?[ -]?|half an? |an? half[ -]|(?:a |1 |3 )?quarters? (?:of an )?"
    r"|a couple (?:of )?|an? )"
)
_AMOUNT = rf"({_COUNT})({_UNIT})(?![a-z])( and a half)?"
_BARE_AMOUNT = rf"{_COUNT}{_UNIT}(?![a-z])(?: and a half)?"
_LENGTH = rf"({_BARE_AMOUNT}(?:,? ?(?:and )?{_BARE_AMOUNT}){{0,3}})"
_WEEKS = rf"(?:{N}|a) (?:week|fortnight)s?"
_WORKDAY = "(business|biz|working|work|week) ?day"
_A_MONTH = rf"(?:(?:the|this|next|every|each) month|{MONTH_PATTERN})\b"
_A_DATE = rf"(?:tomorrow|christmas|(?:this |next )?{DAY}\b|(?:the )?\d\d?(?:{_TH}|/| {_A_MONTH})|{_A_MONTH} \d)"
_ENDS_A_DAY = rf"(?= *(?:$|[,!?@]|\.(?!\d)|(?:at|to [a-z]+|in the (?:{PART})|of {_A_MONTH})\b|\d\d?(?::| ?[ap]m)))"
_AFTER_SAT_OR_SUN = "(?:nav|phone|prep|exam|test|cream|screen|block|lotion|hat|glasses|lounger|tan|salutation|dried)s?"
_EXCEPT = r"(?:except(?: for)?|excluding|but not|not|but|skip(?:ping)?|other than|apart from)(?: on)?"
_HOLIDAYS = "(?:(?:public|national|bank|federal) )?holidays"


def _weekdays(text: str) -> tuple[int, ...]:
    named = tuple(_WEEKDAY_NAMES.index(name[:3]) for name in re.findall(rf"\b{DAY}", text))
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


def _date(match: Match) -> Values:
    year = {"year": full_year(written)} if (written := match.groupdict().get("year")) else {}
    return {"months": _month(match["month"]), "days": (int(match["day"]),), **year}


def _workdays(match: Match) -> Values:
    return {"workdays_ahead": int(_count(match[1])), **({"skip_holidays": False} if match[2] == "week" else {})}


def _nths(match: Match) -> Values:
    return {"nths": numbers(match[0]) + ((LAST,) if "last" in match[0] else ())}


PHRASES = (
    # Days.
    phrase("today|later today", days_ahead=0),
    phrase("(?:later )?tonight", days_ahead=0, part="night"),
    phrase(rf"this ({PART})", lambda m: {"part": PARTS[m[1]]}, days_ahead=0),
    phrase("tomorrow", days_ahead=1),
    phrase("day after tomorrow", days_ahead=2),
    phrase(
        rf"yesterday|last night|(?:this )?past {_FULL_DAY}|last {_FULL_DAY}(?! (?:of|in) )|{_LENGTH} ago", days_ahead=-1
    ),
    phrase("(last|this|next) (week|month|year)", lambda m: {f"{m[2]}s_ahead": _AHEAD[m[1]]}),
    phrase("(week|month|year) after next", lambda m: {f"{m[1]}s_ahead": 2}),
    phrase("weekend", weekend=True),
    phrase(
        rf"(?:(?P<year>20\d\d)[ ,/-]+)?(?P<month>{MONTH_PATTERN})(?:\.? (?:the )?|[./-]?)"
        rf"(?P<day>\d\d?){_TH}?(?! ?[ap]m)",
        _date,
    ),
    phrase(rf"(?P<day>\d\d?){_TH}?(?: (?:of )?|\. |[./-]?)(?P<month>{MONTH_PATTERN})", _date),
    phrase(rf"(?P<day>\d\d?)([./-]?)(?P<month>{MONTH_PATTERN})\2(?P<year>(?:20)?\d\d)", _date),
    phrase(rf"(?P<month>{MONTH_PATTERN})([./-])(?P<day>\d\d?)\2(?P<year>(?:20)?\d\d)", _date),
    phrase(r"'([2-9]\d)", lambda m: {"year": full_year(m[1])}, Role.WEAK),
    phrase(_MONTH, lambda m: {"months": _month(m[1])}, Role.WEAK),
    phrase(r"(?:19|2\d)\d\d", lambda m: {"year": int(m[0])}, Role.WEAK),
    phrase(
        rf"on the (\d\d?){_TH}(?= *(?:$|[,.!?]|(?:at|of|to|and) ))"
        rf"(?!,? (?:and )?(?:the )?{_NTH} {DAY})",
        lambda m: {"days": (int(m[1]),)},
    ),
    phrase(rf"(\d\d?){_TH}(?: day)?(?! {DAY}s?\b)", lambda m: {"days": (int(m[1]),)}, Role.WEAK),
    phrase(rf"the (\d\d?){_TH}(?= at \d)", lambda m: {"days": (int(m[1]),)}),
    phrase(rf"on the (\d\d?){_ENDS_A_DAY}", lambda m: {"days": (int(m[1]),)}),
    phrase(rf"the (\d\d?)(?= at \d| of {_A_MONTH})", lambda m: {"days": (int(m[1]),)}, Role.WEAK),
    phrase(rf"({DAY}) (\d\d?)(?= at \d)", lambda m: {"weekdays": _weekdays(m[1]), "days": (int(m[2]),)}),
    phrase("last day|end(?= of )", role=Role.WEAK, days=(LAST,)),
    phrase("(?:start|beginning)(?= of )", role=Role.WEAK, days=(1,)),
    phrase("(?:last day|end) of (?:the )?month|month[ -]end|eom", days=(LAST,)),
    phrase("(?:last day|end) of (?:the |this )?year", months=(12,), days=(31,)),
    phrase(
        rf"(last|1{_TH}) (?:(?:business|working|work) ?|week)day", lambda m: {"workday": LAST if m[1] == "last" else 1}
    ),
    phrase(rf"(?!1{_TH})\d\d?{_TH} {_WORKDAY}", question="which_day"),
    phrase("christmas(?: day| (eve))?", lambda m: {"days": (24 if m[1] else 25,)}, Role.WEAK, months=(12,)),
    phrase("new year'?s day", role=Role.WEAK, months=(1,), days=(1,)),
    phrase("new year'?s eve|nye", role=Role.WEAK, months=(12,), days=(31,)),
    phrase("12th night", question="which_day"),
    # Without "on", these may be a film or something to shop for.
    phrase("on hallowe'?en", months=(10,), days=(31,)),
    phrase(r"on (?:st\.? )?valentine'?s(?: day)?", months=(2,), days=(14,)),
    phrase("on boxing day", months=(12,), days=(26,)),
    # Weekdays.
    phrase(rf"(?:sat|sun)(?![ -]{_AFTER_SAT_OR_SUN}\b)", lambda m: {"weekdays": _weekdays(m[0])}, Role.WEAK),
    phrase(rf"(?!(?:sat|sun)\b){DAY}", lambda m: {"weekdays": _weekdays(m[0])}),
    phrase(rf"{_FULL_DAY}s|weekends", lambda m: {"weekdays": _weekdays(m[0])}, each=True),
    phrase(
        rf"(?:from )?({DAY}) ?(?:-|to|through|thru) ?({DAY})", lambda m: {"weekdays": days_between(*_weekdays(m[0]))}
    ),
    phrase(rf"{_INITIAL}(?:/{_INITIAL})+|mwf", lambda m: {"weekdays": _initialled(m[0])}),
    phrase("m-f", weekdays=WORKWEEK),
    phrase(rf"({_DAY_LIST}),? (?:and|&) {_HOLIDAYS}", lambda m: {"weekdays": _weekdays(m[1])}, or_holidays=True),
    phrase(rf"{_FULL_DAY}s on {_FULL_DAY}", question="unclear"),
    phrase("week ?days?|work ?days?", weekdays=WORKWEEK, each=True),
    phrase("weeknights?", weekdays=WORKWEEK, each=True, part="night"),
    phrase("(?:business|working) days?", weekdays=WORKWEEK, each=True, skip_holidays=True),
    phrase(rf"(this|next)(?= (?:{DAY}|weekend)\b)", lambda m: {"which": m[1]}),
    phrase(rf"(?:this )?(?:up)?coming(?= (?:{DAY}|weekend)\b)", which="coming"),
    phrase(rf"{_NTH}(?:(?:,? (?:and|&) |, ?|/)(?:the )?{_NTH})*(?= {DAY}s?\b)", _nths),
    # Lengths of time. Beside a weekday, "in 7 days" names one day, where "in a week" names a week.
    phrase(rf"in ({N}) days(?=,? (?:on )?{DAY}\b)|(?<=day )in ({N}) days", lambda m: {"days_ahead": int(m[1] or m[2])}),
    phrase(r"in \d\d?(?::\d\d){1,2}(?! ?[ap]\.?m)", role=Role.UNSURE, question="unclear"),
    phrase(
        rf"(?:in|after) (?:about |around |exactly |another )?{_LENGTH}(?:'?s?'? time| from (?:now|today))?",
        lambda m: later(_amounts(m[1])),
    ),
    phrase(rf"{_LENGTH} (?:from (?:now|today)|later|hence)", lambda m: later(_amounts(m[1]))),
    phrase(rf"(?:in )?{_LENGTH} (?:from|after)(?= {_A_DATE})", lambda m: shift(_amounts(m[1]), 1)),
    phrase(
        rf"(?<!for )({_WEEKS})(?: on)?(?= (?:today|tomorrow|(?:this )?{DAY})\b)", lambda m: shift(_amounts(m[1]), 1)
    ),
    phrase(rf"in ({_WEEKS})(?= tomorrow)", lambda m: shift(_amounts(m[1]), 1)),
    phrase(
        r"(?:(?<=day )|(?<=tomorrow ))(week|fortnight)(?! (?:\d+\b(?!:)|of|after))", lambda m: shift([(1, m[1])], 1)
    ),
    phrase(rf"day after(?= (?!tomorrow){_A_DATE})", shift_days=1),
    phrase(rf"(?:in|after) ({N}|an?) {_WORKDAY}s?(?:'?s?'? time| from (?:now|today))?", _workdays),
    phrase(rf"({N}|an?) {_WORKDAY}s? (?:from (?:now|today)|later)", _workdays),
    phrase(rf"(next) {_WORKDAY}", _workdays),
    phrase(rf"{_LENGTH} (?:before|prior to)", lambda m: shift(_amounts(m[1]), -1)),
    phrase("day before", shift_days=-1),
    phrase("night before", shift_days=-1, part="night"),
    # Repeats.
    phrase("every|each", role=Role.WEAK, each=True),
    phrase("every other|(?:every )?alternat(?:e|ing)", role=Role.WEAK, each=True, interval=2),
    phrase("every last(?= )", role=Role.WEAK, each=True, nths=(LAST,)),
    phrase("every last day", each=True, days=(LAST,)),
    phrase(rf"every 2{_TH} {_FULL_DAY}(?!.*month)", role=Role.UNSURE, question="which_second"),
    phrase("(?:every|each|once a|once every) (?:single )?(day|week|month|year)", lambda m: {"every": m[1]}),
    phrase(rf"(?:every|each) ({PART})", lambda m: {"part": PARTS[m[1]]}, every="day"),
    phrase(rf"({PART})s", lambda m: {"part": PARTS[m[1]]}, Role.WEAK, each=True),
    phrase("(?:every|each) weekend", weekdays=WEEKEND, each=True),
    phrase("every other weekend", weekdays=WEEKEND, each=True, interval=2),
    phrase(rf"every (?:other|2{_TH}) (day|week|month|year)(?! of)", lambda m: {"every": m[1]}, interval=2),
    phrase(rf"every (\d){_TH} (day|week|month|year)(?! of)", lambda m: {"every": m[2], "interval": int(m[1])}),
    phrase(rf"(?:once )?every {_LENGTH}", lambda m: every(_amounts(m[1]))),
    phrase(rf"every (?:other|{N}) {_WORKDAY}s?", role=Role.UNSURE, question="unclear"),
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
