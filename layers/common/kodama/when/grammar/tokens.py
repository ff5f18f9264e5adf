"""From text to tokens, and from a run of tokens to the fields that they state together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kodama.when.grammar import english, english_clocks, japanese
from kodama.when.grammar.fields import DATE, Fields, Unclear
from kodama.when.grammar.phrases import SHARED, Role, Values
from kodama.when.grammar.spelling import is_english

_PHRASES = (*japanese.PHRASES, *english_clocks.PHRASES, *english.PHRASES, *SHARED)
_UNKNOWN = re.compile(r"[a-z']+|[0-9]+|.", re.DOTALL)
_GLUE = (Role.FILLER, Role.AND, Role.CLOSE)
_SIZES = {
    "weekdays": 0,
    "nths": 1,
    "which": 1,
    "weeks_ahead": 3,
    "months": 4,
    "months_ahead": 4,
    "year": 5,
    "years_ahead": 5,
}
_BOUNDS = DATE | {"later_days", "later_months"}


@dataclass(frozen=True)
class Token:
    start: int
    end: int
    role: Role | None
    """None for anything that is not about time."""
    values: Values

    @property
    def is_glue(self) -> bool:
        return self.role in _GLUE


def tokenize(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    tokens, end = [], len(text) if end is None else end
    while start < end:
        if text[start] == " ":
            start += 1
            continue
        fitting = [(match, phrase) for phrase in _PHRASES if (match := phrase.pattern.match(text, start, end))]
        if fitting:
            match, phrase = max(fitting, key=lambda fit: fit[0].end())
            tokens.append(Token(start, match.end(), phrase.role, phrase.read(match)))
        elif unknown := _UNKNOWN.match(text, start, end):
            tokens.append(Token(start, unknown.end(), None, {}))
        start = tokens[-1].end
    return tokens


def assemble(tokens: Sequence[Token], text: str) -> Fields:
    """Combine tokens into fields. Raises Unclear if one is vague or two conflict."""
    for token in tokens:
        if question := token.values.get("question"):
            raise Unclear(question)
    return Fields(**_merged(_with_bounds(tokens)), english=is_english(text))


def _with_bounds(tokens: Sequence[Token]) -> list[Token]:
    """Fold 「3月末まで」 and "until March 31" into one token each."""
    done: list[Token] = []
    rest = list(tokens)
    while rest:
        token = rest.pop(0)
        if token.role is Role.BOUND_BEFORE:
            bound = _take_back(done)
        elif token.role is Role.BOUND_AFTER:
            bound = _take_ahead(rest)
        else:
            done.append(token)
            continue
        if not (values := _merged(bound)):
            raise Unclear("unclear")
        done.append(Token(token.start, token.end, Role.FIELD, {token.values["bound"]: Fields(**values)}))
    return done


def _take_back(done: list[Token]) -> list[Token]:
    """A Japanese date runs from large to small, so 「毎週月曜 3月31日まで」 takes back no further than 3月."""
    if done and done[-1].values.keys() == {"clocks"}:
        return [done.pop()]
    taken: list[Token] = []
    size = -1
    while done and (done[-1].role is Role.FILLER or (done[-1].values and done[-1].values.keys() <= _BOUNDS)):
        if sizes := [_SIZES.get(name, 2) for name in done[-1].values]:
            if min(sizes) <= size:
                break
            size = max(sizes)
        taken.insert(0, done.pop())
    return taken


def _take_ahead(rest: list[Token]) -> list[Token]:
    taken: list[Token] = []
    seen: set[str] = set()
    while rest and not seen & (names := rest[0].values.keys()):
        if names == {"clocks"} and not seen:
            return [rest.pop(0)]
        if not names <= _BOUNDS or (names == {"weekdays"} and "days" in seen):
            break
        seen |= names
        taken.append(rest.pop(0))
    return taken


def _merged(tokens: Sequence[Token]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    lengthened: set[str] = set()
    previous: Values = {}
    between: set[Role | None] = set()
    interleaved = False
    for token in tokens:
        if token.is_glue:
            between.add(token.role)
            continue
        for name, value in token.values.items():
            if merged.setdefault(name, value) == value:
                continue
            listed = name == "weekdays" or Role.AND in between or name not in previous
            if not isinstance(value, tuple) or Role.CLOSE in between or not listed:
                raise Unclear("conflict")
            merged[name] = tuple(dict.fromkeys([*merged[name], *value]))
            lengthened.add(name)
            interleaved |= name not in previous or len(token.values.keys() - {"each"}) > 1
        previous, between = token.values, set()
    # 「月曜7時と火曜8時」 is two reminders, not both times on both days.
    if interleaved and (len(lengthened) > 1 or not any(token.role is Role.AND for token in tokens)):
        raise Unclear("conflict")
    return merged
