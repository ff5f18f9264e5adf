"""A web that exists only in memory: names resolve from a table, and no socket is ever opened."""

import socket

import httpx2

PUBLIC = "93.184.216.34"
"""It only has to count as public. Nothing connects to it."""


def article(title, *paragraphs):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return (
        f"<html><head><title>{title}</title><script>track()</script></head><body>"
        f"<nav><a href='/'>Home</a> <a href='/shop'>Shop</a></nav><article><h1>{title}</h1>{body}</article>"
        "<footer>Cookie settings</footer></body></html>"
    )


class Web:
    def __init__(self):
        self.names = {}
        """Each name's addresses."""
        self.lookups = []
        self.requests = []
        self._pages = {}

    def serve(self, url, html=None, status=200, *, at=PUBLIC, **response):
        where = httpx2.URL(url)
        self.names.setdefault(where.raw_host.decode(), [at])
        self._pages[where.netloc.decode(), where.path] = lambda: httpx2.Response(status, html=html, **response)

    def redirect(self, url, to):
        self.serve(url, status=302, headers={"Location": to})

    def resolve(self, host):
        self.lookups.append(host)
        if host not in self.names:
            raise socket.gaierror
        return self.names[host]

    def transport(self):
        return httpx2.MockTransport(self._answer)

    def _answer(self, request):
        self.requests.append(request)
        return self._pages.get((request.headers["host"], request.url.path), lambda: httpx2.Response(404))()
