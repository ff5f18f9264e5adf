"""A pasted link, and what came of opening it."""

import re
from dataclasses import dataclass
from typing import Literal

Cause = Literal[
    "malformed", "not_public", "no_such_site", "unreachable", "too_slow", "too_large", "too_many_redirects",
    "refused", "missing", "site_error", "not_text", "no_text", "not_opened", "not_called",
    "one_too_many",
]  # fmt: skip

# Japanese puts no space after an address, so kana ends one, unless it starts a part of it as in /wiki/ねこ.
_ASCII = r"[!#-;=?-_a-z|~]"
_ADDRESS = re.compile(rf"https?://{_ASCII}+(?:(?<=[/=_#])[\wー・]+{_ASCII}*|[À-ɏ]+{_ASCII}*)*", re.IGNORECASE)
_REQUEST_AFTER = re.compile(
    r"(?:を(?=[^を]*(?:[てで]|たい|ください|ほしい|くれる|要約|お願い)[ねよ]?$|$)|って|について|の(?=内容|要約|記事|ページ)"
    r"|(?<=/)(?:これ|この|どう|読んで|見て|要約|まとめて))[^\x00-\x7f]*$"
)
_CLOSING = {")": "(", "]": "["}


class Unreadable(Exception):
    def __init__(self, cause: Cause) -> None:
        super().__init__(cause)
        self.cause = cause


@dataclass(frozen=True)
class Link:
    url: str
    title: str = ""
    text: str = ""
    is_partial: bool = False
    cause: Cause | None = None
    """Why there is no text."""

    @property
    def site(self) -> str:
        return re.split(r"[/?#]", self.url.partition("://")[2])[0].rpartition("@")[2][:80]


def addresses_in(text: str) -> list[str]:
    return list(dict.fromkeys(_trimmed(found) for found in _ADDRESS.findall(text)))


def _trimmed(address: str) -> str:
    """Without the words and punctuation of the sentence around it."""
    address = _REQUEST_AFTER.sub("", address)
    while (last := address[-1]) in ".,;:!?'*|" or address.count(last) > address.count(_CLOSING.get(last, last)):
        address = address[:-1]
    return address
