"""What is left in the person's words once the time is taken out, and may be more of the time."""

import re
from collections.abc import Sequence

from kodama.when.dates import MONTH_PATTERN
from kodama.when.grammar.edges import NUMBERED, OWNED, ZONES, names_a_number
from kodama.when.grammar.english import DAY
from kodama.when.grammar.fields import Fields
from kodama.when.grammar.hours import is_either_half
from kodama.when.grammar.phrases import Role
from kodama.when.grammar.tokens import Token, tokenize
from kodama.when.grammar.unknown_days import ENDS, UNIT, Span, overlapping, unknown_day
from kodama.when.zones import find_zone

_ATTRIBUTIVE = re.compile(rf"{OWNED} $")
_QUOTED = re.compile(r"「[^」]*」|『[^』]*』|\"[^\"]*\"|“[^”]*”")
_CONDITIONS = re.compile(
    r"\b(?:on|before|after) (?:my|our|his|her|\w+'s) (?:birthday|anniversary)|\bpayday\b"
    r"|(?:誕生日|給料日|記念日|の日|休日)(?:に|は|だけ)|(?:日本|現地)時間"
)
_EXCEPTIONS = re.compile(
    r"\b(?:except|excluding|unless|until|till|holidays)\b|以外|除[いくき]|祝日|(?:[るう]|日)まで(?!に)"
)
_SHORT_SENTENCE = re.compile(r"(.{1,12}?)[にの]?(?:ね|だよ|です|で)?\W*")
_ZONE = re.compile(rf"\b(?:(?:{ZONES})(?:[+-]\d+)?{ENDS}|(?:(\w+) )?(\w+) time\b)|([ァ-ヶー]+)時間")
_WHOSE_TIME = ("local", "their", "his", "her", "your", "standard", "daylight")
# These make "at 8" the evening.
_LATE_IN_THE_DAY = re.compile(
    r"\b(?:after (?:lunch|dinner|supper|work|school|dark)|before (?:bed|dinner|supper)|bedtime|(?:evening|night|pm)$)"
    r"|夕[食飯]後|寝る前|仕事[終帰]|帰宅後|放課後"
)
# Each of these changes the meaning of a time that starts inside it.
_WHOLES = (
    r"\b(?:(?:good|black) friday|(?:easter|cyber|whit|holiday) monday|(?:shrove|pancake|fat|super|giving) tuesday)",
    r"\b(?:ash wednesday|(?:maundy|holy) thursday|(?:easter|holy) saturday)",
    r"\b(?:easter|palm|mothering|remembrance|bowl|whit|trinity|advent) sunday",
    rf"\b(?:next|last|following|previous|coming|other|every|each|alternate|\d+) {DAY}",
    rf"(?<!for )\b(?:an?|\d+) {UNIT} (?:on |next )?(?:{DAY}|today|tomorrow)",
    r"\w+ (?:business|working|work|week) ?day(?= at |$)|\d+ (?:working|business|work|week)|[前同](?:営業|平)日",
    r"\b(?:half|quarter|past|\d+(?: and| &)?) \d|(?<![a-z\d])\d+(?:[:./、・,]| ?[-~] ?)\d",
    r"[a-z]-[a-z]|\b(?:next|\d+th) to last",
    rf"\bin \d+ {UNIT}|\d(?:st|nd|rd|th) last|\btowards? \w|\bnext (?:{MONTH_PATTERN})\b",
    r"[翌毎隔々再第\d][^\x00-\x7f、]",
)
_WHOLE = re.compile("|".join(_WHOLES))
_BEFORE_TO = re.compile(
    r"(?!(?:i|me|we|us|you|it|not|never|again|also|please|pls|just|go|get|head|walk|drive|talk|speak|listen|reply|write"
    r"|send|take|bring|give|need|have|time|try|remember)\b)(?:\S+ ){0,4}?\S+(?= (?:to|that|about) )"
)


def leftover(words: Sequence[Token], fields: Fields, text: str, *, in_clause: bool, before_time: bool) -> Span | None:
    """A stretch of the person's words that may be more of the time. `before_time` is for a time that follows them."""
    if not words:
        return None
    start, end = words[0].start, words[-1].end
    text = _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), text)
    found = _CONDITIONS.search(text, start, end) or (fields.repeats and _EXCEPTIONS.search(text, start, end))
    if found:
        return found.span()
    if before_time and (span := _cut_off(text, start, end)):
        return span
    has_day = fields.has_day or fields.repeats
    if fields.has_time and has_day and in_clause:
        return None
    bare_hour = any(is_either_half(clock, fields) for clock in fields.clocks)
    return (
        _known_phrase(words, fields, text)
        or unknown_day(text, start, end, has_day=has_day, before_time=before_time)
        or (_other_zone(text, start, end) if fields.clocks else None)
        or (_span(_LATE_IN_THE_DAY.search(text, start, end)) if bare_hour else None)
    )


def skipped(words: Sequence[Token], text: str, frame_start: int) -> Span | None:
    """What stands between "remind me" and "to" is about when, even if the grammar can't read it."""
    if not words or not text.endswith(("remind me", "remind us", "reminder for"), 0, frame_start):
        return None
    return _span(_BEFORE_TO.match(text, words[0].start, words[-1].end))


def sets_a_condition(text: str) -> bool:
    named = unknown_day(text, 0, len(text), has_day=True, before_time=True)
    return bool(named or _CONDITIONS.search(text) or _EXCEPTIONS.search(text) or re.match("ただし|でも|やっぱ", text))


def is_only_a_day(text: str) -> bool:
    """Whether a short sentence, such as 「連休明けにね」, says when and nothing else."""
    if not (short := _SHORT_SENTENCE.fullmatch(text)):
        return False
    named = unknown_day(text, *short.span(1), has_day=True, before_time=True)
    roles = {token.role for token in tokenize(text, *short.span(1))}
    return (Role.FIELD in roles and None not in roles) or (named is not None and named[1] == short.end(1))


def _known_phrase(words: Sequence[Token], fields: Fields, text: str) -> Span | None:
    settled = fields.has_time and (fields.has_day or fields.repeats)
    for token in words:
        if token.role is not Role.FIELD or text[token.start] == "_" or names_a_number(token, text):
            continue
        owned = _ATTRIBUTIVE.search(text, 0, token.start) or text.startswith("の", token.end)
        about = settled and (text.startswith(("から", "まで"), token.end) or text.endswith("by ", 0, token.start))
        if not (fields.has_time and (owned or about)):
            return token.start, token.end
    return None


def _cut_off(text: str, start: int, end: int) -> Span | None:
    """The last of the person's words, if they run on into the time: "Good | Friday", "3- | 4pm", 翌 | 月曜."""
    for found in overlapping(_WHOLE, text, start, len(text)):
        if found.start() < end < found.end() and not re.search(rf"{NUMBERED} $", text[: found.start()]):
            return found.span()
    return None


def _other_zone(text: str, start: int, end: int) -> Span | None:
    """The name of a zone: "Sydney time", but not "screen time"."""
    for found in _ZONE.finditer(text, start, end):
        first, last = found[1], found[2] or found[3]
        if not last or last in _WHOSE_TIME or find_zone(last) or find_zone(f"{first} {last}"):
            return found.span()
    return None


def _span(found: re.Match[str] | None) -> Span | None:
    return found.span() if found else None
