"""The RSS and Atom feeds that the owner listed. Only those addresses are fetched, never an item's link."""

import re
from datetime import datetime, timedelta
from xml.etree.ElementTree import Element, ParseError

import httpx2
from defusedxml.ElementTree import fromstring

from kodama.app import App
from kodama.chat.tools.web_search import http
from kodama.life.outside import Found, result_of
from kodama.log import log_failure

MAX_BYTES = 1_000_000
_ITEMS = 15
_SECONDS = 8
_FRESH_FOR = timedelta(minutes=50)


class Feeds:
    """Kept for one tick, so that everyone's characters share a fetch."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._read: dict[str, tuple[datetime, list[Found]]] = {}

    def items(self, url: str) -> list[Found]:
        """Empty if the feed is down, broken or too large."""
        now = self._app.now()
        if url not in self._read or abs(now - self._read[url][0]) > _FRESH_FOR:
            try:
                self._read[url] = now, parse_feed(self._fetch(url))
            except (httpx2.HTTPError, httpx2.InvalidURL, ParseError, ValueError, LookupError) as error:
                log_failure("feed not read", error)
                self._read[url] = now, []
        return self._read[url][1]

    def _fetch(self, url: str) -> bytes:
        body, end = bytearray(), self._app.now() + timedelta(seconds=_SECONDS)
        with http().stream("GET", url, timeout=_SECONDS, follow_redirects=True) as response:
            for chunk in response.raise_for_status().iter_bytes():
                body += chunk
                if len(body) > MAX_BYTES or self._app.now() > end:
                    raise ValueError("too large or too slow")
        return bytes(body)


def parse_feed(data: bytes) -> list[Found]:
    # Expat reads no multi-byte encoding but Unicode's, and older Japanese feeds are in Shift_JIS or EUC-JP.
    declared = re.match(rb"\s*<\?xml[^>]*encoding=[\"']([\w-]+)", data)
    root = fromstring(data.decode(declared[1].decode(), "replace").lstrip() if declared else data)
    entries = [element for element in root.iter() if _name(element) in ("item", "entry")]
    return list(filter(None, map(_result, entries[:_ITEMS])))


def _result(entry: Element) -> Found | None:
    fields: dict[str, str] = {}
    for child in entry:
        if child.get("rel", "alternate") == "alternate":
            fields.setdefault(_name(child), child.get("href") or "".join(child.itertext()))
    text = fields.get("description") or fields.get("summary") or fields.get("content", "")
    return result_of(fields.get("title", ""), fields.get("link", ""), text)


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]
