"""The words that a piece of HTML shows, with a line for each of its blocks."""

import re
from collections.abc import Collection
from html.parser import HTMLParser

_BLOCKS = re.compile(r"p|div|h[1-6r]|li|[uod]l|d[td]|tr|table|pre|blockquote|section|article|header|footer|en-note")
# en-crypt is Evernote's encrypted text.
_UNSEEN = ("title", "style", "script", "noscript", "template", "svg", "nav", "button", "en-crypt")
_HIDING = re.compile(r"display:\s*none")
_NEVER_CLOSED = ("img", "input", "br", "hr", "meta", "link", "source", "en-media")


def text_of(html: str, *, without_classes: Collection[str] = ()) -> str:
    parser = _Parser(without_classes)
    parser.feed(html.replace("<![", "<!-["))  # The parser fails on a marked section that it doesn't know.
    parser.close()
    lines = (re.sub(r"[ \xa0]+", " ", line).strip() for line in "".join(parser.pieces).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


class _Parser(HTMLParser):
    def __init__(self, without_classes: Collection[str]) -> None:
        super().__init__()
        self.pieces = ["\n"]
        self._without_classes = set(without_classes)
        self._hidden_by, self._hidden_depth = "", 0
        self._keeps_lines = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if self._hidden_depth:
            self._hidden_depth += tag == self._hidden_by
        elif tag not in _NEVER_CLOSED and self._hides(tag, given):
            self._hidden_by, self._hidden_depth = tag, 1
        elif tag == "br":
            self.pieces.append("\n")
        elif tag == "en-todo":
            self.pieces.append("[x] " if given.get("checked") == "true" else "[ ] ")
        else:
            self._keeps_lines |= tag == "pre"
            self._separate(tag)

    def handle_endtag(self, tag: str) -> None:
        if self._hidden_depth:
            self._hidden_depth -= tag == self._hidden_by
        else:
            self._keeps_lines &= tag != "pre"
            self._separate(tag)

    def handle_data(self, data: str) -> None:
        if not self._hidden_depth and (data.strip() or not self.pieces[-1].endswith("\n")):
            self.pieces.append(data if self._keeps_lines else re.sub(r"[\t\r\n]", " ", data))

    def _hides(self, tag: str, given: dict[str, str]) -> bool:
        unwanted = self._without_classes.intersection(given.get("class", "").split())
        return tag in _UNSEEN or bool(unwanted or _HIDING.search(given.get("style", "")))

    def _separate(self, tag: str) -> None:
        if not self.pieces[-1].endswith("\n"):
            self.pieces += ["\n"] if _BLOCKS.fullmatch(tag) else [" "] if tag in ("td", "th") else []
