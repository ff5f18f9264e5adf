"""The base of every stand-in: a Flask app on a loopback port, with failures that can be scripted."""

import socket
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

from flask import Flask, Response, g, jsonify, request
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server


@dataclass(frozen=True)
class Call:
    """One request that a stand-in received."""

    method: str
    path: str
    query: Mapping[str, str]
    headers: Mapping[str, str] = field(repr=False)
    """By lower-case name."""
    json: Any = None


@dataclass
class _Failure:
    match: str
    times: int
    respond: Callable[[], Response] | None
    """None lets the request take effect and then drops its answer."""


class StandIn:
    """Subclasses add routes to `self.flask`. Requests are served side by side, each on its own thread."""

    def __init__(self) -> None:
        self.flask = Flask(type(self).__name__, static_folder=None)
        self.flask.before_request(self._before)
        self.flask.after_request(self._after)
        self.calls: list[Call] = []
        self._failures: list[_Failure] = []
        self._scripting = threading.Lock()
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

    def fail(
        self, match: str, status: int, body: Any = None, *, headers: Mapping[str, str] | None = None, times: int = 1
    ) -> None:
        """Refuse the next requests whose "METHOD /path" contains `match`. They have no effect."""
        self._failures.append(_Failure(match, times, lambda: answer(body or {}, status, headers)))

    def drop_answer(self, match: str, *, times: int = 1) -> None:
        """Let the next requests whose "METHOD /path" contains `match` take effect, and then hang up."""
        self._failures.append(_Failure(match, times, None))

    def recover(self) -> None:
        """Cancel the failures that are still to come."""
        self._failures.clear()

    def calls_to(self, match: str) -> list[Call]:
        return [call for call in self.calls if match in f"{call.method} {call.path}"]

    def _before(self) -> Response | None:
        request.get_data()
        headers = {name.lower(): value for name, value in request.headers.items()}
        call = Call(request.method, request.path, request.args.to_dict(), headers, request.get_json(silent=True))
        with self._scripting:
            self.calls.append(call)
            for failure in self._failures:
                if failure.times > 0 and failure.match in f"{call.method} {call.path}":
                    failure.times -= 1
                    g.hang_up = failure.respond is None
                    return failure.respond() if failure.respond else None
        return None

    def _after(self, response: Response) -> Response:
        if g.get("hang_up"):
            with suppress(OSError):
                request.environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
        return response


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
