from contextlib import contextmanager

import httpx2
from moto.server import ThreadedMotoServer


@contextmanager
def moto_server():
    """An empty account on loopback. Servers in one process share their state, so it is cleared afterwards."""
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    url = "http://{}:{}".format(*server.get_host_and_port())
    try:
        yield url
    finally:
        httpx2.post(f"{url}/moto-api/reset", trust_env=False, timeout=60)
        server.stop()
