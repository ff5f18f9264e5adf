"""A channel as DiscordChatExporter writes it in text, JSON or CSV."""

import csv
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain, repeat

from pydantic import BaseModel

from kodama.features.imports.dates import ORDERS, When, read_when
from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.json_items import records
from kodama.features.imports.rows import Options, Row, fault
from kodama.features.imports.stamps import CLOCK, DAY, limited_to, orders_that_run_forwards, read_stamp, visible

_TEXT = re.compile(r"\s*={20,}\s+Guild:\s.*\s+Channel:\s")
_JSON = re.compile(r'\s*\{(?=.{0,9000}"guild"\s*:\s*\{)(?=.{0,9000}"channel"\s*:\s*\{)', re.DOTALL)
_COLUMNS = {"author", "date", "content", "attachments", "reactions"}
_HEADING = re.compile(rf"\[(?P<day>{DAY})(?P<time>[^\d\]]{{0,20}}{CLOCK}[^\]]{{0,20}})\]\s(?P<name>.{{1,80}}?)\s*")
_AFTER_THE_WORDS = re.compile(
    r"^(?:\{(?:Attachments|Embed|Stickers|Reactions|Components|Forwarded Message)\} *$|={20,}\s+Exported \d)",
    re.MULTILINE,
)
# Only JSON says which messages Discord wrote itself. Elsewhere the exporter describes them, always in English.
_SYSTEM = re.compile(
    r"(?:Pinned a message|Started a (?:thread|call(?: that lasted [\d,]+ minutes)?)|Joined the server|Left the group"
    r"|(?:Added|Removed) (?:a recipient|.{1,40} (?:to|from) the group)|Changed the channel (?:icon|name))\."
    r"|Changed the channel name: .*"
)
_SPOKEN = ("Default", "Reply", "0", "19")
_MARKUP = re.compile(r"<a?(?P<emoji>:\w+:)\d+>|<(?P<sign>[@#])[!&]?(?P<id>\d+)>|<t:(?P<time>\d{1,10})(?::\w)?>")
_QUOTED = re.compile(r"(?P<code>```(?s:.*?)```)|^>>> (?s:.*)|^> .*\n?", re.MULTILINE)


class _User(BaseModel):
    id: str | int = ""
    name: str
    nickname: str | None = None
    discriminator: str | int = 0


class _Message(BaseModel):
    id: str | int = ""
    type: str | int = "Default"
    timestamp: str
    content: str | None = None
    author: _User
    mentions: list[_User] = []


def recognises(file: File) -> bool:
    return bool(_TEXT.match(file.head) or _JSON.match(file.head) or _delimiter(file))


def read(file: File, options: Options) -> Iterator[Row]:
    if _TEXT.match(file.head):
        return _from_text(file, options)
    return _from_json(file) if _JSON.match(file.head) else _from_csv(file, _delimiter(file))


def folder(file: File) -> str:
    """Where the exporter puts what everyone attached."""
    return re.sub(r" \[part \d+\](?=\.\w+$)", "", file.name) + "_Files/"


def _from_json(file: File) -> Iterator[Row]:
    for number, message in records(file, "messages.item", _Message):
        if str(message.type) in _SPOKEN:
            names = {str(user.id): user.nickname or user.name for user in message.mentions}
            text, author = _readable(message.content or "", names), message.author
            # Named as in the other two layouts.
            name = f"{author.name}#{author.discriminator}" if str(author.discriminator).strip("0") else author.name
            yield Row(file.name, number, _when(file, number, message.timestamp), text, name or "?", str(message.id))


def _delimiter(file: File) -> str:
    """Empty if it is not the CSV. A spreadsheet may have saved that again, with rows above the header."""
    lines = file.head[:5000].split("\n")
    return next((it for line in lines for it in ",;\t|" if set(_names(line.split(it))) >= _COLUMNS), "")


def _names(cells: list[str]) -> list[str]:
    return [cell.strip('" ').lower() for cell in cells]


def _from_csv(file: File, delimiter: str) -> Iterator[Row]:
    header: list[str] = []
    for line, cells in _records(file, delimiter):
        if set(_names(cells)) >= _COLUMNS:
            header = _names(cells)
        elif header and any(cells[len(header) :]):
            raise fault("too_many_cells", file.name, line, delimiter, expected=len(header))
        elif header and any(cells):
            row = dict(zip(header, chain(cells, repeat("")), strict=False))
            if not _SYSTEM.fullmatch(row["content"]):
                when = _when(file, line, row["date"])
                yield Row(file.name, line, when, _readable(row["content"], {}), row["author"] or "?")


def _records(file: File, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader((f"{it}\n" for it in file.lines()), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error:
        raise fault("bad_quotes", file.name, line) from None


def _from_text(file: File, options: Options) -> Iterator[Row]:
    days = (heading["day"] for _, heading, _ in _sections(file))
    orders = ORDERS if options.date_order else orders_that_run_forwards(days)
    for number, heading, lines in _sections(file):
        if not (when := read_stamp(heading["day"], heading["time"])):
            raise fault("bad_date", file.name, number, heading["day"] + heading["time"])
        text = _AFTER_THE_WORDS.split("\n".join(lines), maxsplit=1)[0].strip()
        if not _SYSTEM.fullmatch(text):
            name = heading["name"].removesuffix(" (pinned)")
            yield Row(file.name, number, limited_to(orders, when), _readable(text, {}), name)


def _sections(file: File) -> Iterator[tuple[int, re.Match[str], list[str]]]:
    heading, first, rules = None, 0, 0
    lines: list[str] = []
    for number, line in enumerate(file.lines(), 1):
        if rules > 1 and line.startswith("[") and (found := _HEADING.fullmatch(visible(line))):
            if heading:
                yield first, heading, lines
            heading, first, lines = found, number, []
        elif heading:
            lines.append(line)
        elif line.startswith("=" * 20):
            rules += 1
        elif rules == 2 and line.strip():
            raise fault("not_a_message", file.name, number, line)
    if heading:
        yield first, heading, lines


def _when(file: File, line: int, written: str) -> When:
    if not (when := read_when(written)):
        raise fault("bad_date", file.name, line, written)
    return when


def _readable(text: str, names: dict[str, str]) -> str:
    def shown(found: re.Match[str]) -> str:
        if found["time"]:
            return f"{datetime.fromtimestamp(int(found['time']), UTC):%Y-%m-%d %H:%M} UTC"
        unknown = "someone" if found["sign"] == "@" else "channel"
        return found["emoji"] or found["sign"] + names.get(found["id"], unknown)

    return _MARKUP.sub(shown, _QUOTED.sub(lambda found: found["code"] or "", text))


FORMAT = Format("discord", Kind.CHAT, (".txt", ".json", ".csv"), recognises, read, folder)
