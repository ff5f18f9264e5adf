"""The words of a LINE text message, apart from its mentions of us and its LINE emoji.

LINE writes an emoji of its own into the text as a name in brackets, such as `(love)`, and many have no name: `()`.
"""

from typing import NamedTuple

from kodama.channels.fields import Fields

_NO_NAME = ("", "emoji", "絵文字", "null")


class _Span(NamedTuple):
    start: int
    end: int


def read_text(text: str, mentions: list[Fields], emojis: list[Fields]) -> tuple[str, list[str]]:
    """The words, and each emoji's name, which may be empty. A named emoji stays in the text if there are words too."""
    # Offsets that don't point at an @ or at brackets would cut the person's own words.
    calls = [it for it in _spans(text, mentions) if text[it.start] in "@＠"]
    names = {
        it: _name(text[it.start + 1 : it.end - 1])
        for it in _spans(text, emojis)
        if text[it.start] in "(（" and text[it.end - 1] in ")）"
    }
    if not (calls or names):
        return text, []
    has_words = _without(text, [*calls, *names])
    words = _without(text, [*calls, *(it for it, name in names.items() if not name)]) if has_words else ""
    return words, list(dict.fromkeys(names.values()))


def _name(written: str) -> str:
    return "" if written.strip().lower() in _NO_NAME else written


def _spans(text: str, marks: list[Fields]) -> list[_Span]:
    """LINE counts in UTF-16 units, and Python in code points."""
    if not marks:
        return []
    units = [at for at, character in enumerate(text) for _ in range(2 if ord(character) > 0xFFFF else 1)] + [len(text)]
    offsets = ((mark.number("index", -1), mark.number("index", -1) + mark.number("length")) for mark in marks)
    return [_Span(units[start], units[end]) for start, end in offsets if 0 <= start < end < len(units)]


def _without(text: str, spans: list[_Span]) -> str:
    """One space is left where a cut would run two words together."""
    kept, at = "", 0
    for span in (*sorted(spans), _Span(len(text), len(text))):
        part = text[at : span.start]
        if kept[-1:].isspace():
            part = part.removeprefix(" ")
        kept += f" {part}" if kept[-1:].isalnum() and part[:1].isalnum() else part
        at = max(at, span.end)
    return kept.strip()
