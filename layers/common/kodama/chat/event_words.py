"""Telling by their words whether a text is about an event, and whether two mentions are of the same one."""

import re
from datetime import timedelta

from kodama.life.words import content_words, in_order
from kodama.schedules.follow_ups import FollowUp

_THE_SAME_DAY = timedelta(hours=16)
_SAY_NOTHING_OF_IT = content_words(
    "today tonight tomorrow morning afternoon evening night week weekend next going big "
    "monday tuesday wednesday thursday friday saturday sunday "
    "今日 今夜 今晩 明日 明後日 朝 昼 夜 午前 午後 今週 来週 週末 月曜 火曜 水曜 木曜 金曜 土曜 日曜 曜日 行く 予定"
)
_AFTER_THE_THING = re.compile(r"(?i) (?:with|at|for|in|on|about|of) .*")
_MOVED = re.compile(
    r"(?i)\b(?:moved?|postponed|rescheduled|pushed|put back|brought forward|changed|instead|is now)\b"
    r"|延期|変更|変わっ|ずれ|延び|早まっ|になった|になりました"
)


def naming_words(text: str) -> frozenset[str]:
    """Those that could name an event."""
    return content_words(text) - _SAY_NOTHING_OF_IT


def is_about(text: str, follow_up: FollowUp) -> bool:
    """Whether it may be: one shared word is enough."""
    return not naming_words(follow_up.words).isdisjoint(content_words(text))


def names_it(text: str, follow_up: FollowUp) -> bool:
    """Whether it surely is. In both languages the thing itself comes last: "job interview", 「母の手術」."""
    own, shared = naming_words(follow_up.words), naming_words(follow_up.words) & content_words(text)
    thing = [word for word in in_order(_AFTER_THE_THING.sub("", follow_up.words)) if word in own][-1:]
    return len(shared) > 1 or not shared.isdisjoint(thing or own)


def is_the_same(one: FollowUp, other: FollowUp) -> bool:
    """ "My interview" is the "job interview" of that day, but the maths exam is not the English one."""
    if one.starts and other.starts:
        return one.starts == other.starts and is_about(one.words, other)
    ours, theirs = naming_words(one.words), naming_words(other.words)
    return abs(one.over - other.over) < _THE_SAME_DAY and (ours <= theirs or theirs <= ours)


def takes_the_place_of(old: FollowUp, new: FollowUp, text: str) -> bool:
    """`text` is the message that told of the new one."""
    return is_the_same(old, new) or bool(_MOVED.search(text) and names_it(new.words, old))
