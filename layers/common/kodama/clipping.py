"""Cutting text to a length without breaking a sentence or a character."""

import json
import re

import regex

SENTENCE_END = re.compile(r"[。！？!?…]+[」』）)\"'”’]*|\.[)\"'”’]*(?=\s|$)|\n")


def shortened(text: str, limit: int) -> str:
    """Cut at the last sentence end that fits. One overlong sentence ends in an ellipsis."""
    if len(text) <= limit:
        return text
    ends = [end.end() for end in SENTENCE_END.finditer(text, 0, limit + 1) if end.end() <= limit]
    return text[: ends[-1]].rstrip() if ends else clipped(text, limit)


def clipped(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    # The last cluster may be cut in two, and it makes room for the ellipsis.
    return "".join(regex.findall(r"\X", text[:limit])[:-1]).rstrip() + "…"


_A_LINE = 500


def quoted(text: str, limit: int = _A_LINE) -> str:
    """On one line and in quotes, so that what someone wrote can't pass for a heading or another speaker."""
    return json.dumps(clipped(text, limit), ensure_ascii=False)
