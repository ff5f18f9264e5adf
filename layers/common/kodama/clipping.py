"""Cutting text to a length without breaking a sentence or a character."""

import json
import re

import regex

SENTENCE_END = re.compile(r"[。！？!?…]+[」』）)\"'”’]*|\.[)\"'”’]*(?=\s|$)|\n")
# Stored passages are cut at SENTENCE_END, so it can't change. What a reader sees is cut more carefully, with these.
_MAY_END = re.compile(rf"{SENTENCE_END.pattern}|♪+[」』）)]*")
_ITEM_MARK = r"[ \t>*#_]*(?:[(（]?(?:\d{1,3}|[A-Za-z]|[ivx]{2,4})[.)．）]|[-*•・])[*_]*"
_ABBREVIATION = r"\b(?:Mrs?|Ms|Dr|Prof|St|Mt|vs|e\.g|i\.e|cf|approx)\."
# A last line that only leads into what was cut: an item's mark, a heading, a rule, a fence, a colon or a title.
_LEADS_ON = re.compile(
    rf"(?:^(?:{_ITEM_MARK}|#+ .*|[-|: ]+|```\w+)|[:：][*_]*|[.!?:。：] +\d{{1,2}}\.|{_ABBREVIATION})\Z"
)


def shortened(text: str, limit: int) -> str:
    """Cut at the last sentence end that fits. One overlong sentence ends in an ellipsis."""
    if len(text) <= limit:
        return text
    return _to_last_sentence(text, limit) or clipped(text, limit)


def whole_sentences(text: str) -> str:
    """What is whole of a text that broke off. With no whole sentence, it ends in an ellipsis."""
    if not text.strip():
        return ""
    # A stop after a digit may have been a decimal point.
    limit = len(text) - 1 if re.search(r"\d\.\Z", text) else len(text)
    return _to_last_sentence(text, limit) or text.rstrip() + "…"


def _to_last_sentence(text: str, limit: int) -> str:
    ends = [end.end() for end in _MAY_END.finditer(text, 0, limit + 1) if end.end() <= limit]
    for end in reversed(ends):
        kept = text[:end].rstrip()
        if not _LEADS_ON.search(kept.rpartition("\n")[2]):
            return kept
    return ""


def clipped(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    # The last cluster may be cut in two, and it makes room for the ellipsis.
    return "".join(regex.findall(r"\X", text[:limit])[:-1]).rstrip() + "…"


_A_LINE = 500


def quoted(text: str, limit: int = _A_LINE) -> str:
    """On one line and in quotes, so that what someone wrote can't pass for a heading or another speaker."""
    return json.dumps(clipped(text, limit), ensure_ascii=False)
