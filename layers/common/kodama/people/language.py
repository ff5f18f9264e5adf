"""Which of our languages a message is in."""

import re

from kodama.texts import Language

_JAPANESE = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff\uff66-\uff9f]")
_ENGLISH_WORD = re.compile(r"\b[A-Za-z']+\b")
_ADDRESS = re.compile(r"https?://\S+")


def language_of(text: str) -> Language | None:
    """None where it is too short to tell: "OK", a name, a link."""
    text = _ADDRESS.sub("", text)
    japanese, english = len(_JAPANESE.findall(text)), len(_ENGLISH_WORD.findall(text))
    if japanese > english:
        return "ja"
    return "en" if english >= 3 and not japanese else None
