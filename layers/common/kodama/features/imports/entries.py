"""From rows to what will be remembered: whose each is, when it was said, and under which id."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from kodama.features.imports.dates import ORDERS, Open
from kodama.features.imports.rows import Options, Row, Source, fault
from kodama.ids import digest
from kodama.llm.prompt import well_formed
from kodama.texts import Problem

LONGEST_TEXT = 10_000
_LONGEST_LABEL = 200
_NAMES_SHOWN = 30
_PLACEHOLDER = re.compile(
    r"\[(スタンプ|写真|画像|動画|ファイル|ボイスメッセージ|位置情報|ノート|アルバム|連絡先|プレゼント|ギフト"
    r"|Stickers?|Photos?|Videos?|File|Voice message|Location|Notes?|Albums?|Contact|Gift)\]",
    re.IGNORECASE,
)


class Entry(NamedTuple):
    id: str
    time: datetime
    text: str
    speaker: str
    own: bool
    source_id: str


def own_names(sources: Sequence[Source], me: Sequence[str]) -> frozenset[str]:
    """The speakers who are the person. A row with no speaker always is."""
    counts = Counter(row.speaker for source in sources for row in source.rows)
    named = [name for name, _ in counts.most_common() if name]
    shown = ", ".join(well_formed(name[:60]) for name in named[:_NAMES_SHOWN]) + ", …" * (len(named) > _NAMES_SHOWN)
    if not me:
        if len(counts) > 1 or any(source.partner in named for source in sources):
            raise Problem("importing.who_is_me", names=shown)
        return frozenset({"", *named})
    wanted = {_comparable(name) for name in me}
    own = {name for name in named if name in me} or {name for name in named if _comparable(name) in wanted}
    if named and not own and "" not in counts:
        raise Problem("importing.me_not_found", me=", ".join(me), names=shown)
    return frozenset({"", *own})


def entries_of(source: Source, own: frozenset[str], scope: str, zone: ZoneInfo, options: Options) -> list[Entry]:
    order = _date_order(source.rows, options.date_order)
    repeats: Counter[str] = Counter()
    ties: Counter[datetime] = Counter()
    entries = []
    for row in source.rows:
        written = row.when.readings[order] if isinstance(row.when, Open) else row.when
        for text in _pieces(row.text):
            # Names, file names and a person's zone all change between exports, so none of them is in the id.
            stamp = (written.astimezone(UTC) if written.tzinfo else written).isoformat()
            content = digest(scope, stamp, " ".join(unicodedata.normalize("NFC", text).split()))
            moment = (written if written.tzinfo else written.replace(tzinfo=zone)).astimezone(UTC)
            # Memories are ordered by time, so rows of the same minute are set a microsecond apart.
            time = (moment + timedelta(microseconds=ties[moment])).astimezone(zone)
            speaker, source_id = (well_formed(label[:_LONGEST_LABEL]) for label in (row.speaker, row.id))
            memory_id = "i" + digest(content, repeats[content])
            entries.append(Entry(memory_id, time, text, speaker, row.speaker in own, source_id))
            repeats[content] += 1
            ties[moment] += 1
    return entries


def has_words(text: str) -> bool:
    return bool(text.strip()) and not _PLACEHOLDER.fullmatch(text)


def _comparable(name: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKC", name).casefold() if c.isprintable() and not c.isspace())


def _date_order(rows: Sequence[Row], chosen: str) -> str:
    """The one order of day, month and year that fits every date."""
    open_dates = [(row, row.when) for row in rows if isinstance(row.when, Open)]
    possible = [chosen] if chosen else list(ORDERS)
    for row, when in open_dates:
        if not (possible := [order for order in possible if order in when.readings]):
            raise fault("wrong_order" if chosen else "mixed_order", row.file, row.line, when.written, order=chosen)
    for row, when in open_dates:
        if len({when.readings[order] for order in possible}) > 1:
            choices = ", ".join(f"--date-order {order} ({when.readings[order]:%Y-%m-%d})" for order in possible)
            raise fault("ambiguous_date", row.file, row.line, when.written, choices=choices)
    return possible[0]


def _pieces(text: str) -> Iterator[str]:
    """Nothing for a placeholder, and several for a text too long to be one memory."""
    text = well_formed(text).replace("\0", "").replace("\r\n", "\n").strip()
    if not has_words(text):
        return
    start = 0
    while start < len(text):
        end = start + LONGEST_TEXT
        if end < len(text):
            breaks = (text.rfind(mark, start + LONGEST_TEXT // 2, end) for mark in ("\n\n", "\n", "。", ". ", " "))
            end = next((position + 1 for position in breaks if position > 0), end)
        if piece := text[start:end].strip():
            yield piece
        start = end
