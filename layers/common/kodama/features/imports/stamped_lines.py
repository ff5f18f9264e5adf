"""Chats in which a message begins `DATE, TIME - Name: text` or `[DATE, TIME] Name: text`."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from kodama.features.imports.dates import ORDERS, Open, When
from kodama.features.imports.files import File
from kodama.features.imports.labels import may_be_a_name
from kodama.features.imports.rows import Options, fault
from kodama.features.imports.stamps import (
    CLOCK,
    DAY,
    INVISIBLE,
    limited_to,
    orders_that_run_forwards,
    read_stamp,
    visible,
)

_WORDS = r"[^\d\[\]:：–—-]{0,20}?"
_TIME = rf"{_WORDS}{CLOCK}{_WORDS}"
_STAMPS = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<day>{DAY})(?P<time>{_TIME})\s[-–—](?:\s|$)",
        rf"\[(?P<day>{DAY})(?P<time>{_TIME})\](?:\s|$)",
        # Older phones, and what is copied from a browser.
        rf"(?P<day>{DAY})(?P<time>{_TIME}):\s",
        rf"(?P<time>{_TIME})\s(?P<day>{DAY})\s[-–—]\s",
        rf"\[(?P<time>{_TIME})\s(?P<day>{DAY})\]\s",
    )
]
_NAMED = re.compile(r"(.{1,100}?)(?:\s?:(?:\s|$)|：)")
_LINES_LOOKED_AT = 400
_HEADER_LINES = 10


class Message(NamedTuple):
    line: int
    when: When
    speaker: str
    """Empty for a notice."""
    text: str
    """With its invisible marks, which set the app's words apart from a person's."""
    first_line: str


class _Stamp(NamedTuple):
    shape: int
    day: str
    time: str
    rest: str
    is_pasted: bool = False


def opening(file: File) -> str:
    """Its first line, if that has a stamp."""
    line = visible(file.head.lstrip()[:400]).partition("\n")[0]
    return line if _stamp(line) else ""


def has_stamps(file: File) -> bool:
    return any(map(_stamp, file.head.split("\n", _HEADER_LINES + 1)[: _HEADER_LINES + 1]))


def has_speakers(file: File) -> bool:
    """A diary may be stamped like this too, but few of its entries begin with a name and a colon."""
    stamps = list(filter(None, map(_stamp, file.head.split("\n", _LINES_LOOKED_AT)[:_LINES_LOOKED_AT])))
    names = Counter(_split(stamp.rest)[0] for stamp in stamps)
    recurring = {name: count for name, count in names.items() if name and count > 1}
    if any(map(may_be_a_name, recurring)) and sum(recurring.values()) * 2 > len(stamps):
        return True
    named = sum(count for name, count in names.items() if may_be_a_name(name))
    if named and re.match(r"\d{4}-", stamps[0].day):  # As jrnl dates its entries, whose titles may have a colon.
        return named > 1 and named * 3 > len(stamps) * 2
    return named > 0 and named * 2 >= len(stamps)


def messages(file: File, options: Options) -> Iterator[Message]:
    days = (stamp.day for stamp, _, _ in _stamped(file) if not stamp.is_pasted)
    orders = ORDERS if options.date_order else orders_that_run_forwards(days)
    possible, before = set(orders), None
    for stamp, number, lines in _stamped(file):
        when = read_stamp(stamp.day, stamp.time)
        fitting = possible & when.readings.keys() if isinstance(when, Open) else possible
        if when and fitting:
            possible, when = fitting, limited_to(orders, when)
        elif stamp.is_pasted:
            when = before  # It is from a phone that writes its dates in another way.
        if not when:
            raise fault("bad_date", file.name, number, stamp.day + stamp.time)
        before = when
        speaker, text = _split(stamp.rest)
        yield Message(number, when, speaker, "\n".join((text, *lines[1:])).strip(), lines[0])


def _stamped(file: File) -> Iterator[tuple[_Stamp, int, list[str]]]:
    """A stamp of another shape than the first was pasted in. With a name, it still starts that person's words."""
    current: _Stamp | None = None
    lines: list[str] = []
    first = shape = 0
    for number, line in enumerate(file.lines(), 1):
        stamp = _stamp(line)
        if stamp and (not current or stamp.shape == shape or _split(stamp.rest)[0]):
            if current:
                yield current, first, lines
            shape = shape if current else stamp.shape
            current, first, lines = stamp._replace(is_pasted=stamp.shape != shape), number, [line]
        elif current:
            lines.append(line)
        elif number > _HEADER_LINES and line.strip():
            raise fault("not_a_message", file.name, number, line)
    if current:
        yield current, first, lines


def _stamp(line: str) -> _Stamp | None:
    plain = visible(line[:120]).lstrip()
    for shape, pattern in enumerate(_STAMPS):
        if found := pattern.match(plain):
            # The marks after the stamp are kept, so find where it ends among them.
            start = len(line) - len(line.lstrip(INVISIBLE + " \t"))
            end = start + found.end()
            while end < len(line) and (missing := found.end() - len(visible(line[start:end]))):
                end += missing
            return _Stamp(shape, found["day"], found["time"], line[end:])
    return None


def _split(rest: str) -> tuple[str, str]:
    """A colon inside quotation marks is part of a notice: Ken changed the subject to "Trip: Kyoto"."""
    found = _NAMED.match(rest)
    if not found or len(re.findall('["“”„«»「」]', found[1])) % 2:
        return "", rest
    # A tilde marks someone who is not in the phone's contacts.
    return " ".join(visible(found[1]).lstrip("~").split()).replace("\u2011", "-") or "~", rest[found.end() :]
