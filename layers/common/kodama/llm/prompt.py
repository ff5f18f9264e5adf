"""What is sent to a model, and how large it is."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import ceil
from typing import Literal

_TOKENS_A_MESSAGE = 4
_TOKENS_AN_IMAGE = 1500
# A provider's chat template and its way of counting an image aren't known, so these are generous.
_MOST_A_MESSAGE = 16
_MOST_AN_IMAGE = 10_000


@dataclass(frozen=True)
class Image:
    data: bytes = field(repr=False)
    media_type: str
    optional: bool = False
    """The text says what is in it too, so it is left out for a model that takes no pictures."""


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    text: str = field(repr=False)
    images: tuple[Image, ...] = ()
    cache_to_here: bool = False
    """Everything up to the end of this message is likely to be the same in the next call."""


def estimate_tokens(text: str) -> int:
    """Four ASCII characters to a token, and one token for any other. A real tokeniser would have to be downloaded."""
    narrow = len(text.encode("ascii", "ignore"))
    return ceil(narrow / 4) + len(text) - narrow


def estimate_prompt(messages: Iterable[Message]) -> int:
    return sum(_TOKENS_A_MESSAGE + estimate_tokens(m.text) + _TOKENS_AN_IMAGE * len(m.images) for m in messages)


def most_tokens(text: str) -> int:
    """What no tokeniser exceeds: a token holds at least one byte. The estimate can be several times too low."""
    return len(text.encode("utf-8", "surrogatepass"))


def most_in_prompt(messages: Iterable[Message]) -> int:
    return sum(_MOST_A_MESSAGE + most_tokens(m.text) + _MOST_AN_IMAGE * len(m.images) for m in messages)


def well_formed(text: str) -> str:
    """JSON can spell half of a surrogate pair, which UTF-8 cannot."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
