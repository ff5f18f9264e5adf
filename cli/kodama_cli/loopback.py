"""An HTTP server on 127.0.0.1, for `kodama console` and `kodama serve`."""

import logging
import socket
from typing import Any

from flask import Flask
from waitress.server import create_server

from kodama.texts import Problem


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise Problem("local.port_taken", port=port, cause=error.strerror) from None


def server_on(listener: socket.socket, site: Flask, *, largest_body: int) -> Any:
    # Waitress warns whenever a request has to wait for a thread.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    return create_server(
        site,
        sockets=[listener],
        threads=8,
        connection_limit=500,
        max_request_body_size=largest_body,
        # Waitress would spill a long body to a temporary file, where erasing a person doesn't reach.
        inbuf_overflow=largest_body,
        outbuf_overflow=largest_body,
    )
