"""LINE's chat history, whose layout changes with the device, the language and the clock."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import pairwise
from typing import NamedTuple

from kodama.features.imports.dates import Clock, When, at, read_clock, read_when
from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.rows import Options, Row, fault

_HEADER = re.compile(
    r"\s*(?:\[LINE\] ?)?(?:(?P<ja>.{1,200})とのトーク履歴|.{1,200}のトーク履歴"
    r"|Chat history (?:with (?P<en>.+)|in .+)) *\n+(?:保存日時|Saved on).*"
)
_PC_DATE = re.compile(r"\d{4}\.\d\d?\.\d\d? (?:[A-Z][a-z]+day|.曜日)")
_MOBILE_DATE = re.compile(r"[A-Z][a-z]{2}, [\d/.]{6,10}|[\d/.]{6,10} ?[(（](?:[A-Z][a-z]{2}|.)[)）]")
_TIME = r"(?:午[前後] ?)?\d\d?:\d\d(?:[ \u202f]?[AaPp]\.?[Mm]\.?)?"
_MOBILE_MESSAGE = re.compile(rf"({_TIME})\t(?:([^\t]*)\t)?(.*)")
_PC_MESSAGE = re.compile(rf"({_TIME}) (.+)")
_LONGEST_MESSAGE = 11_000
_TOP = 2000
_HEADER_LINES = 10

_NO_WORDS = re.compile(r"☎.*|\[(位置情報|ノート|アルバム|Location|Notes?|Albums?)\].*", re.DOTALL)
_UNSENT = re.compile(
    r"(.{0,60}が)?(メッセージの)?送信を取り消しました。?|(.{1,60} )?unsent a message\.?|Message unsent\."
)
_PC_PLACEHOLDERS = {"Photos", "Stickers", "Videos", "Audio", "画像", "写真", "スタンプ", "動画", "ボイスメッセージ"}
_PC_NOTICE = re.compile(
    r"\S{1,40}( \S{1,20})?がグループ(に参加|を退会)しました。?|\S{1,40}が(参加|退会|退出)しました。?"
    r"|\S{1,40}( [A-Z]\S{0,20})?(?<! I) (joined|left) the (group|chat)\."
)


class _Line(NamedTuple):
    """A line that starts a message or, with no speaker, a notice."""

    clock: Clock
    speaker: str
    text: str


def recognises(file: File) -> bool:
    """Any sign of LINE is enough: read as a diary, the other side's words would count as the person's."""
    text = file.head
    top = [line for line in map(str.strip, _spaced(text[:_TOP]).split("\n")) if line][:10]
    if _HEADER.match(_spaced(text[:_TOP])):
        return True
    if file.suffix in (".csv", ".tsv", ".md", ".markdown", ".jsonl"):
        return False
    on_pc = any(_PC_DATE.fullmatch(line) and _PC_MESSAGE.fullmatch(following) for line, following in pairwise(top))
    return on_pc or any(_MOBILE_MESSAGE.fullmatch(line) and line.count("\t") > 1 for line in top)


def read(file: File, options: Options) -> Iterator[Row]:
    text = _spaced(file.text())
    top, lines = text[:_TOP], text.split("\n")
    on_pc = bool(_PC_DATE.search(top)) and not re.search(rf"^{_TIME}\t", top, re.MULTILINE)
    starts = _pc_starts(lines, options) if on_pc else _mobile_starts(file.name, lines)
    header = _HEADER.match(top)
    partner = (header["ja"] or header["en"] or "").strip() if header else file.path.stem.removeprefix("[LINE]").strip()
    for row in _rows(file.name, lines, starts, on_pc):
        yield row._replace(text=_words(row.text, on_pc), side="theirs" if row.speaker == partner else "ours")


def _spaced(text: str) -> str:
    """Mail and word processors turn spaces into no-break ones."""
    return text.replace("\xa0", " ")


def _rows(file: str, lines: list[str], starts: dict[int, _Line], on_pc: bool) -> Iterator[Row]:
    dates = {n for n, line in enumerate(lines) if _is_date(line.strip(), on_pc) and _opens_a_day(lines, n, starts)}
    day: When | None = None
    position = 0
    while position < len(lines):
        line, end = lines[position], position + 1
        if position in dates:
            if not (day := read_when(line)):
                raise fault("bad_date", file, position + 1, line)
        elif day and (message := starts.get(position)):
            quoted = None if on_pc else _quote_end(lines, position, starts, dates)
            end = quoted or next((n for n in range(end, len(lines)) if n in starts or n in dates), len(lines))
            text = "\n".join((message.text, *lines[position + 1 : end])).strip()
            # Android writes the hour after midnight as 24, under the new day's date.
            clock = Clock(message.clock.since_midnight % timedelta(days=1))
            if message.speaker:
                yield Row(file, position + 1, at(day, clock), _unquoted(text) if quoted else text, message.speaker)
        elif position in starts or (line.strip() and (day or position >= _HEADER_LINES)):
            raise fault("not_a_message", file, position + 1, line)
        position = end


def _is_date(line: str, on_pc: bool) -> bool:
    return bool(_PC_DATE.fullmatch(line) or (not on_pc and _MOBILE_DATE.fullmatch(line)))


def _opens_a_day(lines: Sequence[str], position: int, starts: dict[int, _Line]) -> bool:
    """A date that more text follows was typed into a message."""
    return position + 1 in starts or not "".join(lines[position + 1 : position + 2]).strip()


def _mobile_starts(file: str, lines: Sequence[str]) -> dict[int, _Line]:
    starts = {}
    for position, line in enumerate(lines):
        if found := _MOBILE_MESSAGE.fullmatch(line):
            if not (clock := read_clock(found[1])):
                raise fault("bad_time", file, position + 1, found[1])
            starts[position] = _Line(clock, (found[2] or "").strip(), found[3])
    return starts


def _quote_end(lines: Sequence[str], position: int, starts: dict[int, _Line], dates: set[int]) -> int | None:
    """Where a message that LINE wrapped in quotes ends. None if its opening quote is the writer's own."""
    text = starts[position].text
    if not text.startswith('"'):
        return None
    quotes, size, crossed = text.count('"'), len(text), False
    if quotes % 2 == 0 and _is_boundary(lines, position + 1, starts, dates):
        return position + 1 if re.fullmatch(r'"[^"]*+(""[^"]*+)+"', text) else None
    for n in range(position + 1, len(lines)):
        size += len(lines[n]) + 1
        if size > _LONGEST_MESSAGE or (n in starts and starts[n].text.startswith('"')):
            break
        quotes, crossed = quotes + lines[n].count('"'), crossed or n in starts
        closes = lines[n].rstrip().endswith('"') and not (crossed and quotes % 2)
        if closes and _is_boundary(lines, n + 1, starts, dates):
            return n + 1
    return None


