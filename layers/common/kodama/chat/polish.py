"""What code does to a model's words before anyone reads them."""

import re

from kodama.chat.tables import without_tables
from kodama.clipping import shortened

_MARKERS = re.compile(
    r"<\|[^|>]{0,40}\|>|</?(?:s|think|system|assistant|user|reply|START)>|\[/?(?:INST|SYS)\]|\{\{[^{}]{0,40}\}\}"
    r"|\[\d{4}-\d\d-\d\d[^\]]{0,24}\] ?| ?\[(?:memory |記憶)?\d{1,2}(?:, ?\d{1,2})*\]",
    re.IGNORECASE,
)
_FENCES_AND_PREFIXES = re.compile(r"^```.*\n?|^#{1,6} +|^> ?", re.MULTILINE)
_MARKDOWN = (
    (re.compile(r"^(?:-{3,}|\*{3,}|_{3,}) *$\n?", re.MULTILINE), ""),
    (re.compile(r"!?\[([^\]\n]{1,200})\]\((\S{1,500}?)\)"), r"\1 \2"),
    (re.compile(r"(\*\*|__|~~|`)(?=\S)(.{1,500}?)(?<=\S)\1"), r"\2"),
    (re.compile(r"(?<![0-9A-Za-z*])\*(?=\S)([^*\n]{1,500})(?<=\S)\*(?![0-9A-Za-z*])"), r"\1"),
    (re.compile(r"^( *)[*-] +", re.MULTILINE), r"\1・"),
)
_PROMISE = re.compile(
    r"\bI(?:'ll|’ll| will) (?:\w+ ){0,3}?remind you\b(?! that| of)|\breminder(?: is|'s| has been)? set\b"
    r"|\bI(?:'ve|’ve| have)? set (?:a|the|your) (?:reminder|alarm)\b"
    r"|リマインド(?:する[ねよ]|します|しておく|しとく|してあげる)|(?:リマインダー|アラーム)を?(?:設定|セット|登録)(?:した|しました|しておく|しとく|する[ねよ])"
    r"|(?:時|分後|時間後)(?:半)?に(?:なったら)?(?:起こす|知らせる|お知らせします|声をかける|教えてあげる)[ねよ。]",
    re.IGNORECASE,
)


def polished(text: str, *, speaker: str, max_chars: int, markdown: bool) -> str:
    text = re.sub(r"\[\[([^\]|]{1,80})(?:\|[^\]]{0,80})?\]\]", r"\1", text)
    text = _MARKERS.sub("", text).strip()
    text = re.sub(rf"^{re.escape(speaker)} ?[:：]\s*", "", text)
    return shortened(without_tables(text) if markdown else without_markdown(text), max_chars)


def without_markdown(text: str) -> str:
    # With the fences gone first, a table inside them is found too.
    text = without_tables(_FENCES_AND_PREFIXES.sub("", text))
    for pattern, replacement in _MARKDOWN:
        text = pattern.sub(replacement, text)
    return text.strip()


def promises_a_reminder(text: str) -> bool:
    return bool(_PROMISE.search(text))
