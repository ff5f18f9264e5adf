"""Markdown without its pictures, and without the parts of a template that were never filled in."""

import re

from kodama.features.imports.markup.machinery import TRACE

_HEADING = re.compile(r"[ \t>]*+(?:- )?(#{1,6})(?:\s|$)")
# "Mood:" waits for an answer as a heading does, and a heading that is a sentence needs none.
_LABEL = re.compile(r"[ \t>*-]*+[^:：\n]{1,30}[:：]\**")
_SENTENCE_END = re.compile(r"[^.][.!。！]$")
_ADDRESS = r"\((?:[^()\n]|\([^()\n]*\))*+\)"
_PICTURE = re.compile(rf"!\[[^\[\]\n]*\]{_ADDRESS}")
_LINK_INSIDE_THE_APP = re.compile(rf"\[([^\[\]\n]*)\](?!\(https?://(?!(?:www\.)?notion\.so)){_ADDRESS}")
_TAG = re.compile(r"</?(?:aside|details|summary|div|span|font|mark|center|u|p|br|img|iframe)\b[^<>\n]*>")
_UNFILLED = re.compile(r"[\s>]*+(?:(?:[-*+]|\d+\.)\s*+(?:\[ ?\])?|[-*_= ]{3,})?\s*")
_ONLY_MARKS = re.compile(r"[\s>*+<|/#=_:,-]*+(?:\[.?\])?\s*")
_ONLY_TAGS = re.compile(r"(?:\s*+(?:tags?:)?\s*+#[^\s#]++)+\s*", re.IGNORECASE)
_UNDER_ALL_HEADINGS = 7
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")


def tidied(text: str) -> str:
    """For an entry that an app had a hand in."""
    kept: list[str] = []
    # Headings wait here until something turns up under them.
    headings: list[tuple[int, str]] = []
    fenced = False
    for marked in text.split("\n"):
        line = (marked if fenced else _TAG.sub(TRACE, _PICTURE.sub(TRACE, marked))).rstrip()
        was_cut, line = TRACE in line, line.replace(TRACE, "").rstrip()
        fenced ^= line.count("```") == 1
        if not fenced and _LABEL.fullmatch(line) and not _HEADING.match(line):
            headings = [it for it in headings if it[0] < _UNDER_ALL_HEADINGS] + [(_UNDER_ALL_HEADINGS, line)]
        elif fenced or _is_writing(line, was_cut=was_cut):
            kept += [*(heading for _, heading in headings), line]
            headings = []
        elif headings and headings[-1][0] == _UNDER_ALL_HEADINGS and _PICTURE.search(marked):  # It is a caption.
            kept += (heading for _, heading in headings)
            headings = []
        elif heading := _HEADING.match(line):
            level = len(heading[1])
            headings = [it for it in headings if it[0] < level] + [(level, line)] * bool(line[heading.end() :])
        elif not line and not was_cut and kept and kept[-1]:
            kept.append("")
    return "\n".join(kept).strip()


def is_blank_form(text: str) -> bool:
    """Whether it has only pictures, tags, empty lists and headings. One heading with nothing else may be an entry."""
    lines = [line for line in text.split("\n") if line.strip()]
    if any(_is_writing(_PICTURE.sub("", line)) and not _ONLY_TAGS.fullmatch(line) for line in lines):
        return False
    headings = sum(bool(_HEADING.match(line)) for line in lines)
    has_empty_list = any(re.fullmatch(r"\s*(?:[-*+]|\d+\.)\s*(?:\[ ?\]\s*)?", line) for line in lines)
    return headings > 1 or has_empty_list or not _PICTURE.sub("", text).strip()


def plain(text: str) -> str:
    """For an app in which nobody types Markdown, so that all of it is the export's doing."""
    text = _LINK_INSIDE_THE_APP.sub(r"\1", tidied(text.replace("\u200b", "")))
    text = re.sub(r"(?m)^#{1,6} +", "", re.sub(r"(?<!\\)\*\*", "", text))
    return _ESCAPE.sub(r"\1", text)


def under_title(title: str, body: str) -> str:
    """The title and the plain body. Nothing if the body is a template that was never filled in."""
    words = plain(body)
    return "" if not words and re.search(r"(?m)^#", body) else f"{title}\n{words}"


def _is_writing(line: str, *, was_cut: bool = False) -> bool:
    if _HEADING.match(line):
        return bool(_SENTENCE_END.search(line))
    return not (_UNFILLED.fullmatch(line) or (was_cut and _ONLY_MARKS.fullmatch(line)))
