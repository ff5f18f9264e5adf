"""Putting people's text into Markdown so that it stays text: no link, image, HTML or heading comes of it."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f]")
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$#]|^[-+=]|(?<=\d)[.)](?=\s|$)")


def inline(text: str) -> str:
    return " ".join(_lines(text))


def quotation(text: str) -> str:
    return "  \n".join(f"> {line}" for line in _lines(text))


def verbatim(text: str) -> str:
    """For a file that has a syntax of its own."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}\n{_CONTROL.sub('', text).rstrip()}\n{fence}"


def _lines(text: str) -> list[str]:
    return [_MARKUP.sub(r"\\\g<0>", _CONTROL.sub("", line).strip()) for line in text.splitlines()]
