"""Whether a request about a repeat is for one day or for the whole series."""

import re
from typing import Literal

from kodama.memory.terms import normalise
from kodama.requests.table import Asked
from kodama.schedules.reminder import Reminder
from kodama.when.grammar.fields import DATE, LATER, Fields
from kodama.when.recurrence import Rule

Extent = Literal["once", "series", "unsure"]
_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|[月火水木金土日]曜日?"
_DAY = re.compile(
    rf"(?<!from )(?<!starting )(?<!every )(?<!毎週)(?<!毎月)((?:(?:this|next) |[今来]週の?)?(?:{_WEEKDAY})(?![a-z])"
    r"|today|tonight|tomorrow|(?:this|next) week(?:end)?|the \d\d?(?:st|nd|rd|th)(?! one)"
    r"|今日|きょう|今夜|今晩|今朝|明日|あした|明後日|あさって|[今来]週末?"
    r"|(?:\d\d?月)?\d\d?日(?![間前後遅早]))(?! on\b| onw|日?から|日?以降)"
)
_THIS_ONCE = re.compile(r"\b(?:this (?:time|once)|the next one)\b|今回|次だけ")
_ONLY = re.compile(r"\b(?:just|only) (?:on|for|this)\b|\bonly\W*$|(?<!いた)だけ(?!ど)")
_FOR_GOOD = re.compile(
    r"\b(?:for good|from (?:now|here) on|any ?more|altogether|permanently|always)\b|これから|今後|ずっと"
)
_FROM_NOW_ON = re.compile(r"\b(?:from (?:now|here) on(?: out)?|going forward)\b|(?:これから|今後|ずっと)[はも]?")
_SAME_DAY = re.compile(
    r"\b(?:on )?(?:that(?: same)?|the same|same) (?:day|(morning|afternoon|evening))\b|(?:その|同じ)日[のに]?"
)
_OF_A_SERIES = {"week": {"weekdays"}, "month": {"days", "nths", "weekdays", "workday"}, "year": {"days", "months"}}


def day_in(text: str) -> str:
    """The first words that name a day or a week, but not as the start of something."""
    return found[1] if (found := _DAY.search(normalise(text))) else ""


def new_time_in(asked: Asked, reminder: Reminder) -> str:
    """A move's new time without the words for what stays the same, which it does anyway: the series, or the day.

    "That day" is left in, and so asked about, if it could be any but the reminder's only one.
    """
    words = normalise(asked.when)
    if reminder.rule:
        rest = _FROM_NOW_ON.sub("", words)
    elif day_meant(asked, reminder):
        rest = words
    else:
        rest = _SAME_DAY.sub(lambda day: f"in the {day[1]}" if day[1] else "", words)
    return asked.when if rest == words else rest.strip(" ,、")


def day_meant(asked: Asked, reminder: Reminder) -> str:
    """The day of the occurrence that the request speaks of. A move's new time and the reminder's words don't count."""
    said = normalise(asked.said).replace(normalise(reminder.words), " ")
    if asked.do in ("move", "snooze"):
        return day_in(said.replace(normalise(asked.when), " ") if asked.when else said)
    return asked.when or day_in(said)


def extent_of(asked: Asked, reminder: Reminder, new: Fields | None = None) -> Extent:
    """`new` is the time that a move names. A button's request says in its `text` which was chosen."""
    rule, said, day = reminder.rule, normalise(asked.said), day_meant(asked, reminder)
    if asked.text in ("once", "series"):
        return "once" if asked.text == "once" else "series"
    if rule is None or _FOR_GOOD.search(said) or (new and (new.repeats or new.start)):
        return "series"
    # 金曜だけ8時にして is for once, but 金曜だけにして leaves the series its Fridays.
    is_only = _ONLY.search(said) and (new is None or new.clocks)
    if asked.do == "snooze" or _THIS_ONCE.search(said) or (is_only and (day or (new and new.has_day))):
        return "once"
    if is_only and asked.do == "move":
        return "unsure"  # Perhaps only that reminder, and perhaps only once.
    if day:
        # "The Monday reminder" may be this Monday's, or the one that comes on Mondays.
        names_the_series = rule.weekdays and re.fullmatch(_WEEKDAY, day) and not re.search(f"(?:this|next) {day}", said)
        # In "I finished the course today, so cancel it", the day is only part of the reason.
        pointing = rf"(?:for|on) {re.escape(day)}|{re.escape(day)}(?:'s|の|は|だけ|分)"
        is_pointed_at = (
            day in normalise(f"{asked.which} {asked.when}") or day == asked.when or re.search(pointing, said)
        )
        return "once" if is_pointed_at and not names_the_series else "unsure"
    return "once" if new and one_days_fields(new, rule) else "series"


def one_days_fields(new: Fields, rule: Rule) -> frozenset[str]:
    """Those that can't be meant for the whole series: "tomorrow", but not "Friday" of a weekly one."""
    return frozenset() if new.repeats else new.said & (DATE | LATER) - _OF_A_SERIES.get(rule.every, set())
