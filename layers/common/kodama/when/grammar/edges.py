"""Where a time ends and the person's own words begin. The time stands before them, after them, or both."""

import re
from collections.abc import Sequence
from itertools import takewhile

from kodama.when.grammar.fields import Fields, Unclear
from kodama.when.grammar.phrases import Role
from kodama.when.grammar.tokens import Token, assemble

_LONGEST_RUN = 40
_PUNCTUATION = ",、。.!?)"
OWNED = r"\b(?:the|an?|my|our|your|his|her|their|for|about|of)"
_GOVERNED = re.compile(rf"(?:{OWNED}|\b(?:by|before|after|since|to|or|is|are|was|due|than)) $")
_PARTICLE = re.compile(r"(?:[を、,。 」』\"]|って|と|ように)$")
_PLAINLY_A_DATE = re.compile(r"(?:\w+|last day|the \d+) of |(?:christmas|new year'?s) (?:eve|day)")
# After these, a number is the name of something: "room 8 tomorrow", "get on the 27 at 3pm".
NUMBERED = (
    r"\b(?:room|gate|platform|floor|level|page|chapter|episode|part|unit|lesson|flat|table|seat|bus|route|line"
    r"|channel|number|no\.|version|size|catch|board|take|buy)"
)
_NAMES_A_NUMBER = re.compile(rf"{NUMBERED} \d\d? [a-z]|\b(?:get|hop|jump|bet) on the \d+ ")
_SUN_OR_SAT = re.compile(
    r"\b(?:the|an?|my|some|more|no|in|of|get|catch|avoid|enjoy|full|direct|hot|morning|evening|midday"
    r"|call|text|email|meet|ask|i|we|you|he|she|they|who) $"
)
ZONES = "utc|gmt|[ecmp][sd]t|[jkbi]st|cest?|a[ecw][sd]t|nz[sd]t|sgt|hkt"
# Words that suggest that the time expression continues in a form that the grammar doesn't know.
_GOES_ON = re.compile(
    r"(?:on|at|in|after|before|if|when|unless|except|or|and|but|during|while|until|till|ish|past|every|each|next"
    rf"|\w+(?: \w+)? time|[ecmp]t|{ZONES}|pacific|eastern|central|mountain|hundred|hours|hrs)(?![a-z])"
    r"|[~/+-]|\d+(?!\w)"
    r"|(?:か|または|もしくは|あるいは)[\d 、]|以[降内前後外]|までに"
    r"|[前後台半](?![一-鿿])|[す過]ぎ|(?:ちょっと|少し)(?:前|[す過]ぎ)|(?:日本|現地|[ァ-ヶー]+)時間|秒"
)


def stated(tokens: Sequence[Token], text: str) -> Fields | None:
    """The fields, leaving aside phrases that only raise a question; None if they contradict each other."""
    try:
        return assemble([token for token in tokens if "question" not in token.values], text)
    except Unclear:
        return None


def leading(tokens: Sequence[Token], text: str) -> int:
    """How many of the first tokens are the time."""
    run = list(takewhile(lambda token: token.role is not None, tokens[:_LONGEST_RUN]))
    for count in range(len(run), 0, -1):
        following = tokens[count] if count < len(tokens) else None
        if _may_end(run[:count], following, text) and stated(run[:count], text) is not None:
            return count
    return 0


def trailing(tokens: Sequence[Token], text: str) -> int:
    """How many of the last tokens are the time."""
    length = len(list(takewhile(lambda token: token.role is not None, tokens[: -_LONGEST_RUN - 1 : -1])))
    for first in range(len(tokens) - length, len(tokens)):
        if tokens[first].is_glue or stated(tokens[first:], text) is None:
            continue
        start = _with_preposition(tokens, first, text)
        if _may_start(tokens[first], tokens[start], text):
            return len(tokens) - start
        if tokens[first].role is Role.FIELD and not names_a_number(tokens[first], text):
            return 0
    return 0


def goes_on(text: str, position: int) -> bool:
    return bool(_GOES_ON.match(text, position))


def _may_end(run: Sequence[Token], following: Token | None, text: str) -> bool:
    last, written = run[-1], text[run[-1].start : run[-1].end]
    closed = any(token.role is Role.CLOSE for token in run[:-1])
    if all(token.is_glue for token in run):
        return False
    if following is None or (last.role is Role.CLOSE and run[-2].role is not Role.CLOSE):
        return True
    if not any(token.role in (Role.FIELD, Role.UNSURE) for token in run) and not text.startswith(
        "to ", following.start
    ):
        return False
    if written in _PUNCTUATION or (following.start > last.end and not last.is_glue):
        return True
    if last.is_glue:
        return written in ("は", "頃", "ごろ", "sharp") and not closed and not re.match("[ぁ-ん]", text[last.end])
    # Japanese with no particle: 「明日7時ゴミ出し」, but not 「7時に明日提出の書類」 or 「10時の会議」.
    return written.isascii() or (last.role is not Role.WEAK and not closed and following.role in (None, Role.WEAK))


def _with_preposition(tokens: Sequence[Token], first: int, text: str) -> int:
    """Where the time starts: "on Monday" includes its "on", but "turn it on tomorrow" does not."""
    names = tokens[first].values.keys()
    before = text[tokens[first - 1].start : tokens[first - 1].end] if first else ""
    start = first - (before in ("the", "今から", "いまから", "これから"))
    dated = names & {"weekdays", "days", "nths", "workday", "weekend"} and "every" not in names
    fitting = ("on", "at") if dated else ("in",) if names <= {"months", "year"} else ("at",) * ("same_time" in names)
    repeated = text.startswith(("on ", "every", "each"), tokens[first].start)
    if start and not repeated and text[tokens[start - 1].start : tokens[start - 1].end] in fitting:
        return start - 1
    return start


def _may_start(first: Token, start: Token, text: str) -> bool:
    if not text[first.start : first.end].isascii() or not text[: start.start].rstrip()[-1:].isascii():
        after_particle = _PARTICLE.search(text, 0, start.start)
        dated = (
            first.role is Role.FIELD
            and "clocks" not in first.values
            and not text.endswith(("の", "は", "か"), 0, start.start)
        )
        return bool(after_particle or dated) and first.role is not Role.BOUND_BEFORE
    if _GOVERNED.search(text, 0, start.start) or names_a_number(first, text):
        return False
    if first.role is Role.WEAK and "weekdays" in first.values:
        return not _SUN_OR_SAT.search(text, 0, first.start)
    introduced = text.startswith(("on ", "in ", "at "), start.start)
    introduced |= bool(_PLAINLY_A_DATE.match(text, first.start))
    return (
        first.role is not Role.WEAK
        or introduced
        or bool(first.values.keys() & {"each", "for_days", "for_months", "same_time"})
    )


def names_a_number(token: Token, text: str) -> bool:
    return any(found.start() < token.start < found.end() - 1 for found in _NAMES_A_NUMBER.finditer(text))
