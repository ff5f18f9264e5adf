"""The base of every stand-in: a Flask app on a loopback port, with failures that can be scripted."""

import threading
from collections.abc import Mapping
from typing import Any, Self

from flask import Flask, Response, jsonify
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server


class StandIn:
    """Subclasses add routes to `self.flask`. Requests are served side by side, each on its own thread."""

    def __init__(self) -> None:
        self.flask = Flask(type(self).__name__, static_folder=None)
        self._server: BaseWSGIServer | None = None

    @property
    def url(self) -> str:
        if self._server is None:
            raise RuntimeError(f"{type(self).__name__} has not been started")
        return f"http://127.0.0.1:{self._server.port}"

    def __enter__(self) -> Self:
        self._server = make_server("127.0.0.1", 0, self.flask, threaded=True, request_handler=_QuietHandler)
        # Stopping waits for the next poll.
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._server is not None:
            self._server.shutdown()
            self._thread.join()


def answer(body: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    response = jsonify(body)
    response.status_code = status
    response.headers.update(dict(headers or {}))
    return response


class _QuietHandler(WSGIRequestHandler):
    # Headers and body are written apart, and Nagle's algorithm would hold the body for 40 ms.
    disable_nagle_algorithm = True

    def log(self, type: str, message: str, *args: Any) -> None:
        pass
