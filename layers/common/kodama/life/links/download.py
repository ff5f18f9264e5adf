"""Downloading from an address that anyone may have chosen. Only the public web is ever connected to.

Each name is resolved once, and the connection goes to the very address that was checked, so a name can't point
somewhere else in between. Every redirect is checked like the first request.
"""

import socket
from dataclasses import dataclass
from ipaddress import IPv6Address, ip_address, ip_network

import httpx2

from kodama.life.links.model import Cause, Unreadable

MAX_BYTES = 3_000_000
MAX_REDIRECTS = 5
HTML = ("text/html", "application/xhtml+xml")
_PLAIN = ("text/plain", "text/markdown")
_PORTS = (None, 80, 443)
_ENCODINGS = ("identity", "gzip", "deflate")
_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; Kodama)",
    "Accept": ", ".join((*HTML, *_PLAIN)),
    "Accept-Encoding": "gzip",
}
_GLOBAL_UNICAST = ip_network("2000::/3")
# Some Python releases call these global. The last two wrap an IPv4 address, which could be a private one.
_SPECIAL = tuple(map(ip_network, ("192.0.0.0/24", "2001::/23", "2002::/16")))
_STATUSES: dict[int, Cause] = {
    **dict.fromkeys((401, 402, 403, 429, 451), "refused"),
    **dict.fromkeys((404, 410), "missing"),
}


@dataclass(frozen=True)
class Download:
    body: bytes
    media_type: str
    charset: str


def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def new_transport() -> httpx2.BaseTransport:
    # Sites can share an address, so a connection that was verified for one must not be kept for the next.
    return httpx2.HTTPTransport(limits=httpx2.Limits(max_keepalive_connections=0))


def new_client(seconds: float) -> httpx2.Client:
    """Closing it ends a download that is under way. It uses no proxy, which could reach what we may not."""
    return httpx2.Client(transport=new_transport(), trust_env=False, timeout=seconds)


def is_public(address: str) -> bool:
    ip = ip_address(address)
    is_unicast = ip in _GLOBAL_UNICAST if isinstance(ip, IPv6Address) else not ip.is_multicast
    return is_unicast and ip.is_global and not any(ip in network for network in _SPECIAL)


def download(client: httpx2.Client, address: str, language: str) -> Download:
    """Raises Unreadable."""
    try:
        url = httpx2.URL(address)
        for _ in range(1 + MAX_REDIRECTS):
            response = client.send(_checked_request(url, language), stream=True)
            try:
                if not response.has_redirect_location:
                    return _read(response)
                url = url.join(response.headers["location"])
            finally:
                response.close()
    except httpx2.TimeoutException:
        raise Unreadable("too_slow") from None
    except httpx2.HTTPError:
        raise Unreadable("unreachable") from None
    except (httpx2.InvalidURL, ValueError):
        raise Unreadable("malformed") from None
    raise Unreadable("too_many_redirects")


def _checked_request(url: httpx2.URL, language: str) -> httpx2.Request:
    if url.scheme not in ("http", "https") or url.userinfo or url.port not in _PORTS:
        raise Unreadable("not_public")
    if not (host := url.raw_host.decode()):
        raise Unreadable("malformed")
    try:
        addresses = resolve(host)
    except OSError:
        raise Unreadable("no_such_site") from None
    if not all(map(is_public, addresses)):
        raise Unreadable("not_public")
    # IPv4 first: outside a VPC, Lambda has no IPv6. The certificate is still checked against the site's name.
    return httpx2.Request(
        "GET",
        url.copy_with(host=min(addresses, key=lambda address: ":" in address)),
        headers={"Host": url.netloc.decode(), "Accept-Language": f"{language}, *;q=0.5", **_HEADERS},
        extensions={"sni_hostname": host},
    )


def _read(response: httpx2.Response) -> Download:
    if not response.is_success:
        raise Unreadable(_STATUSES.get(response.status_code, "site_error"))
    media_type = response.headers.get("content-type", HTML[0]).partition(";")[0].strip().lower()
    encoding = response.headers.get("content-encoding", "identity").lower()
    if media_type not in (*HTML, *_PLAIN) or encoding not in _ENCODINGS:
        raise Unreadable("not_text")
    body = bytearray()
    for chunk in response.iter_bytes():  # Decompressed a megabyte at a time.
        body += chunk
        if max(len(body), response.num_bytes_downloaded) > MAX_BYTES:
            raise Unreadable("too_large")
    return Download(bytes(body), media_type, response.charset_encoding or "")
