"""From rows to what will be remembered: when each was said, and under which id."""

import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from kodama.features.imports.dates import Open, When
from kodama.features.imports.rows import Row
from kodama.ids import digest
from kodama.llm.prompt import well_formed

LONGEST_TEXT = 10_000
LONGEST_LABEL = 200
_MOST_KEYS_HELD = 100_000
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
    source_id: str
    former_id: str = ""


def entries_of(rows: Iterable[Row], order: str, scope: str, zone: ZoneInfo) -> Iterator[Entry]:
    """For one chat or one diary. `order` is that of day, month and year."""
    with closing(_Tally()) as tally:
        for row in rows:
            if row.when is None:
                continue
            written = _settled(row.when, order)
            moment = (written if written.tzinfo else written.replace(tzinfo=zone)).astimezone(UTC)
            former_id = _former_id(scope, *row.formerly, order) if row.formerly else ""
            for text in _pieces(row.text):
                content = _content(scope, written, text)
                # Memories are ordered by time, so rows of the same minute are set a microsecond apart.
                time = (moment + timedelta(microseconds=tally.earlier(str(moment.timestamp())))).astimezone(zone)
                memory_id = "i" + digest(content, tally.earlier(content))
                yield Entry(memory_id, time, text, row.speaker, row.id, former_id)


def _settled(when: When, order: str) -> datetime:
    return when.readings[order] if isinstance(when, Open) else when


def _content(scope: str, written: datetime, text: str) -> str:
    """Names, file names and a person's zone all change between exports, so none of them is in it."""
    stamp = (written.astimezone(UTC) if written.tzinfo else written).isoformat()
    return digest(scope, stamp, " ".join(unicodedata.normalize("NFC", text).split()))


def _former_id(scope: str, when: When, text: str, order: str) -> str:
    if isinstance(when, Open) and order not in when.readings:
        return ""
    return next(("i" + digest(_content(scope, _settled(when, order), piece), 0) for piece in _pieces(text)), "")


def has_words(text: str) -> bool:
    return bool(text.strip()) and not _PLACEHOLDER.fullmatch(text)


def label(text: str) -> str:
    return well_formed(text[:LONGEST_LABEL])


class _Tally:
    """A Counter that overflows on to disk, since there is a key or two for every row."""

    def __init__(self) -> None:
        self._held: dict[str, int] = {}
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE seen (key TEXT PRIMARY KEY, times INTEGER) WITHOUT ROWID")

    def earlier(self, key: str) -> int:
        """Count it, and say how often it came before."""
        if key in self._held or len(self._held) < _MOST_KEYS_HELD:
            self._held[key] = times = self._held.get(key, -1) + 1
            return times
        counting = "INSERT INTO seen VALUES (?, 0) ON CONFLICT (key) DO UPDATE SET times = times + 1 RETURNING times"
        return int(self._database.execute(counting, (key,)).fetchone()[0])

    def close(self) -> None:
        self._database.close()


def _pieces(text: str) -> Iterator[str]:
    """Nothing for a placeholder, and several for a text too long to be one memory."""
    text = text.replace("\0", "").replace("\r\n", "\n").strip()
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
