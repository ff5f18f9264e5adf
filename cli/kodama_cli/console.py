"""The console on a loopback port."""

import logging
import socket
from typing import Any

from waitress.server import create_server

from kodama.pages.site import LARGEST_REQUEST, make_site
from kodama.pages.viewer import Launch
from kodama.texts import Problem


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise Problem("local.port_taken", port=port, cause=error.strerror) from None


def server_on(listener: socket.socket, launch: Launch) -> Any:
    # Waitress warns whenever a request has to wait for a thread.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    # It would also spill a long body to a temporary file, where erasing a person doesn't reach.
    room = 2 * LARGEST_REQUEST
    return create_server(
        make_site(launch),
        sockets=[listener],
        threads=8,
        max_request_body_size=room,
        inbuf_overflow=room,
        outbuf_overflow=room,
    )