def _is_boundary(lines: Sequence[str], position: int, starts: dict[int, _Line], dates: set[int]) -> bool:
    following = next((n for n in range(position, len(lines)) if lines[n].strip()), None)
    return following is None or following in starts or following in dates


def _unquoted(text: str) -> str:
    inside = text[1:-1]
    return inside if '"' in inside.replace('""', "") else inside.replace('""', '"')


def _pc_starts(lines: Sequence[str], options: Options) -> dict[int, _Line]:
    known = sorted((*options.me, *options.speakers), key=len, reverse=True)
    starts = {}
    for position, line in enumerate(lines):
        if (found := _PC_MESSAGE.fullmatch(line)) and (clock := read_clock(found[1])):
            rest = found[2]
            name = next((name for name in known if f"{rest} ".startswith(f"{name} ")), rest.partition(" ")[0])
            text = rest[len(name) :].strip()
            if _PC_NOTICE.fullmatch(rest) or (_UNSENT.fullmatch(rest) and name not in known):
                name = ""
            starts[position] = _Line(clock, name, text)
    # Nothing marks a message's later lines, and they too can begin with a time: "19:00 駅前で".
    regulars = {
        "",
        *known,
        *(n for n, count in Counter(s.speaker for s in starts.values() if s.text).items() if count > 1),
    }
    return {n: start for n, start in starts.items() if start.speaker in regulars or _fits_in(lines, n, starts)}


def _fits_in(lines: Sequence[str], position: int, starts: dict[int, _Line]) -> bool:
    """It has a text after the name, and its time lies between those of its neighbours on that day."""

    def neighbour(step: int) -> timedelta | None:
        for n in range(position + step, len(lines) if step > 0 else -1, step):
            if n in starts or _PC_DATE.fullmatch(lines[n].strip()):
                return starts[n].clock.since_midnight if n in starts else None
        return None

    before, own, after = neighbour(-1), starts[position].clock.since_midnight, neighbour(1)
    return before is None or (bool(starts[position].text) and before <= own <= (own if after is None else after))


def _words(text: str, on_pc: bool) -> str:
    return "" if _NO_WORDS.fullmatch(text) or _UNSENT.fullmatch(text) or (on_pc and text in _PC_PLACEHOLDERS) else text


FORMAT = Format("line", Kind.CHAT, (".txt", ".md", ".markdown"), recognises, read)
