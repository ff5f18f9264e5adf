"""Whether a text is a conversation, judged by its shape alone, whatever app or language it is from.

A diary has times, labels and quoted talk too. What it lacks is a few names that take turns through most of it.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, groupby, islice, pairwise, takewhile
from typing import NamedTuple

from kodama.features.imports.dates import narrow
from kodama.features.imports.labels import is_a_label, may_be_a_name
from kodama.features.imports.stamps import DAY, read_time, visible

_LINES_LOOKED_AT = 1500
_A_QUICK_ANSWER = 300
"""In seconds."""
_MANY_TURNS = 20
"""More than a diary quotes, so that they count however much else there is."""

_HALF_OF_DAY = r"(?:午[前後]|[上中下]午|[早晚]上|凌晨|오[전후])"
_CLOCK = (
    rf"(?:{_HALF_OF_DAY} ?)?(?<![\d:])\d\d?(?::\d\d|時\d\d?分)(?::\d\d(?:\.\d+)?)?(?!\d)"
    r"(?: ?[ap]\.? ?m\b\.?)?(?: ?(?:Z|UTC|GMT|[+-]\d\d:?\d\d)\b)?"
)
_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b|\(.\)|.曜日|.요일|星期.)"
_DATE = (
    rf"(?:\b{_WEEKDAY},? )?(?:(?<!\d){DAY}|\b(?:today|yesterday)(?= at)|\b\d\d?(?:/|月)\d\d?日?(?!\d))(?: ?{_WEEKDAY})?"
)
_STAMP = re.compile(
    rf"[\[(]?(?:(?P<date>{_DATE})(?:\W{{0,3}}(?:T|[a-zà]{{1,3}}\.? )?(?P<clock>{_CLOCK}|\d\d?\.\d\d\b))?"
    rf"|(?P<alone>{_CLOCK})(?:,? {DAY})?)[\])]?",
    re.IGNORECASE,
)
_FRONT_MATTER = re.compile(r"\A---\n(?:.*\n){1,40}?---\n")
_DECORATION = " \t*_#=-–—|,;·•"
_SAID = re.compile(r"[*_]*(?P<name>[^:<>\[「]{1,40}?)[*_]* ?(?::(?!//|:)|> )[*_]*(?P<words>.*)")
_SAID_IN_BRACKETS = re.compile(r"[<\[【][@+ ]?(?![xX]\])(?P<name>[^<>\[\]【】]{1,40})[>\]】](?![(:])(?P<words>.+)")
_SAID_IN_QUOTES = re.compile(r"(?P<name>[^「」]{1,12})「(?P<words>[^」]*)」?")
_FIRST_FIELD = re.compile(r"(.{1,40}?)(?:\t|[,;](?! )|\|| [-–—] |  )")
# Not the words with which the lines of a day's log begin: "Started the report", "Back at my desk".
_FIRST_WORD = re.compile(r"(?i)(?!(?:\w{3,}(?:ed|ing)|i|we|the|a|at|back|got|had|went|took)\b)(\S*[^\s,.!]) ")
_AN_ADDRESS = re.compile(r"\(\d{5,}\)|<\S+@\S+>|^\+\d[\d -]{6,}$|#\d{4}$")
_ASSISTANT = re.compile(
    r"(?i)(?:assistant|chatgpt|gpt-?\d?\w?|claude|gemini|copilot|grok|ai|bot|アシスタント)(?: said)?"
)
_USER = re.compile(r"(?i)(?:user|human|you|me|prompt|ユーザー|あなた|私|自分)(?: said)?")
_SPEECH = re.compile(r"(?i)[.!?。~ぁ-ん요다嗎吗了]\W*$|\b(?:i|you|we|hi|hey|ok|yes|no)\b")


class _Line(NamedTuple):
    text: str
    """Without its stamp."""
    stamp: str = ""
    date: str = ""
    """Its own, or the last one above it."""
    second: float | None = None
    """Of the day, if the stamp has a time."""
    name_is_first: bool = False
    length: int = 0
    """Of the whole line, since only the beginning of a long one is looked at."""


class _Turn(NamedTuple):
    name: str
    line: _Line


def is_a_conversation(text: str) -> bool:
    written = islice(filter(str.strip, _FRONT_MATTER.sub("", text).split("\n")), _LINES_LOOKED_AT)
    lines = list(accumulate((_line(narrow(visible(it[:200])))._replace(length=len(it)) for it in written), _under))
    return _has_named_stamps(lines) or _has_headed_messages(lines) or _is_a_script(lines) or _is_with_an_ai(lines)


def _line(text: str) -> _Line:
    if not (found := _STAMP.search(text)):
        return _Line(text)
    before, after = text[: found.start()].strip(_DECORATION), text[found.end() :].lstrip(_DECORATION)
    time = found["clock"] or found["alone"]
    # Otherwise it is a date or a time that a sentence mentions.
    stands_apart = not after or after[0] == ":" or before.endswith("]")
    if before and not (time and stands_apart and may_be_a_name(before.strip("[]"))):
        return _Line(text)
    clock = read_time(time) if time else None
    second = clock.since_midnight.total_seconds() if clock else 0 if time else None
    rest = before + after if before else after.lstrip(": ")
    return _Line(rest, found[0], found["date"] or "", second, bool(before))


def _under(above: _Line, line: _Line) -> _Line:
    return line if line.date else line._replace(date=above.date)


def _said(line: _Line) -> re.Match[str] | None:
    text = line.text.removeprefix("- ")
    return _SAID_IN_BRACKETS.match(text) or _SAID.match(text) or _SAID_IN_QUOTES.fullmatch(text)


def _has_named_stamps(lines: Sequence[_Line]) -> bool:
    """`09:05 <Ken> text`, `[Ken] [09:05] text`, `Ken (09:05): text`, `2025-03-14 09:05, Ken : text` and so on."""
    stamped = [line for line in lines if line.stamp and line.text]
    marked = [(said, line) for line in stamped if (said := _said(line)) and said["words"].strip()]
    turns = [_Turn(said["name"], line) for said, line in marked if may_be_a_name(said["name"])]
    names = Counter(turn.name for turn in turns)
    recurring = [count for count in names.values() if count > 1]
    if turns and (len(turns) >= _MANY_TURNS or len(turns) * 4 > len(lines) or turns[0].line in lines[:2]):
        everyone = Counter(said["name"] for said, _ in marked)
        if recurring and sum(count for count in everyone.values() if count > 1) >= len(stamped) * 0.6:
            return True
        is_speech = any(_SPEECH.search(said["words"]) or said.re is _SAID_IN_BRACKETS for said, _ in marked)
        if len(names) > 1 and ((len(turns) * 2 > len(stamped) and is_speech) or _answers_come_quickly(turns)):
            return True
    # With no colon, a name looks like any first word, so there has to be more to show.
    timed = [line for line in stamped if line.second is not None]
    fields = [_Turn(found[1], line) for line in timed if (found := _FIRST_FIELD.match(line.text))]
    first_words = [_Turn(found[1], line) for line in timed if (found := _FIRST_WORD.match(line.text))]
    return len(timed) * 4 > len(lines) and (
        _take_turns(fields, len(timed)) or (_take_turns(first_words, len(timed)) and _answers_come_quickly(first_words))
    )


def _has_headed_messages(lines: Sequence[_Line]) -> bool:
    """The name is beside the stamp, or on the line above or below it, and the words have lines of their own."""
    places = [place for place, line in enumerate(lines) if line.second is not None]
    if len(places) < 2 or (len(places) < _MANY_TURNS and len(places) * 12 < len(lines)):
        return False
    followed = [lines[it] for it in places if it + 1 < len(lines) and not lines[it + 1].stamp]
    beside = [_Turn(name, line) for line in followed if may_be_a_name(name := line.text.removesuffix(":"))]
    # No diary heads its entries so.
    telling = {
        it.name for it in beside if it.line.name_is_first or _has_seconds(it.line) or _AN_ADDRESS.search(it.name)
    }
    if len(telling) > 1 and (len(beside) == len(places) <= 3 or _recur(beside, len(places), 0.6)):
        return True
    bare = [it for it in places if not lines[it].text or lines[it].text.startswith("(")]  # iMessage: (Read by you).
    around = (
        [_Turn(lines[it + step].text, lines[it]) for it in bare if 0 <= it + step < len(lines)] for step in (1, -1, -2)
    )
    return any(_take_turns(turns, len(places)) or _has_me_and_an_address(turns) for turns in (beside, *around))


def _is_a_script(lines: Sequence[_Line]) -> bool:
    """`Name: text` with no times, perhaps under dates."""
    days: list[list[_Line]] = [[]]
    for line in lines:
        if (line.stamp and not line.text) or line.text.startswith("#"):
            days.append([])
        elif line.text.strip(_DECORATION) and not line.text.startswith(">"):
            days[-1].append(line)
    marked = [[(said, line) for line in day if (said := _said(line))] for day in days]
    spoken = [[(said, line) for said, line in day if may_be_a_name(said["name"])] for day in marked]
    orders = [tuple(said["name"] for said, _ in day) for day in spoken if day]
    turns, content = [it for day in spoken for it in day], [line for day in days for line in day]
    if len({name for order in orders for name in order}) < 2:
        return False
    is_speech = sum(bool(_SPEECH.search(said["words"])) for said, _ in turns) * 2 >= len(turns)
    changes = [name for order in orders for name, _ in groupby(order)]
    # A list of properties may repeat one too, but it has many names for its length.
    if any(map(_has_an_answer, orders)) and (is_speech or len(changes) >= 1.5 * len(set(changes))):
        openers = sum(bool(said) and said[0][1] is day[0] for said, day in zip(spoken, days, strict=True))
        fills_it = sum(line.length for _, line in turns) >= 0.7 * sum(line.length for line in content)
        return fills_it or (openers * 2 > sum(map(bool, days)) and len(turns) * 5 > len(content))
    # With nobody answering, these may be the fields of a template.
    has_labels = any(is_a_label(said["name"]) for day in marked for said, _ in day)
    return len(turns) >= 0.75 * len(content) and not has_labels and (is_speech or len(set(orders)) > 1)


def _is_with_an_ai(lines: Sequence[_Line]) -> bool:
    """Its answers are so long that the names are few among the lines. No prose comes before the first."""
    names = [line.text.partition(":")[0].strip(_DECORATION) for line in lines]
    opening = takewhile(lambda it: not it.endswith((".", "。")), names[:12])
    return any(map(_USER.fullmatch, opening)) and any(map(_ASSISTANT.fullmatch, names))


def _has_seconds(line: _Line) -> bool:
    """jrnl writes them too, but in brackets."""
    return line.stamp.count(":") > 1 and not line.stamp.startswith("[")


def _has_me_and_an_address(turns: Sequence[_Turn]) -> bool:
    return any(it.name == "Me" for it in turns) and any(_AN_ADDRESS.search(it.name) for it in turns)


def _recur(turns: Iterable[_Turn], stamps: int, share: float) -> bool:
    names = Counter(turn.name for turn in turns if may_be_a_name(turn.name))
    return len(names) > 1 and sum(count for count in names.values() if count > 1) >= stamps * share


def _take_turns(turns: Sequence[_Turn], stamps: int) -> bool:
    """Within a day, since a diary may well be headed with one town this week and another the next."""
    days: dict[str, list[str]] = {}
    for name, line in turns:
        days.setdefault(line.date, []).append(name)
    return _recur(turns, stamps, 0.65) and (any(map(_has_an_answer, days.values())) or _answers_come_quickly(turns))


def _has_an_answer(names: Sequence[str]) -> bool:
    """Someone speaks again after another has."""
    changes = [name for name, _ in groupby(names)]
    return len(set(changes)) < len(changes)


def _answers_come_quickly(turns: Sequence[_Turn]) -> bool:
    changes = [(a.line, b.line) for a, b in pairwise(turns) if a.name != b.name]
    quick = sum(
        0 <= b.second - a.second <= _A_QUICK_ANSWER and a.date == b.date
        for a, b in changes
        if a.second is not None and b.second is not None
    )
    return quick > 0 and quick * 3 >= len(changes)
