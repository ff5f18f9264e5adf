"""One request to a provider. It is a plain POST: importing the openai SDK would be a third of a cold reply."""

from concurrent.futures import Future
from functools import cache
from threading import Thread
from typing import Any

import httpx2

from kodama.llm.config import Endpoint
from kodama.llm.errors import ModelBusy, ModelRejected

_CONNECT_WITHIN = 5
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError)


@cache
def http() -> httpx2.Client:
    return httpx2.Client(headers={"Accept": "application/json", "User-Agent": "Kodama"}, follow_redirects=True)


def send(endpoint: Endpoint, path: str, body: dict[str, Any] | None, timeout: float) -> httpx2.Response:
    """The response, whatever its status. A `file` in the body makes it an upload, and no body a GET."""
    if not (endpoint.key.isascii() and endpoint.key.isprintable()):
        raise ModelRejected("key")
    outcome: Future[httpx2.Response] = Future()

    def work() -> None:
        try:
            outcome.set_result(_exchange(endpoint, path, body, timeout))
        except Exception as error:
            outcome.set_exception(error)

    # An HTTP timeout starts again at every byte, and some gateways send spaces while they wait.
    Thread(target=work, daemon=True).start()
    try:
        return outcome.result(timeout)
    except TimeoutError:
        raise ModelBusy("timeout", billed=True) from None


def _exchange(endpoint: Endpoint, path: str, body: dict[str, Any] | None, timeout: float) -> httpx2.Response:
    if not endpoint.url.lower().startswith(("http://", "https://")):
        raise ModelRejected("model")
    url, headers = endpoint.url + path, {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
    limits = httpx2.Timeout(timeout, connect=min(timeout, _CONNECT_WITHIN))
    try:
        if body is None:
            return http().get(url, headers=headers, timeout=limits)
        if "file" in body:
            fields = {name: value for name, value in body.items() if name != "file"}
            return http().post(url, data=fields, files={"file": body["file"]}, headers=headers, timeout=limits)
        return http().post(url, json=body, headers=headers, timeout=limits)
    except (httpx2.InvalidURL, UnicodeError):
        raise ModelRejected("model") from None
    except httpx2.HTTPError as error:
        raise ModelBusy(type(error).__name__, billed=not isinstance(error, _NEVER_SENT)) from None
