"""LINE's chat history, whose layout changes with the device, the language and the clock."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from itertools import chain, pairwise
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
_DAY = timedelta(days=1)

_NO_WORDS = re.compile(r"☎.*|\[(位置情報|ノート|アルバム|Location|Notes?|Albums?)\].*", re.DOTALL)
_UNSENT = re.compile(
    r"(.{0,60}が)?(メッセージの)?送信を取り消しました。?|(.{1,60} )?unsent a message\.?|Message unsent\."
)
_PC_PLACEHOLDERS = {"Photos", "Stickers", "Videos", "Audio", "画像", "写真", "スタンプ", "動画", "ボイスメッセージ"}
_PC_NOTICE = re.compile(
    r"\S{1,40}( \S{1,20})?がグループ(に参加|を退会)しました。?|\S{1,40}が(参加|退会|退出)しました。?"
    r"|\S{1,40}( [A-Z]\S{0,20})?(?<! I) (joined|left) the (group|chat)\."
)


class _Start(NamedTuple):
    """What a line holds if it starts a message or, with no speaker, a notice."""

    clock: Clock
    speaker: str
    text: str


class _Block(NamedTuple):
    """A date or the start of a message, and the lines up to the next. The first block is the header."""

    number: int
    start: _Start | None
    lines: list[str]
    is_quoted: bool = False


_Marked = tuple[str, _Start | None]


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
    top = _spaced(file.head[:_TOP])
    on_pc = bool(_PC_DATE.search(top)) and not re.search(rf"^{_TIME}\t", top, re.MULTILINE)
    header = _HEADER.match(top)
    partner = (header["ja"] or header["en"] or "").strip() if header else file.path.stem.removeprefix("[LINE]").strip()
    blocks = _blocks(_pc_lines(file, options) if on_pc else _mobile_lines(file), on_pc)
    day: When | None = None
    for number, start, lines, is_quoted in blocks if on_pc else _with_quotes_joined(blocks):
        if not start:
            day = _day(file, number, lines)
        elif not day:
            raise fault("not_a_message", file.name, number, lines[0])
        elif start.speaker:
            text = "\n".join((start.text, *lines[1:])).strip()
            text = _words(_unquoted(text) if is_quoted else text, on_pc)
            # Android writes the hour after midnight as 24, under the new day's date.
            when = at(day, Clock(start.clock.since_midnight % _DAY) if start.clock.since_midnight.days else start.clock)
            yield Row(
                file.name, number, when, text, start.speaker, "", "theirs" if start.speaker == partner else "ours"
            )


def _spaced(text: str) -> str:
    """Mail and word processors turn spaces into no-break ones."""
    return text.replace("\xa0", " ")


def _day(file: File, number: int, lines: list[str]) -> When | None:
    """None for the header, which is block 0."""
    day = read_when(lines[0]) if number else None
    if number and not day:
        raise fault("bad_date", file.name, number, lines[0])
    for position, line in enumerate(lines[1:], number + 1):
        if line.strip() and (day or position > _HEADER_LINES):
            raise fault("not_a_message", file.name, position, line)
    return day


def _blocks(lines: Iterable[_Marked], on_pc: bool) -> Iterator[_Block]:
    block = _Block(0, None, [""])
    for number, ((line, start), (following, next_start)) in enumerate(pairwise(chain(lines, [("", None)])), 1):
        # A date that more text follows was typed into a message.
        if start or (_is_date(line.strip(), on_pc) and (next_start or not following.strip())):
            yield block
            block = _Block(number, start, [line])
        else:
            block.lines.append(line)
    yield block


def _is_date(line: str, on_pc: bool) -> bool:
    return bool(_PC_DATE.fullmatch(line) or (not on_pc and _MOBILE_DATE.fullmatch(line)))


def _mobile_lines(file: File) -> Iterator[_Marked]:
    for number, line in enumerate(map(_spaced, file.lines()), 1):
        if not (found := _MOBILE_MESSAGE.fullmatch(line)):
            yield line, None
        elif clock := read_clock(found[1]):
            yield line, _Start(clock, (found[2] or "").strip(), found[3])
        else:
            raise fault("bad_time", file.name, number, found[1])


def _with_quotes_joined(blocks: Iterator[_Block]) -> Iterator[_Block]:
    """LINE wraps a message of several lines in quotes, and those lines may look like dates and messages."""
    ahead: deque[_Block] = deque()

    def following() -> Iterator[_Block]:
        yield from ahead
        for block in blocks:
            ahead.append(block)
            yield block

    while block := ahead.popleft() if ahead else next(blocks, None):
        start = block.start
        if start and start.text.startswith('"') and (count := _blocks_quoted(start, block, following())):
            later = [line for _ in range(count - 1) for line in ahead.popleft().lines]
            block = _Block(block.number, start, block.lines + later, is_quoted=True)
        yield block


def _blocks_quoted(start: _Start, first: _Block, following: Iterable[_Block]) -> int:
    """How many blocks the quote spans. 0 if its opening mark is the writer's own."""
    if start.text.count('"') % 2 == 0 and not "".join(first.lines[1:]).strip():
        return 1 if re.fullmatch(r'"[^"]*+(""[^"]*+)+"', start.text) else 0
    quotes, size, crossed = start.text.count('"'), len(start.text), False
    for count, block in enumerate(chain([first], following), 1):
        if count > 1 and block.start:
            if block.start.text.startswith('"'):
                break
            crossed = True
        lines = block.lines[1:] if count == 1 else block.lines
        last = max((position for position, line in enumerate(lines) if line.strip()), default=-1)
        if size + sum(len(line) + 1 for line in lines[: last + 1]) > _LONGEST_MESSAGE:
            break
        quotes += sum(line.count('"') for line in lines)
        size += sum(len(line) + 1 for line in lines)
        if last >= 0 and lines[last].rstrip().endswith('"') and not (crossed and quotes % 2):
            return count
    return 0


