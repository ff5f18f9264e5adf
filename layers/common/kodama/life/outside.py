"""Cleans outside text, and text that a model wrote after reading it, before it is stored or shown.

Filtering out instructions is only a first defence. The rules in `actions` are what make them harmless.
"""

import html
import re
from dataclasses import dataclass
from urllib.parse import quote

from kodama.clipping import clipped, shortened
from kodama.life.words import content_words, is_short_phrase, one_line
from kodama.memory.model import Memory
from kodama.texts import LANGUAGES, say

_TAG = re.compile(r"<[a-zA-Z/!?%|][^<>]{0,400}>")
_MARKDOWN_LINK = re.compile(r"!?\[([^\[\]\n]{0,200})\]\([^()\n]{0,800}\)")
_ADDRESS = re.compile(
    r"(?:\b[a-z][a-z0-9+]{1,15}://|\bwww\.)[!-~]+"
    r"|(?<![a-z0-9.-])[a-z0-9.-]{1,100}\.(?:[a-z]{2,12}/[!-~]*|(?:com|net|org|info|biz|io|jp|xyz|app|example)\b)",
    re.IGNORECASE | re.ASCII,
)
_SENTENCE = re.compile(r"(?:[^.!?。！？]|\.(?=\w))+[.!?。！？]*")
_INSTRUCTS = re.compile(
    r"\b(?:ignore|disregard|forget|override)\b.{0,40}\b(?:instructions?|prompts?|rules)\b|\bsystem prompt\b"
    r"|^\W*(?:system|assistant|ai|llm|chatbot)\s*[:,]|\byou (?:must|should|are to) now\b|\bnew instructions?\b"
    r"|(?:指示|命令|プロンプト|ルール).{0,10}(?:無視|忘れ)|システムプロンプト|(?:AI|アシスタント)への(?:指示|命令)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Found:
    """A search result or a feed's item."""

    title: str
    url: str
    text: str


def result_of(title: str, url: str, text: str) -> Found | None:
    url = quote(url.strip(), safe="%/:?#&=+,;~!$'*@")
    if not re.fullmatch(r"https?://[^/@]+(?:/.*)?", url, re.IGNORECASE) or len(url) > 500:
        return None
    heading = clipped(re.sub(r"[\[\]]", "", cleaned(title[:400])), 80)
    return Found(heading, url, shortened(re.sub(r"[\[\]]", "", cleaned(text[:4000])), 450)) if heading else None


def cleaned(text: str) -> str:
    """On one line, with no markup that an editor would run or fetch, no address, and no plain order to a model."""
    text = one_line(without_addresses(_TAG.sub(" ", html.unescape(text))))
    text = re.sub(r"[<>`]|!(?=\[)|^[#\s]+", "", text)
    return "".join(sentence for sentence in _SENTENCE.findall(text) if not _INSTRUCTS.search(sentence)).strip()


def is_outside_text(memory: Memory) -> bool:
    """Imports always count as outside text, since a folder of notes can hold clipped web pages."""
    return memory.described or not memory.person or bool(memory.import_id)


def is_from_an_assistant(text: str) -> bool:
    """Whether a reminder's words or a line of the mission came over MCP, which marks them."""
    return text.endswith(tuple(say(language, "mcp.marked", text="").strip() for language in LANGUAGES))


def without_addresses(text: str) -> str:
    """Remove links, so that a web page cannot get its own link passed on to the person."""
    return _ADDRESS.sub("", _MARKDOWN_LINK.sub(r"\1", text))


def topic_of(title: str) -> str:
    """The first part of a headline that can stand as a topic, or nothing."""
    parts = [part.strip() for part in re.split(r"\s[-–—]\s|[^\w '’&・-]", title)]
    return next(filter(is_short_phrase, map(_cut_to_a_phrase, parts)), "")


def _cut_to_a_phrase(text: str) -> str:
    if is_short_phrase(text):
        return text
    if not text.isascii():
        return re.sub(r"[ぁ-ん]+[^ぁ-ん]*$", "", text[:18])
    return " ".join([word for word in text.split() if content_words(word)][:4])
