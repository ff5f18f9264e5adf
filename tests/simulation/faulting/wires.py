"""Every outside call passes here to be failed. HTTP requests go to the stand-ins without a socket, for speed."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from io import BytesIO
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import httpx2
import urllib3
from botocore.exceptions import ClientError, ReadTimeoutError
from werkzeug.test import EnvironBuilder, run_wsgi_app

from kodama.llm import transport
from kodama_cli.local.stack import AwsCall, Killed, LocalStack
from kodama_cli.standins.server import StandIn

from .running import Running, current
from .trace import Trace
from .weather import Call, Fault, Weather

_ROUND_TRIP = 0.001
_READ_TIMEOUT = 8
_THROTTLES = {"dynamodb": ("ProvisionedThroughputExceededException", 400), "s3": ("SlowDown", 503)}


class _Unanswered(Exception):
    pass


class Wires:
    def __init__(
        self, stack: LocalStack, standins: Mapping[str, StandIn], running: Running, weather: Weather, trace: Trace
    ) -> None:
        self._stack, self._running, self._weather, self._trace = stack, running, weather, trace
        self._standins = {standin.url: (name, standin) for name, standin in standins.items()}

    @contextmanager
    def connected(self) -> Iterator[None]:
        self._stack.watchers.append(self._aws)
        with ExitStack() as patches:
            patches.enter_context(patch.object(httpx2.HTTPTransport, "handle_request", self._httpx))
            patches.enter_context(patch.object(urllib3.PoolManager, "request", self._urllib3))
            patches.enter_context(patch.object(transport, "Thread", lambda target, **_: SimpleNamespace(start=target)))
            yield

    @contextmanager
    def _failing(self, call: Call, lost: Callable[[], Exception]) -> Iterator[Fault | None]:
        """Yields the fault if the call is to be refused."""
        if (invocation := current.get()) is None:
            yield None
            return
        if invocation.dead:
            raise Killed
        self._running.give_way()
        self._trace.copies.calling()
        self._stack.clock.sleep(_ROUND_TRIP)
        fault = None if invocation.function == "owner" else self._weather.fault(call, self._stack.clock)
        if fault:
            invocation.failed.add(call.service)
            self._trace.note(f"{fault} at {call.service} {call.name}")
        if fault not in (Fault.TIMEOUT, Fault.DEATH):
            yield fault
            return
        with suppress(ClientError):
            yield None
        if fault is Fault.DEATH:
            invocation.dead = True
            raise Killed
        self._stack.clock.sleep(_READ_TIMEOUT)
        self._trace.copies.answer_lost()
        raise lost()

    @contextmanager
    def _aws(self, call: AwsCall) -> Iterator[None]:
        writes = not call.operation.startswith(("Get", "List", "Query", "BatchGet"))
        named = Call(call.service, f"{call.operation} {_subject(call.params)}".strip(), writes)
        if call.operation == "ChangeMessageVisibility":
            self._trace.copies.visibility_asked(call.params["VisibilityTimeout"])
        try:
            with self._failing(named, lambda: ReadTimeoutError(endpoint_url="")) as refused:
                if refused:
                    throttle = _THROTTLES.get(call.service, ("ThrottlingException", 400))
                    code, status = throttle if refused is Fault.THROTTLE else ("InternalError", 500)
                    answer = {"Error": {"Code": code}, "ResponseMetadata": {"HTTPStatusCode": status}}
                    raise ClientError(answer, call.operation)
                yield
                self._trace.aws_done(named, call.params)
        except Exception as error:
            if not isinstance(error, ClientError) or refused:
                self._trace.aws_failed(named)
            raise

    def _http(self, method: str, url: str, headers: Mapping[str, str], body: bytes) -> tuple[int, Any, bytes]:
        origin = "/".join(url.split("/")[:3])
        (service, standin), path = self._standins[origin], url.removeprefix(origin)
        words = [word for word in path.partition("?")[0].split("/")[-3:] if not any(map(str.isdigit, word))]
        call = Call(service, f"{method} {'/'.join(words)}", method != "GET")
        with self._failing(call, _Unanswered) as refused:
            if refused:
                refusal = {"message": "Try again later.", "retry_after": 1, "error": {"code": "rate_limit_exceeded"}}
                return 429 if refused is Fault.THROTTLE else 500, {}, json.dumps(refusal).encode()
            request = EnvironBuilder(path, method=method, headers=dict(headers), data=body).get_environ()
            chunks, status, answered = run_wsgi_app(standin.flask, request, buffered=True)
            content = b"".join(chunks)
            if status.startswith("2"):
                self._trace.http_done(call, body.decode(), content.decode(errors="replace"))
        if b"Invalid reply token" in content:
            self._trace.token_refused()
        return int(status[:3]), dict(answered), content

    def _httpx(self, request: httpx2.Request) -> httpx2.Response:
        try:
            status, headers, content = self._http(request.method, str(request.url), request.headers, request.read())
        except _Unanswered:
            raise httpx2.ReadTimeout("no answer") from None
        return httpx2.Response(status, headers=headers, content=content)

    def _urllib3(self, method: str, url: str, *, headers: Any, body: str | None = None, **_: Any) -> Any:
        try:
            status, answered, content = self._http(method, url, headers, (body or "").encode())
        except _Unanswered:
            raise urllib3.exceptions.TimeoutError("no answer") from None
        return urllib3.HTTPResponse(BytesIO(content), answered, status, preload_content=False)


def _subject(params: Mapping[str, Any]) -> str:
    """The shelf or folder that a call is about. For a transaction, that of its last put."""
    params = next((step["Put"] for step in params.get("TransactItems", ())[::-1] if "Put" in step), params)
    key = params.get("Item") or params.get("Key") or params.get("Prefix") or {}
    if isinstance(key, str):
        return key.partition("/")[0]
    partition = key.get("pk") or params.get("ExpressionAttributeValues", {}).get(":pk", {})
    return str(partition.get("S", "")).partition("#")[0]