def _unquoted(text: str) -> str:
    inside = text[1:-1]
    return inside if '"' in inside.replace('""', "") else inside.replace('""', '"')


def _pc_lines(file: File, options: Options) -> Iterator[_Marked]:
    """Nothing marks a message's later lines, and they too can begin with a time: "19:00 駅前で"."""
    known = sorted((*options.me, *options.speakers), key=len, reverse=True)
    counts = Counter(start.speaker for _, start in _possible_starts(file, known) if start and start.text)
    regulars = {"", *known, *(name for name, count in counts.items() if count > 1)}
    before: Clock | None = None
    held: list[_Marked] = []  # A stranger's line and those after it, until the next time or date shows if it fits.
    for line, start in _possible_starts(file, known):
        if not start and not _PC_DATE.fullmatch(line.strip()):
            if held:
                held.append((line, None))
            else:
                yield line, None
            continue
        if held and (doubtful := held[0][1]) and start and start.clock < doubtful.clock:
            held[0] = held[0][0], None
        yield from held
        held = []
        if not start or start.speaker in regulars or not before:
            yield line, start
        else:
            held = [(line, start if start.text and before <= start.clock else None)]
        before = start.clock if start else None
    yield from held


def _possible_starts(file: File, known: Sequence[str]) -> Iterator[_Marked]:
    for line in map(_spaced, file.lines()):
        if (found := _PC_MESSAGE.fullmatch(line)) and (clock := read_clock(found[1])):
            rest = found[2]
            name = next((name for name in known if f"{rest} ".startswith(f"{name} ")), rest.partition(" ")[0])
            text = rest[len(name) :].strip()
            if _is_pc_notice(rest) or (_is_unsent(rest) and name not in known):
                name = ""
            yield line, _Start(clock, name, text)
        else:
            yield line, None


def _is_pc_notice(text: str) -> bool:
    return text.endswith(("しました", "しました。", "group.", "chat.")) and bool(_PC_NOTICE.fullmatch(text))


def _is_unsent(text: str) -> bool:
    return ("取り消し" in text or "unsent" in text) and bool(_UNSENT.fullmatch(text))


def _words(text: str, on_pc: bool) -> str:
    return "" if _NO_WORDS.fullmatch(text) or _is_unsent(text) or (on_pc and text in _PC_PLACEHOLDERS) else text


FORMAT = Format("line", Kind.CHAT, (".txt", ".md", ".markdown"), recognises, read)
