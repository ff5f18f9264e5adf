"""One TLS context for our httpx2 clients, since each new one parses every root certificate again."""

from functools import cache
from ssl import SSLContext

import httpx2


@cache
def shared_context() -> SSLContext:
    return httpx2.create_ssl_context()
