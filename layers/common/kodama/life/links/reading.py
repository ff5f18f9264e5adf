"""From an address to the page's main text, within a time limit. Import it late: the extractor is slow to load."""

import logging
import re
import warnings
from concurrent.futures import Future
from threading import Thread

from kodama.clipping import clipped, shortened
from kodama.decoding import EXPORTED, decode
from kodama.life.links.download import HTML, Download, download, new_client
from kodama.life.links.model import Link, Unreadable
from kodama.life.outside import cleaned
from kodama.log import log_failure

_LEAST_BYTES = 80
_MOST_ELEMENTS = 30_000
_DECLARED = re.compile(rb"<meta[^>]{1,200}charset=[\"']?([\w-]+)", re.IGNORECASE)
# A page that says Shift_JIS means Windows' larger version of it.
_CODECS = dict.fromkeys(("shift_jis", "shift-jis", "sjis", "x-sjis", "windows-31j"), "cp932")
_DESCRIPTION = "string(//meta[@name='description' or @property='og:description']/@content)"

# The extractor's logs can quote a page. It warns, too, about a downloader of its own that we don't use.
logging.getLogger("trafilatura").setLevel(logging.CRITICAL)
warnings.filterwarnings("ignore", "SOCKS support")


def read_link(url: str, language: str, *, chars: int, seconds: float) -> Link:
    """Never raises: a page that can't be read comes back with the cause."""
    outcome: Future[Link] = Future()
    with new_client(seconds) as client:

        def work() -> None:
            try:
                outcome.set_result(_as_link(url, download(client, url, language), chars))
            except Exception as error:
                outcome.set_exception(error)

        # An HTTP timeout starts again at every byte, and covers neither resolving nor extracting.
        Thread(target=work, daemon=True).start()
        try:
            return outcome.result(seconds)
        except TimeoutError:
            return Link(url, cause="too_slow")
        except Unreadable as unreadable:
            return Link(url, cause=unreadable.cause)
        except Exception as error:  # A stranger's page must never cost the reply.
            log_failure("page not read", error)
            return Link(url, cause="no_text")


def _as_link(url: str, page: Download, chars: int) -> Link:
    title, whole = _extracted(_decoded(page)) if page.media_type in HTML else ("", _decoded(page))
    text = cleaned(whole[: 2 * chars])
    if len(text.encode()) < _LEAST_BYTES:
        raise Unreadable("no_text")
    is_partial = len(text) > chars or len(whole) > 2 * chars
    return Link(url, clipped(cleaned(title[:400]), 120), shortened(text, chars), is_partial)


def _decoded(page: Download) -> str:
    declared = _DECLARED.search(page.body[:4096])
    charset = (page.charset or (declared[1].decode() if declared else "")).lower()
    try:
        return decode(page.body, EXPORTED, named=_CODECS.get(charset, charset), errors="replace")
    except LookupError:
        return decode(page.body, EXPORTED, errors="replace")


def _extracted(html: str) -> tuple[str, str]:
    """The title and the main text. A page that scripts draw has little more than its description."""
    import trafilatura

    if (tree := trafilatura.load_html(html)) is None:
        raise Unreadable("no_text")
    if tree.xpath("count(//*)") > _MOST_ELEMENTS:
        raise Unreadable("too_large")
    title, description = tree.findtext(".//title") or "", str(tree.xpath(_DESCRIPTION))
    text = trafilatura.extract(tree, include_comments=False, fast=True) or ""
    return title, text if len(text) > 2 * len(description) else f"{description}\n{text}"
