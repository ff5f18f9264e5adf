"""The rows that every reader returns, and how a file's column names and values map to a row."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from typing import Literal, NamedTuple

from kodama.features.imports.dates import Clock, When, at, read_clock, read_when
from kodama.texts import Problem

_COLUMN_NAMES = {
    "date": "date datetime dateandtime timestamp created createdat creationdate entrydate sentat when "
    "日付 日にち 年月日 日時 日付時刻 作成日 作成日時 記録日 記録日時 投稿日 投稿日時 送信日時 タイムスタンプ",
    "time": "time 時刻 時間",
    "text": "text content contents body message entry diary journal 内容 本文 テキスト メッセージ 日記 発言 発言内容",
    "note": "note notes memo comment description メモ ノート コメント 出来事 できごと 記録 感想",
    "title": "title subject タイトル 題名 件名",
    "speaker": "speaker name author sender from user username who 話者 発言者 名前 氏名 送信者 投稿者 差出人 ユーザー",
    "id": "id no 番号",
}
_FIELD_OF = {name: field for field, names in _COLUMN_NAMES.items() for name in names.split()}
Layout = Mapping[str, Sequence[int]]
"""Where each field stands among a row's values."""


@dataclass(frozen=True)
class Options:
    me: tuple[str, ...] = ()
    """The names that the person has in the file."""
    speakers: tuple[str, ...] = ()
    """Other people's names, which LINE for PC does not set apart from the text."""
    date_order: str = ""
    encoding: str = ""
    skip_undated: bool = False


class Row(NamedTuple):
    file: str
    line: int
    when: When | None
    """None for writing that has no date, which stops the import unless the person lets it be left out."""
    text: str
    """Empty for a line that shows who was there but holds no words, such as a sticker."""
    speaker: str = ""
    """Empty only if the file itself shows that the words are the person's own."""
    id: str = ""
    side: Literal["", "ours", "theirs"] = ""
    """Whose side of a chat it seems to be. A chat's only speaker is taken for the person only if it is "ours"."""
    formerly: tuple[When, str] | None = None
    """The time and text that it was once read with, if they differ. See `former.py`."""


def fault(cause: str, file: str, line: int, value: object = "", **values: object) -> Problem:
    shown = "".join(character if character.isprintable() else " " for character in str(value)[:60])
    return Problem(f"importing.{cause}", file=file, line=line, value=shown, **values)


def field_of(name: str) -> str:
    bare = re.sub(r"\(.*\)|[\W_]", "", unicodedata.normalize("NFKC", name[:80]).casefold())
    return _FIELD_OF.get(bare, "")


@lru_cache(maxsize=256)
def layout_of(names: tuple[str, ...]) -> Layout:
    layout: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        layout.setdefault(field_of(name) if name.strip() else "unnamed", []).append(position)
    # With no text column, use the note or title column as the text.
    if "text" not in layout and (stand_in := next((field for field in ("note", "title") if field in layout), "")):
        layout["text"] = layout.pop(stand_in)
    return layout


def row_of(file: str, line: int, layout: Layout, values: Sequence[str]) -> Row:
    def filled(*fields: str) -> list[str]:
        found = (values[position] for field in fields for position in layout.get(field, ()) if position < len(values))
        return [value.strip() for value in found if value.strip()]

    when = when_of(file, line, *filled("date")[:1], *filled("time")[:1])
    speaker, row_id = (next(iter(filled(field)), "") for field in ("speaker", "id"))
    return Row(file, line, when, "\n".join(filled("title", "text")), speaker, row_id)


def when_of(file: str, line: int, *date_and_time: str) -> When:
    """Raises Problem. The date may hold the time too."""
    if not (parts := [part for part in date_and_time if part]):
        raise fault("no_date", file, line)
    if not (when := read_when(parts[0])):
        raise fault("bad_date", file, line, parts[0])
    if len(parts) == 1:
        return when
    if re.fullmatch(r"0\.\d{3,20}", parts[1]):  # A spreadsheet's fraction of a day.
        return at(when, Clock(timedelta(seconds=round(float(parts[1]) * 86_400))))
    if clock := read_clock(parts[1]):
        return at(when, clock)
    if whole := read_when(parts[1]):
        return whole
    raise fault("bad_time", file, line, parts[1])
