"""Recording a stand-in's requests, and making some of them fail."""

import socket
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from flask import Response, g, request

from kodama_cli.standins.server import answer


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


class Recorded:
    """Put it before a stand-in among a class's bases."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.flask.before_request(self._before)
        self.flask.after_request(self._after)
        self.calls: list[Call] = []
        self._failures: list[_Failure] = []
        self._scripting = threading.Lock()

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
