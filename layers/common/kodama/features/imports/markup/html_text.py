"""The words that a piece of HTML shows, with a line for each of its blocks."""

import re
from collections.abc import Collection, Mapping

_BLOCKS = re.compile(r"p|div|h[1-6r]|li|[uod]l|d[td]|tr|table|pre|blockquote|section|article|header|footer")
# en-crypt is Evernote's encrypted text, and en-todo its checkbox.
_UNSEEN = ("title", "style", "script", "noscript", "template", "svg", "nav", "button", "en-crypt")
_HIDING = re.compile(r"display:\s*none")


def text_of(html: str, *, without_classes: Collection[str] = ()) -> str:
    from lxml import etree

    if not html.strip():
        return ""
    parser = etree.HTMLParser(target=_Collector(without_classes), encoding="utf-8", huge_tree=True)
    text: str = etree.fromstring(html.encode(errors="replace"), parser)
    lines = (re.sub(r"[ \xa0]+", " ", line).strip() for line in text.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


class _Collector:
    """The parser calls these, and ends every element that it starts. No tree is built."""

    def __init__(self, without_classes: Collection[str]) -> None:
        self._pieces = ["\n"]
        self._without_classes = set(without_classes)
        self._hidden_depth = 0
        self._keeps_lines = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if self._hidden_depth or self._hides(tag, dict(attributes)):
            self._hidden_depth += 1
        elif tag == "br":
            self._pieces.append("\n")
        elif tag == "en-todo":
            self._pieces.append("[x] " if dict(attributes).get("checked") == "true" else "[ ] ")
        else:
            self._keeps_lines |= tag == "pre"
            self._separate(tag)

    def end(self, tag: str) -> None:
        if self._hidden_depth:
            self._hidden_depth -= 1
        else:
            self._keeps_lines &= tag != "pre"
            self._separate(tag)

    def data(self, text: str) -> None:
        if not self._hidden_depth and (text.strip() or not self._pieces[-1].endswith("\n")):
            self._pieces.append(text if self._keeps_lines else re.sub(r"[\t\r\n]", " ", text))

    def close(self) -> str:
        return "".join(self._pieces)

    def _hides(self, tag: str, attributes: dict[str, str]) -> bool:
        unwanted = self._without_classes.intersection(attributes.get("class", "").split())
        return tag in _UNSEEN or bool(unwanted or _HIDING.search(attributes.get("style", "")))

    def _separate(self, tag: str) -> None:
        if not self._pieces[-1].endswith("\n"):
            self._pieces += ["\n"] if _BLOCKS.fullmatch(tag) else [" "] if tag in ("td", "th") else []
